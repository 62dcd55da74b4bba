"""The runs table, and each workspace's count of calls. `trodden.service.runs` moves a run from status to status."""

import time
from datetime import UTC, datetime

from msgspec import Struct

from trodden.store.cache import DAY
from trodden.store.rows import Row, Table
from trodden.store.workspace import Workspace

RUNS = Table("run", ("workspace", "id"))
USAGE = Table("usage", ("workspace", "month"))
QUOTAS = Table("quota", ("workspace",))

KEPT_SECONDS = 7 * DAY


class Usage(Struct, frozen=True, kw_only=True):
    """A month's count of verified successes. Without a quota, `quota` and `remaining` are null."""

    month: str
    verified_calls: int
    rendered_runs: int
    quota: int | None
    remaining: int | None


_COUNT = """
    INSERT INTO usage (workspace, month, verified_calls, rendered_runs) VALUES (?, ?, 1, ?)
    ON CONFLICT (workspace, month) DO UPDATE
    SET verified_calls = usage.verified_calls + 1, rendered_runs = usage.rendered_runs + excluded.rendered_runs
"""


def load_run[Value](workspace: Workspace, run_id: str, kind: type[Value]) -> Value | None:
    rows = (row for row in workspace.select(RUNS, id=run_id) if row["saved_at"] >= time.time() - KEPT_SECONDS)
    return next((workspace.unseal(RUNS, row, kind) for row in rows), None)


def save_run(
    workspace: Workspace, run_id: str, run: object, *, revision: int, site: str, status: str, due_at: float
) -> bool:
    """Seal the run as that revision, counted from 1. False if the stored one is not the revision before it."""
    about = {"revision": revision, "site": site, "status": status, "due_at": due_at, "saved_at": time.time()}
    row = workspace.seal(RUNS, run, id=run_id, **about)
    with workspace.transaction() as db:
        if revision > 1:
            return db.update(RUNS, row.columns, workspace=workspace.name, id=run_id, revision=revision - 1) > 0
        drop_old(workspace)  # Where only stdio MCP runs, nothing sweeps.
        db.insert(*row)
        return True


def drop_old(workspace: Workspace) -> None:
    """Remove the runs that have been kept for long enough. With none, it takes no lock."""
    old, moment = "FROM run WHERE saved_at < ?", time.time() - KEPT_SECONDS
    with workspace.reading() as db:
        if workspace.name in db.values(f"SELECT workspace {old}", moment):
            with workspace.transaction():
                db.run(f"DELETE {old} AND workspace = ?", moment, workspace.name)


def count_working(workspace: Workspace) -> int:
    sql = "SELECT count(*) FROM run WHERE workspace = ? AND status = 'working' AND due_at > ?"
    with workspace.reading() as db:
        return int(db.values(sql, workspace.name, time.time())[0])


def usage_of(workspace: Workspace) -> Usage:
    month, quota = _this_month(), quota_of(workspace)
    [row] = workspace.select(USAGE, month=month) or [{"verified_calls": 0, "rendered_runs": 0}]
    calls, rendered = row["verified_calls"], row["rendered_runs"]
    remaining = None if quota is None else max(0, quota - calls)
    return Usage(month=month, verified_calls=calls, rendered_runs=rendered, quota=quota, remaining=remaining)


def count_call(workspace: Workspace, *, rendered: bool) -> None:
    with workspace.transaction() as db:
        db.run(_COUNT, workspace.name, _this_month(), int(rendered))


def quota_of(workspace: Workspace) -> int | None:
    return next((row["monthly_calls"] for row in workspace.select(QUOTAS)), None)


def set_quota(workspace: Workspace, monthly_calls: int | None) -> None:
    if monthly_calls is None:
        workspace.delete(QUOTAS)
    else:
        workspace.put(Row(QUOTAS, {"workspace": workspace.name, "monthly_calls": monthly_calls}))


def _this_month() -> str:
    return f"{datetime.now(UTC):%Y-%m}"
