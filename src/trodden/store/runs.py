"""The runs table, and each workspace's count of calls. `trodden.service.runs` moves a run from status to status."""

import time
from datetime import UTC, datetime

from msgspec import Struct
from sqlalchemy import Index, bindparam
from sqlmodel import Field, col, delete, func, select, update

from trodden.store.cache import DAY
from trodden.store.rows import SealedRow, WorkspaceRow
from trodden.store.workspace import Workspace

KEPT_SECONDS = 7 * DAY


class RunRow(SealedRow, table=True):
    __tablename__ = "run"
    __table_args__ = (Index("ix_run_due", "workspace", "status", "due_at"), Index("ix_run_saved", "saved_at"))

    id: str = Field(primary_key=True)
    site: str
    status: str
    revision: int
    due_at: float
    """While it works: when it is taken for abandoned."""
    saved_at: float


class UsageRow(WorkspaceRow, table=True):
    __tablename__ = "usage"

    month: str = Field(primary_key=True)
    verified_calls: int = 0
    rendered_runs: int = 0


class QuotaRow(WorkspaceRow, table=True):
    __tablename__ = "quota"

    monthly_calls: int


class Usage(Struct, frozen=True, kw_only=True):
    """Only verified successes count. Without a quota, `quota` and `remaining` are null."""

    month: str
    verified_calls: int
    rendered_runs: int
    quota: int | None
    remaining: int | None


_QUOTA = select(QuotaRow.monthly_calls).where(QuotaRow.workspace == bindparam("owner"))
_COUNT = (
    update(UsageRow)
    .where(col(UsageRow.workspace) == bindparam("owner"), col(UsageRow.month) == bindparam("now"))
    .values(verified_calls=UsageRow.verified_calls + 1, rendered_runs=UsageRow.rendered_runs + bindparam("rendered"))
)


def usage_of(workspace: Workspace) -> Usage:
    month, quota = _this_month(), quota_of(workspace)
    with workspace.reading() as db:
        row = db.get(UsageRow, {"workspace": workspace.name, "month": month})
    calls, rendered = (row.verified_calls, row.rendered_runs) if row else (0, 0)
    remaining = None if quota is None else max(0, quota - calls)
    return Usage(month=month, verified_calls=calls, rendered_runs=rendered, quota=quota, remaining=remaining)


def count_call(workspace: Workspace, *, rendered: bool) -> None:
    month = _this_month()
    with workspace.transaction() as db:
        if not db.connection().execute(_COUNT, {"owner": workspace.name, "now": month, "rendered": +rendered}).rowcount:
            db.add(UsageRow(workspace=workspace.name, month=month, verified_calls=1, rendered_runs=+rendered))


def quota_of(workspace: Workspace) -> int | None:
    with workspace.reading() as db:
        return db.connection().scalar(_QUOTA, {"owner": workspace.name})


def set_quota(workspace: Workspace, monthly_calls: int | None) -> None:
    with workspace.transaction() as db:
        db.exec(delete(QuotaRow).filter_by(workspace=workspace.name))
        if monthly_calls is not None:
            db.add(QuotaRow(workspace=workspace.name, monthly_calls=monthly_calls))


def count_working(workspace: Workspace) -> int:
    working = select(func.count()).select_from(RunRow).filter_by(workspace=workspace.name, status="working")
    with workspace.reading() as db:
        return db.exec(working.where(RunRow.due_at > time.time())).one()


def drop_old(workspace: Workspace) -> None:
    old = col(RunRow.saved_at) < time.time() - KEPT_SECONDS
    with workspace.transaction() as db:
        db.exec(delete(RunRow).filter_by(workspace=workspace.name).where(old))


def _this_month() -> str:
    return f"{datetime.now(UTC):%Y-%m}"
