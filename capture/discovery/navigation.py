"""Which of a page's controls are shown to lead somewhere, as opposed to doing something."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from urllib.parse import parse_qsl, urlsplit

from trodden.capture.discovery.controls import Control
from trodden.content.calls import split_path
from trodden.content.names import secret_kind
from trodden.content.spelling import id_kind
from trodden.indexer.roles.requests import limits_a_list

_ROWS_OF_A_BARE_LIST = 3
"""Fewer links with nothing beside them, and no ids, may as well be a toolbar."""


class Navigation:
    """Judges the controls of one look at a page. `on_an_object` says that a row's title led to that page."""

    def __init__(self, url: str, controls: Sequence[Control], *, on_an_object: bool) -> None:
        self._url = url
        self._on_an_object = on_an_object
        self._listings: dict[str, list[Control]] = defaultdict(list)
        self._rows: dict[int, list[Control]] = defaultdict(list)
        for control in (each for each in controls if each.row):
            self._listings[control.listing].append(control)
            self._rows[control.row].append(control)

    def is_menu_entry(self, control: Control) -> bool:
        """Whether it is in a menu. One that names an object may act on it, unless its menu is a set of tabs."""
        is_plain = control.in_menu and not self._is_repeated(control) and not carries_token(control.url, ids=0)
        return is_plain and (control.is_tab or not self._names_an_object(control))

    def is_title(self, control: Control) -> bool:
        """Whether it names its row, in a list of rows that are about different things."""
        if not control.is_title or self._is_repeated(control) or carries_token(control.url, ids=1):
            return False
        titles = [each for each in self._listings[control.listing] if each.is_title]
        if ids := _ids(control.url):
            others = (each.url for each in self._rows[control.row] if each.url and _ids(each.url) == ids)
            is_part = any(_is_below(control.url, other) for other in others)
            return not is_part and len({found[0] for each in titles if (found := _ids(each.url))}) > 1
        if self._names_an_object(control) and not control.has_details:
            return False
        return len({each.row for each in titles}) >= (2 if control.has_details else _ROWS_OF_A_BARE_LIST)

    def is_pager(self, control: Control) -> bool:
        if not control.url or carries_token(control.url, ids=0):
            return False
        (path, query), (here, asked) = _parts(control.url), _parts(self._url)
        moved = [limits_a_list(name) and id_kind(value) for name, value in query.items() - asked.items()]
        return control.is_next or (path == here and bool(moved) and all(moved))

    def is_row_action(self, control: Control) -> bool:
        """Whether the rows of a list each have one like it, beside their titles."""
        rows = {each.row for each in self._listings.get(control.listing, ())}
        return self._is_repeated(control) or (len(rows) > 1 and control.has_details and not control.is_title)

    def _is_repeated(self, control: Control) -> bool:
        alike = self._listings.get(control.listing, ())
        return any(
            each.label == control.label and each.row != control.row and (each.url != control.url or not each.url)
            for each in alike
        )

    def _names_an_object(self, control: Control) -> bool:
        return bool(_ids(control.url)) or (self._on_an_object and _is_below(control.url, self._url))


def carries_token(url: str, *, ids: int) -> bool:
    """Whether its query holds a secret by name, or a random value beyond the `ids` that it is allowed."""
    _, query = _parts(url)
    values = [value for name, value in query.items() if not limits_a_list(name)]
    is_random = any(id_kind(value) == "hash" for value in values)
    return any(map(secret_kind, query)) or (is_random and len(_ids(url)) > ids)


def _ids(url: str) -> list[str]:
    return [value for value in _values(url) if id_kind(value)]


def _values(url: str) -> Iterator[str]:
    path, query = _parts(url)
    yield from path
    yield from (value for name, value in query.items() if not limits_a_list(name))


def _is_below(url: str, other: str) -> bool:
    """Whether an address is another one with something added, to its path or to its query."""
    (path, query), (base, base_query) = _parts(url), _parts(other)
    return (path, query) != (base, base_query) and path[: len(base)] == base and base_query.items() <= query.items()


def _parts(url: str) -> tuple[tuple[str, ...], dict[str, str]]:
    """The path's segments and the query. Where an application routes by fragment, those of the fragment."""
    parts = urlsplit(url)
    if parts.fragment.startswith(("/", "!")):
        parts = urlsplit("/" + parts.fragment.lstrip("/!"))
    return split_path(parts.path), dict(parse_qsl(parts.query))
