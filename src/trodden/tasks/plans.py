"""A call that could answer a question, with the words that it leaves for its answer to account for."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from trodden.engine.exact import as_text
from trodden.engine.jsonpath import Json
from trodden.lookup.inputs import Input
from trodden.lookup.sources import Source
from trodden.lookup.things import Thing
from trodden.tasks.question import Term


@dataclass(frozen=True)
class Plan:
    source: Source
    left: tuple[Term, ...]
    """What no input and no word of the route accounts for."""
    inputs: dict[str, Json] = field(default_factory=dict)
    cost: float = 0
    things: tuple[Thing, ...] = ()
    applied: tuple[tuple[Input, tuple[Term, ...]], ...] = ()
    """The inputs that the task's words went into."""
    guessed: tuple[Term, ...] = ()
    """Names that were sent as they are written, with no sign that the site has such a thing."""
    asked: tuple[Term, ...] = ()
    """The fields that are asked for."""
    head: Term | None = None
    """The noun that says what kind of thing is asked for."""
    missing: tuple[str, ...] = ()
    assumed: tuple[Input, ...] = ()
    """The inputs that say where to look, and that the task left open."""
    is_own: bool = False
    """The source is a named thing itself, and not something that belongs to it."""
    is_a_collection: bool = False
    """An input says what kind of thing the source holds, as a table's name does."""
    wants_rows: bool = False

    @property
    def call(self) -> str:
        """The same for plans that send the same request."""
        return f"{self.source.route.id} {as_text(self.inputs)}"

    @property
    def is_searched(self) -> bool:
        """Some of the task's words went to the site's search."""
        return any(each.use == "search" and terms for each, terms in self.applied)

    def giving(self, each: Input, value: Json, terms: Sequence[Term], cost: float = 0) -> "Plan":
        """The plan with one more input, which accounts for those terms."""
        left = tuple(term for term in self.left if term not in terms)
        applied = (*self.applied, (each, tuple(terms)))
        return replace(self, left=left, inputs=self.inputs | {each.name: value}, applied=applied, cost=self.cost + cost)
