"""A site's scripts are the same visit after visit, so each body, and what was found in it, is kept once."""

import hashlib
from collections.abc import Mapping
from contextlib import suppress

from sqlmodel import Field, col, delete, select

from trodden.model.errors import NotFound
from trodden.model.scripts import ScriptFindings
from trodden.store.errors import Damaged
from trodden.store.rows import SealedRow, WorkspaceRow
from trodden.store.workspace import Workspace


class ScriptRow(SealedRow, table=True):
    __tablename__ = "script"

    digest: str = Field(primary_key=True)


class FindingsRow(SealedRow, table=True):
    __tablename__ = "script_findings"

    digest: str = Field(primary_key=True)
    reader_version: int


class ScriptUseRow(WorkspaceRow, table=True):
    """A script is kept for as long as a capture holds it."""

    __tablename__ = "script_use"

    capture_id: str = Field(primary_key=True)
    digest: str = Field(primary_key=True, index=True)


def digest_of(body: bytes) -> str:
    return hashlib.sha256(body).hexdigest()


def keep_bodies(workspace: Workspace, capture_id: str, bodies: Mapping[str, bytes]) -> None:
    if not bodies:
        return
    kept = select(ScriptRow.digest).filter_by(workspace=workspace.name).where(col(ScriptRow.digest).in_(bodies))
    with workspace.transaction() as db:
        for digest in bodies.keys() - set(db.exec(kept)):
            db.add(workspace.seal(ScriptRow(workspace=workspace.name, digest=digest), bodies[digest]))
        for digest in bodies.keys() - held_by(workspace, capture_id):
            db.add(ScriptUseRow(workspace=workspace.name, capture_id=capture_id, digest=digest))


def load_body(workspace: Workspace, digest: str) -> bytes:
    with workspace.reading() as db:
        row = db.get(ScriptRow, {"workspace": workspace.name, "digest": digest})
    if row is None:
        raise NotFound("A script of this capture is no longer kept.")
    try:
        return workspace.unseal(row, bytes)
    except Damaged:
        with workspace.transaction() as db:  # Or the next capture that holds the script would count on this copy.
            db.exec(delete(ScriptRow).filter_by(workspace=workspace.name, digest=digest))
        raise


def held_by(workspace: Workspace, capture_id: str) -> set[str]:
    with workspace.reading() as db:
        return set(db.exec(select(ScriptUseRow.digest).filter_by(workspace=workspace.name, capture_id=capture_id)))


def release(workspace: Workspace, capture_id: str) -> None:
    """Remove the scripts that no other capture holds."""
    in_use = select(ScriptUseRow.digest).filter_by(workspace=workspace.name)
    with workspace.transaction() as db:
        db.exec(delete(ScriptUseRow).filter_by(workspace=workspace.name, capture_id=capture_id))
        for table in (ScriptRow, FindingsRow):
            db.exec(delete(table).filter_by(workspace=workspace.name).where(col(table.digest).not_in(in_use)))


def load_findings(workspace: Workspace, capture_id: str, reader_version: int) -> dict[str, ScriptFindings]:
    """By digest, for those of the capture's scripts that this reader has read before."""
    held = select(ScriptUseRow.digest).filter_by(workspace=workspace.name, capture_id=capture_id)
    query = select(FindingsRow).filter_by(workspace=workspace.name, reader_version=reader_version)
    with workspace.reading() as db:
        rows = db.exec(query.where(col(FindingsRow.digest).in_(held))).all()
    findings = {}
    for row in rows:
        with suppress(Damaged):  # Then the script is read again.
            findings[row.digest] = workspace.unseal(row, ScriptFindings)
    return findings


def save_findings(workspace: Workspace, findings: Mapping[str, ScriptFindings], reader_version: int) -> None:
    rows = [
        workspace.seal(FindingsRow(workspace=workspace.name, digest=digest, reader_version=reader_version), found)
        for digest, found in findings.items()
    ]
    with workspace.transaction() as db:
        db.exec(delete(FindingsRow).filter_by(workspace=workspace.name).where(col(FindingsRow.digest).in_(findings)))
        db.add_all(rows)
