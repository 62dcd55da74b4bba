"""Taking a site from the registry for a task."""

import time
from contextlib import suppress

from trodden.model.errors import TroddenError
from trodden.ranking.index import FITS
from trodden.sharing.registry.pulling import pull
from trodden.sharing.registry.remote import registry_of
from trodden.store.cache import DAY
from trodden.store.sites import StoredSite, load_site
from trodden.store.workspace import Workspace
from trodden.tasks.task import Task

PULLED_SECONDS = 7 * DAY


def is_stale(site: StoredSite) -> bool:
    return site.source == "pulled" and site.updated_at < time.time() - PULLED_SECONDS


def pull_by_id(workspace: Workspace, task: Task, route_id: str) -> bool:
    """The registry is not told the task's words. Each of these returns whether a site was pulled."""
    return _pull_found(workspace, task, route_id)


def pull_by_host(workspace: Workspace, task: Task) -> bool:
    return _pull(workspace, task, task.site)


def pull_by_search(workspace: Workspace, task: Task) -> bool:
    return _pull_found(workspace, task, task.words)


def _pull_found(workspace: Workspace, task: Task, query: str) -> bool:
    with suppress(TroddenError):  # A registry that is down costs only its own rung.
        found = registry_of(workspace, timeout=task.race_seconds).search(query, task.site or None, limit=1)
        return any(each.score >= FITS and _pull(workspace, task, each.site, each.publisher) for each in found)
    return False


def _pull(workspace: Workspace, task: Task, site: str, publisher: str | None = None) -> bool:
    pulled = load_site(workspace, site, "pulled")
    if pulled and not is_stale(pulled):
        return False
    with suppress(TroddenError):
        listings = registry_of(workspace, timeout=task.race_seconds).listings(site)
        others = [each.publisher for each in listings if each.publisher != workspace.public_key]
        if others and publisher in (None, *others):
            return bool(pull(workspace, site, publisher=publisher or others[0], timeout=task.race_seconds).routes)
    return False
