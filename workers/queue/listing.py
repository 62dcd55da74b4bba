"""Looking at jobs."""

from msgspec import Struct

from trodden.engine.jsonpath import Json
from trodden.model.errors import NotFound
from trodden.store.jobs import State, StoredJob, contents_of, count_by_state, find_job, newest_jobs
from trodden.store.workspace import Workspace


class JobView(Struct, frozen=True, kw_only=True):
    id: str
    kind: str
    queue: str
    subject: str
    state: str
    attempts: int
    error: str | None
    created_at: float
    finished_at: float | None
    next_attempt_at: float | None
    result: Json = None
    """Only `explain_job` gives it."""


def list_jobs(workspace: Workspace, state: State | None = None, limit: int = 50) -> list[JobView]:
    """The workspace's jobs, newest first."""
    return [_view(job) for job in newest_jobs(workspace, state, limit)] if workspace.store.exists else []


def count_jobs(workspace: Workspace) -> dict[str, int]:
    """How many jobs are in each state."""
    return count_by_state(workspace.store, workspace=workspace.name)


def explain_job(workspace: Workspace, job_id: str) -> JobView:
    job = load_job(workspace, job_id)
    return _view(job, contents_of(workspace, job).result if job.state == "done" else None)


def load_job(workspace: Workspace, job_id: str) -> StoredJob:
    if job := find_job(workspace, job_id):
        return job
    raise NotFound("There is no such job. `trodden jobs` lists them.")


def _view(job: StoredJob, result: Json = None) -> JobView:
    shown = ("id", "kind", "queue", "subject", "state", "attempts", "created_at", "finished_at")
    return JobView(
        **{name: getattr(job, name) for name in shown},
        error=job.error or None,
        next_attempt_at=job.due_at if job.state == "queued" else None,
        result=result,
    )
