"""Finding the row of a page from which a write was made, and which of the write's values that row held."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import islice
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

from selectolax.lexbor import LexborHTMLParser, LexborNode

from trodden.content.names import names_an_id
from trodden.content.spelling import id_kind, looks_random
from trodden.engine.cells import Cell, CellSpot
from trodden.model.route import Slot
from trodden.model.words import split_words

_TALLEST_ROW = 6
_MOST_ELEMENTS = 400
_MOST_KEYS = 8
_DISTINCTIVE_LENGTH = 6
_FIELDS_OF_A_RECORD = 3
_NO_ROW = frozenset({"html", "body", "main", "form", "table", "tbody", "ul", "ol"})
_PLAIN = re.compile(r"[A-Za-z_][A-Za-z_-]*")


class Row(NamedTuple):
    key: Slot
    """The slot that has the row's id."""
    cells: dict[Slot, Cell]


class _Held(NamedTuple):
    """A value in a row, and what the markup calls it."""

    spot: CellSpot
    value: str
    name: str


def row_of(tree: LexborHTMLParser, sent: Mapping[Slot, list[str]], unsent: Iterable[Slot] = ()) -> Row | None:
    """The row that accounts for most of what was sent. `unsent` are the form's other fields, such as unticked boxes."""
    fields = {slot: list[str]() for slot in unsent} | {slot: sent[slot] for slot in sent if slot.place != "path"}
    ids = [(slot, each[0]) for slot, each in sent.items() if len(each) == 1 and _may_be_a_key(each[0])]
    rows: list[tuple[bool, int, Row]] = []
    for slot, id_ in sorted(ids, key=lambda each: not _is_for_an_id(each[0]))[:_MOST_KEYS]:
        keys = [each for each in _keys(tree, id_) if _is_for_an_id(slot) or _is_named_for(each[0], slot)]
        if cells := _cells(tree, id_, keys, {other: fields[other] for other in fields if other != slot}):
            # A row also links to other objects, but only its own id is an element's.
            rows.append((any(key.attribute == "id" for key, _ in keys), len(cells), Row(slot, cells)))
    return max(rows, key=lambda each: each[:2])[2] if rows else None


def _is_for_an_id(slot: Slot) -> bool:
    return slot.place == "path" or names_an_id(slot.name)


def _is_named_for(key: CellSpot, slot: Slot) -> bool:
    return split_words(key.part) == split_words(slot.name)


def _may_be_a_key(value: str) -> bool:
    return id_kind(value) in ("number", "uuid") and value.isascii() and value[0] not in "0-"


def _cells(
    tree: LexborHTMLParser, id_: str, keys: list[tuple[CellSpot, LexborNode]], fields: Mapping[Slot, list[str]]
) -> dict[Slot, Cell]:
    """Each value is taken from the smallest element that has both it and the id."""
    rows = [(key, height, row) for key, node in keys for height, row in _rows_around(node, key, id_)]
    cells: dict[Slot, Cell] = {}
    is_shown, picked = False, _picked_from(list(_held_in(max(rows, key=lambda each: each[1])[2])) if rows else [])
    for key, height, row in sorted(rows, key=lambda each: each[1]):
        held = [each for each in _held_in(row) if each.name not in picked]
        alike = {slot: each for slot, values in fields.items() if (each := _source_of(slot, values, held))}
        is_shown |= any(_is_distinctive(each.value) or names_an_id(slot.name) for slot, each in alike.items())
        named = {slot: each for slot in fields for each in held if each.name == slot.name.removesuffix("[]")}
        # A record of the object also has the fields that the person changed.
        found = alike | named if len(alike.keys() & named.keys()) >= _FIELDS_OF_A_RECORD else alike
        for slot, each in found.items():
            cell = Cell(key, height, each.spot)
            if slot not in cells and (again := cell.row_in(tree, id_)) and cell.value_in(again) == each.value:
                cells[slot] = cell
    return cells if is_shown else {}


def _picked_from(held: list[_Held]) -> set[str]:
    """The names under which the row offers several values, as its Accept and Reject buttons do. A person picks one."""
    offers = {(each.name, each.value) for each in held if each.spot.attribute and not looks_random(each.value)}
    return {name for name, count in Counter(name for name, _ in offers).items() if count > 1}


def _source_of(slot: Slot, values: list[str], held: list[_Held]) -> _Held | None:
    """Short values collide, so they count only under the field's own name."""
    words = set(split_words(slot.name))
    for each in (each for each in held if each.value and each.value in (*values, ",".join(values))):
        theirs = set(split_words(each.name))
        if _is_distinctive(each.value) or (theirs and (theirs <= words or words <= theirs)):
            return each
    return None


def _is_distinctive(value: str) -> bool:
    return len(value) >= _DISTINCTIVE_LENGTH


def _keys(tree: LexborHTMLParser, id_: str) -> Iterator[tuple[CellSpot, LexborNode]]:
    """The elements that have the id in an attribute."""
    holders = tree.css(", ".join(f'[{name}*="{id_}"]' for name in ("id", "href", "data-id", "data-url", "action")))
    boxes = tree.css(f'input[type=checkbox][value="{id_}"]')
    found = ((spot, node) for node in (*holders, *boxes) for spot in _key_spots(node, id_))
    return islice(found, _MOST_KEYS)


def _key_spots(node: LexborNode, id_: str) -> Iterator[CellSpot]:
    for attribute, text in _attributes(node):
        if attribute in ("href", "data-url", "action"):
            yield from (each.spot for each in _in_url(node, attribute, text) if each.value == id_)
        elif text == id_ and attribute != "id":
            yield CellSpot(_selector(node, attribute), attribute)
        elif attribute == "id" and text.endswith(id_) and _PLAIN.fullmatch(prefix := text.removesuffix(id_)):
            yield CellSpot(f'{node.tag}[id^="{prefix}"]', attribute, f"{prefix}{{}}")


def _rows_around(node: LexborNode | None, key: CellSpot, id_: str) -> Iterator[tuple[int, LexborNode]]:
    """The element and those above it, as long as they hold no other object."""
    for height in range(_TALLEST_ROW):
        if node is None or node.tag in _NO_ROW or any(key.read(each) != id_ for each in node.css(key.selector)):
            return
        yield height, node
        node = node.parent


def _held_in(row: LexborNode) -> Iterator[_Held]:
    for node in islice(row.traverse(), _MOST_ELEMENTS):
        if not node.is_element_node:
            continue
        for attribute, text in _attributes(node):
            if attribute == "href" or (attribute.startswith("data-") and text.startswith(("/", "http"))):
                yield from _in_url(node, attribute, text)
            elif attribute.startswith("data-"):
                yield _Held(CellSpot(_selector(node, attribute), attribute), text, attribute.removeprefix("data-"))
        classes = [name for name in node.attrs.sget("class").split() if _PLAIN.fullmatch(name)]
        if classes and next(node.iter(), None) is None:
            yield _Held(CellSpot(f".{classes[0]}"), node.text().strip(), classes[0])


def _in_url(node: LexborNode, attribute: str, text: str) -> Iterator[_Held]:
    """A link is told from the row's others by the word for its action, or by how its path ends."""
    with suppress(ValueError):
        url = urlsplit(text)
        pairs, segments = parse_qsl(url.query), url.path.strip("/").split("/")
        words = [f"{name}={value}" for name, value in pairs if _PLAIN.fullmatch(name) and _PLAIN.fullmatch(value)]
        marks = words[:1] or [f"/{each}" for each in segments[-1:] if _PLAIN.fullmatch(each)]
        selector = _selector(node, attribute) + "".join(f'[{attribute}*="{mark}"]' for mark in marks)
        for name, value in (pair for pair in pairs if _PLAIN.fullmatch(pair[0])):
            yield _Held(CellSpot(f'{selector}[{attribute}*="{name}="]', attribute, f"?{name}"), value, name)
        for back, value in enumerate(reversed(segments[-3:]), 1):
            if id_kind(value):
                yield _Held(CellSpot(selector, attribute, f"/-{back}"), value, "")


def _attributes(node: LexborNode) -> Iterator[tuple[str, str]]:
    return ((name, text or "") for name, text in node.attributes.items() if _PLAIN.fullmatch(name))


def _selector(node: LexborNode, attribute: str) -> str:
    return f"{node.tag if _PLAIN.fullmatch(node.tag or '') else ''}[{attribute}]"
