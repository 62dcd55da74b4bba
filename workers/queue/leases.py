"""Claiming a job, keeping it, and giving it back."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from trodden.store.errors import Damaged, StoreUnavailable
from trodden.store.holders import has_died, this_process
from trodden.store.jobs import StoredJob, change_job, contents_of, due_jobs, find_job, leased_jobs
from trodden.store.workspace import Store, Workspace
from trodden.workers.queue.jobs import Job, LeaseLost

LEASE_SECONDS = 60
MAX_ATTEMPTS = 5
FIRST_BACK_OFF_SECONDS = 5


def claim(store: Store, /, **equal: str) -> Job | None:
    """Lease the oldest job that is due, and whose columns have those values."""
    # Looking takes no lock, so idle workers cost the writers nothing.
    while seen := due_jobs(store, **equal):
        workspace = store.workspace(seen[0].workspace)
        with workspace.transaction():
            still_due = due_jobs(store, **equal | {"workspace": workspace.name})
            if still_due and (job := _lease(workspace, still_due[0])):
                return job
    return None


@contextmanager
def renewing(job: Job) -> Iterator[None]:
    ended = threading.Event()

    def renew() -> None:
        while not ended.wait(LEASE_SECONDS / 4):
            with suppress(LeaseLost, StoreUnavailable):
                job.change(due_at=time.time() + LEASE_SECONDS)

    threading.Thread(target=renew, name=f"lease of {job.id}", daemon=True).start()
    try:
        yield
    finally:
        ended.set()


def give_back(job: Job, reason: str, *, may_retry: bool) -> None:
    if may_retry and job.attempt < MAX_ATTEMPTS:
        job.change(state="queued", error=reason, due_at=time.time() + FIRST_BACK_OFF_SECONDS * 4 ** (job.attempt - 1))
    else:
        job.change(**_parked(reason))


def end_leases_of_the_dead(store: Store) -> None:
    for job in leased_jobs(store):
        if has_died(job.holder):
            workspace = store.workspace(job.workspace)
            with workspace.transaction():
                if find_job(workspace, job.id) == job:
                    change_job(workspace, job.id, due_at=0)


def _lease(workspace: Workspace, job: StoredJob) -> Job | None:
    if job.attempts >= MAX_ATTEMPTS:
        reason = f"Its worker stopped {MAX_ATTEMPTS} times while running it, perhaps for lack of memory."
        change_job(workspace, job.id, **_parked(reason))
        return None
    try:
        contents = contents_of(workspace, job)
    except Damaged as error:
        change_job(workspace, job.id, **_parked(str(error)))
        return None
    holder, attempt = this_process(), job.attempts + 1
    change_job(workspace, job.id, state="running", holder=holder, attempts=attempt, due_at=time.time() + LEASE_SECONDS)
    return Job(workspace, job.id, job.kind, job.subject, attempt, holder, contents)


def _parked(reason: str) -> dict[str, Any]:
    return {"state": "parked", "error": reason, "finished_at": time.time()}
