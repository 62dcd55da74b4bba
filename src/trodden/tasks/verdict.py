"""What judging an answer comes to."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from trodden.engine.jsonpath import Json, JsonPath
from trodden.engine.rows import Condition
from trodden.tasks.question import Term


class Unanswered(Exception):
    """The answer is not the one asked for. The message says why, and holds only the task's own words."""

    def __init__(self, why: str = "", where: Sequence[Condition] = ()) -> None:
        super().__init__(why)
        self.where = where
        """What the task's other words came to."""


class Partial(Unanswered):
    """It may be, given the whole list."""


@dataclass
class Verdict:
    """How the answer becomes what was asked for."""

    rows: list[Json] | None = None
    """None if the answer is one thing."""
    where: list[Condition] = field(default_factory=list)
    sort: str = ""
    asked: list[str] = field(default_factory=list)
    """The columns that the task speaks of."""
    unused: list[Term] = field(default_factory=list)
    is_counted: bool = False
    """The answer is the number of the rows, and not one that they have."""
    path: JsonPath = ()
    """Where the rows are, or the thing."""
