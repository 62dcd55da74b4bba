"""Sealed values that expire. Keys are kept as digests, so they may hold a task's words or a URL."""

import time
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from msgspec import ValidationError

from trodden.store.errors import Damaged
from trodden.store.rows import Row, Table
from trodden.store.workspace import Workspace

CACHE = Table("cache", ("workspace", "name", "site", "key"))

HOUR = 3600
DAY = 24 * HOUR


@dataclass(frozen=True)
class Hit[Value]:
    value: Value
    age_seconds: float


@dataclass(frozen=True)
class Cache[Value]:
    """One kind of cached value. Declare it as a constant: `RESULTS = Cache[Result]("result", Result, DAY)`."""

    name: str
    kind: Any
    """The values' type, as msgspec takes it."""
    lifetime_seconds: float

    def get(self, workspace: Workspace, site: str, key: str) -> Hit[Value] | None:
        now = time.time()
        for row in workspace.select(CACHE, name=self.name, site=site, key=workspace.digest(key)):
            if row["expires_at"] > now:
                with suppress(Damaged, ValidationError):  # What is damaged, or another version's, can be had again.
                    return Hit(workspace.unseal(CACHE, row, self.kind), now - row["stored_at"])
        return None

    def put(self, workspace: Workspace, site: str, key: str, value: Value) -> None:
        workspace.put(self.sealed(workspace, site, key, value))

    def sealed(self, workspace: Workspace, site: str, key: str, value: Value) -> Row:
        now = time.time()
        times = {"stored_at": now, "expires_at": now + self.lifetime_seconds}
        return workspace.seal(CACHE, value, name=self.name, site=site, key=workspace.digest(key), **times)

    def drop(self, workspace: Workspace, site: str, key: str | None = None) -> None:
        """Drop one entry, or without a key all that this cache has for the site."""
        workspace.delete(CACHE, name=self.name, site=site, **({} if key is None else {"key": workspace.digest(key)}))


def drop_site(workspace: Workspace, site: str) -> None:
    """Empty every cache of the site."""
    workspace.delete(CACHE, site=site)


def drop_answers(workspace: Workspace, site: str) -> None:
    """Drop what was kept of tasks, which another login may answer differently."""
    with workspace.transaction():
        for name in ("result", "recipe"):
            workspace.delete(CACHE, name=name, site=site)


def drop_expired(workspace: Workspace) -> None:
    with workspace.transaction() as db:
        db.run("DELETE FROM cache WHERE workspace = ? AND expires_at <= ?", workspace.name, time.time())
