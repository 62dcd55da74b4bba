"""Turns the items of one list into rows with the same field names."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from inflection import pluralize

from trodden.content.pages.fields import labelled_value
from trodden.content.pages.naming import class_names, stated_name, unused
from trodden.content.pages.page import Row
from trodden.content.pages.tree import INLINE, Document, Element
from trodden.model.words import word_set

MAX_FIELDS = 30
MAX_VALUE_CHARACTERS = 2000

_PROSE = frozenset({"p", "pre", "blockquote", "code"})
_CONTROLS = frozenset({"button", "select", "textarea"})
_COLLECTIONS = word_set("list tags labels categories badges")
_EVENTS = word_set("added closed created due edited joined modified opened posted published released updated")
_ID_NAME = re.compile(r"(?!modal|dialog|target|test)(?:[a-z]+[-_])?(?:id|sku|slug)")


class Value(NamedTuple):
    name: str
    place: tuple[str, ...]
    """The tags between the item and the value. With the name, it tells the same field in other items."""
    text: str
    url: str | None = None


type Column = tuple[str, tuple[str, ...], int]


def read_rows(document: Document, items: Sequence[Element]) -> list[Row]:
    cells = [_by_column(_values(document, item, (), "")) for item in items]
    keys = _keys(cells)
    main = _main_link(cells)
    return [
        dict(_row(row, keys, main, document.url)) | identifiers(item)
        for item, row in zip(items, cells, strict=True)
        if row
    ]


def identifiers(item: Element) -> Row:
    """Ids that an item holds for scripts and forms: `data-issue-id`, or a hidden `product_id`."""
    found: Row = {}
    for element in item.walk():
        held = [(name[5:], value) for name, value in element.attributes.items() if name.startswith("data-")]
        if element["type"] in ("hidden", "checkbox"):
            held.append((element["name"], element["value"]))
        for name, value in held:
            if value and len(found) < 3 and _ID_NAME.fullmatch(name):
                found.setdefault(name.replace("-", "_"), value[:MAX_VALUE_CHARACTERS])
    return found


def _values(document: Document, element: Element, place: tuple[str, ...], inherited: str) -> Iterator[Value]:
    if not element.is_content or element.tag in _CONTROLS:
        return
    place = (*place, element.tag)
    is_item = len(place) == 1
    name = inherited if is_item else stated_name(element) or inherited or _hinted_name(element)
    if element.tag == "img":
        if source := document.absolute(element["data-src"] or element["src"]):
            yield Value("image", place, source)
    elif element["datetime"]:
        yield Value(name if name in _EVENTS else "time", place, element["datetime"])
    elif not is_item and (pair := labelled_value(element)):
        yield Value(pair[0], place, pair[1])
    elif not is_item and element.size and (element.tag in ("ul", "ol") or _is_tag_list(element)):
        texts = (child.shown_text() for child in element.children if child.is_content)
        yield Value(
            pluralize(stated_name(element) or _hinted_name(element) or name or "item"),
            place,
            ", ".join(filter(None, texts)) or element.shown_text(),
        )
    elif element.size and _is_one_value(element):
        link = next(filter(None, map(document.target, element.content())), None)
        yield Value(name or _label_within(element) or ("link" if link else "text"), place, element.shown_text(), link)
    else:
        yield from _parts(document, element, place, "" if is_item else stated_name(element) or inherited)


def _parts(document: Document, element: Element, place: tuple[str, ...], name: str) -> Iterator[Value]:
    """In `opened <time> by <a>`, the loose words name what follows them."""
    if link := document.target(element):
        yield Value("link", place, "", link)
    lead_in = ""
    for part in element.contents:
        if isinstance(part, Element):
            yield from _values(document, part, place, lead_in or name)
            lead_in = ""
        elif words := re.findall(r"\w+", part.lower()):
            lead_in = "author" if words == ["by"] else words[0] if len(words) <= 2 and words[0] in _EVENTS else ""
            if not lead_in:
                yield Value(name or "text", place, " ".join(part.split()))


def _is_one_value(element: Element) -> bool:
    worded = [child for child in element.children if child.size]
    if not worded or element.tag in ("pre", "code"):
        return True
    if any(stated_name(child) or child["datetime"] for child in worded):
        return False
    loose = element.size - sum(child.size for child in worded)
    if element.tag in _PROSE or all(child.tag in _PROSE for child in worded):
        return loose > 0 or element.tag not in _PROSE or len(worded) == 1
    return all(child.tag in INLINE for child in worded) and (element.tag == "a" or 2 * loose >= element.size)


def _is_tag_list(element: Element) -> bool:
    return bool(element.words & _COLLECTIONS) and all(child.tag in INLINE for child in element.children)


def _hinted_name(element: Element) -> str:
    return next(iter(class_names(element["class"])), "")


def _label_within(element: Element) -> str:
    """An icon's label names the count beside it: `<i aria-label="Stars"></i> 12`."""
    labels = (child["aria-label"] for child in element.children if not child.size)
    return next((label.lower() for label in labels if label.isalpha() and element.text().isdigit()), "")


def _by_column(values: Iterator[Value]) -> dict[Column, Value]:
    repeats: Counter[tuple[str, tuple[str, ...]]] = Counter()
    cells = {}
    for value in values:
        repeats[value.name, value.place] += 1
        cells[value.name, value.place, repeats[value.name, value.place]] = value
    return cells


def _keys(cells: Sequence[dict[Column, Value]]) -> dict[Column, str]:
    """Of several columns with one name, the one that most rows fill gets it plain."""
    filled = Counter(column for row in cells for column, value in row.items() if value.text)
    keys: dict[Column, str] = {}
    for column, _ in filled.most_common(MAX_FIELDS):
        keys[column] = unused(column[0], {"url", *keys.values()})
    return keys


def _main_link(cells: Sequence[dict[Column, Value]]) -> Column | None:
    """The link to the thing itself differs in each row; one to its author or its category does not."""
    targets: dict[Column, set[str]] = {}
    for row in cells:
        for column, value in row.items():
            if value.url:
                targets.setdefault(column, set()).add(value.url)
    return max(targets, key=lambda column: (len(targets[column]), column[0] in ("title", "name")), default=None)


def _row(
    cells: dict[Column, Value], keys: dict[Column, str], main: Column | None, page_url: str
) -> Iterator[tuple[str, str]]:
    own_url = cells[main].url if main in cells else None
    for column, value in cells.items():
        if value.text and (key := keys.get(column)):
            yield key, value.text[:MAX_VALUE_CHARACTERS]
            if value.url and value.url != own_url and value.url.partition("?")[0] != page_url.partition("?")[0]:
                yield f"{key}_url", value.url
    if own_url:
        yield "url", own_url
