"""A page's content, pruned to what a wrapper can be learned from and small enough to keep as evidence."""

import re
import zlib
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import msgspec

from trodden.content.pages.tree import Document, Element
from trodden.engine.wrapper import LONGEST_LABEL, title_key
from trodden.model.evidence import Snapshot
from trodden.model.words import word_hash

MAX_ALIKE_SIBLINGS = 24
MAX_ELEMENTS = 3000
MAX_TEXT_CHARACTERS = 120

_KEPT = re.compile(
    r"class|id|role|name|type|for|rel|href|(?:data-)?src|alt|title|aria-label|colspan|method|value|content|datetime|"
    r"item(?:prop|scope)|data-(?:field|label|test(?:id)?|(?:[a-z]+[-_])?(?:id|sku|slug))"
)
_AS_WRITTEN = ("class", "id", "name", "for")
_TOKEN = re.compile(r"(?=[A-Za-z_]*\d)\w{10,}")
_SPACES = re.compile(r"\s+")
_STABLE_NAME = re.compile(r"[A-Za-z_][A-Za-z_-]{0,60}")

type _Packed = tuple[str, dict[str, str], bool, bool, list[Any]]


def take_snapshot(document: Document, state: Iterable[str]) -> Snapshot:
    """Menus are kept without what is in them, long lists and texts are cut, and tokens give way to their hashes."""
    packed = _pack(document.main, document, [MAX_ELEMENTS])
    shapes = {(each.tag, *stable_classes(each)[:1]) for each in document.main.content()}
    title = document.markup.css_first("title")
    return Snapshot(
        tree=zlib.compress(msgspec.msgpack.encode(packed)),
        structure=len(shapes),
        url=document.url.partition("?")[0],
        title=title_key(title.text()) if title else "",
        state=tuple(sorted(state)),
    )


def restore(snapshot: Snapshot) -> Element:
    """The element that holds the page's content. Its links are absolute, and empty if they lead nowhere."""
    return _unpack(msgspec.msgpack.decode(zlib.decompress(snapshot.tree)), None)


def stable_classes(element: Element) -> tuple[str, ...]:
    """The classes that a selector can rest on: not those with numbers, which name an object or a build."""
    return _stable(element.attributes.get("class", ""))


@lru_cache(maxsize=4096)
def _stable(classes: str) -> tuple[str, ...]:
    return tuple(filter(is_stable, classes.split()))


def is_stable(name: str) -> bool:
    return bool(name) and _STABLE_NAME.fullmatch(name) is not None


def _pack(element: Element, document: Document, budget: list[int]) -> _Packed:
    budget[0] -= 1
    attributes = {
        name: value if name in _AS_WRITTEN else _masked(_attribute(element, name, document))
        for name, value in element.attributes.items()
        if _KEPT.fullmatch(name)
    }
    contents: list[Any] = []
    alike: defaultdict[tuple[str, ...], int] = defaultdict(int)
    is_label = element.hidden and element.size <= LONGEST_LABEL  # A table's heading may be for screen readers alone.
    for part in element.contents if (element.is_content or is_label) and element.tag != "select" else ():
        if isinstance(part, str):
            contents.append(_masked(_SPACES.sub(" ", part)[:MAX_TEXT_CHARACTERS]))
            continue
        alike[kind := (part.tag, *part["class"].split()[:1])] += 1
        if budget[0] > 0 and (alike[kind] <= MAX_ALIKE_SIBLINGS or part.tag in ("td", "th", "dt", "dd")):
            contents.append(_pack(part, document, budget))
    return element.tag, attributes, element.navigation, element.hidden, contents


def _attribute(element: Element, name: str, document: Document) -> str:
    value = element[name]
    if name == "href":
        return (
            value.partition(":")[0] + ":" if value.startswith(("mailto:", "tel:")) else document.target(element) or ""
        )
    if name == "value" and (element["type"] == "password" or len(value) > MAX_TEXT_CHARACTERS):
        return "…"
    return value[:MAX_TEXT_CHARACTERS]


def _masked(text: str) -> str:
    return _TOKEN.sub(lambda token: f"{word_hash(token[0]) % 16**12:012x}", text) if len(text) >= 10 else text


def _unpack(packed: _Packed, parent: Element | None) -> Element:
    tag, attributes, navigation, hidden, contents = packed
    element = Element(tag, attributes, parent, navigation=navigation, hidden=hidden)
    for part in contents:
        if isinstance(part, str):
            element.contents.append(part)
            element.size += len(part.strip())
        else:
            child = _unpack(part, element)
            element.contents.append(child)
            element.children.append(child)
            element.size += child.size if is_data(child) else 0
    return element


def is_data(element: Element) -> bool:
    """Whether it is shown, and is neither a menu nor a button."""
    return not (element.navigation or element.hidden or element.tag == "button")
