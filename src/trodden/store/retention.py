"""Removing what has been kept for long enough."""

import time

from trodden.config import logs
from trodden.store import cache, captures, runs
from trodden.store.cache import DAY
from trodden.store.preferences import load_settings
from trodden.store.workspace import Store, Workspace

DONE_JOB_SECONDS = 7 * DAY
AUDIT_SECONDS = 90 * DAY

# A capture that a job has yet to read is kept, however old.
_OLD_CAPTURES = """
    SELECT id FROM capture WHERE workspace = ? AND state = 'closed' AND written_at < ?
    AND id NOT IN (SELECT subject FROM job WHERE workspace = capture.workspace AND state != 'done')
"""
_OLD_JOBS = "DELETE FROM job WHERE workspace = ? AND state = 'done' AND finished_at < ?"


def apply_retention(workspace: Workspace) -> None:
    """Remove old traffic, cached values, runs, jobs and audit entries. Evidence stays, so this never costs a route."""
    now, name = time.time(), workspace.name
    with workspace.reading() as db:
        old = db.values(_OLD_CAPTURES, name, now - load_settings(workspace).capture_retention_days * DAY)
    for capture_id in old:
        captures.drop_traffic(workspace, capture_id)
        logs.event("capture expired", capture=capture_id)
    with workspace.transaction() as db:
        cache.drop_expired(workspace)
        runs.drop_old(workspace)
        db.run(_OLD_JOBS, name, now - DONE_JOB_SECONDS)
        db.run("DELETE FROM vault_audit WHERE workspace = ? AND at < ?", name, now - AUDIT_SECONDS)


def workspaces_with_expiring_rows(store: Store) -> list[str]:
    tables = ("capture", "job", "cache", "vault_audit", "run")
    with store.reading() as db:
        return db.values(" UNION ".join(f"SELECT DISTINCT workspace FROM {table}" for table in tables))
