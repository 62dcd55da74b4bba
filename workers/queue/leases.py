"""Claiming a job, keeping it, and giving it back."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from sqlalchemy import ColumnElement, exists
from sqlalchemy.orm import aliased
from sqlmodel import col, select, update

from trodden.store.errors import Damaged, StoreUnavailable
from trodden.store.holders import has_died, this_process
from trodden.store.jobs import UNFINISHED, JobRow
from trodden.store.workspace import Store, Workspace
from trodden.workers.queue.jobs import Contents, Job, LeaseLost

LEASE_SECONDS = 60
MAX_ATTEMPTS = 5
FIRST_BACK_OFF_SECONDS = 5


def due_jobs(store: Store, *conditions: ColumnElement[bool], limit: int = 1) -> list[JobRow]:
    """The oldest jobs that may start now: queued ones, and those whose lease has ended."""
    now, other = time.time(), aliased(JobRow)
    twin_is_running = exists().where(
        *(getattr(other, name) == getattr(JobRow, name) for name in ("workspace", "kind", "subject")),
        col(other.state) == "running",
        col(other.due_at) > now,
    )
    query = select(JobRow).where(col(JobRow.state).in_(UNFINISHED), JobRow.due_at <= now, ~twin_is_running)
    with store.reading() as db:
        return list(db.exec(query.where(*conditions).order_by(col(JobRow.created_at)).limit(limit)))


def claim(store: Store, *conditions: ColumnElement[bool]) -> Job | None:
    # Looking takes no lock, so idle workers cost the writers nothing.
    while seen := due_jobs(store, *conditions):
        workspace = store.workspace(seen[0].workspace)
        with workspace.transaction():
            still_due = due_jobs(store, col(JobRow.workspace) == workspace.name, *conditions)
            if still_due and (job := _lease(workspace, still_due[0])):
                return job
    return None


@contextmanager
def renewing(job: Job) -> Iterator[None]:
    ended = threading.Event()

    def renew() -> None:
        while not ended.wait(LEASE_SECONDS / 4):
            with suppress(LeaseLost, StoreUnavailable), job.own_row() as row:
                if row.state == "running":
                    row.due_at = time.time() + LEASE_SECONDS

    threading.Thread(target=renew, name=f"lease of {job.id}", daemon=True).start()
    try:
        yield
    finally:
        ended.set()


def give_back(job: Job, reason: str, *, may_retry: bool) -> None:
    with job.own_row() as row:
        if row.state != "running":
            return
        if may_retry and row.attempts < MAX_ATTEMPTS:
            row.state, row.error = "queued", reason
            row.due_at = time.time() + FIRST_BACK_OFF_SECONDS * 4 ** (row.attempts - 1)
        else:
            _park(row, reason)


def end_leases_of_the_dead(store: Store) -> None:
    with store.reading() as db:
        running = db.exec(select(JobRow).where(JobRow.state == "running", JobRow.due_at > time.time())).all()
    for row in running:
        if has_died(row.holder):
            same_lease = update(JobRow).filter_by(workspace=row.workspace, id=row.id, holder=row.holder)
            with store.workspace(row.workspace).transaction() as db:
                db.exec(same_lease.values(due_at=0))


def _lease(workspace: Workspace, row: JobRow) -> Job | None:
    if row.attempts >= MAX_ATTEMPTS:
        _park(row, f"Its worker stopped {MAX_ATTEMPTS} times while running it, perhaps for lack of memory.")
        return None
    try:
        contents = workspace.unseal(row, Contents)
    except Damaged as error:
        _park(row, str(error))
        return None
    row.state, row.holder, row.due_at = "running", this_process(), time.time() + LEASE_SECONDS
    row.attempts += 1
    return Job(workspace, row.id, row.kind, row.subject, row.attempts, row.holder, contents)


def _park(row: JobRow, reason: str) -> None:
    row.state, row.error, row.finished_at = "parked", reason, time.time()
