"""Reads a whole page."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from urllib.parse import unquote, urlsplit

from msgspec.structs import replace

from trodden.content.pages.hidden import hidden_values
from trodden.content.pages.induction import survey
from trodden.content.pages.links import next_url, read_links
from trodden.content.pages.page import Page
from trodden.content.pages.skeleton import skeleton_of
from trodden.content.pages.snapshots import take_snapshot
from trodden.content.pages.state import data_in, inline_scripts, read_state
from trodden.content.pages.tree import HEADINGS, Document, Element
from trodden.engine.forms import Form, forms_in
from trodden.engine.scraping import scrape
from trodden.engine.wrapper import PageList, Wrapper
from trodden.model.words import split_words, word_set

MAX_LINE_CHARACTERS = 300
MAX_HEADINGS = 50
MAX_META = 40
SHELL_CHARACTERS = 80
"""An empty shell says no more than its name, "Loading" or "Turn on JavaScript"."""

_FOR_THE_BROWSER = re.compile(r"viewport|theme-color|referrer|robots|color-scheme|format-detection|(?:apple|msapp).*")
_PERSONAL_MENUS = word_set("dropdown breadcrumb breadcrumbs user username account profile avatar recent")


def read_page(html: str, url: str) -> Page:
    """Read all that a page holds, by a wrapper that is learned from it alone. What is past its bounds is unread."""
    document = Document(html, url)
    forms = tuple(form for form in forms_in(document.markup, document.absolute, document.url) if not form.is_dialog)
    scripts, state = inline_scripts(document.markup), read_state(document.markup)
    snapshot = take_snapshot(document, data_in(state))
    layout = survey(snapshot)
    data = scrape(Wrapper((layout,)), document.markup, url).data
    records = data["records"]
    links = read_links(document, _listing_of(document, layout.lists))
    headings = (element.shown_text() for element in document.main.content() if element.tag in HEADINGS)
    return Page(
        title=data["title"][:MAX_LINE_CHARACTERS],
        headings=tuple(heading[:MAX_LINE_CHARACTERS] for heading in islice(filter(None, headings), MAX_HEADINGS)),
        text=data["text"],
        links=links,
        forms=forms,
        records=records,
        fields={name: value for name, value in data["fields"].items() if value},
        state=state,
        meta=_meta(document),
        hidden=hidden_values(document, scripts),
        inline_scripts=scripts,
        next_url=next_url(document, links),
        skeleton=skeleton_of(document),
        has_data=bool(records or snapshot.state) or any(form.controls for form in forms) or _says_much(document),
        site_words=_site_words(document, forms),
        snapshot=replace(snapshot, is_paged=any(link.paging for link in links)),
    )


def _listing_of(document: Document, lists: Iterable[PageList]) -> dict[Element, str]:
    """For each element within a row, the name of its list."""
    names = {node.mem_id: each.name for each in lists for node in document.markup.css(each.rows)}
    rows = (element for element in document.elements if element.node_id in names)
    return {part: names[row.node_id] for row in rows for part in row.walk()}


def _meta(document: Document) -> dict[str, str]:
    tags = (node.attrs for node in document.markup.css("meta[content]"))
    named = ((tag.sget("name") or tag.sget("property"), tag.sget("content")) for tag in tags)
    return dict(
        islice(((name, text) for name, text in named if name and not _FOR_THE_BROWSER.fullmatch(name)), MAX_META)
    )


def _says_much(document: Document) -> bool:
    text = document.main.shown_text()
    if document.markup.css_first("script") is None:
        return bool(text)
    tags = {element.tag for element in document.main.content() if element.size}
    is_titled_text = bool(tags & HEADINGS) and bool(tags & {"p", "dd", "td"}) and "loading" not in text.lower()
    return len(text) > SHELL_CHARACTERS or is_titled_text


def _site_words(document: Document, forms: Iterable[Form]) -> frozenset[str]:
    """A tab bar may also name the thing that the page is about, which its URL gives away."""
    names = {field.name for form in forms for field in form.controls}
    words = {word for text in (*_captions(document), *names) for word in split_words(text)}
    about = set(split_words(unquote(urlsplit(document.url).path)))
    return frozenset(word for word in words - about if not word.isdigit()) | {name.lower() for name in names}


def _captions(document: Document) -> Iterator[str]:
    for element in document.body.walk(_is_impersonal):
        is_caption = element.tag in ("button", "label", "th", "dt", "legend") or (
            element.tag == "a" and element.navigation
        )
        if is_caption and element.size <= 40 and not any(child.tag == "img" for child in element.children):
            yield element.text(_is_impersonal)


def _is_impersonal(element: Element) -> bool:
    """Menus of accounts and of recent things list a user's data."""
    return element.tag != "select" and not (element.navigation and element.words & _PERSONAL_MENUS)
