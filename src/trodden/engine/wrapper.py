"""A wrapper: the CSS selectors that were learned for a route whose data is in HTML."""

import re
from collections.abc import Container, Iterable
from dataclasses import dataclass
from urllib.parse import parse_qsl, unquote, urlsplit

from trodden.engine.jsonpath import JsonPath

INLINE_TAGS = frozenset(
    {"a", "abbr", "b", "bdi", "code", "del", "em", "font", "i", "ins", "mark", "s", "small", "span", "strong", "sub"}
    | {"sup", "time", "tt", "u"}
)
COUNT = re.compile(r"(\d[\d.,]*[kKM]?) (\D+)")
PLAIN_PATH = re.compile(r"(?:/[\w~%-][\w.~%-]*)+(?:\?[\w=&%+.-]+)?")
"""A link that lacks only its origin. Most are such, and `urljoin` is slow."""
LONGEST_LABEL = 40
EMPTY_LIST_TEXTS = 4
"""How many pieces of text a page may spend on saying that its list is empty."""


@dataclass(frozen=True)
class PageColumn:
    """One value of each row, or one field of a page. Its text leaves out what other columns select within it."""

    name: str
    """Empty for something that is only to be left out, such as a row's Edit link."""
    selector: str = ""
    """What follows the row's selector, as in `> h3 > a`. Empty for the row itself. Several matches are joined."""
    attribute: str = ""
    url_part: str = ""
    """Which part of a link to take: `?name` for a field of its query, or `/-1` for its last segment."""
    heading: str = ""
    """In a table, the key of the heading that it is under. The selector then starts from the cell."""
    label: str = ""
    """If set, the selector finds labels, and the value is what follows the one with this key."""
    unit: str = ""
    """The word after a count, which is dropped: `13 Open` gives `13`."""
    required: bool = False
    """All the recorded rows or pages had it, and there were several."""


@dataclass(frozen=True)
class PageList:
    rows: str
    columns: tuple[PageColumn, ...] = ()
    headings: str = ""
    """Selects a table's row of headings. Those that no column names become columns too."""
    name: str = "items"


@dataclass(frozen=True)
class PageLayout:
    """One kind of page: either a list, or one object with its fields and the lists within it."""

    root: str = "body"
    ignored: tuple[str, ...] = ()
    """Selectors of the site's menus and other chrome within the root, and of what its style sheets hide."""
    rows: PageList | None = None
    fields: tuple[PageColumn, ...] = ()
    lists: tuple[PageList, ...] = ()
    state: tuple[str, ...] = ()
    """The names under which the page embeds data of its own for scripts."""
    marks: tuple[str, ...] = ()
    """Selectors that matched on every recorded page, and not all over the site."""
    titles: tuple[str, ...] = ()
    """The keys of the title and headings that every recorded page had."""
    titles_are_fixed: bool = False
    """The route names no object, so another title means another page."""
    frame_texts: int = 0
    """The most pieces of text that a recorded page had around its list."""


@dataclass(frozen=True)
class Wrapper:
    layouts: tuple[PageLayout, ...] = ()
    """Several where the route showed pages of different kinds, such as a folder and a file."""
    within: JsonPath = ()
    """Where the HTML is, if the route answers with JSON that holds it."""

    @property
    def rows_path(self) -> JsonPath | None:
        """Where an answer's main list is. None if the route shows one object."""
        return next((("records", each.rows.name) for each in self.layouts[:1] if each.rows), None)


def label_key(label: str) -> str:
    """Turn a label into a name: `Unit price:` gives `unit_price`."""
    return "_".join(re.findall(r"[^\W_]+", label.lower())[:4])[:LONGEST_LABEL]


def starts_as_a_label(text: str) -> bool:
    """`Price` and `% Done` do, and `10:30` does not."""
    return text.lstrip("%# ")[:1].isalpha()


def title_key(title: str) -> str:
    """Reduce a title to its words, so that `Inbox (3)` and `Inbox (4)` are the same."""
    return " ".join(re.findall(r"[^\W\d_]+", title.lower())[:20])


def unused_name(name: str, taken: Container[str]) -> str:
    """The name, with a number after it if it is taken."""
    candidate, number = name, 1
    while candidate in taken:
        number += 1
        candidate = f"{name}_{number}"
    return candidate


def heading_keys(headings: Iterable[tuple[str, str | None]]) -> list[str]:
    """A key for each column of a table, from each heading's text and `colspan`."""
    keys: list[str] = []
    for text, span in headings:
        for _ in range(cell_span(span)):
            keys.append(unused_name(label_key(text) or ("number" if text == "#" else "column"), keys))
    return keys


def cell_span(attribute: str | None) -> int:
    return max(int(attribute), 1) if attribute and attribute.isdecimal() and len(attribute) < 3 else 1


def part_of_url(url: str, part: str) -> str:
    """What `PageColumn.url_part` selects."""
    parts = urlsplit(url)
    if part.startswith("?"):
        return dict(parse_qsl(parts.query)).get(part[1:], "")
    segments, back = parts.path.strip("/").split("/"), cell_span(part[2:])
    return unquote(segments[-back]) if back <= len(segments) else ""
