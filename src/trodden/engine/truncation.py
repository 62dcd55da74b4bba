"""Signs that a list was cut, where no paging is known for it. Most go by values, since names are in any language."""

import re
from collections.abc import Collection, Iterator
from urllib.parse import parse_qsl, urljoin, urlsplit

from trodden.engine.answers import Reply
from trodden.engine.body_errors import STATUS_NAME
from trodden.engine.forms import words_in
from trodden.engine.jsonpath import Json, JsonPath, leaves
from trodden.engine.page import Page

_PAGE_SIZE = re.compile(r"limit|(?:per|max).?(?:page|results)|page.?size|^size$", re.IGNORECASE)
_GOES_ON = re.compile(r"next|more|cursor|continu|marker|truncated|incomplete|lastevaluated", re.IGNORECASE)
_ENDS = re.compile(r"^(?:is.?)?(?:last|done|complete)(?:.?page)?$", re.IGNORECASE)
_OF_THE_CALL = re.compile(
    r"(?:^|[_-])(?:at|duration|elapsed|e?tag|hash|id|ms|seconds|self|time(?:stamp)?|took|ttl|version)(?:$|[_-])"
)
_TOKEN = re.compile(r"(?=.*\d)(?=.*[A-Za-z])(?!\d{4}-\d\d-\d\d)[\w=+/|:.-]{6,}", re.ASCII)
_SHOWN_OF = r"(?<![\d.,:/-])1\D{1,8}%d [^\d.,]{1,12}(\d[\d,.]{0,17})"
_LEADS_TO = ("href", "data-url", "hx-get")
_PAGING = re.compile(r"total|count|pag(?:e|in)|next|more|cursor|continu", re.IGNORECASE)
_MOST_SAID_OF_A_LIST = 12


def may_be_cut(reply: Reply, path: JsonPath, rows: list[Json], asked: Collection[str]) -> bool:
    """Whether something beside the rows at `path` hints at more. `asked` names the inputs, which a site may echo."""
    if reply.page:
        return _page_hints(reply.page, rows)
    headers = reply.response.headers
    in_headers = ((name, value) for name, value in headers if _PAGING.search(name) and "limit" not in name)
    fields = ((at[-1], value) for at, value in envelope(reply.data, path) if at[-1] not in asked)
    return any(_header_hints(*each, len(rows)) for each in in_headers) or any(
        _field_hints(*each, len(rows), reply.response.url) for each in fields
    )


def next_link(data: Json, path: JsonPath) -> str | None:
    """The URL that stands beside the rows under the name `next`, or with that relation."""
    for at, value in envelope(data, path):
        for link in value if isinstance(value, list) else ():
            if isinstance(link, dict) and link.get("rel") == "next" and _is_link(link.get("href")):
                return str(link["href"])
        if _is_link(value) and "next" in "".join(at[-2:]).lower():
            return str(value)
    return None


def envelope(value: Json, rows: JsonPath, at: JsonPath = ()) -> Iterator[tuple[JsonPath, Json]]:
    """The fields around the rows. Another object with an id speaks of itself, so it is not looked into."""
    for key, child in value.items() if isinstance(value, dict) else ():
        path = (*at, key)
        if isinstance(child, dict) and (path == rows[: len(path)] or "id" not in child):
            is_of_its_own = path != rows[: len(path)] and len(child) > _MOST_SAID_OF_A_LIST  # As settings are.
            yield from (
                each for each in envelope(child, rows, path) if not is_of_its_own or _PAGING.search(each[0][-1])
            )
        elif path != rows:
            yield path, child


def _field_hints(name: str, value: Json, count: int, url: str) -> bool:
    if _GOES_ON.search(name) and "prev" not in name.lower():
        return value not in (None, "", 0, [], {})
    if _ENDS.search(name):
        return value is False
    if STATUS_NAME.search(name) or _OF_THE_CALL.search(re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower()):
        return False
    if _is_link(value):
        return _is_another_page(str(value), url)
    if (number := _number(value)) is not None:
        return (
            number == count if _PAGE_SIZE.search(name) else number > count or (_is_round(count) and 1 < number < count)
        )
    return _is_round(count) and (value is True or (isinstance(value, str) and _TOKEN.fullmatch(value) is not None))


def _header_hints(name: str, value: str, count: int) -> bool:
    if _GOES_ON.search(name):
        return value.lower() not in ("", "0", "false", "null")
    most = max(map(int, re.findall(r"(?<!\d)\d{1,18}(?!\d)", value)), default=0)
    return most > 1 if "pages" in name else most > count and re.search(r"total|count", name + value.lower()) is not None


def _page_hints(page: Page, rows: list[Json]) -> bool:
    """Whether it says something like `1 to 20 of 57`, or has a link to its own second page that no row accounts for."""
    count = len(rows)
    shown = _is_round(count) and re.search(_SHOWN_OF % count, page.text)
    if shown and int(re.sub(r"\D", "", shown[1])) > count:
        return True
    last_ids = (str(leaf) for _, leaf in leaves(rows[-1:]) if _is_round(count) and _number(leaf))
    here, seconds = urlsplit(page.url), {"2", str(count), str(count + 1), *last_ids}
    selector = ", ".join(f'[{name}*="{mark}{each}"]' for name in _LEADS_TO for mark in "=/" for each in seconds)
    found = [(words_in(node), "".join(map(node.attrs.sget, _LEADS_TO))) for node in page.tree.css(selector)]
    cells = {str(leaf) for _, leaf in leaves(rows)} if found else set()
    for text, reference in (each for each in found if each[0] == "2" or _is_round(count)):
        there = urlsplit(url := page.absolute(reference) or "")
        added = {value for _, value in set(parse_qsl(there.query)) - set(parse_qsl(here.query))}
        added.update(there.path.removeprefix(here.path).split("/")[-1:])
        is_a_rows = text in cells or url in cells or (text != "2" and page.html.count(f">{text}<") > 2)
        if there.path.startswith(here.path) and not added.isdisjoint(seconds) and not is_a_rows:
            return True
    return False


def _is_round(count: int) -> bool:
    """Whether it is a number that people choose for a page's size."""
    return count > 0 and (count % 5 == 0 or count % 12 == 0 or count % 16 == 0)


def _is_link(value: Json) -> bool:
    return isinstance(value, str) and value.startswith(("/", "?", "http://", "https://")) and "{" not in value


def _is_another_page(link: str, url: str) -> bool:
    try:
        here, there = urlsplit(url), urlsplit(urljoin(url, link))
    except ValueError:
        return False
    added = set(parse_qsl(there.query)) - set(parse_qsl(here.query))
    return there.path == here.path and any(value not in ("0", "1") for _, value in added)


def _number(value: Json) -> int | None:
    return int(value) if not isinstance(value, bool) and re.fullmatch(r"[0-9]{1,9}", str(value)) else None
