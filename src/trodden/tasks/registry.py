"""Taking a site from the registry for a task."""

import time
from contextlib import suppress

from trodden.model.errors import TroddenError
from trodden.ranking.index import FITS
from trodden.replay.call import Call
from trodden.sharing.registry.pulling import pull
from trodden.sharing.registry.remote import registry_of
from trodden.store.cache import DAY
from trodden.store.sites import StoredSite, load_site
from trodden.store.workspace import Workspace

PULLED_SECONDS = 7 * DAY


def is_stale(site: StoredSite) -> bool:
    return site.source == "pulled" and site.updated_at < time.time() - PULLED_SECONDS


def pull_by_id(workspace: Workspace, call: Call, route_id: str) -> bool:
    """The registry is not told the task's words. Each of these returns whether a site was pulled."""
    return _pull_found(workspace, call, route_id)


def pull_by_host(workspace: Workspace, call: Call) -> bool:
    return _pull(workspace, call, call.site)


def pull_by_search(workspace: Workspace, call: Call) -> bool:
    return _pull_found(workspace, call, call.task)


def _pull_found(workspace: Workspace, call: Call, query: str) -> bool:
    with suppress(TroddenError):  # A registry that is down costs only its own rung.
        found = registry_of(workspace, timeout=call.options.race_seconds).search(query, call.site or None, limit=1)
        return any(each.score >= FITS and _pull(workspace, call, each.site, each.publisher) for each in found)
    return False


def _pull(workspace: Workspace, call: Call, site: str, publisher: str | None = None) -> bool:
    pulled = load_site(workspace, site, "pulled")
    if pulled and not is_stale(pulled):
        return False
    with suppress(TroddenError):
        listings = registry_of(workspace, timeout=call.options.race_seconds).listings(site)
        others = [each.publisher for each in listings if each.publisher != workspace.public_key]
        if others and publisher in (None, *others):
            return bool(
                pull(workspace, site, publisher=publisher or others[0], timeout=call.options.race_seconds).routes
            )
    return False
