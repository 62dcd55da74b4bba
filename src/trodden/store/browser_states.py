"""Each site's cookies and local storage, as Playwright writes them."""

import time
from typing import Any, NamedTuple

from trodden.store.rows import Table
from trodden.store.workspace import Workspace

BROWSER_STATES = Table("browser_state", ("workspace", "site"))


class SavedState(NamedTuple):
    state: Any
    saved_at: float


def load(workspace: Workspace, site: str) -> list[SavedState]:
    """The site's states, newest first."""
    for row in workspace.select(BROWSER_STATES, site=site):
        kept = workspace.unseal(BROWSER_STATES, row, list[SavedState] | dict[str, Any])
        if isinstance(kept, dict):  # Before there were accounts, a site had one.
            return [SavedState(kept, row["saved_at"])]
        return sorted(kept, key=lambda each: -each.saved_at)
    return []


def save(workspace: Workspace, site: str, states: list[SavedState]) -> None:
    workspace.save(BROWSER_STATES, states, site=site, saved_at=time.time())
