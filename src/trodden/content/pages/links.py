"""A page's links, and which of them turn the page."""

import re
from collections.abc import Iterator, Mapping
from itertools import islice
from urllib.parse import urlsplit

from trodden.content.pages.page import Link
from trodden.content.pages.tree import Document, Element
from trodden.model.words import word_set

MAX_LINKS = 3000
MAX_TEXT_CHARACTERS = 200

_PAGER_WORDS = word_set("pagination pager paginator paging paginate pagenav")
_FORWARD = re.compile(r"\W*(?:(?:next|older)(?: \w+)?|(?:load |show )?more)\W*|[>\u203a\u2192]", re.IGNORECASE)
_OTHER_TURN = re.compile(
    r"\W*(?:(?:prev|previous|newer)(?: \w+)?|(?:first|last)(?: page)?)\W*|\d+|[<\u2039\u2190«»]", re.IGNORECASE
)
_PAGE_IN_PATH = re.compile(r"[/-](?:page|p)[/-]?\d+(?:\.html?)?/?$|/$")
_URL_IN_ATTRIBUTE = re.compile(r"(?:https?://|/|\./|\?)[^\s<>\"]*")


def read_links(document: Document, listing_of: Mapping[Element, str]) -> tuple[Link, ...]:
    links = (link for element in document.elements for link in _links_of(document, element, listing_of))
    return tuple(dict.fromkeys([*_head_links(document), *islice(links, MAX_LINKS)]))


def next_url(document: Document, links: tuple[Link, ...]) -> str | None:
    turns = [link for link in links if link.paging and link.url != document.url]
    forward = (link.url for link in turns if "next" in link.rel.split() or _FORWARD.fullmatch(link.text))
    return next(forward, None) or _next_by_number(document.url, turns)


def _next_by_number(page_url: str, turns: list[Link]) -> str | None:
    """In a pager of bare numbers, the open page is the one whose number is in the URL but has no link, or the first."""
    numbered = {int(link.text): link.url for link in turns if link.text.isdecimal() and len(link.text) < 7}
    parts = urlsplit(page_url)
    in_url = [int(number) for number in re.findall(r"\d{1,6}", f"{parts.path} {parts.query}")]
    after_a_link = (number for number in in_url if number not in numbered and number - 1 in numbered)
    current = next(after_a_link, None) if 1 in numbered else 1
    return numbered.get(current + 1) if current else None


def _head_links(document: Document) -> Iterator[Link]:
    for node in document.markup.css("link[rel=next][href], link[rel=prev][href]")[:2]:
        if url := document.absolute(node.attrs.sget("href")):
            yield Link(url=url, rel=node.attrs.sget("rel"), paging=_same_list(url, document.url))


def _links_of(document: Document, element: Element, listing_of: Mapping[Element, str]) -> Iterator[Link]:
    if not element.attributes:
        return
    held = [
        (document.absolute(value), False)
        for name, value in element.attributes.items()
        if name.startswith(("data-", "hx-")) and _URL_IN_ATTRIBUTE.fullmatch(value)
    ]
    for url, is_anchor in [(document.target(element), True), *held]:
        if url is None:
            continue
        text = (element.text() if element.size < 2000 else "") or element["aria-label"] or element["title"]
        listing = listing_of.get(element, "")
        yield Link(
            url=url,
            text=text[:MAX_TEXT_CHARACTERS],
            rel=element["rel"] or ("next" if "next" in element.words else ""),
            listing=listing,
            paging=not listing and _turns_page(element, text, url, document.url),
            navigation=element.navigation,
            is_anchor=is_anchor,
        )


def _turns_page(element: Element, text: str, url: str, page_url: str) -> bool:
    around = [element, *islice(element.ancestors(), 4)]
    if any(above.words & _PAGER_WORDS or "pagination" in above["aria-label"].lower() for above in around):
        return text.isdecimal() or _same_list(url, page_url) or bool(urlsplit(url).query)
    says_so = {"next", "prev"} & {*element["rel"].split()} or _FORWARD.fullmatch(text) or _OTHER_TURN.fullmatch(text)
    return bool(says_so) and url != page_url and _same_list(url, page_url)


def _same_list(url: str, page_url: str) -> bool:
    """The "next" link of an article leads to another article, not to more of this one."""
    return _PAGE_IN_PATH.sub("", urlsplit(url).path) == _PAGE_IN_PATH.sub("", urlsplit(page_url).path)
