"""All that is kept of a run, sealed."""

import time

from msgspec import Struct
from msgspec.structs import replace
from sqlmodel import Session, update

from trodden.model.errors import Conflict, NotFound
from trodden.model.jsonpath import Json
from trodden.service.runs.orders import Order
from trodden.service.runs.views import Run
from trodden.sites.catalog import Located, capability_id
from trodden.store import direct
from trodden.store.rows import Columns
from trodden.store.runs import RunRow, count_call
from trodden.store.workspace import Workspace


class StaleRevision(Conflict):
    code = "stale_revision"

    def __init__(self) -> None:
        super().__init__("The run has changed since you read it. Read it again, and answer what it asks now.")


class Record(Struct, kw_only=True, omit_defaults=True):
    run: Run
    order: Order
    """Without its inputs."""
    order_hash: str
    inputs: dict[str, Json] = {}
    """Dropped when the run ends, since one may be a password."""
    site: str = ""
    route_id: str = ""
    """Once a route has been chosen, the run keeps to it."""
    approved: bool = False
    shown: dict[str, Json] | None = None
    """What had been looked up for the write when its approval was asked for."""
    holder: str = ""
    due_at: float = 0
    """When a working run is taken for abandoned."""
    restarts: int = 0

    @property
    def is_stored(self) -> bool:
        return self.run.state_revision > 0

    def pin(self, located: Located) -> None:
        self.site, self.route_id, self.run.capability_id = located.route.site, located.route.id, capability_id(located)
        self.run.note("PackagePinned", capabilityId=self.run.capability_id, version=located.site.revision)


def find_record(workspace: Workspace, run_id: str) -> Record | None:
    with workspace.reading() as db:
        row = db.get(RunRow, {"workspace": workspace.name, "id": run_id})
    return workspace.unseal(row, Record) if row else None


def load_record(workspace: Workspace, run_id: str) -> Record:
    if record := find_record(workspace, run_id):
        return record
    raise NotFound("There is no such run in this workspace. A run is kept for seven days.")


def save(workspace: Workspace, record: Record) -> None:
    """Raises StaleRevision if another has saved the run since it was read."""
    run = record.run
    address: Columns = {"workspace": workspace.name, "id": run.run_id}
    following = replace(run, state_revision=run.state_revision + 1)
    about: Columns = {"site": record.site, "status": run.status, "due_at": record.due_at, "saved_at": time.time()}
    kept = replace(record, run=following, inputs={} if run.phase == "finished" else record.inputs)
    row = workspace.seal_columns(RunRow, address | about | {"revision": following.state_revision}, kept)
    with workspace.transaction() as db:
        if not record.is_stored:
            direct.add(db, RunRow, row)
        elif not _update(db, row):
            raise StaleRevision
        if run.status == "succeeded" and run.verified:
            count_call(workspace, rendered=run.via == "rendered")
    run.state_revision = following.state_revision


def _update(db: Session, row: Columns) -> bool:
    as_read = update(RunRow).filter_by(workspace=row["workspace"], id=row["id"], revision=row["revision"] - 1)
    return db.exec(as_read.values(row)).rowcount > 0
