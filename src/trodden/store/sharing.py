"""A workspace's side of sharing: its reviews, its decisions, what it sent, and where a pulled site came from."""

import time

from msgspec import Struct
from msgspec.structs import replace

from trodden.model.publishing import Decision, Statement
from trodden.store.rows import Table
from trodden.store.workspace import Workspace

SHARING = Table("sharing", ("workspace", "site"))
DELIVERIES = Table("delivery", ("workspace", "site", "destination"))

DECISIONS_KEPT = 100


class Review(Struct, frozen=True):
    digest: str
    approved: bool
    at: float
    registry: str = ""
    """The one that an approval is for. Those of earlier releases name none."""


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
    return workspace.load(SHARING, Sharing, site=site) or Sharing()


def change_sharing(workspace: Workspace, site: str, **changes: object) -> None:
    with workspace.transaction():
        workspace.save(SHARING, replace(load_sharing(workspace, site), **changes), site=site)


def note_published(workspace: Workspace, site: str, registry: str, published: Published | None) -> None:
    """Record the version that a registry holds, or with None that it was withdrawn."""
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


def deliveries(workspace: Workspace, site: str) -> list[Delivery]:
    return workspace.load_all(DELIVERIES, Delivery, site=site)


def keep_delivery(workspace: Workspace, site: str, registry: str, delivery: Delivery) -> None:
    workspace.save(DELIVERIES, delivery, site=site, destination=registry)


def drop_delivery(workspace: Workspace, site: str, registry: str) -> None:
    workspace.delete(DELIVERIES, site=site, destination=registry)
