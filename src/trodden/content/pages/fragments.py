"""Finds rows that a JSON answer holds as HTML, for a script to put into the page."""

from collections.abc import Iterator

from msgspec.structs import replace

from trodden.content.pages.reading import read_page
from trodden.engine.embedded import as_document
from trodden.engine.jsonpath import Json, JsonPath
from trodden.model.evidence import Snapshot

_MAX_DEPTH = 3


def fragment_in(data: Json, url: str) -> Snapshot | None:
    """A snapshot of the longest HTML in the data, if that is mostly a list."""
    path, html = max(_markup_in(data, ()), key=lambda found: len(found[1]), default=((), ""))
    if not html or "records" in data:
        return None
    page = read_page(as_document(html), url)
    rows = max(page.records.values(), key=len, default=[])
    listed = sum(len(value or "") for row in rows for value in row.values())
    is_a_list = len(rows) > 1 and len(rows[0]) > 1 and listed > 2 * len(page.text)
    return replace(page.snapshot, within=path) if is_a_list else None


def _markup_in(data: Json, path: JsonPath) -> Iterator[tuple[JsonPath, str]]:
    """HTML within an object that has an id is what someone wrote, such as the body of a post."""
    if isinstance(data, dict) and "id" not in data and len(path) < _MAX_DEPTH:
        for key, value in data.items():
            if isinstance(value, str) and value.lstrip().startswith("<"):
                yield (*path, key), value
            yield from _markup_in(value, (*path, key))
