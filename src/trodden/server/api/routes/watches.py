"""The workspace's watches."""

from typing import Annotated

from fastapi import Query
from msgspec import Meta, Struct

from trodden.server.api.authentication import Caller
from trodden.server.api.routing import Router
from trodden.service.watches import checking, keeping
from trodden.service.watches.keeping import WatchView
from trodden.service.watches.model import Report, Subject
from trodden.store.watches import REPORTS_KEPT

router = Router(prefix="/api/v1/watches", tags=["watches"])


class NewWatch(Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    subject: Subject
    every: Annotated[str, Meta(max_length=100)]
    """Such as `10m`."""
    webhook: Annotated[str, Meta(max_length=8000)] = ""


class Watches(Struct, frozen=True):
    watches: list[WatchView]
    public_key: str
    """Ed25519, in hex. It verifies what webhooks are sent."""


class WatchHistory(Struct, frozen=True):
    watch: WatchView
    reports: list[Report]


@router.get("")
def list_watches(principal: Caller) -> Watches:
    """List the watches."""
    return Watches(keeping.list_watches(principal.workspace), principal.workspace.public_key)


@router.post("", status_code=201)
def save_watch(principal: Caller, body: NewWatch) -> WatchView:
    """Save a watch, in the place of any with that name."""
    return keeping.save_watch(principal, body.name, body.subject, body.every, body.webhook)


@router.get("/{name}")
def get_watch(principal: Caller, name: str, limit: Annotated[int, Query(ge=0, le=REPORTS_KEPT)] = 20) -> WatchHistory:
    """Show a watch and its reports, newest first."""
    workspace = principal.workspace
    return WatchHistory(keeping.show_watch(workspace, name), keeping.reports_of(workspace, name, limit))


@router.post("/{name}/check")
def check_watch(principal: Caller, name: str) -> Report:
    """Check a watch now."""
    return checking.check_watch(principal, name)


@router.delete("/{name}")
def remove_watch(principal: Caller, name: str) -> WatchView:
    """Remove a watch, with its rows and reports."""
    return keeping.remove_watch(principal.workspace, name)
