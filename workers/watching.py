"""Queueing the checks of saved watches."""

from trodden.store.jobs import JOBS
from trodden.store.watches import due_watches
from trodden.store.workspace import Store, Workspace
from trodden.workers.queue.jobs import enqueue


def queue_due_checks(store: Store) -> None:
    for workspace, watch_id in due_watches(store):
        queue_check(store.workspace(workspace), watch_id)


def queue_check(workspace: Workspace, watch_id: str) -> None:
    """Queue a watch's check. Only its last job is kept, or its checks would crowd out every other."""
    with workspace.transaction():
        for state in ("done", "parked"):
            workspace.delete(JOBS, kind="watch", subject=watch_id, state=state)
        enqueue(workspace, "watch", watch_id)
