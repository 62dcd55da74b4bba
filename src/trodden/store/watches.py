"""Watches, the rows that each saw last, and their reports. `trodden.service.watches` says what is in them."""

import time
from typing import Any

from trodden.model.encoding import decode_json, encode_json
from trodden.store.jobs import JOBS
from trodden.store.rows import Columns, Row, Table
from trodden.store.sql import given
from trodden.store.workspace import Store, Workspace

WATCHES = Table("watch", ("workspace", "id"))
SNAPSHOTS = Table("watch_snapshot", ("workspace", "watch"))
REPORTS = Table("watch_report", ("workspace", "watch", "number"))

REPORTS_KEPT = 100


def load_watches[Watch](workspace: Workspace, kind: type[Watch], watch_id: str = "") -> list[Watch]:
    return [_opened(workspace, WATCHES, row, kind) for row in workspace.select(WATCHES, **given(id=watch_id))]


def save_watch(workspace: Workspace, watch_id: str, watch: object, *, site: str, due_at: float | None) -> None:
    workspace.put(_sealed(workspace, WATCHES, watch, id=watch_id, site=site, due_at=due_at))


def drop_watch(workspace: Workspace, watch_id: str) -> None:
    with workspace.transaction():
        workspace.delete(WATCHES, id=watch_id)
        workspace.delete(SNAPSHOTS, watch=watch_id)
        workspace.delete(REPORTS, watch=watch_id)
        workspace.delete(JOBS, kind="watch", subject=watch_id)


def due_watches(store: Store) -> list[tuple[str, str]]:
    """The workspace and id of each watch whose time has come, and that has no job yet."""
    sql = """
        SELECT workspace, id FROM watch WHERE due_at <= ? AND NOT EXISTS (
            SELECT 1 FROM job WHERE (job.workspace, kind, subject) = (watch.workspace, 'watch', watch.id)
            AND state IN ('queued', 'running')
        ) ORDER BY due_at
    """
    with store.reading() as db:
        return [(row["workspace"], row["id"]) for row in db.rows(sql, time.time())]


def load_snapshot[Snapshot](workspace: Workspace, watch_id: str, kind: type[Snapshot]) -> Snapshot | None:
    return next((_opened(workspace, SNAPSHOTS, row, kind) for row in workspace.select(SNAPSHOTS, watch=watch_id)), None)


def save_snapshot(workspace: Workspace, watch_id: str, snapshot: object, *, site: str) -> None:
    workspace.put(_sealed(workspace, SNAPSHOTS, snapshot, watch=watch_id, site=site))


def add_report(
    workspace: Workspace, watch_id: str, number: int, report: object, *, site: str, to_deliver: bool
) -> None:
    """Keep a report, and drop those that are past the number that is kept."""
    older = "SELECT number FROM watch_report WHERE workspace = ? AND watch = ? ORDER BY number DESC"
    with workspace.transaction() as db:
        db.insert(
            *_sealed(workspace, REPORTS, report, watch=watch_id, number=number, site=site, undelivered=to_deliver)
        )
        for old in db.values(older, workspace.name, watch_id)[REPORTS_KEPT:]:
            workspace.delete(REPORTS, watch=watch_id, number=old)


def newest_reports[Report](workspace: Workspace, watch_id: str, kind: type[Report], limit: int) -> list[Report]:
    with workspace.reading() as db:
        rows = db.newest(REPORTS, "number", limit, workspace=workspace.name, watch=watch_id)
    return [_opened(workspace, REPORTS, row, kind) for row in rows]


def undelivered_reports[Report](workspace: Workspace, watch_id: str, kind: type[Report]) -> list[Report]:
    """The oldest first."""
    return [
        _opened(workspace, REPORTS, row, kind) for row in workspace.select(REPORTS, watch=watch_id, undelivered=True)
    ]


def mark_delivered(workspace: Workspace, watch_id: str, number: int) -> None:
    with workspace.transaction() as db:
        db.update(REPORTS, {"undelivered": False}, workspace=workspace.name, watch=watch_id, number=number)


def _sealed(workspace: Workspace, table: Table, value: object, **columns: Any) -> Row:
    """As JSON, in which a site's numbers keep their digits. One that came back rounded would look like a change."""
    return workspace.seal(table, encode_json(value), **columns)


def _opened[Value](workspace: Workspace, table: Table, row: Columns, kind: type[Value]) -> Value:
    value: Value = decode_json(workspace.unseal(table, row, bytes), kind)
    return value
