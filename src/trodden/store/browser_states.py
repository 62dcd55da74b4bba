"""Each site's cookies and local storage, as Playwright writes them."""

import time
from typing import Any

from sqlmodel import Field

from trodden.store.rows import SealedRow
from trodden.store.workspace import Workspace


class BrowserStateRow(SealedRow, table=True):
    __tablename__ = "browser_state"

    site: str = Field(primary_key=True)
    saved_at: float


def load(workspace: Workspace, site: str) -> tuple[Any, float]:
    """The state and when it was saved, or None and 0."""
    with workspace.reading() as db:
        row = db.get(BrowserStateRow, {"workspace": workspace.name, "site": site})
    return (workspace.unseal(row, Any), row.saved_at) if row else (None, 0)


def save(workspace: Workspace, site: str, state: object) -> None:
    row = workspace.seal(BrowserStateRow(workspace=workspace.name, site=site, saved_at=time.time()), state)
    with workspace.transaction() as db:
        db.merge(row)
