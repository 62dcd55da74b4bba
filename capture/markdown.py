"""A page's main content, as Markdown or as text."""

import re
import warnings
from collections.abc import Iterator
from itertools import chain
from typing import Any

from trodden.content.markdown import markdown_of_data
from trodden.content.pages import Page, read_page
from trodden.engine.exact import as_text

with warnings.catch_warnings():
    warnings.filterwarnings("ignore", "SOCKS support")  # For its downloader, which we do not use.
    import trafilatura
    from trafilatura.settings import Extractor

_WORD = re.compile(r"[^\W\d_]{2,}")
_ADDRESS = re.compile(r"https?://\S+")
_FULL_STOP = re.compile(r"[.!?](?:\s|$)|[\u3002\u0964]")
_SENTENCE_CHARACTERS = 60
_ENOUGH = 0.7
"""The share of words that the two readings of a page must have in common."""


def markdown_of(html: str, url: str, page: Page | None = None) -> str:
    """Links are made absolute. A page with no main content, such as an application's empty shell, gives nothing."""
    options = _options(output_format="markdown", url=url, links=True, formatting=True)
    article, page = trafilatura.extract(html, options=options) or "", page or read_page(html, url)
    if _is_the_content(article, page):
        return article
    fields = dict(page.fields)
    heading = fields.pop("heading", None) or page.title
    paragraphs = (each for each in _paragraphs(article, page) if each != heading)
    parts = (heading and f"# {heading}", *paragraphs, markdown_of_data(fields | page.records))
    return "\n\n".join(filter(None, parts))


def text_of(html: str, page: Page) -> str:
    """The same content, without links or markup."""
    article = trafilatura.extract(html, options=_options(output_format="txt")) or ""
    return article if _is_the_content(article, page) else "\n".join([*_paragraphs(article, page), *_data_lines(page)])


def _is_the_content(article: str, page: Page) -> bool:
    """trafilatura looks for an article. On an application's page, it may take a dialog or the menus for one."""
    found, content = _words(article), _words("\n".join([page.text, *_data_lines(page)]))
    shared = len(found & content)
    adds_no_menus = shared >= _ENOUGH * len(found) or _is_prose(article)
    return not page.has_data or (shared >= _ENOUGH * len(content) and adds_no_menus)


def _paragraphs(article: str, page: Page) -> list[str]:
    """A page that is read as a list has no text of its own, and yet an article may stand above the list."""
    return page.text.splitlines() or ([article] if _is_prose(article) else [])


def _is_prose(text: str) -> bool:
    lines = _ADDRESS.sub("", text).splitlines()
    sentences = (line for line in lines if len(line) >= _SENTENCE_CHARACTERS and _FULL_STOP.search(line))
    return 2 * sum(map(len, sentences)) > sum(map(len, lines))


def _data_lines(page: Page) -> Iterator[str]:
    yield from (f"{name}: {as_text(value)}" for name, value in page.fields.items() if value is not None)
    for row in chain.from_iterable(page.records.values()):
        yield _ADDRESS.sub("", " ".join(as_text(value) for value in row.values() if value is not None)).strip()


def _words(text: str) -> set[str]:
    return set(_WORD.findall(_ADDRESS.sub(" ", text).casefold()))


def _options(**form: Any) -> Extractor:
    options = Extractor(recall=True, **form)
    options.min_extracted_size = 25  # By default a short page counts as a failure, and comes back as bare text.
    return options
