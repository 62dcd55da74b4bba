"""A workspace's side of sharing: its reviews, its decisions, what it sent, and where a pulled site came from."""

import time

from msgspec import Struct
from msgspec.structs import replace
from sqlmodel import Field, delete, select

from trodden.model.publishing import Decision, Statement
from trodden.store.rows import OUTLIVES_SITE, SealedRow
from trodden.store.workspace import Workspace

DECISIONS_KEPT = 100


class SharingRow(SealedRow, table=True):
    __tablename__ = "sharing"

    site: str = Field(primary_key=True)


class DeliveryRow(SealedRow, table=True):
    """It outlives the site, so that what was forgotten here can still be withdrawn there."""

    __tablename__ = "delivery"
    __table_args__ = OUTLIVES_SITE

    site: str = Field(primary_key=True)
    destination: str = Field(primary_key=True)


class Review(Struct, frozen=True):
    digest: str
    approved: bool
    at: float


class Published(Struct, frozen=True):
    version: int
    manifest: str


class Sharing(Struct, frozen=True, kw_only=True):
    review: Review | None = None
    decisions: tuple[Decision, ...] = ()
    """Newest first."""
    published: dict[str, Published] = {}
    """The last version, by registry."""
    pulled: Statement | None = None


class Delivery(Struct, frozen=True):
    """How to reach another daemon's registry that holds the site."""

    url: str
    key: str

    def __repr__(self) -> str:
        return "<Delivery>"


def load_sharing(workspace: Workspace, site: str) -> Sharing:
    with workspace.reading() as db:
        row = db.get(SharingRow, {"workspace": workspace.name, "site": site})
    return workspace.unseal(row, Sharing) if row else Sharing()


def change_sharing(workspace: Workspace, site: str, **changes: object) -> None:
    with workspace.transaction() as db:
        changed = replace(load_sharing(workspace, site), **changes)
        db.merge(workspace.seal(SharingRow(workspace=workspace.name, site=site), changed))


def note_published(workspace: Workspace, site: str, registry: str, published: Published | None) -> None:
    """None, once it was withdrawn."""
    with workspace.transaction():
        latest = load_sharing(workspace, site).published | {registry: published}
        change_sharing(workspace, site, published={name: each for name, each in latest.items() if each})


def note_refusal(workspace: Workspace, site: str) -> None:
    change_sharing(workspace, site, review=Review(digest="", approved=False, at=time.time()))


def record_decision(workspace: Workspace, decision: Decision) -> Decision:
    with workspace.transaction():
        decisions = (decision, *load_sharing(workspace, decision.site).decisions)
        change_sharing(workspace, decision.site, decisions=decisions[:DECISIONS_KEPT])
    return decision


def latest_decision(workspace: Workspace, site: str) -> Decision | None:
    return next(iter(load_sharing(workspace, site).decisions), None)


def deliveries(workspace: Workspace, site: str) -> list[Delivery]:
    with workspace.reading() as db:
        rows = db.exec(select(DeliveryRow).filter_by(workspace=workspace.name, site=site)).all()
    return [workspace.unseal(row, Delivery) for row in rows]


def keep_delivery(workspace: Workspace, site: str, registry: str, delivery: Delivery) -> None:
    with workspace.transaction() as db:
        db.merge(workspace.seal(DeliveryRow(workspace=workspace.name, site=site, destination=registry), delivery))


def drop_delivery(workspace: Workspace, site: str, registry: str) -> None:
    with workspace.transaction() as db:
        db.exec(delete(DeliveryRow).filter_by(workspace=workspace.name, site=site, destination=registry))
