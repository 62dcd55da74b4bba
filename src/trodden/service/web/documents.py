"""What a URL holds: as data, as text and as Markdown."""

from dataclasses import dataclass
from functools import cached_property

from trodden.content.markdown import markdown_of_data
from trodden.content.pages import Page, read_page
from trodden.content.terms import terms_of
from trodden.engine.answers import Reply
from trodden.engine.jsonpath import Json
from trodden.engine.page import Page as Markup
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

            return markdown_of(self.html, self.url, self.page) or self.page.text or markdown_of_data(self.page.state)
        return self.data if isinstance(self.data, str) else markdown_of_data(self.data)

    @cached_property
    def text(self) -> str:
        """As `markdown`, but a page has no markup."""
        if self.page and not self.routes:
            from trodden.capture.markdown import text_of  # Here, because it is slow to import.

            return text_of(self.html, self.page) or self.markdown
        return self.markdown


def rendered(url: str, html: str) -> Document:
    """What a browser shows, as a document."""
    page = read_page(html, url)
    return Document(url=url, status=200, data=shown_of(Reply([], page.data(), Markup(url, html))), html=html, page=page)


def passages(text: str, query: str, most: int = 3) -> list[str]:
    """The lines of the text that share most words with the query, best first. None is made up."""
    sought = set(terms_of(query))
    lines = (line.strip() for line in text.splitlines())
    pieces = (line[at : at + _PASSAGE_CHARACTERS] for line in lines for at in range(0, len(line), _PASSAGE_CHARACTERS))
    shared = {piece: len(sought.intersection(terms_of(piece))) for piece in pieces}
    return sorted(filter(shared.get, shared), key=lambda piece: -shared[piece])[:most]
