"""Secrets, sealed under their pointers, with an audit of what was done with each."""

import time
from collections.abc import Collection, Iterable
from typing import Literal

from msgspec import Struct
from sqlmodel import Field, col, delete, select

from trodden.model.errors import NotFound
from trodden.model.secrets import Secret
from trodden.store import direct
from trodden.store.rows import Columns, SealedRow, WorkspaceRow, new_id
from trodden.store.workspace import Workspace

type Action = Literal["kept", "replaced", "used", "removed"]


class SecretRow(SealedRow, table=True):
    __tablename__ = "secret"

    site: str = Field(primary_key=True)
    pointer: str = Field(primary_key=True)


class AuditRow(WorkspaceRow, table=True):
    __tablename__ = "vault_audit"

    id: str = Field(primary_key=True)
    site: str
    pointer: str
    action: str
    purpose: str
    at: float = Field(index=True)


class VaultEntry(Struct, frozen=True):
    """What may be shown of a secret."""

    pointer: str
    site: str
    origin: str
    kind: str
    name: str
    seen_at: float
    expires: float | None


class AuditEntry(Struct, frozen=True):
    at: float
    pointer: str
    action: str
    purpose: str


def keep(workspace: Workspace, secrets: Iterable[Secret], purpose: str) -> list[Secret]:
    """Seal each secret, unless the vault has a later one. Returns those that are new or have a new value."""
    latest = {secret.pointer: secret for secret in sorted(secrets, key=lambda secret: secret.seen_at)}
    changed = []
    with workspace.transaction() as db:
        held = {old.pointer: old for site in {new.site for new in latest.values()} for old in of_site(workspace, site)}
        for pointer, secret in latest.items():
            old = held.get(pointer)
            if old and (old == secret or old.seen_at > secret.seen_at):
                continue
            db.merge(workspace.seal(SecretRow(workspace=workspace.name, site=secret.site, pointer=pointer), secret))
            if not old or old.value != secret.value:
                _audit(workspace, [secret], "replaced" if old else "kept", purpose)
                changed.append(secret)
    return changed


def of_site(workspace: Workspace, site: str | None) -> list[Secret]:
    """The site's secrets, or with None all of them. Whoever sends one calls `note_use`."""
    return workspace.unseal_all(SecretRow, Secret, **({} if site is None else {"site": site}))


def find(workspace: Workspace, pointer: str) -> Secret | None:
    with workspace.reading() as db:
        row = db.exec(
            select(SecretRow).where(SecretRow.workspace == workspace.name, SecretRow.pointer == pointer)
        ).first()
    return workspace.unseal(row, Secret) if row else None


def note_use(workspace: Workspace, secrets: Collection[Secret], purpose: str) -> None:
    """`purpose` is kept in clear: a command's name or a route's id, never a value."""
    if secrets:
        _audit(workspace, secrets, "used", purpose)


def remove(workspace: Workspace, secrets: Collection[Secret], purpose: str) -> None:
    pointers = [secret.pointer for secret in secrets]
    with workspace.transaction() as db:
        db.exec(delete(SecretRow).filter_by(workspace=workspace.name).where(col(SecretRow.pointer).in_(pointers)))
        _audit(workspace, secrets, "removed", purpose)


def remove_pointer(workspace: Workspace, pointer: str, purpose: str) -> None:
    secret = find(workspace, pointer)
    if secret is None:
        raise NotFound("The vault has nothing under that pointer. `trodden vault` lists them.")
    remove(workspace, [secret], purpose)


def entries(workspace: Workspace, site: str | None = None) -> list[VaultEntry]:
    if not workspace.store.exists:
        return []
    return [
        VaultEntry(s.pointer, s.site, s.origin, s.kind, s.name, s.seen_at, s.cookie.expires if s.cookie else None)
        for s in of_site(workspace, site)
    ]


def audit(workspace: Workspace, site: str | None = None, limit: int = 100) -> list[AuditEntry]:
    """Newest first."""
    query = select(AuditRow).where(AuditRow.workspace == workspace.name).order_by(col(AuditRow.at).desc())
    with workspace.reading() as db:
        rows = db.exec((query if site is None else query.where(AuditRow.site == site)).limit(limit))
        return [AuditEntry(row.at, row.pointer, row.action, row.purpose) for row in rows]


def _audit(workspace: Workspace, secrets: Iterable[Secret], action: Action, purpose: str) -> None:
    event: Columns = {"workspace": workspace.name, "action": action, "purpose": purpose, "at": time.time()}
    with workspace.transaction() as db:
        if entries := [event | {"id": new_id("a"), "site": each.site, "pointer": each.pointer} for each in secrets]:
            direct.add(db, AuditRow, *entries)
