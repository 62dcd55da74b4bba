"""What is watched, what is remembered of it, and what a check reports."""

from typing import Annotated

from msgspec import Meta, Struct

from trodden.engine.jsonpath import Json
from trodden.service.watches.changes import Changes
from trodden.sites.formatting import counted
from trodden.store.network_rules import NetworkRules

_Text = Annotated[str, Meta(max_length=8000)]
_Texts = Annotated[tuple[_Text, ...], Meta(max_length=100)]


class Subject(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """One of a `route` that reads, a `task` in words, and a site to `verify`."""

    route: _Text = ""
    task: _Text = ""
    verify: _Text = ""
    url: _Text = ""
    """A page of the task's site."""
    inputs: dict[str, Json] = {}
    where: _Texts = ()
    select: _Texts = ()
    key: _Texts = ()
    """The fields that tell rows apart. By default they are found."""
    ignore: _Texts = ()
    """Fields whose changes are no news."""
    account: _Text = ""


class Failure(Struct, frozen=True):
    code: str
    message: str


class Report(Changes, frozen=True, kw_only=True):
    """What a check found. After a failure it holds no rows, and the next check compares with the last that worked."""

    watch: str
    number: int
    """Counts the watch's checks."""
    at: float
    rows: int | None = None
    """How many there are now."""
    first: bool = False
    """There was nothing to compare with, so the rows were only remembered."""
    error: Failure | None = None
    warnings: tuple[str, ...] = ()

    @property
    def summary(self) -> str:
        if self.error:
            return f"failed ({self.error.code})"
        if self.first:
            return f"watching {counted(self.rows or 0, 'row')}"
        counts = {"added": len(self.added), "changed": len(self.changed), "removed": len(self.removed)}
        return ", ".join(f"{count:,} {what}" for what, count in counts.items() if count) or "no change"


class Snapshot(Struct, frozen=True):
    rows: list[Json]
    route: str


class Watch(Struct, frozen=True, kw_only=True):
    """A saved watch has a name and a schedule. One without is the memory of a command that its user repeats."""

    id: str
    site: str
    subject: Subject
    name: str = ""
    every_seconds: float | None = None
    webhook: str = ""
    rules: NetworkRules = NetworkRules()
    """Those of the daemon through which it was saved."""
    checks: int = 0
    checked_at: float | None = None
    changed_at: float | None = None
    due_at: float | None = None
    rows: int | None = None
    error: Failure | None = None
    webhook_error: str = ""
