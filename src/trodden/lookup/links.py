"""What a page's links stand for: the things that its rows lead to, and the labels of its menus, tabs and filters."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple
from urllib.parse import parse_qs, urlsplit

from trodden.content.names import secret_kind
from trodden.content.verbs import CHANGING
from trodden.engine.exact import as_text
from trodden.engine.jsonpath import Json, values_at
from trodden.engine.templates import match, parameter_names
from trodden.lookup.inputs import EVERYTHING, path_key, query_key
from trodden.lookup.sources import is_item, meant_by
from trodden.lookup.things import NAMING, Thing, full_name
from trodden.lookup.words import nouns
from trodden.model.route import Route
from trodden.model.urls import origin_of
from trodden.model.words import split_words, word_set

_SORTING = word_set("dir direction group o order orderby ordering sort")
_COUNTER = re.compile(r"^\d[\d,.]*k?\s+(?=\D)|\s*\(\d[\d,.]*\)|\s+\d[\d,.]*k?$")
_BLANK_FORMS = word_set("add create new")
_NEARLY_ALL = 0.8


class Link(NamedTuple):
    text: str
    url: str
    listing: str = ""
    navigation: bool = False


class Target(NamedTuple):
    """A link as a call of a route."""

    link: Link
    route: Route
    path: dict[str, str]
    query: dict[str, str]
    """The values of a field that is repeated are on a line each."""


class Router:
    """Finds the route that a link is a call of. Each URL is matched once, since every page repeats the menus."""

    def __init__(self, routes: Sequence[Route]) -> None:
        self.routes = sorted(routes, key=_vagueness)
        self._by_url: dict[str, Target | None] = {}

    def target_of(self, link: Link) -> Target | None:
        if link.url not in self._by_url:
            self._by_url[link.url] = self._first_that_fits(link)
        target = self._by_url[link.url]
        return target and target._replace(link=link)

    def _first_that_fits(self, link: Link) -> Target | None:
        try:
            url, origin = urlsplit(link.url), origin_of(link.url)
        except ValueError:
            return None
        query = {name: "\n".join(values) for name, values in parse_qs(url.query).items()}
        for route in self.routes:
            if route.origin != origin or (path := match(route.path, url.path)) is None:
                continue
            selectors = {each.slot.name: each.value for each in route.selectors}
            if selectors.items() <= query.items() and bool(selectors) == bool(route.operation):
                return Target(link, route, path, {name: each for name, each in query.items() if name not in selectors})
        return None


class RowLinks(NamedTuple):
    """Where the rows of a page's main list lead."""

    size: int = 0
    titles: tuple[Route, ...] = ()
    """The route to which each row has a link of its own, under a text of its own."""
    others: tuple[Route, ...] = ()
    """Those to which each row has a link of its own, such as "View"."""


def targets_of(links: Sequence[Link], router: Router) -> list[Target]:
    """The links that lead to the router's reads. One with a token, or that each row repeats, may be an action."""
    urls = defaultdict(set)
    for link in links:
        urls[link.listing, link.text].add(link.url)
    targets = []
    for link in links:
        target = router.target_of(link)
        if target is None or (link.listing and len(urls[link.listing, link.text]) > 1 and not _is_title(link.text)):
            continue
        unknown = target.query.keys() - {param.name for param in target.route.params}
        if any("/" in value and value.rpartition("/")[2] in CHANGING for value in target.path.values()):
            continue  # A parameter that spans segments also takes in `7/delete`.
        if is_harmless(link, unknown) and (link.navigation or link.listing or not unknown):
            targets.append(target)
    return targets


def is_harmless(link: Link, unknown: set[str] | None = None) -> bool:
    """Whether nothing in a link speaks of a change. `unknown` are its query's fields that no read was sent with."""
    query = {name: " ".join(values) for name, values in parse_qs(urlsplit(link.url).query).items()}
    fields = query.keys() if unknown is None else unknown
    said = {word for name in fields for word in split_words(f"{name} {query[name]}")}
    said.update(() if _is_title(link.text) else split_words(link.text)[:1])
    return CHANGING.isdisjoint(said) and not any(map(secret_kind, query))


def row_links(page: Route, links: Sequence[Link], router: Router) -> RowLinks:
    columns: dict[tuple[str, str], list[Link]] = defaultdict(list)
    for link in (each for each in links if each.listing and not each.navigation):
        target = router.target_of(link)
        if target is None:
            columns[link.listing, re.sub(r"\d+|(?<==)[^&]*", "", link.url)].append(link)
        elif is_item(target.route) or not (target.route is page or _is_a_list(target.route)):
            columns[link.listing, target.route.id].append(link)
    sizes = {key: len({link.url for link in column}) for key, column in columns.items()}
    (main, _), size = max(sizes.items(), key=lambda pair: pair[1], default=(("", ""), 0))
    by_id = {each.id: each for each in router.routes if each is not page}
    full = [
        (by_id[id_], len({link.text for link in column}) >= _NEARLY_ALL * size)
        for (listing, id_), column in columns.items()
        if listing == main and id_ in by_id and sizes[listing, id_] >= max(2, _NEARLY_ALL * size)
    ]
    titles = tuple(route for route, has_own_texts in full if has_own_texts)[:1]
    return RowLinks(size, titles, tuple(route for route, _ in full if route not in titles))


def things_linked(page: Route, targets: Sequence[Target], here: Mapping[str, Json]) -> Iterator[Thing]:
    """What the links of one page stand for. `here` are the inputs that the page was opened with."""
    about = {as_text(here[name]) for name in parameter_names(page.path) if not as_text(here.get(name, 0)).isdecimal()}
    usual: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
    counts = Counter(each.route.id for each in targets if each.query)
    for each in targets:
        usual[each.route.id].update(each.query.items())
    for target in targets:
        link, route, path, query = target
        new = {name: v for name, v in query.items() if as_text(here.get(name)) != v and v not in about}
        own = {name: v for name, v in new.items() if 2 * usual[route.id][name, v] <= counts[route.id]}
        own = own or (new if counts[route.id] <= 2 else {})
        first_words = (word for value in path.values() for word in split_words(value)[: link.navigation])
        if _BLANK_FORMS.intersection((*path.values(), *first_words)):
            continue
        if path and (is_item(route) if own else link.listing or is_item(route)) and not (query and route is page):
            # A route such as `/{user}` also matches the menu's "Notifications".
            if not link.navigation or link.text in path.values() or len(path) < route.path.rstrip("/").count("/"):
                yield _item(target)
        elif _SORTING.isdisjoint(nouns(" ".join(own))) and any(v.lower() not in EVERYTHING for v in own.values()):
            yield _filter(target, own)


def links_in(data: Json) -> Iterator[Link]:
    """The links in a page's rows: each row's own under its name, and the others under their columns' texts."""
    for row in (each for rows in values_at(data, ("records", "{*}")) for each in rows or ()):
        texts = {key: cell for key, cell in row.items() if isinstance(cell, str) and not _is_url(cell)}
        names = full_name(texts) + [cell for key, cell in texts.items() if key in NAMING]
        names += [cell for cell in texts.values() if cell[:1].isalpha()]
        for key, url in ((key, cell) for key, cell in row.items() if isinstance(cell, str) and _is_url(cell)):
            if text := next(iter(names), "") if key == "url" else texts.get(key.removesuffix("_url")):
                yield Link(text, url, "rows")


def label_of(text: str) -> str:
    """A tab's text without its counter."""
    return _COUNTER.sub("", re.split(r"\s*\(\d", text)[0]).strip() or text


def _vagueness(route: Route) -> tuple[bool, int, int]:
    return (
        "+}" in route.path and route.path.count("/") < 2,
        -len(route.operation or ""),
        -sum("{" not in segment for segment in route.path.strip("/").split("/")),
    )


def _item(target: Target) -> Thing:
    link, route, path, _ = target
    *outer, last = parameter_names(route.path)
    scope: dict[str, Json] = {path_key(route, name): path[name] for name in outer}
    # A bare number may count the thing's comments, and a tab to a thing whose id is its name may say just "Read".
    is_spelled_out = path[last].replace("_", "").isalpha()
    is_a_tab = link.navigation and is_spelled_out and set(nouns(link.text)).isdisjoint(nouns(path[last]))
    is_a_name = any(map(str.isalpha, link.text)) and not is_a_tab
    names = (*[link.text] * is_a_name, *["/".join(path.values())] * bool(outer), path[last])
    return Thing(tuple(dict.fromkeys(names)), frozenset(), {path_key(route, last): path[last]}, scope, route.id)


def _filter(target: Target, fields: dict[str, str]) -> Thing:
    link, route, path, _ = target
    is_label = (link.navigation or not link.listing) and list(fields) != ["id"]
    # A number means something only on the page that showed it; a word means the same on its like.
    is_local = any(value.lstrip("-").isdecimal() for value in fields.values())
    scope: dict[str, Json] = {path_key(route, name): value for name, value in path.items() if is_local}
    ids = {query_key(route, name): text.split("\n") if "\n" in text else text for name, text in fields.items()}
    kinds = frozenset(word for name in fields for word in meant_by(name))
    return Thing((label_of(link.text) if is_label else link.text,), kinds, ids, scope, route.id, is_label)


def _is_a_list(route: Route) -> bool:
    return route.wrapper is not None and route.wrapper.rows_path is not None


def _is_title(text: str) -> bool:
    return len(text.split()) > 2


def _is_url(text: str) -> bool:
    return text.startswith(("http://", "https://"))
