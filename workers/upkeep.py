"""Picking up after processes that died, and removing what has been kept for long enough."""

import time

from sqlmodel import col, delete, select

from trodden.config import logs
from trodden.store import cache, captures, runs
from trodden.store.captures import CaptureRow
from trodden.store.errors import Damaged
from trodden.store.holders import has_died
from trodden.store.jobs import JobRow
from trodden.store.preferences import load_settings
from trodden.store.vault import AuditRow
from trodden.store.workspace import Store, Workspace
from trodden.workers.indexing.queueing import queue_index
from trodden.workers.queue.leases import end_leases_of_the_dead
from trodden.workers.queue.running import run_next

SWEEP_SECONDS = 15
ABANDONED_SECONDS = cache.DAY
"""An open capture whose writer is on another machine is given up after this long without a write."""
DONE_JOB_SECONDS = 7 * cache.DAY
AUDIT_SECONDS = 90 * cache.DAY


def sweep(store: Store) -> None:
    _recover(store)
    for name in _workspace_names(store):
        try:
            apply_retention(store.workspace(name))
        except Damaged as error:  # One workspace's settings must not stop the sweep for all.
            logs.failure("retention skipped", error, workspace=name)


def catch_up(workspace: Workspace) -> None:
    """Finish the indexing that a killed process left. Without a daemon or a broker, nobody else would."""
    store = workspace.store
    if store.exists and not store.environment.broker_url:
        _recover(store)
        while run_next(store, col(JobRow.workspace) == workspace.name, col(JobRow.kind) == "index"):
            pass


def apply_retention(workspace: Workspace) -> None:
    """A capture's evidence stays when its traffic goes, so this never costs a route."""
    now = time.time()
    for capture_id in _captures_before(workspace, now - load_settings(workspace).capture_retention_days * cache.DAY):
        captures.drop_traffic(workspace, capture_id)
        logs.event("capture expired", capture=capture_id)
    done_jobs = delete(JobRow).filter_by(workspace=workspace.name, state="done")
    with workspace.transaction() as db:
        cache.drop_expired(workspace)
        runs.drop_old(workspace)
        db.exec(done_jobs.where(col(JobRow.finished_at) < now - DONE_JOB_SECONDS))
        db.exec(delete(AuditRow).filter_by(workspace=workspace.name).where(col(AuditRow.at) < now - AUDIT_SECONDS))


def _recover(store: Store) -> None:
    end_leases_of_the_dead(store)
    for capture in captures.open_captures(store):
        if has_died(capture.holder) or capture.written_at < time.time() - ABANDONED_SECONDS:
            _settle(store.workspace(capture.workspace), capture.id)


def _settle(workspace: Workspace, capture_id: str) -> None:
    with workspace.transaction():
        capture = captures.find_capture(workspace, capture_id)
        if capture is None or capture.state != "open":
            return
        if capture.kind == "session":
            queue_index(workspace, capture_id, "killed")
        else:
            captures.discard_capture(workspace, capture_id)


def _captures_before(workspace: Workspace, moment: float) -> list[str]:
    """One that a job has yet to read is kept, however old."""
    awaited = select(JobRow.subject).filter_by(workspace=workspace.name).where(JobRow.state != "done")
    old = select(CaptureRow.id).filter_by(workspace=workspace.name, state="closed")
    with workspace.reading() as db:
        return list(db.exec(old.where(CaptureRow.written_at < moment, col(CaptureRow.id).not_in(awaited))))


def _workspace_names(store: Store) -> set[str]:
    with store.reading() as db:
        tables = (CaptureRow, JobRow, cache.CacheRow, AuditRow, runs.RunRow)
        return {name for table in tables for name in db.exec(select(table.workspace).distinct())}
