"""Looking at jobs."""

from collections.abc import Collection
from typing import Literal

from msgspec import Struct
from sqlmodel import col, delete, func, select

from trodden.model.errors import NotFound
from trodden.model.jsonpath import Json
from trodden.store.jobs import UNFINISHED, JobRow
from trodden.store.workspace import Workspace
from trodden.workers.queue.jobs import Contents

type State = Literal["queued", "running", "done", "parked"]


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
    """Newest first."""
    if not workspace.store.exists:
        return []
    query = select(JobRow).filter_by(workspace=workspace.name).order_by(col(JobRow.created_at).desc())
    with workspace.reading() as db:
        return [_view(row) for row in db.exec((query.filter_by(state=state) if state else query).limit(limit))]


def count_jobs(workspace: Workspace) -> dict[str, int]:
    """By state."""
    query = select(JobRow.state, func.count()).filter_by(workspace=workspace.name).group_by(JobRow.state)
    with workspace.reading() as db:
        return dict(db.exec(query).all())


def explain_job(workspace: Workspace, job_id: str) -> JobView:
    row = load_job(workspace, job_id)
    return _view(row, workspace.unseal(row, Contents).result if row.state == "done" else None)


def unfinished_jobs(workspace: Workspace, kind: str) -> dict[str, str]:
    """By subject, the ids of those that are queued or running."""
    query = select(JobRow.subject, JobRow.id).filter_by(workspace=workspace.name, kind=kind)
    with workspace.reading() as db:
        return dict(sorted(db.exec(query.where(col(JobRow.state).in_(UNFINISHED)))))


def remove_jobs(workspace: Workspace, job_ids: Collection[str]) -> None:
    with workspace.transaction() as db:
        db.exec(delete(JobRow).filter_by(workspace=workspace.name).where(col(JobRow.id).in_(job_ids)))


def load_job(workspace: Workspace, job_id: str) -> JobRow:
    with workspace.reading() as db:
        row = db.get(JobRow, {"workspace": workspace.name, "id": job_id})
    if row is None:
        raise NotFound("There is no such job. `trodden jobs` lists them.")
    return row


def _view(row: JobRow, result: Json = None) -> JobView:
    return JobView(
        **row.model_dump(include={"id", "kind", "queue", "subject", "state", "attempts", "created_at", "finished_at"}),
        error=row.error or None,
        next_attempt_at=row.due_at if row.state == "queued" else None,
        result=result,
    )
