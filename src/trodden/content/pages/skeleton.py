"""The structure of a page's content, without its data."""

from collections.abc import Iterator

from trodden.content.pages.tree import Document, Element
from trodden.engine.wrapper import INLINE_TAGS
from trodden.model.words import word_hash, word_set

MAX_HASHES = 256

_STATES = word_set("active selected current disabled open closed odd even first last checked")
# What authors write within their text varies with the text, not with the template.
_PROSE = INLINE_TAGS | word_set("p br hr img pre blockquote ul ol li h2 h3 h4 h5 h6")


def skeleton_of(document: Document) -> frozenset[int]:
    elements = (element for element in document.main.content() if element.tag != "svg")
    hashes = {word_hash(feature) for element in elements for feature in _features(element)}
    return frozenset(sorted(hashes)[:MAX_HASHES])


def _features(element: Element) -> Iterator[str]:
    own = _signature(element)
    if own not in _PROSE or (element.parent and _signature(element.parent) not in _PROSE):
        yield f"{_signature(element.parent) if element.parent else ''}>{own}"
    if element["name"] and element.tag in ("input", "select", "textarea"):
        yield f"field {element['name']}"
    if element.tag in ("th", "dt", "legend"):
        yield f"label {element.text()}"


def _signature(element: Element) -> str:
    names = (*element["class"].split(), element["id"])
    steady = (name for name in names if name and name not in _STATES and not any(map(str.isdigit, name)))
    return ".".join((element.tag, *sorted(steady)))
