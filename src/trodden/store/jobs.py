"""The jobs table, which is the truth about work to do. `trodden.workers.queue` decides each job's next state."""

import time
from collections.abc import Callable, Collection
from typing import Any, Literal

from msgspec import Struct, convert

from trodden.engine.jsonpath import Json
from trodden.store.rows import Table, new_id
from trodden.store.sql import given, where
from trodden.store.workspace import Store, Workspace

type State = Literal["queued", "running", "done", "parked"]

JOBS = Table("job", ("workspace", "id"))

_UNFINISHED = "state IN ('queued', 'running')"
_NO_TWIN_IS_RUNNING = """NOT EXISTS (
    SELECT 1 FROM job AS twin WHERE (twin.workspace, twin.kind, twin.subject) = (job.workspace, job.kind, job.subject)
    AND twin.state = 'running' AND twin.due_at > ?
)"""


class Contents(Struct, frozen=True):
    """What is sealed of a job."""

    payload: Json = None
    result: Json = None


class StoredJob(Struct, frozen=True, kw_only=True):
    workspace: str
    id: str
    kind: str
    queue: str
    subject: str
    state: State
    attempts: int
    due_at: float
    """When a queued job may start, or a running one's lease ends."""
    holder: str
    error: str
    created_at: float
    finished_at: float | None
    sealed: bytes


def add_job(
    workspace: Workspace, kind: str, subject: str, contents: Contents, queue: str, on_commit: Callable[[], None]
) -> str:
    """Queue a job and return its id, which is that of an equal job if one is still waiting to start."""
    about, now = {"kind": kind, "subject": subject, "state": "queued", "attempts": 0}, time.time()
    with workspace.transaction() as db:
        for waiting in workspace.select(JOBS, **about):
            if workspace.unseal(JOBS, waiting, Contents) == contents:
                return str(waiting["id"])
        job_id = new_id("j")
        workspace.save(JOBS, contents, **about, id=job_id, queue=queue, due_at=now, created_at=now, holder="", error="")
        db.after_commit.append(on_commit)
    return job_id


def find_job(workspace: Workspace, job_id: str) -> StoredJob | None:
    return next((convert(row, StoredJob) for row in workspace.select(JOBS, id=job_id)), None)


def contents_of(workspace: Workspace, job: StoredJob) -> Contents:
    return workspace.unseal(JOBS, {"workspace": job.workspace, "id": job.id, "sealed": job.sealed}, Contents)


def change_job(workspace: Workspace, job_id: str, contents: Contents | None = None, **changes: Any) -> None:
    if contents is not None:
        changes["sealed"] = workspace.seal(JOBS, contents, id=job_id).columns["sealed"]
    with workspace.transaction() as db:
        db.update(JOBS, changes, workspace=workspace.name, id=job_id)


def remove_jobs(workspace: Workspace, job_ids: Collection[str]) -> None:
    with workspace.transaction():
        for job_id in job_ids:
            workspace.delete(JOBS, id=job_id)


def due_jobs(store: Store, limit: int = 1, /, **equal: str) -> list[StoredJob]:
    """The oldest jobs that may start now: queued ones, and those whose lease has ended."""
    now, conditions = time.time(), f"{_UNFINISHED} AND due_at <= ? AND {_NO_TWIN_IS_RUNNING} AND {where(equal)}"
    sql = f"SELECT * FROM job WHERE {conditions} ORDER BY created_at LIMIT ?"
    with store.reading() as db:
        return convert(db.rows(sql, now, now, *equal.values(), limit), list[StoredJob])


def leased_jobs(store: Store) -> list[StoredJob]:
    with store.reading() as db:
        rows = db.rows("SELECT * FROM job WHERE state = 'running' AND due_at > ?", time.time())
    return convert(rows, list[StoredJob])


def newest_jobs(workspace: Workspace, state: State | None, limit: int) -> list[StoredJob]:
    with workspace.reading() as db:
        rows = db.newest(JOBS, "created_at", limit, workspace=workspace.name, **given(state=state))
    return convert(rows, list[StoredJob])


def unfinished_jobs(workspace: Workspace, kind: str) -> dict[str, str]:
    """By subject, the ids of those that are queued or running."""
    sql = f"SELECT subject, id FROM job WHERE workspace = ? AND kind = ? AND {_UNFINISHED}"
    with workspace.reading() as db:
        return dict(sorted((row["subject"], row["id"]) for row in db.rows(sql, workspace.name, kind)))


def count_by_state(store: Store, /, **equal: str) -> dict[str, int]:
    sql = f"SELECT state, count(*) AS jobs FROM job WHERE {where(equal)} GROUP BY state"
    with store.reading() as db:
        return {row["state"]: row["jobs"] for row in db.rows(sql, *equal.values())}


def queues_waiting_since(store: Store, moment: float) -> set[str]:
    with store.reading() as db:
        return set(db.values("SELECT DISTINCT queue FROM job WHERE state = 'queued' AND due_at < ?", moment))
