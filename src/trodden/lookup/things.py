"""The things that an answer shows: rows and objects with their names and ids, and links with their texts."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

from msgspec import Struct

from trodden.content.names import names_an_id, secret_kind
from trodden.content.spelling import id_kind
from trodden.content.verbs import CHANGING
from trodden.engine.exact import as_text
from trodden.lookup.inputs import path_key
from trodden.lookup.sources import Source, kind_of, meant_by, types_of
from trodden.lookup.words import nouns
from trodden.model.jsonpath import EACH_VALUE, Json, values_at
from trodden.model.route import Route
from trodden.model.templates import match, parameter_names
from trodden.model.urls import origin_of
from trodden.model.words import split_words, word_set

_NAMING = word_set("email label name subject title")
_SORTING = word_set("dir direction o order orderby ordering sort")
_COUNTER = re.compile(r"^\d[\d,.]*k?\s+(?=\D)|\s*\(\d[\d,.]*\)|\s+\d[\d,.]*k?$")


class Thing(Struct, frozen=True):
    names: tuple[str, ...]
    """The most telling first."""
    kinds: frozenset[str]
    ids: dict[str, Json]
    """By key: `flow run.id` for a field, or the template of a link up to the parameter."""
    scope: dict[str, Json] = {}
    """What else it takes to say which one is meant, such as the owner of a repository."""
    route: str = ""
    """The route that its link leads to."""
    is_label: bool = False
    """It is a tab or a filter of that route."""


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


def things_in(source: Source, answer: Json, scope: dict[str, Json]) -> Iterator[Thing]:
    """The source's rows, or its object. `scope` is what the call was about."""
    rows = values_at(answer, source.path)
    if source.path[-1:] == (EACH_VALUE,):
        maps = (each for each in values_at(answer, source.path[:-1]) if isinstance(each, dict))
        rows = ({"key": key} | row for each in maps for key, row in each.items() if isinstance(row, dict))
    return filter(None, (thing_of(source, row, scope) for row in rows))


def thing_of(source: Source, row: Json, scope: dict[str, Json]) -> Thing | None:
    fields = dict(_fields({"name": row} if isinstance(row, str) else row if isinstance(row, dict) else {}))
    own = {key: value for key, value in fields.items() if _is_own(key, source)}
    texts = {key: "/".join(value) if isinstance(value, list) else str(value) for key, value in own.items()}
    ranked = sorted(texts, key=lambda key: (_NAMING.isdisjoint(nouns(key)), id_kind(texts[key]) is not None))
    names = tuple(dict.fromkeys(texts[key] for key in ranked))
    kinds = {*source.kind[-1:], *(types_of(row) if isinstance(row, dict) else ())}
    ids = {f"{' '.join(source.kind)}.{key}": value for key, value in own.items()}
    others = {f"={key}": value for key, value in fields.items() if key not in own}
    return Thing(names, frozenset(kinds), ids, scope | others) if ids else None


def _fields(row: dict[str, Json]) -> Iterator[tuple[str, Json]]:
    """The fields that could name something. An id may be an object, as `{"key": {"path": ["a", "b"]}}` is."""
    for key, value in row.items():
        if not (names_an_id(key) or _NAMING.intersection(nouns(key)[-1:])) or secret_kind(key) or key[:2] == "__":
            continue
        if isinstance(value, dict):
            parts = [each for name, each in value.items() if name[:2] != "__"]
            value = parts[0] if len(parts) == 1 else None
        is_path = isinstance(value, list) and all(isinstance(each, str) for each in value)
        if value not in ("", [], None) and (is_path or type(value) in (str, int)):
            yield key, value


def _is_own(key: str, source: Source) -> bool:
    """Of a run, `id`, `run_id` and `display_name` are its own, and `flow_id` is another thing's."""
    about = [word for word in nouns(key)[:-1] if word not in ("display", "full", "entry")]
    return not about or about[-1] in source.kind[-1:]


def targets_of(links: Sequence[Link], routes: Sequence[Route]) -> list[Target]:
    """The links that lead to these reads. One that carries a token, or that each row repeats, may be an action."""
    urls = defaultdict(set)
    for link in links:
        urls[link.listing, link.text].add(link.url)
    targets = []
    for link in links:
        target = target_of(link, routes)
        if target is None or (link.listing and len(urls[link.listing, link.text]) > 1 and not _is_title(link.text)):
            continue
        unknown = target.query.keys() - {param.name for param in target.route.params}
        said = {word for text in (*unknown, *map(target.query.__getitem__, unknown)) for word in split_words(text)}
        acts = not CHANGING.isdisjoint((*said - {"post"}, *split_words(link.text)[:1] * (not _is_title(link.text))))
        if not (acts or any(map(secret_kind, target.query))) and (link.navigation or link.listing or not unknown):
            targets.append(target)
    return targets


def _is_title(text: str) -> bool:
    return len(text.split()) > 2


def target_of(link: Link, routes: Sequence[Route]) -> Target | None:
    """The first of the routes that the link is a call of."""
    try:
        url, origin = urlsplit(link.url), origin_of(link.url)
    except ValueError:
        return None
    query = {name: value for name, value in parse_qsl(url.query) if value}
    for route in routes:
        path = match(route.path, url.path) if route.origin == origin else None
        selectors = {each.slot.name: each.value for each in route.selectors}
        if path is not None and selectors.items() <= query.items() and bool(selectors) == bool(route.operation):
            return Target(link, route, path, {name: value for name, value in query.items() if name not in selectors})
    return None


def things_linked(targets: Sequence[Target], here: dict[str, Json]) -> Iterator[Thing]:
    """What the links of one page stand for. `here` is that page's own query."""
    usual: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
    counts = Counter(each.route.id for each in targets)
    for each in targets:
        usual[each.route.id].update(each.query.items())
    for link, route, path, query in targets:
        scope: dict[str, Json] = {path_key(route, name): value for name, value in path.items()}
        new = {name: value for name, value in query.items() if as_text(here.get(name)) != value}
        rare = {name: v for name, v in new.items() if 2 * usual[route.id][name, v] <= counts[route.id]} or new
        if query and rare and _SORTING.isdisjoint(word for name in rare for word in nouns(name)):
            ids = {f"{route.id}?{name}": value for name, value in rare.items()}
            kinds = frozenset(word for name in rare for word in meant_by(name))
            is_label = link.navigation or not link.listing
            # A number means something only on the page that showed it; a word means the same on its like.
            scope = scope if any(value.lstrip("-").isdecimal() for value in rare.values()) else {}
            yield Thing((label_of(link.text) if is_label else link.text,), kinds, ids, scope, route.id, is_label)
        elif path and not query and (link.listing or route.path.rstrip("/").endswith("}")):
            *outer, last = parameter_names(route.path)
            names = (link.text, *(["/".join(path.values())] if outer else []), path[last])
            kinds = frozenset((*kind_of(route)[-1:], *(word for word in meant_by(last) if not names_an_id(word))))
            key = path_key(route, last)
            yield Thing(tuple(dict.fromkeys(names)), kinds, {key: scope.pop(key)}, scope, route.id)


def label_of(text: str) -> str:
    """A tab's text without its counter."""
    return _COUNTER.sub("", re.split(r"\s*\(\d", text)[0]).strip() or text
