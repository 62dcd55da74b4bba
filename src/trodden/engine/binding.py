"""Giving each of a recipe's inputs its value, as far as that takes no request."""

import re
import secrets
import string
import time
import uuid
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from urllib.parse import parse_qsl, urlsplit

from trodden.engine.errors import CallError, InputRequired, InvalidInput
from trodden.engine.exact import as_text
from trodden.engine.forms import Form
from trodden.engine.http import Request
from trodden.engine.page import Page
from trodden.engine.recipe import Given, Input, Producer, Recipe, is_within
from trodden.model.jsonpath import Json, JsonPath, values_at, with_value
from trodden.model.templates import match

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
    sent: Request | None = None

    def open_inputs(self, *sources: str) -> Iterator[Input]:
        """The inputs with those sources that apply, and that the caller has not given."""
        for each in self.recipe.inputs:
            applies = not each.within or any(is_within(slot, each.within) for slot in self.given)
            if each.source in sources and applies and not any(is_within(each.slot, slot) for slot in self.given):
                yield each

    @property
    def missing(self) -> list[JsonPath]:
        asked = (each.slot for each in self.open_inputs("caller"))
        return [slot for slot in asked if not any(is_within(other, slot) for other in self.given)]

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
    return draft


def _is_named(slot: JsonPath, name: str) -> bool:
    return len(slot) > 1 and slot[1].lower() == name.lower() and (slot[0] == "header" or slot[1] == name)


def generated_like(kind: str) -> Json:
    """Make the time as `seconds`, `milliseconds` or `date-time`, a `uuid`, or text like a pattern such as `id-a9a9`."""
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


def fill_from_form(draft: Draft, page: Page) -> None:
    """Start from the form's controls as they stand, and change only what the caller gave."""
    form = _own_form(draft, page)
    names = {control.name for control in form.controls}
    changes = {slot[1]: draft.given.pop(slot) for slot in list(draft.given) if slot[0] == "body" and slot[1] in names}
    buttons = {control.name for control in form.controls if control.type == "submit"}
    pressed = {slot[1]: value for slot, value in draft.filled.items() if slot[0] == "body" and slot[1] in buttons}
    entries = form.entries(pressed | changes)
    lacking = {each.name for each in form.controls if each.required and not any(entries[each.name])}
    secret = {each.slot for each in draft.recipe.inputs if each.secret and each.secret.kind in ("username", "password")}
    if slots := [("body", name) for name in sorted(lacking) if ("body", name) not in secret]:
        raise InputRequired(slots, "The form requires more. ")
    query: Given = {
        ("query", name): value for name, value in parse_qsl(urlsplit(form.action).query, keep_blank_values=True)
    }
    body: Given = {("body", name): each[0] if len(each) == 1 else each for name, each in entries.items()}
    others = {slot: value for slot, value in draft.filled.items() if slot not in body and slot not in query}
    selectors = {each.slot: each.value for each in draft.open_inputs("selector")}
    own = {slot: value for slot, value in body.items() if slot not in secret or slot[1] in changes}
    draft.filled, draft.form_page = {**own, **query, **others, **selectors, ("header", "referer"): page.url}, page


def _own_form(draft: Draft, page: Page) -> Form:
    """The form that posts to the route, for the object that the caller named."""
    recipe, values = draft.recipe, draft.values()
    known = {each.slot[1] for each in recipe.inputs if each.slot[0] == "body" and len(each.slot) > 1}
    fixed = {
        each.slot for each in recipe.inputs if each.source in ("caller", "constant", "selector") and not each.within
    }

    def is_for_it(form: Form) -> bool:
        action = urlsplit(form.action)
        in_path = match(recipe.path, action.path)
        said: dict[JsonPath, str] = {("body", name): value for name, value in form.hidden.items() if value}
        said |= {("query", name): value for name, value in parse_qsl(action.query)}
        said |= {("path", name): value for name, value in (in_path or {}).items()}
        agrees = all(as_text(each) == said[slot] for slot in fixed & said.keys() for each in values_at(values, slot))
        return agrees and (in_path is not None or not form.has_action)

    def overlap(form: Form) -> int:
        names = {control.name for control in form.controls}
        return 2 * len(names & known) - len(names - known)

    fitting = [form for form in page.forms if is_for_it(form) and (overlap(form) > 0 or not known)]
    if not fitting:
        raise CallError(
            "not_found", "The page has no such form for that object, so nothing was sent. Check the inputs."
        )
    best = [form for form in fitting if overlap(form) == max(map(overlap, fitting))]
    # Each row of a list may have a form of its own, which a hidden field tells from the others.
    for name in best[0].hidden if len(best) > 1 else ():
        own = recipe.input_at(("body", name))
        offered = list(dict.fromkeys(form.hidden.get(name, "") for form in best))
        if len(offered) > 1 and not (own and own.secret):
            if ("body", name) not in draft.given:
                raise InputRequired(
                    [("body", name)], "The page has that form for several objects. ", [(v, v) for v in offered]
                )
            best = [form for form in best if form.hidden.get(name) == as_text(draft.given["body", name])]
    if not best:
        raise CallError(
            "not_found", "The page has no such form for that object, so nothing was sent. Check the inputs."
        )
    return best[0]
