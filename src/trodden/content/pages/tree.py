"""A bounded copy of the markup, in which each element knows whether it is content."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from urllib.parse import urldefrag, urljoin

from selectolax.lexbor import LexborHTMLParser, LexborNode

from trodden.engine.wrapper import INLINE_TAGS, PLAIN_PATH
from trodden.model.urls import origin_of
from trodden.model.words import split_words, word_set

MAX_CHARACTERS = 8_000_000
MAX_TAGS = 60_000
MAX_OPEN_TAGS = 1000
MAX_DEPTH = 100

HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
_NOT_TEXT = frozenset({"script", "style", "noscript", "template", "iframe", "canvas", "head"})
_CLOSE_THEMSELVES = word_set("""
    a area base br circle col dd dt embed hr img input li line link meta option p path polygon rect source td th tr use
    wbr
""")
_TAG = re.compile(r"<(/?)([a-zA-Z][\w-]*)")
_SELECTABLE = re.compile(r"[a-zA-Z][\w-]*")
"""Not Word's `<o:p>`, or an address that was left unescaped, such as `<ann@example.org>`."""
_CONTROLS = frozenset({"a", "button", "label", "select", "summary"})
_LANDMARKS = frozenset({"header", "footer", "aside", "sidebar", "masthead", "banner", "contentinfo", "complementary"})
_MAIN_ID = re.compile(r"(?:(?:main|page|site)[-_]?)?content|main", re.IGNORECASE)
_SECTIONS = frozenset({"main", "article", "section", "li", "td"})
_MENU_ROLES = frozenset({"navigation", "menu", "menubar", "tablist", "toolbar", "listbox"})
_MENU_CLASS = re.compile(
    r"(?:^|[-_ ])(?:nav|navbar|subnav|navigation|menu|tabs|toolbar|breadcrumbs?|pagination|pager)(?: |$)"
)
HIDING_CLASS = re.compile(r"(?!overflow)(?:\w+-)?(?:hidden|modal)|hide|d-none|sr-only|visuallyhidden|screen-?reader\S*")
_SHOWN_WHEN_WIDE = re.compile(r"\b(?:sm|md|lg|xl)[:-](?:block|flex|grid|inline|table)")


@dataclass(slots=True, eq=False)
class Element:
    tag: str
    attributes: dict[str, str]
    parent: "Element | None" = None
    contents: "list[Element | str]" = field(default_factory=list)
    children: "list[Element]" = field(default_factory=list)
    size: int = 0
    """Characters of text within it."""
    control_size: int = 0
    """Those of them that are in links, buttons and labels."""
    navigation: bool = False
    hidden: bool = False
    node_id: int = 0
    """That of the parsed node which it is a copy of."""

    def __getitem__(self, attribute: str) -> str:
        return self.attributes.get(attribute, "")

    @property
    def is_content(self) -> bool:
        return not (self.navigation or self.hidden)

    @property
    def words(self) -> frozenset[str]:
        """The words of its classes and its id."""
        return _words(f"{self['class']} {self['id']}")

    def ancestors(self) -> "Iterator[Element]":
        element = self.parent
        while element is not None:
            yield element
            element = element.parent

    def walk(self, enters: "Callable[[Element], bool] | None" = None) -> "Iterator[Element]":
        """It and its descendants in document order, without those that `enters` turns down and all below them."""
        pending = [self]
        while pending:
            element = pending.pop()
            if enters is None or enters(element):
                yield element
                if element.children:
                    pending += element.children[::-1]

    def content(self) -> "Iterator[Element]":
        return self.walk(_is_content)

    def text(self, enters: "Callable[[Element], bool] | None" = None) -> str:
        pieces: list[str] = []
        self._gather(pieces, enters)
        return " ".join("".join(pieces).split())

    def shown_text(self) -> str:
        return self.text(_is_content)

    def _gather(self, pieces: list[str], enters: "Callable[[Element], bool] | None") -> None:
        for part in self.contents:
            if isinstance(part, str):
                pieces.append(part)
            elif enters is None or enters(part):
                gap = "" if part.tag in INLINE_TAGS else " "
                pieces.append(gap)
                part._gather(pieces, enters)
                pieces.append(gap)


def _is_content(element: Element) -> bool:
    return not (element.navigation or element.hidden)


@lru_cache(maxsize=4096)
def _words(names: str) -> frozenset[str]:
    return frozenset(split_words(names))


class Document:
    def __init__(self, html: str, url: str) -> None:
        self.markup = LexborHTMLParser(_within_bounds(html))
        self.url, self._base, self._root = url, url, ""
        self._resolved: dict[tuple[str, str], str | None] = {}
        if base := self.markup.css_first("base[href]"):
            self._base = self.absolute(base.attrs.sget("href")) or url
        self._root = (self.absolute("/") or "").removesuffix("/")
        self.body = _copy(self.markup.body, None, 0) if self.markup.body else Element("body", {})
        self.elements = list(self.body.walk())
        mains = [element for element in self.elements if element.tag == "main" or element["role"] == "main"]
        self.main = max(mains, key=lambda element: element.size, default=None) or self._main_by_id()
        self._mark_zones()

    def absolute(self, reference: str) -> str | None:
        """The web address that a reference stands for, if it is one."""
        if self._root and PLAIN_PATH.fullmatch(reference):
            return self._root + reference
        if (key := (self._base, reference)) not in self._resolved:
            self._resolved[key] = self._resolve(reference)
        return self._resolved[key]

    def _resolve(self, reference: str) -> str | None:
        try:
            url = urldefrag(urljoin(self._base, reference.strip())).url
            origin_of(url)
        except ValueError:
            return None
        return url

    def target(self, element: Element) -> str | None:
        """Where a link leads, unless that is a spot on this page."""
        href = element["href"].strip()
        return self.absolute(href) if element.tag == "a" and href and not href.startswith("#") else None

    def _main_by_id(self) -> Element:
        """Pages from before `<main>` call it by its id. It counts if little but links and landmarks is outside it."""
        named = [each for each in self.elements if each.tag in ("div", "section") and _MAIN_ID.fullmatch(each["id"])]
        if len(named) != len({each["id"] for each in named}):
            return self.body
        for candidate in reversed(named):
            frames = {candidate, *candidate.ancestors()}
            beside = (child for frame in candidate.ancestors() for child in frame.children if child not in frames)
            rest = [each for each in beside if not (_is_called_landmark(each) or _is_menu(each) or _is_hidden(each))]
            has_headline = any(each.tag == "h1" for block in rest for each in block.walk())
            if not has_headline and 2 * sum(each.size - each.control_size for each in rest) < candidate.size:
                return candidate
        return self.body

    def _mark_zones(self) -> None:
        # Whatever holds the main content is no menu, even if it is called `page-with-nav`.
        frames = {self.main, *self.main.ancestors()}
        headline = next((element for element in self.main.walk() if element.tag == "h1"), None)
        around_headline = set(headline.ancestors()) if headline else set()
        for element in self.elements:
            if element in frames or (parent := element.parent) is None:
                continue
            outside_main = parent in frames and parent is not self.main
            is_menu = element not in around_headline and (_is_menu(element) or self._is_landmark(element))
            element.navigation = parent.navigation or outside_main or is_menu
            element.hidden = parent.hidden or _is_hidden(element)

    def _is_landmark(self, element: Element) -> bool:
        """The site's header, footer or side bar, on a page that does not mark its main content."""
        if self.main is not self.body:
            return False
        if element["role"] in _LANDMARKS or element["id"] in _LANDMARKS:
            return True
        named = _is_called_landmark(element)
        around = list(element.ancestors()) if named else []
        return named and len(around) <= 2 and not any(above.tag in _SECTIONS for above in around)


def _within_bounds(html: str) -> str:
    """Parsing takes quadratic time in the depth of the markup, so its tags are counted first."""
    html = html[:MAX_CHARACTERS]
    if html.count("<") <= MAX_OPEN_TAGS * 4:
        return html
    unclosed: Counter[str] = Counter()
    depth = 0
    for count, tag in enumerate(_TAG.finditer(html)):
        if count == MAX_TAGS or depth > MAX_OPEN_TAGS:
            return html[: tag.start()]
        if (name := tag[2].lower()) not in _CLOSE_THEMSELVES:
            step = -min(unclosed[name], 1) if tag[1] else 1
            unclosed[name] += step
            depth += step
    return html


def _copy(node: LexborNode, parent: Element | None, depth: int) -> Element:
    tag = node.tag if node.tag and _SELECTABLE.fullmatch(node.tag) else "*"
    element = Element(tag, {name: value or "" for name, value in node.attributes.items()}, parent)
    element.node_id = node.mem_id
    for child in node.iter(include_text=True) if depth < MAX_DEPTH and element.tag != "svg" else ():
        if (text := child.text_content) is not None:
            element.contents.append(text)
            element.size += len(text.strip())
        elif child.is_element_node and child.tag not in _NOT_TEXT:
            copy = _copy(child, element, depth + 1)
            element.contents.append(copy)
            element.children.append(copy)
            element.size += copy.size
            element.control_size += copy.control_size
    if element.tag in _CONTROLS:
        element.control_size = element.size
    return element


def _is_called_landmark(element: Element) -> bool:
    return not _LANDMARKS.isdisjoint(
        (element.tag, element["role"], element["id"], element["class"].removeprefix("site-"))
    )


def _is_menu(element: Element) -> bool:
    if element.tag in ("nav", "menu") or element["role"] in _MENU_ROLES or "dropdown" in element["class"].split():
        return True
    # A restaurant's menu is mostly not links.
    mostly_links = 2 * element.control_size >= element.size
    return mostly_links and bool(_MENU_CLASS.search(f"{element['class']} {element['id']}".lower()))


def _is_hidden(element: Element) -> bool:
    if "hidden" in element.attributes:
        # React streams content in the first, and then moves it into place. A tab's panel is one click away.
        return not (element["id"].startswith("S:") or element["role"] == "tabpanel")
    if element.tag == "dialog" or element["role"] == "dialog" or "display:none" in element["style"].replace(" ", ""):
        return True
    return _hides(element["class"])


@lru_cache(maxsize=4096)
def _hides(classes: str) -> bool:
    return any(map(HIDING_CLASS.fullmatch, classes.split())) and not _SHOWN_WHEN_WIDE.search(classes)
