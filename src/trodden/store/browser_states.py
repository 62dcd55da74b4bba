"""Each site's cookies and local storage, as Playwright writes them."""

import time
from typing import Any, NamedTuple

from sqlmodel import Field

from trodden.store.rows import SealedRow
from trodden.store.workspace import Workspace


class BrowserStateRow(SealedRow, table=True):
    __tablename__ = "browser_state"

    site: str = Field(primary_key=True)
    saved_at: float


class SavedState(NamedTuple):
    state: Any
    saved_at: float


def load(workspace: Workspace, site: str) -> list[SavedState]:
    """Newest first."""
    with workspace.reading() as db:
        row = db.get(BrowserStateRow, {"workspace": workspace.name, "site": site})
    if row is None:
        return []
    kept = workspace.unseal(row, list[SavedState] | dict[str, Any])  # Before there were accounts, a site had one.
    return sorted(kept, key=lambda each: -each.saved_at) if isinstance(kept, list) else [SavedState(kept, row.saved_at)]


def save(workspace: Workspace, site: str, states: list[SavedState]) -> None:
    row = workspace.seal(BrowserStateRow(workspace=workspace.name, site=site, saved_at=time.time()), states)
    with workspace.transaction() as db:
        db.merge(row)
