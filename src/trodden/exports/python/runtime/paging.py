"""Going through all the pages of a list."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

import httpx2

from trodden.exports.python.runtime.pages import Page
from trodden.exports.python.runtime.routes import SiteError, _Paging
from trodden.exports.python.runtime.session import _same_origin, _Session
from trodden.exports.python.runtime.values import _Answer, _as_text, _values_at, _with_value


def _each_item(session: _Session, name: str, extra: Mapping[str, Any] | None, **places: Any) -> Iterator[Any]:
    """It ends at the last page, or where the site starts to repeat itself."""
    paging = session.routes[name].paging
    assert paging
    values: dict[str, Any] | None = session.values(name, extra, places)
    if paging.style in ("offset", "page") and not _values_at(values, paging.slot):
        values = _with_value(values, paging.slot, paging.first)
    seen: set[int] = set()
    while values is not None:
        try:
            answer = session.ask(name, values)
        except SiteError as error:
            if seen and paging.style == "page" and error.response.status_code == 404:
                return
            raise
        items = [answer.data] if paging.items is None else _values_at(answer.data, (*paging.items, "[]"))
        content = hash(answer.data.text if isinstance(answer.data, Page) else _as_text(items))
        if not items or content in seen:
            return
        seen.add(content)
        yield from items
        name, values = paging.continues_at or name, _following(paging, values, answer, len(items))


def _following(paging: _Paging, values: dict[str, Any], answer: _Answer, count: int) -> Any:
    """The values that ask for the next page, or None."""
    if paging.style == "link":
        url = _next_url(paging, answer)
        return values | {"url": url} if url and _same_origin(url, answer.response.url) else None
    if paging.style == "cursor":
        cursor = answer.value(paging.source)
        return None if cursor in (None, "") else _with_value(values, paging.slot, cursor)
    position = int(_values_at(values, paging.slot)[0]) + (count if paging.style == "offset" else 1)
    if isinstance(answer.data, Page) and not _links_to(answer.data, paging.slot, position):
        return None
    return _with_value(values, paging.slot, position)


def _links_to(page: Page, slot: tuple[str, ...], position: int) -> bool:
    """Past its end an HTML list still answers with a page, so only its links tell whether there is more."""
    wanted = rf"[?&]{re.escape(slot[1])}={position}\b" if slot[0] == "query" else rf"/{position}\b"
    return any(re.search(wanted, link.url) for link in page.links)


def _next_url(paging: _Paging, answer: _Answer) -> httpx2.URL | None:
    if paging.source == ("header", "link"):
        reference = answer.response.links.get("next", {}).get("url")
    elif isinstance(answer.data, Page):
        labelled = (link for link in answer.data.links if "next" in f"{link.rel} {link.text}".lower().split()[:2])
        reference = next((link.url for link in labelled), None)
    else:
        reference = answer.value(paging.source)
    return answer.response.url.join(reference) if reference else None
