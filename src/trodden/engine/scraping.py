"""Reading a page with a wrapper, and telling whether it is like the pages that the wrapper was learned from."""

import re
from collections import Counter
from collections.abc import Container, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, TypeAlias
from urllib.parse import urljoin

from trodden.engine.jsonpath import Json
from trodden.engine.wrapper import (
    COUNT,
    EMPTY_LIST_TEXTS,
    INLINE_TAGS,
    LONGEST_LABEL,
    PLAIN_PATH,
    PageColumn,
    PageLayout,
    PageList,
    Wrapper,
    cell_span,
    heading_keys,
    label_key,
    part_of_url,
    starts_as_a_label,
    title_key,
    unused_name,
)

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser, LexborNode

PageLikeness: TypeAlias = Literal["unlike", "plausible", "same"]
"""How a page compares with the recorded ones. A `plausible` one has too little structure to be sure of."""

_NEVER_READ = (
    "script, style, noscript, svg, template, iframe, canvas, nav, dialog, button, select, textarea, [role=dialog],"
    ' [hidden]:not([id^="S:"], [role=tabpanel]), [style*="display:none"], [style*="display: none"]'
)
_ANY_CONTROL = "input:not([type=hidden]), select, textarea"
_SEPARATORS = " \n|·•,\u2014"
_DASHES = "-\u2013"
"""A label that has no value is often given one of these."""
_INVISIBLE = re.compile("[\u200b\u200e\u200f\ufeff]")
_LIKENESSES = ("unlike", "plausible", "same")
_EMPTY_LIST_WORDS = 12
_BREAK, _KEPT_SPACE = "\0", "\1"


@dataclass(frozen=True)
class Scraped:
    data: dict[str, Json]
    """`title`, `records`, `fields` and `text`. A page that is a list has no fields, and text only if it is empty."""
    likeness: PageLikeness
    layout: PageLayout
    drift: tuple[str, ...] = ()

    @property
    def has_lost_its_rows(self) -> bool:
        """No row was found, yet it says more than an empty list does."""
        return self.likeness == "unlike" and len(self.data["text"].split()) > _EMPTY_LIST_WORDS


def scrape(wrapper: Wrapper, tree: "LexborHTMLParser", url: str, asked: Iterable[str] = ()) -> Scraped:
    """Read a page with the layout that fits it best. `asked` are the values that the request had in its URL."""
    asked = tuple(asked)
    readings = (_LayoutReader(layout, tree, url).read(asked) for layout in wrapper.layouts or (PageLayout(),))
    return max(readings, key=lambda each: (_LIKENESSES.index(each[0].likeness), each[1]))[0]


class _LayoutReader:
    def __init__(self, layout: PageLayout, tree: "LexborHTMLParser", url: str) -> None:
        self._layout, self._tree = layout, tree
        roots = tree.css(layout.root) or tree.css("body, frameset")
        self._root = max(roots, key=lambda each: len(each.text())) if roots[1:] else roots[0]
        ignored = self._root.css(", ".join((_NEVER_READ, *layout.ignored)))
        self._ignored = {node.mem_id for node in ignored} - {self._root.mem_id}
        self._listed: set[int] = set()
        self._drift: list[str] = []
        self._shows_headings = False
        base = tree.css_first("base[href]")
        self._base, self._origin = url, ""
        self._base = (self._absolute(base.attrs.sget("href")) if base else "") or url
        self._origin = self._absolute("/").removesuffix("/")

    def read(self, asked: tuple[str, ...]) -> tuple[Scraped, float]:
        """The page, and a score by which to choose between layouts."""
        layout, title = self._layout, self._tree.css_first("title")
        data: dict[str, Json] = {"title": " ".join(title.text().split()) if title else ""}
        marked, rows = sum(self._root.css_first(mark) is not None for mark in layout.marks), []
        if layout.rows is None:
            data["records"] = {each.name: self._rows(each) for each in layout.lists}
            data |= {"fields": self._fields(), "text": self._text(self._root, self._listed)}
            likeness = self._object_likeness(data, marked)
        elif rows := self._rows(layout.rows):
            data |= {"records": {layout.rows.name: rows}, "fields": {}, "text": ""}
            is_telling = self._shows_headings or marked > 1 or sum(map(bool, rows[0].values())) > 1
            likeness = "same" if is_telling or self._has_titles(data["title"]) else "plausible"
        else:
            data |= {"records": {layout.rows.name: []}, "fields": {}, "text": self._text(self._root)}
            likeness = self._empty_likeness(data["title"], marked, asked)
            self._drift = [f"rows are gone: nothing matches {layout.rows.rows}"] if likeness == "unlike" else []
        return Scraped(data, likeness, layout, tuple(self._drift)), bool(rows) + marked / (len(layout.marks) + 1)

    def _object_likeness(self, data: dict[str, Json], marked: int) -> PageLikeness:
        layout, fields = self._layout, data["fields"]
        with_labels = [column for column in layout.fields if column.label and column.name]
        labelled = [fields[column.name] for column in with_labels]
        if marked == len(layout.marks) and sum(map(bool, labelled)) > 1:
            # The pages of one route may each have only some of its labels.
            labelled = [fields[each.name] for each in with_labels if each.required or fields[each.name]]
        found, expected = marked + sum(map(bool, labelled)), len(layout.marks) + len(labelled)
        says_something = data["text"] or any(fields.values()) or any(data["records"].values()) or layout.state
        if 3 * found < expected + bool(expected) or not says_something:
            return "unlike"
        is_renamed = layout.titles_are_fixed and not self._has_titles(data["title"])
        if 2 * found > expected and found > (2 if is_renamed else 1):
            return "same"
        return "unlike" if is_renamed and layout.titles else "plausible"

    def _empty_likeness(self, title: str, marked: int, asked: tuple[str, ...]) -> PageLikeness:
        """Tell an empty list from an error, and from a list that the selectors no longer find."""
        layout = self._layout
        if self._shows_headings:
            return "same"
        texts = sum(1 for piece in self._pieces(self._root, ()) if any(map(str.isalnum, piece)))
        if texts > layout.frame_texts + EMPTY_LIST_TEXTS:
            return "unlike"
        if self._has_titles(title):
            return "plausible"
        typed = [node.attrs.sget("value") for node in self._root.css("input:not([type=hidden])")]
        shown = [f" {title_key(text)} " for text in (*self._titles(title), *typed)]
        repeats_the_question = any(f" {key} " in text for key in map(title_key, asked) if key for text in shown)
        has_its_frame = not layout.titles_are_fixed and marked > max(len(layout.marks) / 2, 2)
        return "plausible" if repeats_the_question or has_its_frame else "unlike"

    def _titles(self, title: str) -> list[str]:
        return [title, *map(self._text, self._root.css("h1, h2, h3"))]

    def _has_titles(self, title: str) -> bool:
        return bool(self._layout.titles) and Counter(map(title_key, self._titles(title))) >= Counter(
            self._layout.titles
        )

    def _fields(self) -> dict[str, Json]:
        columns, root = self._layout.fields, self._root.mem_id
        found = self._select(self._layout.root, columns, {root: (0, "")}, self._listed)
        [fields] = self._records(columns, found, 1, "fields")
        for selector in dict.fromkeys(column.selector for column in columns if column.label):
            labels = next(each[0] for column, each in zip(columns, found, strict=True) if column.selector == selector)
            for key, value in self._labelled(labels, self._listed).items():
                if value and all(column.label != key for column in columns):
                    fields.setdefault(key, value)
        return fields

    def _rows(self, listing: PageList) -> list[dict[str, Json]]:
        nodes = [node for node in self._root.css(listing.rows) if self._owner(node, {self._root.mem_id}, ())]
        columns, owners = listing.columns, dict[int, tuple[int, str]]()
        if listing.headings:
            nodes, columns = self._cells(listing, nodes, owners)
        else:
            owners = {node.mem_id: (index, "") for index, node in enumerate(nodes)}
        if any(column.selector.startswith(("+", "~")) for column in columns):
            for index, node in enumerate(nodes):
                following = node.next
                while following is not None and following.mem_id not in owners:
                    owners[following.mem_id], following = (index, ""), following.next
        self._listed.update(owners)
        found = self._select(listing.rows, columns, owners, ())
        rows = [row for row in self._records(columns, found, len(nodes), listing.name) if any(row.values())]
        # "Nothing found" is often written as the list's only row.
        lacking = sum(not row[column.name] for row in rows[:1] for column in columns if column.required)
        return [] if len(rows) == 1 and lacking and sum(map(bool, rows[0].values())) == 1 else rows

    def _cells(
        self, listing: PageList, rows: "list[LexborNode]", owners: dict[int, tuple[int, str]]
    ) -> "tuple[list[LexborNode], tuple[PageColumn, ...]]":
        """Note each cell's row and heading. Returns the rows that hold data, and the columns that the table has."""
        heads = self._root.css(listing.headings)
        keys_by_table: dict[int, list[str]] = {}
        for head in heads:
            texts = ((self._text(cell) or cell.text().strip(), cell.attrs.get("colspan")) for cell in _cells_of(head))
            keys_by_table[_table_of(head)] = max(keys_by_table.get(_table_of(head), []), heading_keys(texts), key=len)
        self._listed.update(head_ids := {head.mem_id for head in heads})
        kept: list[LexborNode] = []
        spanned: dict[int, int] = {}
        for row in rows:
            cells = _cells_of(row)
            keys = keys_by_table.get(_table_of(row), [])
            if row.mem_id in head_ids or (len(cells) < 2 and not spanned) or all(cell.tag == "th" for cell in cells):
                continue
            position, above = 0, spanned
            spanned = {column: left - 1 for column, left in above.items() if left > 1}
            for cell in cells:
                while position in above:
                    position += 1
                if position < len(keys):
                    owners[cell.mem_id] = len(kept), keys[position]
                if (height := cell_span(cell.attrs.get("rowspan"))) > 1:
                    spanned[position] = height - 1
                position += cell_span(cell.attrs.get("colspan"))
            kept.append(row)
        shown = dict.fromkeys(key for keys in keys_by_table.values() for key in keys)
        known = {column.heading for column in listing.columns if column.heading}
        self._shows_headings = 2 * len(known & shown.keys()) > len(known)
        if new := [key for key in shown if key not in known]:  # It is another table, or one with other columns.
            gone = [each for each in listing.columns if each.heading and each.heading not in shown]
            self._drift += [f"{listing.name}.{each.name} is gone" for each in gone if each.required]
            columns = [each for each in listing.columns if each not in gone]
            names = {each.name for each in columns}
            return kept, (*columns, *(PageColumn(unused_name(key, names), heading=key) for key in new))
        return kept, listing.columns

    def _select(
        self, scope: str, columns: tuple[PageColumn, ...], owners: dict[int, tuple[int, str]], barred: Container[int]
    ) -> "list[dict[int, list[LexborNode]]]":
        """For each column, its nodes by row. One query serves all rows."""
        # lexbor misses matches where `:is()` comes before a descendant combinator. Owners set that scope anyway.
        queries = [
            f"{scope}{' > *' * bool(each.heading)} {each.selector}" if each.selector[:1] in ">+~" else each.selector
            for each in columns
        ]
        matches: dict[tuple[str, str], dict[int, list[LexborNode]]] = {}
        for query in dict.fromkeys(queries):
            for node in self._root.css(query):
                if owner := self._owner(node, owners, barred):
                    row, heading = owners[owner]
                    for under in {heading, ""}:  # A column with no heading may be in any cell.
                        matches.setdefault((query, under), {}).setdefault(row, []).append(node)
        return [{0: []} | matches.get((query, each.heading), {}) for query, each in zip(queries, columns, strict=True)]

    def _owner(self, node: "LexborNode", owners: Container[int], barred: Container[int]) -> int | None:
        """The nearest of the owners that the node is in, unless something on the way there is ignored."""
        above: LexborNode | None = node.parent if node.tag in ("select", "textarea") else node
        while above is not None and (identity := above.mem_id) not in self._ignored and identity not in barred:
            if identity in owners:
                return identity
            above = above.parent
        return None

    def _records(
        self, columns: tuple[PageColumn, ...], found: "list[dict[int, list[LexborNode]]]", count: int, name: str
    ) -> list[dict[str, Json]]:
        texts = (each for column, each in zip(columns, found, strict=True) if not column.attribute and not column.label)
        taken = {node.mem_id for each in texts for nodes in each.values() for node in nodes}
        records: list[dict[str, Json]] = [{} for _ in range(count)]
        labelled: dict[tuple[str, int], dict[str, str]] = {}
        for column, by_row in zip(columns, found, strict=True):
            for row, record in enumerate(records if column.name else ()):
                nodes = by_row.get(row, [])
                if nodes and nodes[0].tag == "input" and nodes[0].attrs.sget("type") in ("", "text"):
                    nodes = nodes[:1]  # Other forms on the page may have a field of that name.
                if not column.label:
                    values = filter(None, [self._value(column, node, taken) for node in nodes])
                    record[column.name] = ("\n" if nodes and nodes[0].tag == "p" else ", ").join(values) or None
                    continue
                if (column.selector, row) not in labelled:
                    labelled[column.selector, row] = self._labelled(nodes)
                record[column.name] = labelled[column.selector, row].get(column.label) or None
            has_its_label = any(column.label in each for each in labelled.values())
            if column.required and records and not (has_its_label or any(record[column.name] for record in records)):
                self._drift.append(f"{name}.{column.name} is gone")
        return records

    def _value(self, column: PageColumn, node: "LexborNode", taken: Container[int]) -> str:
        if column.attribute:
            value = node.attrs.sget(column.attribute).strip()
            if value and column.attribute in ("href", "src", "data-src"):
                value = self._absolute(value)
            return part_of_url(value, column.url_part) if column.url_part else value
        if node.tag == "select":
            chosen = node.css("option[selected]") or ([] if "multiple" in node.attrs else node.css("option")[:1])
            return ", ".join(" ".join(option.text().split()) for option in chosen)
        if node.tag == "input":
            kind = node.attrs.sget("type").lower()
            if kind == "checkbox":
                return "yes" if "checked" in node.attrs else "no"
            is_shown = kind not in ("password", "hidden") and (kind != "radio" or "checked" in node.attrs)
            return node.attrs.sget("value") if is_shown else ""
        text = node.text().strip() if node.tag == "textarea" else self._text(node, taken)
        count = COUNT.fullmatch(text) if column.unit else None
        return count[1] if count and label_key(count[2])[:4] == column.unit[:4] else text.removeprefix(": ")

    def _labelled(self, labels: "list[LexborNode]", left_out: Container[int] = ()) -> dict[str, str]:
        """The value after each label, by the label's key."""
        values: dict[str, list[str]] = {}
        kinds = {(label.tag, label.attrs.get("class")) for label in labels}
        for label in labels:
            name, colon, value = self._text(label).replace("\uff1a", ":").partition(":")
            is_marked = colon or label.tag in ("dt", "th", "td", "label") or "class" in label.attrs
            if not is_marked or len(name) > LONGEST_LABEL or not starts_as_a_label(name):
                continue
            pieces, following = [value], None if value.strip() else label.next
            while following is not None and (label.tag == "td" or (following.tag, _class_of(following)) not in kinds):
                is_element = following.is_element_node
                if following.tag in ("th", "dt", "hr") or (is_element and following.css_first(_ANY_CONTROL)):
                    break
                if following.tag == "br" and "".join(pieces).strip():
                    break
                is_read = following.mem_id not in self._ignored and following.mem_id not in left_out
                pieces += self._pieces(following, left_out) if is_read else ()
                following = None if following.tag == "td" else following.next
            values.setdefault(label_key(name), []).append(_joined_text(pieces).lstrip(": "))
        return {key: ", ".join(text for text in texts if text.strip(_DASHES)) for key, texts in values.items()}

    def _text(self, node: "LexborNode", left_out: Container[int] = ()) -> str:
        return _joined_text(self._pieces(node, left_out))

    def _pieces(self, node: "LexborNode", left_out: Container[int]) -> list[str]:
        """The texts within a node, with a break around each block. Most of the time of reading a page is spent here."""
        pieces: list[str] = []
        pending: list[LexborNode | None] = [node]
        while pending:
            if (each := pending.pop()) is None:
                pieces.append(_BREAK)
            elif (tag := each.tag) == "-text":
                pieces.append(each.text_content or "")
            elif each is not node and ((identity := each.mem_id) in self._ignored or identity in left_out):
                pieces.append(" ")
            elif tag in ("pre", "code"):
                pieces.append(_kept_as_written(each.text(), is_block=tag == "pre"))
            elif each.is_element_node:
                if tag in ("td", "th"):
                    pieces.append(" ")
                elif tag not in INLINE_TAGS and "-" not in (tag or ""):
                    pieces.append(_BREAK)
                    pending.append(None)
                pending += reversed([*each.iter(include_text=True)])
        return pieces

    def _absolute(self, reference: str) -> str:
        if self._origin and reference.startswith(f"{self._origin}/"):
            return reference
        if self._origin and PLAIN_PATH.fullmatch(reference):
            return self._origin + reference
        try:
            url = urljoin(self._base, reference)
        except ValueError:
            return ""
        return url if url.startswith(("http://", "https://")) else ""


def _kept_as_written(code: str, *, is_block: bool) -> str:
    spaced = code.replace(" ", _KEPT_SPACE).replace("\t", 4 * _KEPT_SPACE)
    lines = spaced.replace("\n\n", f"\n{_KEPT_SPACE}\n").replace("\n", _BREAK)
    return f"{_BREAK}{lines}{_BREAK}" if is_block else lines


def _joined_text(pieces: Iterable[str]) -> str:
    text = "".join(pieces)
    text = " ".join((text if text.isascii() else _INVISIBLE.sub("", text)).split())
    lines = [line for each in text.split(_BREAK) if (line := each.strip(" |·•"))]
    if _KEPT_SPACE in text:
        lines = [line.replace(_KEPT_SPACE, " ").rstrip() for line in lines]
    return "\n".join(lines).strip(_SEPARATORS)


def _cells_of(row: "LexborNode") -> "list[LexborNode]":
    return [cell for cell in row.iter() if cell.tag in ("td", "th")]


def _table_of(row: "LexborNode") -> int:
    return row.parent.parent.mem_id if row.parent and row.parent.parent else 0


def _class_of(node: "LexborNode") -> str | None:
    return node.attrs.get("class") if node.is_element_node else None
