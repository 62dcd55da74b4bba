"""Sealed values that expire. Keys are kept as digests, so they may hold a task's words or a URL."""

import time
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from msgspec import ValidationError
from sqlmodel import Field, col, delete

from trodden.store.errors import Damaged
from trodden.store.rows import Columns, SealedRow
from trodden.store.workspace import Workspace

HOUR = 3600
DAY = 24 * HOUR


class CacheRow(SealedRow, table=True):
    __tablename__ = "cache"

    name: str = Field(primary_key=True)
    site: str = Field(primary_key=True)
    key: str = Field(primary_key=True)
    stored_at: float
    expires_at: float = Field(index=True)


@dataclass(frozen=True)
class Hit[Value]:
    value: Value
    age_seconds: float


@dataclass(frozen=True)
class Cache[Value]:
    """Declare one as a constant: `RESULTS = Cache[Result]("result", Result, DAY)`."""

    name: str
    kind: Any
    """The values' type, as msgspec takes it."""
    lifetime_seconds: float

    def get(self, workspace: Workspace, site: str, key: str) -> Hit[Value] | None:
        with workspace.reading() as db:
            row = db.get(CacheRow, self._address(workspace, site, key))
        now = time.time()
        if row and row.expires_at > now:
            with suppress(Damaged, ValidationError):  # What is damaged, or another version's, can be had again.
                return Hit(workspace.unseal(row, self.kind), now - row.stored_at)
        return None

    def put(self, workspace: Workspace, site: str, key: str, value: Value) -> None:
        row = self.sealed(workspace, site, key, value)
        with workspace.transaction() as db:
            db.merge(row)

    def sealed(self, workspace: Workspace, site: str, key: str, value: Value) -> CacheRow:
        now = time.time()
        row = CacheRow(**self._address(workspace, site, key), stored_at=now, expires_at=now + self.lifetime_seconds)
        return workspace.seal(row, value)

    def drop(self, workspace: Workspace, site: str, key: str | None = None) -> None:
        """One entry, or without a key all that this cache has for the site."""
        address = self._address(workspace, site, key or "")
        if key is None:
            del address["key"]
        with workspace.transaction() as db:
            db.exec(delete(CacheRow).filter_by(**address))

    def _address(self, workspace: Workspace, site: str, key: str) -> Columns:
        return {"workspace": workspace.name, "name": self.name, "site": site, "key": workspace.digest(key)}


def drop_site(workspace: Workspace, site: str) -> None:
    """Empty every cache of the site."""
    with workspace.transaction() as db:
        db.exec(delete(CacheRow).filter_by(workspace=workspace.name, site=site))


def drop_answers(workspace: Workspace, site: str) -> None:
    """What was kept of tasks, which new routes or another login may answer differently."""
    of_tasks = col(CacheRow.name).in_(("result", "recipe"))
    with workspace.transaction() as db:
        db.exec(delete(CacheRow).filter_by(workspace=workspace.name, site=site).where(of_tasks))


def drop_expired(workspace: Workspace) -> None:
    with workspace.transaction() as db:
        db.exec(delete(CacheRow).filter_by(workspace=workspace.name).where(col(CacheRow.expires_at) <= time.time()))
