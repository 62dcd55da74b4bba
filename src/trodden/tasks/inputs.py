"""Plain inputs for a route, from a task's words and its URL."""

import re
from collections.abc import Iterator
from itertools import pairwise, takewhile
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote, urlsplit

from trodden.content.names import singular
from trodden.content.terms import terms_of
from trodden.content.verbs import ASKING
from trodden.engine.recipe import Input
from trodden.graph.dependencies import recorded_values
from trodden.model.jsonpath import EACH_ITEM, WILDCARDS, Json, last_key, leaves
from trodden.model.route import Route
from trodden.model.site import SiteMap
from trodden.model.templates import PLACEHOLDER, match
from trodden.model.words import split_words, word_set
from trodden.ranking.documents import fields_of as terms_by_field
from trodden.replay.inputs import input_named, schema_at
from trodden.sites.catalog import Located

_TOKEN = re.compile(r"""["\u201c]([^"\u201d]+)["\u201d]|(?<!\w)'([^']+)'(?!\w)|(\S+)""")
_LIKE_DATA = re.compile(r".*[\d_@/.-].*")
_SEARCH_FIELDS = word_set("keyword keywords q query search term")
_FILLERS = word_set("by called details info information matching named number numbered no")


class Taken(NamedTuple):
    inputs: dict[str, Json]
    unused: list[str]
    """What is written like data and found no input. An answer that does not hold it is not the one asked for."""
    filters: int = 0
    """How many of the words are values that the route was seen to take."""


class _Token(NamedTuple):
    text: str
    is_value: bool
    """It is quoted, or written like data."""


def take_inputs(site: SiteMap, route: Route, words: str, url: str, given: dict[str, Json]) -> Taken:
    """What is given comes first, then the words, then the URL."""
    taker = _Taker(site, route, words, given)
    taker.take_named()
    named = len(taker.inputs)
    taker.take_recorded()
    filters = len(taker.inputs) - named
    from_url = {field.name: value for field, value in _in_url(site, route, url)}
    taker.take_subjects(from_url)
    return Taken(from_url | taker.inputs, [token.text for token in taker.tokens if token.is_value], filters)


def filters_shown_by(located: Located, words: str, inputs: dict[str, Json], data: Json) -> dict[str, Json]:
    """The "kitchen" of "kitchen products", where rows have `category: kitchen` and the route takes a `category`."""
    route = located.route
    own = set(terms_of(route.name))
    said = {token.text.lower() for token in _tokens(words) if not own.issuperset(terms_of(token.text))}
    unset = (each for each in _plain_inputs(located.site.map, route) if each.name not in inputs)
    filters = {last_key(field.slot): field.name for field in unset if field.slot[0] != "path"}
    in_rows = ((last_key(path), value) for path, value in leaves(data) if EACH_ITEM in path) if said and filters else ()
    return {filters[key]: value for key, value in in_rows if key in filters and str(value).lower() in said}


class _Taker:
    def __init__(self, site: SiteMap, route: Route, words: str, given: dict[str, Json]) -> None:
        self._route, self._recipe = route, site.recipes[route.id]
        self.tokens = list(_tokens(words))
        self.inputs = {
            (field.name if (field := input_named(route, self._recipe, name)) else name): v for name, v in given.items()
        }
        self._fields = _plain_inputs(site, route)

    def take_named(self) -> None:
        """`status=open`, and "page 2"."""
        for token in list(self.tokens):
            name, equals, value = token.text.partition("=")
            if equals and (field := input_named(self._route, self._recipe, name)):
                self._take(field, value, token)
        for field in self._fields:
            for label, token in pairwise(self.tokens):
                if (
                    token.is_value
                    and label.text.lower() == last_key(field.slot).lower()
                    and _suits(self._route, field, token)
                ):
                    self._take(field, token.text, label, token)
                    break

    def take_recorded(self) -> None:
        """The "open" of "open orders", where a filter was seen to take that word."""
        own = set(terms_of(self._route.name))
        for field in (each for each in self._fields if each.slot[0] != "path"):
            known = {each.lower(): each for each in recorded_values(self._route, field.slot) if isinstance(each, str)}
            said = (each for each in self.tokens if each.text.lower() in known and not own >= set(terms_of(each.text)))
            if (token := next(said, None)) and not _is_a_search(field):
                self._take(field, known[token.text.lower()], token)

    def take_subjects(self, from_url: dict[str, Json]) -> None:
        """Values go to the objects that the route is about. Words that the route does not explain are a name."""
        wanted = [each for each in self._recipe.inputs if not each.within and each.source == "caller"]
        wanted += [each for each in self._recipe.inputs if each.source == "recorded" and each.slot[0] == "path"]
        wanted += [field for field in self._fields if _is_a_search(field) and field not in wanted]
        wanted = sorted((each for each in wanted if each.name not in self.inputs), key=lambda f: f.name in from_url)
        for field in wanted:
            if token := next(
                (each for each in self.tokens if each.is_value and _suits(self._route, field, each)), None
            ):
                self._take(field, token.text, token)
        open_fields = [field for field in wanted if field.name not in self.inputs and field.name not in from_url]
        if len(open_fields) == 1 and self._route.effect == "read":
            self._take_the_rest(open_fields[0])

    def _take_the_rest(self, field: Input) -> None:
        explained = terms_by_field(self._route)
        own = explained["name"] | explained["address"] | explained["parameters"] | explained["answer"]
        plain = (each for each in self.tokens if each.text.lower() not in ASKING | _FILLERS)
        rest = [each for each in plain if each.is_value or not own.issuperset(terms_of(each.text))]
        is_searched = _is_a_search(field) and ("search" in explained["name"] or "search" in self._terms_said())
        if not is_searched:
            kinds = set(self._kinds_said())
            rest = [each for each in rest if each not in kinds]
        if rest and (is_searched or field.lists):
            self._take(field, " ".join(each.text for each in rest), *rest)

    def _kinds_said(self) -> Iterator[_Token]:
        """In "the history of a text file", "text file" says what kind of thing is meant, and not which one."""
        for after, token in enumerate(self.tokens, 1):
            if token.text.lower() in ("a", "an"):
                yield from takewhile(_is_plain_word, self.tokens[after:])

    def _terms_said(self) -> set[str]:
        return {term for token in self.tokens for term in terms_of(token.text)}

    def _take(self, field: Input, value: str, *tokens: _Token) -> None:
        self.inputs.setdefault(field.name, value)
        self.tokens = [token for token in self.tokens if token not in tokens]


def _tokens(words: str) -> Iterator[_Token]:
    for found in _TOKEN.finditer(words):
        if quoted := found[1] or found[2]:
            yield _Token(quoted, is_value=True)
        elif text := found[3].lstrip("#(").rstrip("?!.,;:)").removesuffix("'s"):
            yield _Token(text, is_value=_LIKE_DATA.fullmatch(text) is not None)


def _is_plain_word(token: _Token) -> bool:
    return not token.is_value and token.text.lower() not in _FILLERS and bool(terms_of(token.text))


def _plain_inputs(site: SiteMap, route: Route) -> list[Input]:
    named = (each for each in site.recipes[route.id].inputs if each.name and each.slot[0] in ("path", "query", "body"))
    scalars = (each for each in named if schema_at(route, each.slot).types.isdisjoint(("object", "array")))
    return [each for each in scalars if WILDCARDS.isdisjoint(each.slot)]


def _is_a_search(field: Input) -> bool:
    return "".join(split_words(last_key(field.slot))[-1:]) in _SEARCH_FIELDS


def _suits(route: Route, field: Input, token: _Token) -> bool:
    """Text may be a name, which replay looks up. A number is never one."""
    return token.text.isdecimal() or schema_at(route, field.slot).types - {"null"} != {"boolean"}


def _in_url(site: SiteMap, route: Route, url: str) -> Iterator[tuple[Input, str]]:
    """The route's own template, or the segment after the same word: `/product/tent` for `/api/products/{slug}`."""
    parts = urlsplit(url)
    segments = [unquote(segment) for segment in parts.path.split("/") if segment]
    pieces = route.path.split("/")
    following = {singular(word): value for word, value in pairwise(segments)}
    values = {
        found[1]: following[singular(word)]
        for word, piece in pairwise(pieces)
        if (found := PLACEHOLDER.fullmatch(piece)) and not found[2] and singular(word) in following
    }
    pages = [each for each in site.live_routes if each.kind == "page" and match(each.path, parts.path) is not None]
    page = min(pages, key=lambda each: each.path.count("{"), default=route)
    values |= (match(page.path, parts.path) or {}) | (match(route.path, parts.path) or {})
    for name, value in (*((f"path.{name}", value) for name, value in values.items()), *parse_qsl(parts.query)):
        field = input_named(route, site.recipes[route.id], name)
        if field and field in site.recipes[route.id].inputs:
            yield field, value
