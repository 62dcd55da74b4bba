"""What is read from a page."""

from msgspec import Struct

from trodden.engine.forms import Form
from trodden.engine.jsonpath import Json
from trodden.model.evidence import Snapshot

type Row = dict[str, str | None]


class Link(Struct, frozen=True, kw_only=True):
    url: str
    """Absolute, without a fragment."""
    text: str = ""
    rel: str = ""
    listing: str = ""
    """The name of the record list that it sits in."""
    paging: bool = False
    """It leads to another page of the same list."""
    navigation: bool = False
    """It is in the site's chrome, or in a menu or a tab bar."""
    is_anchor: bool = True
    """False for a URL that an attribute holds for a script to use."""


class Page(Struct, frozen=True, kw_only=True):
    title: str
    headings: tuple[str, ...]
    text: str
    """Of the main content, without its menus and record lists."""
    links: tuple[Link, ...]
    forms: tuple[Form, ...]
    records: dict[str, list[Row]]
    fields: Row
    """The labelled values outside any list, as a detail page shows them."""
    state: dict[str, Json]
    """Data that the server embedded for scripts."""
    meta: dict[str, str]
    hidden: dict[str, str]
    """Hidden inputs, and tokens in attributes and scripts, by name."""
    inline_scripts: tuple[str, ...]
    next_url: str | None
    skeleton: frozenset[int]
    """Hashes of the content's structure. Pages of one template share most of them, whatever their data."""
    has_data: bool
    """False for an empty shell that a script fills in."""
    site_words: frozenset[str]
    """The site's own words, in lower case: those of its navigation, labels and buttons, and its field names."""

    snapshot: Snapshot

    def data(self) -> Json:
        """All that it holds. A route's wrapper reads less: the main list, or the one object."""
        return {
            "title": self.title,
            "records": self.records,
            "fields": self.fields,
            "text": self.text,
            "next": self.next_url,
            "state": self.state,
            "hidden": self.hidden,
            "meta": self.meta,
        }
