"""Picking up after processes that died, queueing due watches, and removing what has been kept for long enough."""

import time

from trodden.config import logs
from trodden.store import cache, captures, runs
from trodden.store.errors import Damaged
from trodden.store.holders import has_died
from trodden.store.retention import apply_retention, workspaces_with_expiring_rows
from trodden.store.workspace import Store, Workspace
from trodden.workers.indexing.queueing import queue_index
from trodden.workers.queue.leases import end_leases_of_the_dead
from trodden.workers.queue.running import run_next
from trodden.workers.watching import queue_due_checks

SWEEP_SECONDS = 15
ABANDONED_SECONDS = cache.DAY
"""An open capture whose writer is on another machine is given up after this long without a write."""


def sweep(store: Store) -> None:
    _recover(store)
    queue_due_checks(store)
    for name in workspaces_with_expiring_rows(store):
        try:
            apply_retention(store.workspace(name))
        except Damaged as error:  # One workspace's settings must not stop the sweep for all.
            logs.failure("retention skipped", error, workspace=name)


def catch_up(workspace: Workspace) -> None:
    """Finish a killed process's indexing, and drop old runs. Without a daemon or a broker, nobody else would."""
    store = workspace.store
    if store.exists and not store.environment.broker_url:
        _recover(store)
        runs.drop_old(workspace)
        while run_next(store, workspace=workspace.name, kind="index"):
            pass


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
