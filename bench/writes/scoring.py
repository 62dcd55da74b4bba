"""What a write should do to an application's data, and what it did."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from trodden.engine.jsonpath import Json

type State = dict[str, dict[str, Json]]
"""An application's objects by name, each with its fields."""


@dataclass(frozen=True)
class Write:
    about: str
    route: str
    """Its signature, without parameter names."""
    inputs: dict[str, Json]
    """Which object is meant, and what a person would type or pick."""
    changes: dict[str, dict[str, Json] | None] = field(default_factory=dict)
    """By object, the fields that must then be so, or None if it must be gone. Empty if the site must refuse."""


class Suite(NamedTuple):
    read: Callable[[], State]
    writes: list[Write]


class Outcome(NamedTuple):
    write: Write
    status: str
    said: str
    took_effect: bool
    harmed: list[str]

    @property
    def is_false_success(self) -> bool:
        return self.status == "succeeded" and not self.took_effect


def outcome_of(write: Write, status: str, said: str, before: State, after: State) -> Outcome:
    def is_so(name: str, fields: dict[str, Json] | None) -> bool:
        return name not in after if fields is None else name in after and after[name] | fields == after[name]

    took_effect = before != after and bool(write.changes) and all(is_so(*each) for each in write.changes.items())
    return Outcome(write, status, said, took_effect, list(_harmed(write, before, after)))


def _harmed(write: Write, before: State, after: State) -> Iterator[str]:
    for name in sorted(before.keys() | after.keys()):
        wanted = write.changes.get(name, {})
        if name in before and name in after:
            changed = (key for key in before[name] | after[name] if before[name].get(key) != after[name].get(key))
            yield from (f"{name}: {key}" for key in changed if key not in (wanted or ()))
        elif name not in write.changes or (name in before and wanted is not None):
            yield name
