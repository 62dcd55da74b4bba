"""How routes depend on each other."""

import re
from typing import Literal

from msgspec import Struct, field

from trodden.engine.jsonpath import JsonPath, spell
from trodden.model.route import Slot

type EdgeType = Literal["list_detail", "pagination", "auth", "feeds"]
type PagingStyle = Literal["offset", "page", "cursor", "link", "range"]

CURSOR_WITH_SUFFIX = re.compile(r"(?P<value>[\w-]{8,})(?P<suffix>[~^!:,+]\w{0,3})")


class Source(Struct, frozen=True, order=True, omit_defaults=True):
    """A spot in an answer.

    - `body`: the path leads into the JSON or, for HTML, into the data read from the page.
    - `header`, `cookie`: the path is the one name.
    - `link`: the links of a page, or its redirect, that fit the other route's template.
      With a path such as `?folder`, the links that have that field in their query.
    - `form`: the page's form that submits to the other route. The path says whether a script sends it.
    - `row`, `cell`: where a list's row has its object's id, and another value of that row. The paths are a `Cell`'s.
    - `request`: not the answer, but an input of the page that shows that form. The path is its place and name.
    """

    place: Literal["body", "header", "cookie", "link", "form", "row", "cell", "request"]
    path: JsonPath = ()
    piece: int = 0
    """Which piece of a value such as `ann/notes` is meant, counted from 1. 0 for all of it."""

    def __str__(self) -> str:
        return f"{self.place} {spell(self.path)}".rstrip()


class Binding(Struct, frozen=True, order=True):
    source: Source
    slot: Slot


class Paging(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """How to ask for the next page.

    - `offset`, `page`: `slot` counts items or pages, from `first`.
    - `cursor`: `slot` takes the last value at `next`, followed by `suffix`.
    - `range`: the `Range` header names the first and the last item.
    - `link`: `next` holds the whole URL; a `Link` header holds it as `rel=next`.
    """

    style: PagingStyle
    slot: Slot | None = None
    first: int = 0
    next: Source | None = None
    suffix: str = ""
    size: Slot | None = None
    items: JsonPath | None = None
    """Where the list is in the answer."""
    continues_at: str | None = None
    """The route that serves the later pages, where that is another one."""


class Edge(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """`producer` answers with values that `consumer` is called with. A pagination edge goes from a route to itself."""

    type: EdgeType
    producer: str = field(name="from")
    consumer: str = field(name="to")
    bindings: tuple[Binding, ...] = ()
    paging: Paging | None = None


class Graph(Struct, frozen=True, kw_only=True, omit_defaults=True):
    edges: tuple[Edge, ...] = ()
    """Of several edges into one route, the better one to follow comes first."""
