"""What a URL holds: as data, as text and as Markdown."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from trodden.content.pages import Page, read_page
from trodden.content.terms import terms_of
from trodden.engine.answers import read_reply
from trodden.engine.exact import as_text
from trodden.engine.http import Response
from trodden.model.jsonpath import Json
from trodden.replay.masking import shown_of

_PASSAGE_CHARACTERS = 500


@dataclass(frozen=True, kw_only=True, repr=False)
class Document:
    url: str
    """After any redirects."""
    status: int
    data: Json
    html: str = ""
    """As the site sent it, with secrets masked."""
    page: Page | None = None
    routes: tuple[str, ...] = ()
    """The reads that answered in place of the page's scripts. `data` has each one's answer under its name."""
    warnings: tuple[str, ...] = ()

    @property
    def title(self) -> str:
        return self.page.title if self.page else ""

    @cached_property
    def markdown(self) -> str:
        """A page's main content, or the data as lists and tables."""
        if self.page and not self.routes:
            from trodden.capture.markdown import markdown_of  # Here, because it is slow to import.

            return markdown_of(self.html, self.url) or self.page.text or markdown_of_data(self.page.state)
        return self.data if isinstance(self.data, str) else markdown_of_data(self.data)

    @cached_property
    def text(self) -> str:
        """As `markdown`, but a page has no markup."""
        if self.page and not self.routes:
            from trodden.capture.markdown import text_of  # Here, because it is slow to import.

            return text_of(self.html) or self.markdown
        return self.markdown


def rendered(url: str, html: str) -> Document:
    """What a browser shows, as a document."""
    headers = (("content-type", "text/html; charset=utf-8"),)
    reply = read_reply([Response(url=url, status=200, headers=headers, body=html.encode(errors="replace"))])
    return Document(url=url, status=200, data=shown_of(reply), html=html, page=read_page(html, url))


def markdown_of_data(data: Json, heading: str = "##") -> str:
    """Fields become list items, rows of plain values a table, and what lies under a top-level key a section."""
    if not isinstance(data, dict):
        return _block(data)
    plain = {key: value for key, value in data.items() if _is_plain(value)}
    sections = (
        f"{heading} {_line(key)}\n\n{markdown_of_data(value, f'{heading}#') if _holds_table(value) else _block(value)}"
        for key, value in data.items()
        if key not in plain
    )
    return "\n\n".join(filter(None, [_block(plain) if plain else "", *sections]))


def passages(text: str, query: str, most: int = 3) -> list[str]:
    """The lines of the text that share most words with the query, best first. None is made up."""
    sought = set(terms_of(query))
    lines = (line.strip() for line in text.splitlines())
    pieces = (line[at : at + _PASSAGE_CHARACTERS] for line in lines for at in range(0, len(line), _PASSAGE_CHARACTERS))
    shared = {piece: len(sought.intersection(terms_of(piece))) for piece in pieces}
    return sorted(filter(shared.get, shared), key=lambda piece: -shared[piece])[:most]


def _block(value: Json) -> str:
    if not _is_table(value):
        return "\n".join(_items(value, ""))
    columns = list(dict.fromkeys(key for row in value for key in row))
    rows = [columns, ["---"] * len(columns), *([row.get(column, "") for column in columns] for row in value)]
    return "\n".join("| " + " | ".join(_line(cell).replace("|", r"\|") for cell in row) + " |" for row in rows)


def _items(value: Json, indent: str) -> Iterator[str]:
    if _is_plain(value):
        yield _line(value)
        return
    for key, child in value.items() if isinstance(value, dict) else enumerate(value, 1):
        if _is_plain(child):
            yield f"{indent}- {_line(key)}: {_line(child)}"
        elif _is_flat(child):
            yield f"{indent}- {_line(key)}: " + "; ".join(f"{_line(k)}: {_line(v)}" for k, v in child.items())
        else:
            yield f"{indent}- {_line(key)}:"
            yield from _items(child, indent + "  ")


def _is_plain(value: Json) -> bool:
    if isinstance(value, list):
        return not any(isinstance(item, dict | list) for item in value)
    return not (isinstance(value, dict) and value)


def _is_flat(value: Json) -> bool:
    return isinstance(value, dict) and bool(value) and all(map(_is_plain, value.values()))


def _is_table(value: Json) -> bool:
    return isinstance(value, list) and bool(value) and all(map(_is_flat, value))


def _holds_table(value: Json) -> bool:
    return isinstance(value, dict) and any(map(_is_table, value.values()))


def _line(value: Json) -> str:
    return " ".join(as_text(value).split())
