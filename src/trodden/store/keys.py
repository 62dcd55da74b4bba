"""What callers show the daemon: a bearer key, of which only the hash is kept, or a signature by an enrolled wallet."""

import hashlib
import re
import secrets
import time
from collections.abc import Collection
from typing import Literal

from msgspec import Struct

from trodden.model.errors import BadInput, Conflict, NotFound
from trodden.store.rows import Columns, Table, new_id
from trodden.store.workspace import Store, Workspace

KEYS = Table("api_key", ("workspace", "id"))

type Right = Literal["credentials", "urls"]
"""`credentials`: be handed requests that hold the vault's values. `urls`: set the URLs that the daemon will call."""

RIGHTS: tuple[Right, ...] = ("credentials", "urls")

_WALLET = "ed25519:"
_PUBLIC_KEY = re.compile(r"[0-9a-f]{64}")
_WORKSPACE_NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,62}")


class Key(Struct, frozen=True, kw_only=True):
    """What may be shown of a key."""

    id: str
    workspace: str
    kind: Literal["bearer", "wallet"]
    label: str
    rights: tuple[Right, ...]
    created_at: float


def create_key(workspace: Workspace, *, label: str = "", rights: Collection[Right] = ()) -> str:
    """Make a bearer key, which is returned this once. A workspace begins with its first key."""
    key = f"trodden_{secrets.token_urlsafe(32)}"
    _add(workspace, _digest(key), label, rights)
    return key


def enrol_wallet(workspace: Workspace, public_key: str, *, label: str = "", rights: Collection[Right] = ()) -> Key:
    public_key = public_key.strip().lower()
    if not _PUBLIC_KEY.fullmatch(public_key):
        raise BadInput("Give the wallet's Ed25519 public key as 64 hexadecimal digits.")
    with workspace.transaction():
        if known := find_wallet(workspace.store, public_key):
            raise Conflict(f"That wallet is enrolled already. `trodden keys revoke {known.id}` frees it.")
        return _add(workspace, _WALLET + public_key, label, rights)


def find_key(store: Store, key: str) -> Key | None:
    return _find(store, _digest(key))


def find_wallet(store: Store, public_key: str) -> Key | None:
    return _find(store, _WALLET + public_key)


def workspace_of_key(store: Store, key: str) -> str | None:
    found = find_key(store, key)
    return found.workspace if found else None


def list_keys(store: Store) -> list[Key]:
    with store.reading() as db:
        return [_shown(row) for row in db.rows("SELECT * FROM api_key ORDER BY workspace, created_at")]


def revoke_key(store: Store, id_or_key: str) -> Key:
    """Remove a key. It stops working at once, since every request looks it up."""
    key = find_key(store, id_or_key) or next((key for key in list_keys(store) if key.id == id_or_key), None)
    if key is None:
        raise NotFound("There is no such key. `trodden keys list` shows their ids.")
    store.workspace(key.workspace).delete(KEYS, id=key.id)
    return key


def _add(workspace: Workspace, digest: str, label: str, rights: Collection[Right]) -> Key:
    if not _WORKSPACE_NAME.fullmatch(workspace.name):
        raise BadInput("A workspace's name has up to 63 small letters, digits, dashes and underscores.")
    if not label.isprintable():
        raise BadInput("A key's label is one line of text.")
    about: Columns = {"label": label, "rights": " ".join(rights), "created_at": time.time()}
    row = {"workspace": workspace.name, "id": new_id("k"), "digest": digest, **about}
    with workspace.transaction() as db:
        db.insert(KEYS, row)
    return _shown(row)


def _find(store: Store, digest: str) -> Key | None:
    with store.reading() as db:
        return next(map(_shown, db.select(KEYS, digest=digest)), None)


def _shown(row: Columns) -> Key:
    return Key(
        id=row["id"],
        workspace=row["workspace"],
        kind="wallet" if row["digest"].startswith(_WALLET) else "bearer",
        label=row["label"],
        rights=tuple(right for right in RIGHTS if right in row["rights"].split()),
        created_at=row["created_at"],
    )


def _digest(key: str) -> str:
    return hashlib.sha256(key.encode(errors="replace")).hexdigest()
