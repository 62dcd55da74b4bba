"""The labelled values of a detail page."""

from collections.abc import Container, Iterator
from itertools import pairwise

from trodden.content.pages.naming import key_for, stated_name
from trodden.content.pages.page import Row
from trodden.content.pages.tree import Document, Element

MAX_FIELDS = 60
MAX_LABEL_CHARACTERS = 40
MAX_VALUE_CHARACTERS = 500


def read_fields(document: Document, listed: Container[Element]) -> Row:
    fields: Row = {}
    for element in document.main.walk(lambda element: element.is_content and element not in listed):
        for name, value in _pairs(element):
            if name and value and len(fields) < MAX_FIELDS:
                fields.setdefault(name, value[:MAX_VALUE_CHARACTERS])
    return fields


def labelled_value(element: Element) -> tuple[str, str] | None:
    """The name and value in `<p><b>Price:</b> 4.50</p>`, or in a row of a heading and a cell."""
    if not element.children or element.size > MAX_VALUE_CHARACTERS or any(map(_is_control, element.children)):
        return None
    label, *rest = [part for part in element.contents if _has_text(part)] or [""]
    if not rest or (isinstance(label, Element) and not label.is_content):
        return None
    text = " ".join(label.split()) if isinstance(label, str) else label.shown_text()
    marked = isinstance(label, Element) and len(rest) == 1 and _is_label(label, rest[0])
    if not (marked or text.endswith(":")) or len(text) > MAX_LABEL_CHARACTERS or not text[:1].isalpha():
        return None
    return key_for(text), element.shown_text().removeprefix(text).strip()


def _has_text(part: Element | str) -> bool:
    return bool(part.strip() if isinstance(part, str) else part.size)


def _is_control(element: Element) -> bool:
    return element.tag in ("input", "select", "textarea")


def _is_label(label: Element, value: Element | str) -> bool:
    if isinstance(value, str):
        return False
    return (label.tag, value.tag) in (("th", "td"), ("dt", "dd")) or "value" in value.words - label.words


def _pairs(element: Element) -> Iterator[tuple[str, str]]:
    if element.tag == "dl":
        for term, definition in pairwise(element.children):
            if (term.tag, definition.tag) == ("dt", "dd"):
                yield key_for(term.text()), definition.shown_text()
    elif pair := labelled_value(element):
        yield pair
    elif element.tag == "h1":
        yield "heading", element.shown_text()
    elif element["itemprop"] and "itemscope" not in element.attributes:
        yield stated_name(element), element["content"] or element["datetime"] or element.shown_text()
    elif element.tag in ("th", "button", "label"):
        return
    elif not any(child.size for child in element.children) and (name := stated_name(element)) not in ("title", "label"):
        yield name, element.text() if name else ""
