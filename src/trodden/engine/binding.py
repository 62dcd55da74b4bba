"""Giving each of a recipe's inputs its value, as far as that takes no request."""

import re
import secrets
import string
import time
import uuid
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime

from trodden.engine.errors import InvalidInput
from trodden.engine.http import Request
from trodden.engine.jsonpath import Json, JsonPath, values_at, with_value
from trodden.engine.page import Page
from trodden.engine.recipe import Given, Input, Producer, Recipe, is_within

_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)


@dataclass(repr=False)
class Draft:
    """A request in the making."""

    recipe: Recipe
    given: Given
    filled: Given = field(default_factory=dict)
    """The values that the caller did not give."""
    url: str | None = None
    """A paging link, which takes the place of the path and the query."""
    form_page: Page | None = None
    """The page from which a person would make the write: that of its form, or of its row."""
    sent: Request | None = None

    def open_inputs(self, *sources: str) -> Iterator[Input]:
        """The inputs with those sources that apply, and that the caller has not given."""
        for each in self.recipe.inputs:
            applies = not each.within or any(is_within(slot, each.within) for slot in self.given)
            if each.source in sources and applies and not any(is_within(each.slot, slot) for slot in self.given):
                yield each

    @property
    def missing(self) -> list[JsonPath]:
        asked = [each.slot for each in self.open_inputs("caller")]
        asked += (slot for slot, value in self.companions().items() if value is None and slot not in asked)
        return [slot for slot in asked if not any(is_within(other, slot) for other in self.given)]

    def companions(self) -> Given:
        """What must go along with the given inputs. Several may each add to one list, such as that of the filters."""
        found: Given = {}
        for each in (each for each in self.recipe.inputs if each.companions and each.slot in self.given):
            for slot, value in each.companions:
                known = found.get(slot)
                if isinstance(known, list) and isinstance(value, list):
                    value = [*known, *(item for item in value if item not in known)]
                found[slot] = value
        return {slot: value for slot, value in found.items() if slot not in self.given}

    def form_source(self) -> Producer | None:
        """The page with the form for what the caller named: an object's own, or else a blank one."""
        if not (forms := self.recipe.forms):
            return None
        own = self.given.keys() - {ours for _, ours in forms[-1].passes}
        return next((each for each in forms if any(ours in own for _, ours in each.passes)), forms[-1])

    def values(self) -> dict[str, Json]:
        """All values, by place and name. What the caller gave goes on top of the rest."""
        values: dict[str, Json] = {}
        for slot in (*sorted(self.filled, key=len), *sorted(self.given, key=len)):
            values = with_value(values, slot, self.given[slot] if slot in self.given else self.filled[slot])
        for each in self.open_inputs("copied"):
            for value in values_at(values, tuple(each.value)):
                values = with_value(values, each.slot, value)
        return values

    def passed_to(self, producer: Producer) -> Given:
        """The producer's inputs for the object at hand."""
        values = self.values()
        return {theirs: value for theirs, ours in producer.passes for value in values_at(values, ours)}


def bind(recipe: Recipe, given: Given) -> Draft:
    """Start a request with what the caller gave, the recorded and constant values, and those made afresh."""
    draft = Draft(recipe, dict(given))
    for selector in (each for each in recipe.inputs if each.source == "selector"):
        # Many servers take a field from the query and from the body alike.
        rivals = (value for slot, value in given.items() if slot[0] != "path" and _is_named(slot, selector.slot[1]))
        if any(value != selector.value for value in rivals):
            raise InvalidInput(
                f"{selector.slot[1]} selects the route's action, so it cannot be given. Call the other action's route."
            )
    for each in draft.open_inputs("constant", "selector", "recorded", "generated"):
        draft.filled[each.slot] = generated_like(each.value) if each.source == "generated" else each.value
    draft.filled |= {slot: value for slot, value in draft.companions().items() if value is not None}
    return draft


def _is_named(slot: JsonPath, name: str) -> bool:
    return len(slot) > 1 and slot[1].lower() == name.lower() and (slot[0] == "header" or slot[1] == name)


def generated_like(kind: str) -> Json:
    """Make the time as `seconds`, `milliseconds`, `word+seconds` or `date-time`, a `uuid`, or text like `a9-a9`."""
    word, plus, clock = kind.rpartition("+")
    if plus and clock in ("seconds", "milliseconds"):
        return f"{word}{generated_like(clock)}"
    match kind:
        case "seconds" | "milliseconds":
            return int(time.time() * (1 if kind == "seconds" else 1000))
        case "date-time":
            return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
        case "uuid":
            return str(uuid.uuid4())
    alphabets = {"9": string.digits, "f": "abcdef" + string.digits, "a": string.ascii_lowercase + string.digits}
    return "".join(secrets.choice(alphabets.get(letter, letter)) for letter in kind)


def pattern_of(text: str) -> str:
    """The `generated_like` pattern of a random text. It holds none of the text's letters or digits."""
    if _UUID.fullmatch(text):
        return "uuid"
    alphabet = "9" if text.isdecimal() else "f" if re.fullmatch(r"[0-9a-f-]+", text) else "a"
    return re.sub(r"[^\W_]", alphabet, text)
