"""Who may call the daemon: bearer keys, of which only the hash is kept, enrolled wallets, and OAuth's grants."""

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

type Kind = Literal["bearer", "wallet", "oauth"]
type Right = Literal["credentials", "logins", "urls"]
"""`credentials`: be handed requests that hold the vault's values. `logins`: read with stored logins through the
Exa, Tavily and Firecrawl routes. `urls`: set the URLs that the daemon will call."""

RIGHTS: tuple[Right, ...] = ("credentials", "logins", "urls")

_WALLET, _GRANT = "ed25519:", "oauth:"
_KINDS: dict[str, Kind] = {_WALLET: "wallet", _GRANT: "oauth"}
_PUBLIC_KEY = re.compile(r"[0-9a-f]{64}")
_WORKSPACE_NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,62}")


class Key(Struct, frozen=True, kw_only=True):
    """What may be shown of a key."""

    id: str
    workspace: str
    kind: Kind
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


def create_grant(workspace: Workspace, *, label: str, granted_by: str) -> Key:
    """Let an OAuth client into the workspace, for as long as the key with the id `granted_by` lasts."""
    return _add(workspace, f"{_GRANT}{granted_by}:{secrets.token_hex(8)}", label, ())


def list_grants(workspace: Workspace) -> list[Key]:
    return [key for key in list_keys(workspace.store) if key.workspace == workspace.name and key.kind == "oauth"]


def find_key(store: Store, key: str) -> Key | None:
    return _find(store, digest=_digest(key))


def find_wallet(store: Store, public_key: str) -> Key | None:
    return _find(store, digest=_WALLET + public_key)


def find_key_by_id(store: Store, id_: str) -> Key | None:
    return _find(store, id=id_)


def workspace_of_key(store: Store, key: str) -> str | None:
    found = find_key(store, key)
    return found.workspace if found else None


def list_keys(store: Store) -> list[Key]:
    with store.reading() as db:
        return [_shown(row) for row in db.rows("SELECT * FROM api_key ORDER BY workspace, created_at")]


def revoke_key(store: Store, id_or_key: str) -> Key:
    """Remove a key, with the grants that it made. It stops working at once, since every request looks it up."""
    key = find_key(store, id_or_key) or find_key_by_id(store, id_or_key)
    if key is None:
        raise NotFound("There is no such key. `trodden keys list` shows their ids.")
    with store.workspace(key.workspace).transaction() as db:
        db.run("DELETE FROM api_key WHERE id = ? OR digest LIKE ?", key.id, f"{_GRANT}{key.id}:%")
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


def _find(store: Store, **equal: str) -> Key | None:
    with store.reading() as db:
        return next(map(_shown, db.select(KEYS, **equal)), None)


def _shown(row: Columns) -> Key:
    return Key(
        id=row["id"],
        workspace=row["workspace"],
        kind=next((kind for prefix, kind in _KINDS.items() if row["digest"].startswith(prefix)), "bearer"),
        label=row["label"],
        rights=tuple(right for right in RIGHTS if right in row["rights"].split()),
        created_at=row["created_at"],
    )


def _digest(key: str) -> str:
    return hashlib.sha256(key.encode(errors="replace")).hexdigest()
