"""What each capture added to a site."""

from msgspec import Struct
from msgspec.structs import replace

from trodden.model.triggers import Trigger
from trodden.store.rows import Table
from trodden.store.sql import given
from trodden.store.workspace import Workspace

ADDITIONS = Table("addition", ("workspace", "site", "capture_id"))


class Addition(Struct, frozen=True, kw_only=True):
    site: str
    capture_id: str
    name: str
    """The file's name, or the session's."""
    trigger: Trigger
    """Of the last time that the capture was indexed."""
    at: float
    exchanges: int
    new_routes: tuple[str, ...]
    folded_routes: tuple[str, ...]
    first_called: tuple[str, ...] = ()
    """Routes that were known only from scripts or forms until then."""
    new_inputs: dict[str, tuple[str, ...]] = {}
    live_routes: int
    """How many the site had afterwards."""
    refusal: str | None
    """Why the merge was skipped, if it was."""


def record_addition(workspace: Workspace, addition: Addition) -> None:
    """Keep it, summed with the capture's earlier ones: a session is indexed many times."""
    key = {"site": addition.site, "capture_id": addition.capture_id}
    with workspace.transaction():
        if earlier := workspace.load(ADDITIONS, Addition, **key):
            addition = replace(
                addition,
                new_routes=earlier.new_routes + addition.new_routes,
                folded_routes=earlier.folded_routes + addition.folded_routes,
                first_called=earlier.first_called + addition.first_called,
                new_inputs={
                    route: earlier.new_inputs.get(route, ()) + addition.new_inputs.get(route, ())
                    for route in earlier.new_inputs | addition.new_inputs
                },
            )
        workspace.save(ADDITIONS, addition, **key, at=addition.at)


def additions(workspace: Workspace, site: str | None = None, limit: int = 100) -> list[Addition]:
    """What captures added to the site, or to any, newest first."""
    with workspace.reading() as db:
        rows = db.newest(ADDITIONS, "at", limit, workspace=workspace.name, **given(site=site))
    return [workspace.unseal(ADDITIONS, row, Addition) for row in rows]


def captures_of(workspace: Workspace, site: str) -> list[str]:
    return [row["capture_id"] for row in workspace.select(ADDITIONS, "capture_id", site=site)]


def sites_in(workspace: Workspace, capture_id: str) -> list[str]:
    return [row["site"] for row in workspace.select(ADDITIONS, "site", capture_id=capture_id)]
