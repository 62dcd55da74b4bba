"""HTML answers."""

import re
from html.parser import HTMLParser
from typing import NamedTuple
from urllib.parse import urljoin


class Link(NamedTuple):
    text: str
    url: str
    rel: str


class Page(HTMLParser):
    """An HTML answer: its `url`, `html`, `title`, `text`, `links`, and its `hidden` and `meta` values by name."""

    def __init__(self, url: str, html: str) -> None:
        super().__init__()
        self.url, self.html, self.title = url, html, ""
        self.links: list[Link] = []
        self.hidden: dict[str, str] = {}
        self.meta: dict[str, str] = {}
        self.password_fields = 0
        self._words: list[str] = []
        self._inside = ""
        self._anchor: tuple[dict[str, str], int] | None = None
        self.feed(html)
        self.text = " ".join(self._words)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = {name: value or "" for name, value in attrs}
        name, self._inside = attributes.get("name", ""), tag
        if tag == "a" and "href" in attributes:
            self._anchor = attributes, len(self._words)
        elif tag == "meta" and name:
            self.meta.setdefault(name, attributes.get("content", ""))
        elif attributes.get("type") == "hidden":
            self.hidden.setdefault(name, attributes.get("value", ""))
        elif attributes.get("type") == "password":
            self.password_fields += 1

    def handle_endtag(self, tag: str) -> None:
        self._inside = ""
        if tag == "a" and self._anchor:
            (attributes, start), self._anchor = self._anchor, None
            text = " ".join(self._words[start:])
            self.links.append(Link(text, urljoin(self.url, attributes["href"]), attributes.get("rel", "")))

    def handle_data(self, data: str) -> None:
        if self._inside == "title":
            self.title = self.title or data.strip()
        elif self._inside not in ("script", "style"):
            self._words += data.split()

    def value_named(self, name: str) -> str | None:
        """A hidden input, a meta tag, or a string that a script or an attribute gives that name."""
        assigned = re.search(rf"""\b{re.escape(name)}["']?\s*[:=]\s*["']([^"']+)""", self.html)
        return self.hidden.get(name) or self.meta.get(name) or (assigned[1] if assigned else None)
