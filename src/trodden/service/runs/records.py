"""All that is kept of a run, sealed."""

from msgspec import Struct, field
from msgspec.structs import replace

from trodden.engine.jsonpath import Json
from trodden.model.errors import Conflict, NotFound
from trodden.service.runs.requests import RunRequest
from trodden.service.runs.views import Run
from trodden.sites.catalog import Located, capability_id
from trodden.store.runs import count_call, load_run, save_run
from trodden.store.workspace import Workspace


class StaleRevision(Conflict):
    code = "stale_revision"

    def __init__(self) -> None:
        super().__init__("The run has changed since you read it. Read it again, and answer what it asks now.")


class Record(Struct, kw_only=True, omit_defaults=True):
    run: Run
    request: RunRequest = field(name="order")
    """Without its inputs."""
    request_hash: str = field(name="order_hash")
    inputs: dict[str, Json] = {}
    """Dropped when the run ends, since one may be a password."""
    site: str = ""
    route_id: str = ""
    """Once a route has been chosen, the run keeps to it."""
    approved: bool = False
    shown: dict[str, Json] | None = None
    """What had been looked up for the write when its approval was asked for."""
    shown_account: str = ""
    """The account that it was then to be sent as."""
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
    return load_run(workspace, run_id, Record)


def load_record(workspace: Workspace, run_id: str) -> Record:
    if record := find_record(workspace, run_id):
        return record
    raise NotFound("There is no such run in this workspace. A run is kept for seven days.")


def save(workspace: Workspace, record: Record) -> None:
    """Store the run. Only one that has ended and wrote nothing does not wait for the disk.

    Raises StaleRevision if another has saved the run since it was read.
    """
    run = record.run
    following = replace(run, state_revision=run.state_revision + 1)
    kept = replace(record, run=following, inputs={} if run.phase == "finished" else record.inputs)
    revision, site, due_at = following.state_revision, record.site, record.due_at
    with workspace.transaction(durable=bool(run.known_effects) or run.phase != "finished"):
        if not save_run(workspace, run.run_id, kept, revision=revision, site=site, status=run.status, due_at=due_at):
            raise StaleRevision
        if run.status == "succeeded" and run.verified:
            count_call(workspace, rendered=run.via == "rendered")
    run.state_revision = following.state_revision
