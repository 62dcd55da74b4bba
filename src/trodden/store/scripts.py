"""A site's scripts are the same visit after visit, so each body, and what was found in it, is kept once."""

import hashlib
from collections.abc import Mapping
from contextlib import suppress

from trodden.model.errors import NotFound
from trodden.model.scripts import ScriptFindings
from trodden.store.errors import Damaged
from trodden.store.rows import Table
from trodden.store.workspace import Workspace

SCRIPTS = Table("script", ("workspace", "digest"))
FINDINGS = Table("script_findings", ("workspace", "digest"))
USES = Table("script_use", ("workspace", "capture_id", "digest"))


def digest_of(body: bytes) -> str:
    return hashlib.sha256(body).hexdigest()


def keep_bodies(workspace: Workspace, capture_id: str, bodies: Mapping[str, bytes]) -> None:
    with workspace.transaction() as db:
        for digest, body in bodies.items():
            if not workspace.select(SCRIPTS, "digest", digest=digest):
                workspace.save(SCRIPTS, body, digest=digest)
            db.put(USES, {"workspace": workspace.name, "capture_id": capture_id, "digest": digest})


def load_body(workspace: Workspace, digest: str) -> bytes:
    try:
        body = workspace.load(SCRIPTS, bytes, digest=digest)
    except Damaged:
        workspace.delete(SCRIPTS, digest=digest)  # Or the next capture that holds the script would count on this copy.
        raise
    if body is None:
        raise NotFound("A script of this capture is no longer kept.")
    return body


def release(workspace: Workspace, capture_id: str) -> None:
    """Remove the scripts that no other capture holds, and the findings of those and of all inline ones."""
    unused = "workspace = ? AND digest NOT IN (SELECT digest FROM script_use WHERE workspace = ?)"
    with workspace.transaction() as db:
        workspace.delete(USES, capture_id=capture_id)
        for table in (SCRIPTS, FINDINGS):
            db.run(f"DELETE FROM {table.name} WHERE {unused}", workspace.name, workspace.name)


def load_findings(workspace: Workspace, digest: str, reader_version: int) -> ScriptFindings | None:
    """What this version of the reader has found in the script, if it has read it before."""
    with suppress(Damaged):  # Then the script is read again.
        return workspace.load(FINDINGS, ScriptFindings, digest=digest, reader_version=reader_version)
    return None


def save_findings(workspace: Workspace, findings: Mapping[str, ScriptFindings], reader_version: int) -> None:
    version = {"reader_version": reader_version}
    workspace.put(*(workspace.seal(FINDINGS, found, digest=digest, **version) for digest, found in findings.items()))


def without_findings(workspace: Workspace, capture_id: str, reader_version: int) -> set[str]:
    """The digests of the capture's scripts that this version of the reader has yet to read."""
    sql = """
        SELECT digest FROM script_use WHERE workspace = ? AND capture_id = ?
        EXCEPT SELECT digest FROM script_findings WHERE workspace = ? AND reader_version = ?
    """
    with workspace.reading() as db:
        return set(db.values(sql, workspace.name, capture_id, workspace.name, reader_version))
