"""When each account's login was last seen to hold, so that all processes together check it only now and then."""

import time
from weakref import WeakKeyDictionary

from trodden.store import sites
from trodden.store.cache import DAY, Cache
from trodden.store.preferences import load_settings
from trodden.store.workspace import Workspace

_CHECKS = Cache[bool]("login_check", bool, DAY)
_due_at: WeakKeyDictionary[Workspace, dict[tuple[str, str], float]] = WeakKeyDictionary()


def is_due(workspace: Workspace, site: str, account: str) -> bool:
    """Whether `login_check_seconds` have passed since the last check, or else since the site was learned."""
    known, now = _due_at.setdefault(workspace, {}), time.time()
    if known.get((site, account), 0) <= now:
        check, stored = _CHECKS.get(workspace, site, account), sites.load_site(workspace, site)
        last = now - check.age_seconds if check else stored.updated_at if stored else 0
        known[site, account] = last + load_settings(workspace).login_check_seconds
    return known[site, account] <= now


def note_check(workspace: Workspace, site: str, account: str) -> None:
    _CHECKS.put(workspace, site, account, value=True)
