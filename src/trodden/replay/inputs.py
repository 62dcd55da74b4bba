"""A route's inputs as a caller sees them: their names, their types, and which of them are still needed."""

import re
from collections.abc import Collection
from contextlib import suppress
from difflib import get_close_matches
from typing import Literal

from msgspec import Struct

from trodden.engine.binding import bind
from trodden.engine.encoding import is_upload
from trodden.engine.exact import as_text, parse_exactly
from trodden.engine.jsonpath import EACH_ITEM, Json, JsonPath, last_key, spell
from trodden.engine.recipe import Input, Recipe
from trodden.engine.rison import RISON_OPENERS, rison_as_json
from trodden.model.encoding import encode_json
from trodden.model.errors import BadInput
from trodden.model.route import Param, Route
from trodden.model.schema import STRING, UNKNOWN, Schema, json_schema, type_of
from trodden.model.site import SiteMap
from trodden.model.words import split_words

_NAMES_LISTED = 20
_OPTIONS_LISTED = 30
_LONGEST_CHAIN = 3
_LISTS_TRIED = 4
_WANTED = {
    "array": "a list",
    "boolean": "true or false",
    "integer": "a whole number",
    "number": "a number",
    "object": "a JSON object",
    "string": "text",
}


class WrongType(BadInput):
    """The value is not of its input's type. It may still be a name that stands for an id."""


class Reach(Struct, frozen=True):
    """How near a route is to being callable."""

    state: Literal["ready", "lookup", "needs_input"]
    """`lookup`: whatever is missing can be chosen from a list that is itself within reach."""
    missing: tuple[str, ...] = ()
    via: tuple[str, ...] = ()
    """The ids of those lists."""
    assumed: tuple[str, ...] = ()
    """Inputs that would keep their recorded value."""


def input_named(route: Route, recipe: Recipe, name: str) -> Input | None:
    """Find an input by a present or former name, or make one for a `query.x` or `body.x` that was never seen."""
    named = {each.name: each for each in recipe.inputs if each.name}
    if name in named:
        return named[name]
    if former := next((each for each in route.former_inputs if each.name == name), None):
        return recipe.input_at(former.slot) or Input(name, former.slot)
    loosely = [each for each in named.values() if name in _other_names(route, each.slot)]
    if len(loosely) == 1:
        return loosely[0]
    slot = _unseen_slot(route, name, named)
    return Input(name, slot) if slot else None


def name_at(recipe: Recipe, slot: JsonPath) -> str:
    known = recipe.input_at(slot)
    return known.name if known and known.name else f"{slot[0]}.{spell(slot[1:])}"


def param_at(route: Route, slot: JsonPath) -> Param | None:
    return next((param for param in route.params if (param.place, param.name) == slot[:2]), None)


def schema_at(route: Route, slot: JsonPath) -> Schema:
    param = param_at(route, slot)
    schema = param.schema if param else STRING if any(each.slot.path == slot for each in route.credentials) else UNKNOWN
    for step in slot[2:] if param else ():
        schema = (schema.items if step == EACH_ITEM else schema.properties.get(step)) or UNKNOWN
    return schema


def unknown_input(recipe: Recipe, name: str) -> BadInput:
    """Say which inputs the route has. What the caller typed is not repeated, as it may be a misplaced secret."""
    known = [each.name for each in recipe.inputs if each.name and each.slot[0] != "header"]
    if close := get_close_matches(name, known, n=1):
        hint = f"Did you mean {close[0]}?"
    else:
        hint = f"It takes {', '.join(known[:_NAMES_LISTED]) or 'none'}."
    return BadInput(f"{recipe.name} was given an input that it does not have. {hint} Name a new one query.X or body.X.")


def checked(route: Route, wanted: Input, value: Json) -> Json:
    """The value as the site expects it. Text is read as whatever the input holds, since a shell has only text."""
    try:
        encode_json(value)
    except (UnicodeEncodeError, RecursionError):
        raise BadInput(f"{wanted.name} is not valid UTF-8 text, or is nested too deeply.") from None
    param = param_at(route, wanted.slot)
    if param and param.field and param.field.options:  # A write's form is fetched, and has the options of today.
        return value if route.role == "write" else _option(wanted.name, param.field.options, value)
    if route.encoding == "multipart" and is_upload(value):
        return value
    if wanted.rison_encoded and isinstance(value, str) and not value.startswith(("{", "[")):
        try:
            value = parse_exactly(rison_as_json(value)) if value.startswith(RISON_OPENERS) else value
        except ValueError:
            raise WrongType(f"{wanted.name} takes JSON or Rison.") from None
        return value
    typed = wanted.slot[0] == "body" and route.encoding not in ("form", "multipart")
    return _fitted(wanted.name, value, schema_at(route, wanted.slot), typed=typed)


def _option(name: str, options: tuple[tuple[str, str], ...], value: Json) -> Json:
    """The value for which a label stands. Any other value may be a newer option's, unless the site numbers them."""
    if isinstance(value, list):
        return [_option(name, options, each) for each in value]
    named = {option for option, label in options if label.casefold() == as_text(value).strip().casefold()}
    if value in (None, "") or as_text(value) in dict(options):
        return value
    if len(named) == 1:
        return named.pop()
    if not as_text(value).isdecimal() and sum(option.isdecimal() for option, _ in options) > len(options) / 2:
        raise WrongType(f"{name} takes one of: {', '.join(label for _, label in options[:_OPTIONS_LISTED])}.")
    return value


def offered_inputs(route: Route, recipe: Recipe) -> list[Input]:
    """The parameters that a caller may want to give: all but headers, hidden fields, and those that fill themselves."""
    needed = {slot[:2] for slot in bind(recipe, {}).missing}

    def is_offered(each: Input) -> bool:
        param = param_at(route, each.slot)
        is_hidden = param is not None and param.field is not None and param.field.type in ("hidden", "submit", "flag")
        is_automatic = each.source in ("secret", "generated") or (each.source == "fetched" and route.role == "write")
        return each.slot in needed or (
            param is not None and param.place != "header" and not (is_hidden or is_automatic)
        )

    return [each for each in recipe.inputs if each.name and len(each.slot) == 2 and is_offered(each)]


def input_schema(site: SiteMap, route: Route) -> dict[str, Json]:
    """The JSON Schema of `execute`'s inputs. It holds no recorded value."""
    recipe = site.recipes[route.id]
    needed, offered = {slot[:2] for slot in bind(recipe, {}).missing}, offered_inputs(route, recipe)
    return {
        "type": "object",
        "properties": {each.name: described(route, each.slot) for each in offered},
        "required": [each.name for each in offered if each.slot in needed],
    }


def described(route: Route, slot: JsonPath) -> dict[str, Json]:
    """An input's JSON Schema, with its label and options if a form shows it."""
    param = param_at(route, slot)
    field = param.field if param and len(slot) == 2 else None
    options = [label or value for value, label in field.options[:_OPTIONS_LISTED]] if field else []
    about = {"title": field and field.label, "examples": options if len(options) > 1 else None}
    return json_schema(schema_at(route, slot)) | {name: value for name, value in about.items() if value}


def reach(site: SiteMap, route: Route, at_hand: Collection[str] = (), through: tuple[str, ...] = ()) -> Reach:
    """How near the route is to being callable with inputs of those names. Names that it does not take are ignored."""
    recipe, through = site.recipes[route.id], (*through, route.id)
    given = (input_named(route, recipe, name) for name in at_hand)
    draft = bind(recipe, {each.slot: None for each in given if each})
    routes = {each.id: each for each in site.routes} if draft.missing and len(through) <= _LONGEST_CHAIN else {}

    def list_for(slot: JsonPath) -> str | None:
        wanted = recipe.input_at(slot)
        lists = [
            routes[each.route] for each in (wanted.lists if wanted else ()) if each.route in routes.keys() - through
        ]
        within_reach = (
            each for each in lists[:_LISTS_TRIED] if reach(site, each, at_hand, through).state != "needs_input"
        )
        return next((each.id for each in within_reach), None)

    lists = [list_for(slot) for slot in draft.missing]
    names = tuple(name_at(recipe, slot) for slot in draft.missing)
    assumed = tuple(each.name for each in draft.open_inputs("recorded"))
    if not all(lists):
        return Reach("needs_input", names, assumed=assumed)
    return Reach("lookup" if lists else "ready", names, tuple(dict.fromkeys(filter(None, lists))), assumed)


def _other_names(route: Route, slot: JsonPath) -> set[str]:
    plain, param = spell(slot[1:]), param_at(route, slot)
    label = param.field.label if param and param.field else ""
    labels = {label, label.lower(), "_".join(split_words(label))} - {""}
    return {f"{slot[0]}.{plain}", plain.replace(EACH_ITEM, ""), last_key(slot), *labels}


def _unseen_slot(route: Route, name: str, named: dict[str, Input]) -> JsonPath | None:
    head, _, rest = name.partition(".")
    if rest and head in named and schema_at(route, named[head].slot).types <= {"object", "null"}:
        return *named[head].slot, *rest.split(".")
    if not rest or head not in ("query", "body", "header"):
        if route.seen or route.provenance == "registry":
            return None
        # A script seldom shows all that a route takes.
        head, rest = "query" if route.method in ("GET", "HEAD", "DELETE", "*") and not route.encoding else "body", name
    return ("body", *rest.split(".")) if head == "body" else (head, rest)


def _fitted(name: str, value: Json, schema: Schema, *, typed: bool) -> Json:
    types = schema.types - {"null"}
    if isinstance(value, str) and "string" not in types:
        if not typed and types & {"integer", "number"} and re.fullmatch(r"0[0-9]+|-?[0-9]+\.[0-9]*0", value):
            return value  # In a URL or a form, zeros at either end may be part of the value.
        value = _read(value, types, typed=typed)
    if value is None or not types:
        return value
    found = type_of(value)
    if "array" in types and (found == "array" or found not in types):
        items = value if found == "array" else [value]
        return [_fitted(name, item, schema.items or UNKNOWN, typed=typed) for item in items]
    if found == "object" and found in types:
        inner = schema.values or UNKNOWN
        return {k: _fitted(f"{name}.{k}", v, schema.properties.get(k, inner), typed=typed) for k, v in value.items()}
    # A price that was only ever seen whole may well have cents.
    if (
        found in types
        or (found == "integer" and "number" in types)
        or (typed and found == "number" and "integer" in types)
    ):
        return value
    if "string" in types and found in ("integer", "number", "boolean"):
        return as_text(value)
    raise WrongType(f"{name} takes {' or '.join(_WANTED[kind] for kind in sorted(types))}.")


def _read(text: str, types: frozenset[str], *, typed: bool) -> Json:
    if "boolean" in types and text.lower() in ("true", "false"):
        return text.lower() == "true"
    if text == "" and types and not typed:
        return None
    if (types - {"array"}) or (text.lstrip().startswith(("[", "{")) and (types or typed)):
        with suppress(ValueError):
            if (value := parse_exactly(text)) is not None or text == "null":
                return value
    return text
