"""Asking for a capture to be indexed, and what the job answers."""

from msgspec import Struct

from trodden.model.triggers import Trigger
from trodden.store.captures import close_capture
from trodden.store.workspace import Workspace
from trodden.workers.queue.jobs import enqueue

_MID_SESSION: frozenset[Trigger] = frozenset({"navigation", "sync"})


class SiteChange(Struct, frozen=True, kw_only=True):
    """What indexing did to a site. Routes are given by id."""

    site: str
    live_routes: int
    new_routes: tuple[str, ...] = ()
    folded_routes: tuple[str, ...] = ()
    changed_routes: tuple[str, ...] = ()
    first_called: tuple[str, ...] = ()
    """Those that were known only from scripts or forms until now."""
    new_inputs: dict[str, tuple[str, ...]] = {}
    refusal: str | None = None
    """Why the merge was skipped, and the site left as it was."""
    last_write: str | None = None
    """The write that the capture made last."""
    login_kept: bool = False
    lacks_credentials: bool = False
    missing_bodies: int = 0
    publish_job: str | None = None
    """At a checkpoint, the job that takes the site to the gates."""


class Indexed(Struct, frozen=True, kw_only=True):
    sites: tuple[SiteChange, ...]
    """Empty if there was nothing to learn."""
    used: int
    left_out: dict[str, int]


def queue_index(workspace: Workspace, capture_id: str, trigger: Trigger) -> str:
    """Queue a job whose result is an `Indexed`, and return its id. Unless the session goes on, close the capture."""
    with workspace.transaction():
        if trigger not in _MID_SESSION:
            close_capture(workspace, capture_id)
        return enqueue(workspace, "index", capture_id, trigger)
