"""A route's inputs by name: `id`, `filter.status`, or `body.id` where the path has an `id` too."""

from collections.abc import Iterator
from dataclasses import dataclass
from difflib import get_close_matches

from trodden.model.errors import BadInput
from trodden.model.jsonpath import EACH_ITEM, Json, last_key, spell
from trodden.model.route import Route, Slot
from trodden.model.schema import STRING, UNKNOWN, Schema, json_schema
from trodden.replay.outcome import Choice, Missing

type Given = dict[Slot, Json]

_PLACES = ("path", "query", "body", "header", "cookie")
_TYPED_SECRETS = frozenset({"username", "password"})
_NAMES_LISTED = 20


@dataclass(frozen=True, slots=True)
class Field:
    name: str
    slot: Slot
    schema: Schema


def fields_of(route: Route) -> dict[str, Field]:
    """Every parameter, every field inside one, and the secrets that a person would type."""
    params = sorted(route.params, key=lambda param: _PLACES.index(param.place))
    spots = [spot for param in params for spot in _spots(Slot(param.place, param.name), param.schema)]
    spots += [(secret.slot, STRING) for secret in route.credentials if secret.kind in _TYPED_SECRETS]
    fields: dict[str, Field] = {}
    for slot, schema in spots:
        plain = spell((slot.name, *slot.inner))
        name = f"{slot.place}.{plain}" if plain in fields else plain
        fields[name] = Field(name, slot, schema)
    return fields


def _spots(slot: Slot, schema: Schema) -> Iterator[tuple[Slot, Schema]]:
    yield slot, schema
    for key, child in schema.properties.items():
        yield from _spots(inside(slot, key), child)
    for key, child in (schema.items or UNKNOWN).properties.items():
        yield from _spots(inside(slot, EACH_ITEM, key), child)


def inside(slot: Slot, *steps: str) -> Slot:
    return Slot(slot.place, slot.name, (*slot.inner, *steps))


def is_within(slot: Slot, outer: Slot) -> bool:
    """True for the slot itself too."""
    return (slot.place, slot.name, slot.inner[: len(outer.inner)]) == (outer.place, outer.name, outer.inner)


def whole(slot: Slot) -> Slot:
    """A value flows into `ids[]`, but the input is the list `ids`."""
    return Slot(slot.place, slot.name, slot.inner[:-1]) if slot.inner[-1:] == (EACH_ITEM,) else slot


def key_of(slot: Slot) -> str:
    return last_key((slot.name, *slot.inner))


def field_at(route: Route, slot: Slot) -> Field:
    known = (field for field in fields_of(route).values() if field.slot == slot)
    return next(known, Field(f"{slot.place}.{spell((slot.name, *slot.inner))}", slot, UNKNOWN))


def missing_at(route: Route, slot: Slot, choices: tuple[Choice, ...] = ()) -> Missing:
    field = field_at(route, slot)
    return Missing(field.name, json_schema(field.schema), choices)


def field_named(route: Route, name: str) -> Field | None:
    """Also by a nested field's own key where only one has it, and by `query.x` or `body.x` for one never seen."""
    fields = fields_of(route)
    if name in fields:
        return fields[name]
    loosely = [field for field in fields.values() if name in _other_names(field)]
    if len(loosely) == 1:
        return loosely[0]
    slot = _unseen_slot(route, name, fields)
    return Field(name, slot, UNKNOWN) if slot else None


def _other_names(field: Field) -> set[str]:
    plain = spell((field.slot.name, *field.slot.inner))
    return {f"{field.slot.place}.{plain}", plain.replace(EACH_ITEM, ""), key_of(field.slot)}


def _unseen_slot(route: Route, name: str, fields: dict[str, Field]) -> Slot | None:
    head, _, rest = name.partition(".")
    if rest and head in fields and fields[head].schema.types <= {"object", "null"}:
        return inside(fields[head].slot, *rest.split("."))
    if not rest or head not in {"query", "body"}:
        if route.seen or route.provenance == "registry":
            return None
        # A script seldom shows all that a route takes.
        head, rest = (
            ("query" if route.method in {"GET", "HEAD", "DELETE", "*"} and not route.encoding else "body"),
            name,
        )
    if head == "query":
        return Slot("query", rest)
    first, *inner = rest.split(".")
    return Slot("body", first, tuple(inner))


def unknown_input(route: Route, name: str) -> BadInput:
    """The message names only the route's own inputs: what the caller typed may be a misplaced secret."""
    known = [field.name for field in fields_of(route).values() if field.slot.place != "header"]
    if close := get_close_matches(name, known, n=1):
        hint = f"Did you mean {close[0]}?"
    else:
        hint = f"It takes {', '.join(known[:_NAMES_LISTED]) or 'none'}."
    return BadInput(f"{route.name} was given an input that it does not have. {hint} Name a new one query.X or body.X.")
