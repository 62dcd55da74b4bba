"""Finds labels: the `Price:` of `Price: 4.50`, a term with its definition, and a heading cell with its value."""

import re
from typing import NamedTuple

from trodden.content.pages.snapshots import is_data
from trodden.content.pages.tree import HEADINGS, Element
from trodden.engine.wrapper import LONGEST_LABEL, label_key, starts_as_a_label
from trodden.model.words import word_set

CONTROLS = frozenset({"input", "select", "textarea"})

_CONTROL_REACH = 3
"""How far above a label its control is looked for."""
_LABEL_WORDS = word_set("label key term caption")
_INLINE_LABEL = re.compile(r"([^\W\d][\w ]{0,30}?) ?(?::\s|\uff1a)\s*(?:\S+ ){0,4}\S*[^\s.!?]")


class Labelled(NamedTuple):
    key: str
    values: list[Element]
    """The elements that hold the value, which may also be bare text."""


def label_of(element: Element) -> Labelled | None:
    """What the element labels, if it is a label or starts with one."""
    parent = element.parent
    if parent is None or not element.size or element.tag in ("a", "tr", "option") or not is_data(element):
        return None
    if element.size > 2 * LONGEST_LABEL or _belongs_to_a_control(element):
        return None
    if element.size <= LONGEST_LABEL and (rest := _following(element, parent)) and _is_label(element, parent, rest):
        return Labelled(label_key(element.text(is_data)), [part for part in rest if isinstance(part, Element)])
    first = next(filter(_has_text, element.contents), None)
    if isinstance(first, str) and element.tag not in HEADINGS:
        found = _INLINE_LABEL.fullmatch(element.text(is_data))
        if found and found[1] in first and len(found[1].split()) <= 3 and element.tag not in ("td", "dd"):
            return Labelled(label_key(found[1]), element.children)
    return None


def _belongs_to_a_control(element: Element) -> bool:
    """Whether it holds a control, or is the label of one. The words beside it are then a hint, and no value."""
    if any(map(_is_shown_control, element.walk())):
        return True
    around = list(element.ancestors())[:_CONTROL_REACH][-1] if element["for"] else element
    return any(each["id"] == element["for"] and _is_shown_control(each) for each in around.walk())


def _is_shown_control(element: Element) -> bool:
    return element.tag in CONTROLS and element["type"] != "hidden"


def _has_text(part: Element | str) -> bool:
    return bool(part.strip() if isinstance(part, str) else part.size and is_data(part))


def _following(label: Element, parent: Element) -> list[Element | str]:
    """What stands after it, up to the next label. Nothing if that is a control, which a form labels."""
    rest: list[Element | str] = []
    for part in parent.contents[parent.contents.index(label) + 1 :]:
        if isinstance(part, Element):
            is_next = (part.tag, part["class"]) == (label.tag, label["class"]) and label.tag != "td"
            if is_next or part.tag in ("th", "dt", "hr") or (part.tag == "br" and rest):
                break
            if any(map(_is_shown_control, part.walk())):
                return []
        if _has_text(part) or (isinstance(part, Element) and (part.tag in ("td", "dd") or "value" in part.words)):
            rest.append(part)
        if isinstance(part, Element) and part.tag == "td":
            break
    return rest


def _is_label(element: Element, parent: Element, rest: list[Element | str]) -> bool:
    text, value = element.text(is_data), rest[0]
    if not starts_as_a_label(text) or any(each.size == element.size and label_of(each) for each in element.children):
        return False
    if text.endswith((":", "\uff1a")):
        return (len(text.split()) <= 4 and next(filter(_has_text, parent.contents)) is element) or len(
            text.split()
        ) <= 3
    if isinstance(value, str) or any(each["href"] for each in element.walk()):
        return False
    if element.tag == "td":  # In a table of two columns, the first is set apart by its class or its type.
        is_set_apart = element.words & {*_LABEL_WORDS, "title", "name"} and "title" not in element["class"].split()
        return len(parent.children) == 2 and bool(
            is_set_apart or (element.children[:1] and element.children[0].tag in ("b", "strong"))
        )
    if element.tag in ("th", "dt"):
        return value.tag == {"th": "td", "dt": "dd"}[element.tag] and (element.tag == "dt" or _pairs_only(parent))
    is_first = len(rest) == 1 and next(filter(_has_text, parent.contents)) is element
    is_called_label = bool(element.words & _LABEL_WORDS) and len(element["class"].split()) == 1
    return is_first and (element.tag == "label" or is_called_label or "value" in value.words - element.words)


def _pairs_only(row: Element) -> bool:
    return all(cell.tag == ("td" if index % 2 else "th") for index, cell in enumerate(row.children))
