"""What each capture added to a site."""

from msgspec import Struct
from msgspec.structs import replace
from sqlmodel import Field, col, select

from trodden.model.triggers import Trigger
from trodden.store.rows import Columns, SealedRow
from trodden.store.workspace import Workspace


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
    live_routes: int
    """How many the site had afterwards."""
    refusal: str | None
    """Why the merge was skipped, if it was."""


class AdditionRow(SealedRow, table=True):
    __tablename__ = "addition"

    site: str = Field(primary_key=True)
    capture_id: str = Field(primary_key=True, index=True)
    at: float


def record_addition(workspace: Workspace, addition: Addition) -> None:
    """A session is indexed many times, and what it adds each time is summed."""
    address: Columns = {"workspace": workspace.name, "site": addition.site, "capture_id": addition.capture_id}
    with workspace.transaction() as db:
        if row := db.get(AdditionRow, address):
            earlier = workspace.unseal(row, Addition)
            addition = replace(
                addition,
                new_routes=earlier.new_routes + addition.new_routes,
                folded_routes=earlier.folded_routes + addition.folded_routes,
            )
        db.merge(workspace.seal(AdditionRow(**address, at=addition.at), addition))


def additions(workspace: Workspace, site: str | None = None, limit: int = 100) -> list[Addition]:
    """Newest first."""
    query = select(AdditionRow).filter_by(workspace=workspace.name).order_by(col(AdditionRow.at).desc())
    with workspace.reading() as db:
        rows = db.exec((query.filter_by(site=site) if site else query).limit(limit)).all()
    return [workspace.unseal(row, Addition) for row in rows]


def captures_of(workspace: Workspace, site: str) -> list[str]:
    with workspace.reading() as db:
        return list(db.exec(select(AdditionRow.capture_id).filter_by(workspace=workspace.name, site=site)))


def sites_in(workspace: Workspace, capture_id: str) -> list[str]:
    with workspace.reading() as db:
        return list(db.exec(select(AdditionRow.site).filter_by(workspace=workspace.name, capture_id=capture_id)))
