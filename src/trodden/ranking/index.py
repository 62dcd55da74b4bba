"""One site's routes, ready to be ranked."""

import heapq
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple
from urllib.parse import urlsplit

from trodden.content.intents import Intent
from trodden.content.terms import stem, terms_of
from trodden.engine.templates import match
from trodden.indexer.describe.answers import content_of
from trodden.indexer.describe.phrases import phrase_for
from trodden.lookup.words import SYNONYM, nouns, synonyms_of
from trodden.model.route import Route
from trodden.ranking.bm25 import Bm25, Related
from trodden.ranking.documents import FIELD_WEIGHTS, Kinds, fields_of, holds_a_list, holds_a_time, needs_a_thing

type Fit = Literal["sure", "fits", "none"]

FITS = 0.3
SURE = 0.55
SURE_LEAD = 1.1

_MEANING_SHARE = 0.7
_NAME_SHARE = 0.3
_NEVER_CALLED = 0.7
_OFTEN_CALLED = 0.08
_VERB_NOT_ASKED_FOR = 0.7
_OTHER_SHAPE = 0.9
_NO_ROWS = 0.9
_NO_TIME = 0.7
_OTHER_SCOPE = 0.7
_PLAIN_READS = ("get", "list", "search")


class Match(NamedTuple):
    route: Route
    score: float
    """From 0 to 1, and comparable between intents and between sites."""

    @property
    def fits(self) -> bool:
        return self.score >= FITS


class Meaning(NamedTuple):
    """What a model makes of an intent."""

    similarities: Sequence[float]
    """To each of an index's routes."""
    related: Related


def judge_fit(matches: Sequence[Match]) -> Fit:
    """Of the best match. It is sure if it scores high, has been seen to work, and no other comes close."""
    if not matches or not matches[0].fits:
        return "none"
    best, *others = matches
    leads = not others or best.score >= SURE_LEAD * others[0].score
    return "sure" if best.score >= SURE and best.route.seen and leads else "fits"


class _Traits(NamedTuple):
    name: set[str]
    is_list: bool
    has_rows: bool
    has_a_time: bool
    needs_a_thing: bool
    actions: set[str]
    """Of a write, the words of its name and inputs, by which a person may ask for it."""
    special_verb: set[str]
    """Of a read that counts, checks or the like, instead of giving the things themselves."""


class RouteIndex:
    def __init__(self, routes: Iterable[Route], kinds: Kinds | None = None) -> None:
        self.routes = [route for route in routes if route.live and not route.disabled and route.kind != "socket"]
        self.kinds = [(kinds or {}).get(route.id, ()) for route in self.routes]
        documents = list(map(fields_of, self.routes, self.kinds))
        self._words = Bm25(documents, FIELD_WEIGHTS)
        self._traits = [_traits(route, fields) for route, fields in zip(self.routes, documents, strict=True)]

    def rank(self, intent: Intent, url: str = "", *, meaning: Meaning | None = None, limit: int = 10) -> list[Match]:
        """Best first."""
        relevance = self._by_words(intent, meaning.related if meaning else _synonyms(intent))
        if meaning is not None:
            relevance = {
                position: _MEANING_SHARE * max(alike, 0) + (1 - _MEANING_SHARE) * relevance.get(position, 0)
                for position, alike in enumerate(meaning.similarities)
            }
        page = urlsplit(url).path.rstrip("/")  # A bare address only names the site.
        matches = (self._match(position, value, intent, page) for position, value in relevance.items())
        return best_of((each for each in matches if each.score > 0), limit)

    def _by_words(self, intent: Intent, related: Related) -> Mapping[int, float]:
        """Of two routes that have all the words, the one whose name says nothing else is meant."""
        terms = [term for term in intent.terms if term not in intent.values or self._words.spellings(term)]
        asked = {spelling for term in terms for spelling in self._words.spellings(term, related)}

        def unasked(name: set[str]) -> float:
            return len(name - asked) / len(name) if name else 1

        scores = self._words.scores(terms, related).items()
        return {at: score * (1 - _NAME_SHARE * unasked(self._traits[at].name)) for at, score in scores}

    def _match(self, position: int, relevance: float, intent: Intent, page: str) -> Match:
        route, traits = self.routes[position], self._traits[position]
        score = relevance if _may_be_meant(route, intent, traits) else 0
        if route.role == "write" and intent.wish == "either":
            score *= _VERB_NOT_ASKED_FOR
        if route.seen:  # What a site's pages call again and again is what the site is for.
            score += score * (1 - score) * min(_OFTEN_CALLED * math.log(route.seen), 1)
        else:
            score *= _NEVER_CALLED
        if traits.special_verb.difference(intent.terms):
            score *= _VERB_NOT_ASKED_FOR
        if route.role != "write":
            score *= _suitability(traits, intent, on_a_page=bool(page))
        if page and _belongs_to_page(route, page):
            score += score * (1 - score) / 3
        if route.role != "write" and intent.wish == "change":
            score *= FITS  # Looking at a thing never fits a wish to change it.
        return Match(route, round(score, 4))


def best_of(matches: Iterable[Match], limit: int) -> list[Match]:
    return heapq.nsmallest(limit, matches, key=lambda each: (-each.score, -each.route.seen, each.route.id))


def _traits(route: Route, fields: Mapping[str, set[str]]) -> _Traits:
    name = fields["name"]
    verb = phrase_for(route).verb
    is_special = route.role != "write" and verb not in _PLAIN_READS
    is_list = verb in ("list", "search") or (route.kind == "api" and content_of(route).is_list)
    return _Traits(
        name=name,
        is_list=is_list,
        has_rows=is_list or holds_a_list(route),
        has_a_time=holds_a_time(route),
        needs_a_thing=needs_a_thing(route),
        actions=name | fields["parameters"] if route.role == "write" else set(),
        special_verb=set(terms_of(verb) if is_special else ()),
    )


def _synonyms(intent: Intent) -> Related:
    return {stem(noun): dict.fromkeys(map(stem, synonyms_of(noun)), 1 - SYNONYM) for noun in nouns(intent.text)}


def _suitability(traits: _Traits, intent: Intent, *, on_a_page: bool) -> float:
    """From 0 to 1, how well a read has the form that the wording asks for, whatever its subject."""
    # A page's address may name the thing that the wording leaves out.
    is_about_one = intent.is_about_one or (None if on_a_page else intent.is_about_one)
    flaws = (
        (_OTHER_SHAPE, intent.wants_list not in (None, traits.is_list)),
        (_NO_ROWS, intent.wants_list and not traits.has_rows),
        (_NO_TIME, intent.speaks_of_time and not traits.has_a_time),
        (_OTHER_SCOPE, is_about_one not in (None, traits.needs_a_thing)),
    )
    return math.prod(factor for factor, has_it in flaws if has_it)


def _may_be_meant(route: Route, intent: Intent, traits: _Traits) -> bool:
    if route.role != "write" or intent.wish == "change":
        return True
    if intent.wish == "either":
        return not traits.name.isdisjoint(intent.terms[:1])
    return intent.verb in traits.actions


def _belongs_to_page(route: Route, path: str) -> bool:
    is_the_page = route.kind == "page" and match(route.path, path) is not None
    return is_the_page or any(urlsplit(page).path.rstrip("/") == path for page in route.page_urls)
