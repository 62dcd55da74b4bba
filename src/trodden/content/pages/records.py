"""Finds a page's lists: tables, and siblings that are built alike."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from trodden.content.pages.fields import labelled_value
from trodden.content.pages.naming import key_for, list_name, unused
from trodden.content.pages.page import Row
from trodden.content.pages.rows import MAX_FIELDS, MAX_VALUE_CHARACTERS, identifiers, read_rows
from trodden.content.pages.tree import Document, Element
from trodden.model.words import word_set

MAX_LISTS = 20
MAX_ROWS = 1000

_ITEM_TAGS = frozenset({"li", "article", "tr", "div", "section", "a", "figure", "details", "form"})
_ITEM_WORDS = word_set("item card entry result row")
_LIST_WORDS = word_set("list grid results items cards")
_COLUMN_WORDS = word_set("col column columns half")
_TYPED_INTO = frozenset({"", "text", "password", "email", "url", "radio"})


class Listing(NamedTuple):
    name: str
    items: list[Element]
    rows: list[Row]


def find_listings(document: Document) -> list[Listing]:
    """Lists of one name are one list if their items are of one kind, as the rows of a grid are."""
    joined: dict[tuple[str, ...], _Group] = {}
    for group in _groups_within(document.main):
        name = list_name(group.holder, group.items[0] if group.items else None)
        kind = (name, *(group.columns or [_kind(group.items[0])]))
        joined.setdefault(kind, group._replace(items=[])).items.extend(group.items)
    listings: dict[str, Listing] = {}
    for (name, *_), (_, items, columns) in islice(joined.items(), MAX_LISTS):
        kept = items[:MAX_ROWS]
        rows = _table_rows(document, kept, columns) if columns else read_rows(document, kept)
        if rows or columns:
            name = unused(name, listings)
            listings[name] = Listing(name, items, rows)
    return list(listings.values())


class _Group(NamedTuple):
    holder: Element
    items: list[Element]
    columns: list[str]
    """A table's headings."""


def _groups_within(element: Element) -> list[_Group]:
    if not element.is_content or not element.size or element.tag in ("pre", "select", "p"):
        return []
    if element.tag == "table" and (table := _headed_table(element)):
        return [table]
    inner = {child: _groups_within(child) for child in element.children}
    groups = []
    for items in _alike_children(element):
        if not _is_layout(items, [group for item in items for group in inner[item]]):
            groups.append(_Group(element, items, []))
            for item in items:
                del inner[item]
    return [*groups, *(group for found in inner.values() for group in found)]


def _is_layout(items: list[Element], inner: list[_Group]) -> bool:
    """Columns and sections are alike too. What gives them away is that they hold little but lists of their own."""
    listed = sum(item.size for group in inner for item in group.items if group.columns or _is_item(item, group))
    return 3 * listed > 2 * sum(item.size for item in items)


def _is_item(item: Element, group: _Group) -> bool:
    return len(group.items) > 2 or _is_called_item(item, group.holder)


def _is_called_item(item: Element, holder: Element) -> bool:
    return item.tag in ("li", "article") or bool(item.words & _ITEM_WORDS and holder.words & _LIST_WORDS)


def _kind(element: Element) -> str:
    return f"{element.tag}.{next(iter(element['class'].split()), '')}"


def _alike_children(holder: Element) -> Iterator[list[Element]]:
    candidates = [child for child in holder.children if child.tag in _ITEM_TAGS and child.size and child.is_content]
    shared = Counter(name for child in candidates for name in set(child["class"].split()))
    siblings: dict[tuple[str, str], list[Element]] = {}
    for child in candidates:
        commonest = max(child["class"].split(), key=shared.__getitem__, default="")
        siblings.setdefault((child.tag, "" if child.tag == "li" else commonest), []).append(child)
    return (items for items in siblings.values() if _are_records(items, holder))


def _are_records(items: list[Element], holder: Element) -> bool:
    called_items = _is_called_item(items[0], holder)
    if len(items) == 1 and (not called_items or (items[0].tag == "article" and not holder.words & _LIST_WORDS)):
        return False
    sample = [list(islice(item.content(), 200)) for item in items[:8]]
    if any(_takes_typing(element) for parts in sample for element in parts) or all(map(labelled_value, items[:8])):
        return False
    linked = all(any(part.tag == "a" for part in parts) for parts in sample)
    if called_items:
        return linked or bool(holder["id"] or holder["class"] or items[0]["class"] or items[0].children)
    if len(items) == 2 and items[0].words & _COLUMN_WORDS:
        return False
    several_values = all(sum(1 for part in parts[1:] if part.size) >= 2 for parts in sample)
    if not several_values and not (linked and len(items) > 2 and not any("button" in item.words for item in items)):
        return False
    shapes = [{_kind(part) for part in parts} for parts in sample]
    alike = sum(2 * len(shape & shapes[-1]) > len(shape | shapes[-1]) for shape in shapes)
    return 2 * alike > len(shapes)


def _takes_typing(element: Element) -> bool:
    return element.tag == "textarea" or (element.tag == "input" and element["type"] in _TYPED_INTO)


def _headed_table(table: Element) -> _Group | None:
    rows = [row for section in table.children if section.tag != "tfoot" for row in section.children if row.tag == "tr"]
    if not rows or len(rows[0].children) < 2:
        return None
    head, *body = rows
    if not (all(cell.tag == "th" for cell in head.children) or (head.parent and head.parent.tag == "thead")):
        return None
    columns: list[str] = []
    for cell in head.children[:MAX_FIELDS]:
        name = key_for(cell.text()) or ("number" if cell.text() == "#" else "column")
        for _ in range(_span(cell)):
            columns.append(unused(name, columns))
    # A row of one cell is a remark, such as "No results".
    return _Group(table, [row for row in body if len(row.children) > 1 and row.is_content], columns)


def _span(cell: Element) -> int:
    return int(cell["colspan"]) if cell["colspan"] in tuple("23456789") else 1


def _table_rows(document: Document, items: list[Element], columns: list[str]) -> list[Row]:
    rows = [dict(_cells(document, item, columns)) | identifiers(item) for item in items]
    links = [key for column in columns if any((key := f"{column}_url") in row for row in rows)]
    main = max(links, key=lambda key: len({row[key] for row in rows if key in row}), default=None)
    return [{"url" if key == main else key: value for key, value in row.items()} for row in rows]


def _cells(document: Document, row: Element, columns: list[str]) -> Iterator[tuple[str, str]]:
    position = 0
    for cell in row.children:
        if position >= len(columns):
            return
        column = columns[position]
        position += _span(cell)
        text = cell.text(lambda element: element.is_content and element.tag != "button")
        if text or not column.startswith("column"):
            yield column, text[:MAX_VALUE_CHARACTERS]
        if url := next(filter(None, map(document.target, cell.content())), None):
            yield f"{column}_url", url
