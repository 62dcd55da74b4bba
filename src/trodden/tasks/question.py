"""A task as data: its terms, conditions, order and count."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from trodden.content.names import singular
from trodden.lookup.words import SLIGHT, Words, is_among, nouns
from trodden.model.words import split_words

TIME: Words = ("time",)
"""Stands for whichever column says when. A verb may follow, which says when what happened."""


class Term(NamedTuple):
    """A word of the task, or a name that may have several."""

    at: int
    text: str
    phrase: int
    lead: str = ""
    """The preposition that its phrase begins with."""
    is_name: bool = False
    """It is quoted, capitalised, or written like data."""
    negated: bool = False
    sought: bool = False
    """It is text to search for."""
    is_verb: bool = False
    """It follows "who", or the subject of a question: "which tickets does Ann *own*"."""

    @property
    def words(self) -> Words:
        return nouns(self.text)

    @property
    def word(self) -> str:
        return self.words[-1] if self.words else ""

    @property
    def is_slight(self) -> bool:
        """It says only that a thing is there, unless the site has a use for the word: "the *saved* filters"."""
        return self.text.lower() in SLIGHT and not (self.is_name or self.negated or self.sought)

    def is_field(self, key: str) -> bool:
        """Whether it asks for that field: "price" for `unit_price` and `price_with_tax`, but not `show_price_tag`."""
        words = nouns(key)
        return is_among(self.word, words if len(words) < 3 else words[-1:] + words[:1] * (not self.is_plural))

    @property
    def is_plural(self) -> bool:
        return not (self.is_name or self.is_verb) and (
            singular(self.text.lower()) != self.text.lower() or self.word == "people"
        )


class Bound(NamedTuple):
    """A limit on a number, or on a time."""

    operator: str
    value: str
    near: Words = ()
    """The words beside it, which may name its column."""
    is_time: bool = False


class Order(NamedTuple):
    by: Words
    """Words for its column."""
    descending: bool


LATEST_FIRST = Order(TIME, descending=True)


@dataclass
class Question:
    text: str
    terms: list[Term] = field(default_factory=list)
    bounds: list[Bound] = field(default_factory=list)
    given: dict[str, str] = field(default_factory=dict)
    """What it spells out, as in `status=open`."""
    fields: list[Words] = field(default_factory=list)
    """What the rows are to come with: "orders and their totals"."""
    claim: Words = ()
    """What a thing may or may not be: "is order 5012 *paid*"."""
    order: Order | None = None
    limit: int | None = None
    counts: bool = False
    wants_whole: bool = False
    """It asks for what a thing says, which its row in a list does not have."""
    inner: str = ""
    """A task of its own that finds the thing which this one is about: "the latest run of nightly"."""

    @property
    def is_personal(self) -> bool:
        return not {"my", "mine", "our", "your", "i"}.isdisjoint(split_words(self.text))

    @property
    def asks_who(self) -> bool:
        return split_words(self.text)[:1] == ["who"]

    @property
    def asks_which(self) -> bool:
        """It picks one of several, as "which rack is in Porto" does."""
        return re.match(r"(?i)which (?:\w+ ){1,2}(?:has|is|was) ", self.text) is not None

    @property
    def shapes_rows(self) -> bool:
        return bool(self.bounds or self.order or self.limit or self.counts)


INNER = "the-thing-found"
"""The name that stands for the answer to an inner task."""
