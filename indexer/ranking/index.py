"""One site's routes, ready to be ranked."""

import heapq
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple
from urllib.parse import urlsplit

from core.model.route import Route
from core.model.templates import match
from indexer.describe.answers import content_of
from indexer.ranking.bm25 import Bm25
from indexer.ranking.documents import FIELD_WEIGHTS, fields_of
from indexer.ranking.intents import Intent

type Fit = Literal["sure", "fits", "none"]

FITS = 0.3
SURE = 0.55
SURE_LEAD = 1.1
NEVER_CALLED = 0.7


class Match(NamedTuple):
    route: Route
    score: float
    """From 0 to 1, and comparable between intents and between sites."""

    @property
    def fits(self) -> bool:
        return self.score >= FITS


def judge_fit(matches: Sequence[Match]) -> Fit:
    """Of the best match. It is sure if it scores high, has been seen to work, and no other comes close."""
    if not matches or not matches[0].fits:
        return "none"
    best, *others = matches
    leads = not others or best.score >= SURE_LEAD * others[0].score
    return "sure" if best.score >= SURE and best.route.seen and leads else "fits"


class RouteIndex:
    def __init__(self, routes: Iterable[Route]) -> None:
        self.routes = [route for route in routes if route.live and not route.disabled and route.kind != "socket"]
        documents = [fields_of(route) for route in self.routes]
        self._words = Bm25(documents, FIELD_WEIGHTS)
        self._names = [document["name"] for document in documents]
        self._lists = [content_of(route).is_list for route in self.routes]

    def rank(
        self, intent: Intent, url: str = "", *, similarities: Sequence[float] | None = None, limit: int = 10
    ) -> list[Match]:
        """Best first. `similarities` are a model's, between the intent and each of `routes`."""
        relevance = self._by_words(intent)
        if similarities is not None:
            relevance = {at: 0.5 * relevance.get(at, 0) + 0.5 * max(alike, 0) for at, alike in enumerate(similarities)}
        matches = (Match(self.routes[at], self._weighed(at, value, intent, url)) for at, value in relevance.items())
        return best_of((each for each in matches if each.score > 0), limit)

    def _by_words(self, intent: Intent) -> Mapping[int, float]:
        asked = {spelling for term in intent.terms for spelling in self._words.spellings(term)}
        return {
            at: score * (0.7 + 0.3 * len(self._names[at] & asked) / max(len(self._names[at]), 1))
            for at, score in self._words.scores(intent.terms).items()
        }

    def _weighed(self, position: int, relevance: float, intent: Intent, url: str) -> float:
        route = self.routes[position]
        score = relevance * _effect_factor(route, intent, self._names[position]) * (1 if route.seen else NEVER_CALLED)
        if intent.wants_list is not None and intent.wants_list != self._lists[position]:
            score *= 0.9
        return round(score * (2 - score) ** 0.5 if _belongs_to_page(route, url) else score, 4)


def best_of(matches: Iterable[Match], limit: int) -> list[Match]:
    return heapq.nsmallest(limit, matches, key=lambda each: (-each.score, -each.route.seen, each.route.id))


def _effect_factor(route: Route, intent: Intent, name: set[str]) -> float:
    if route.effect == "read":
        return FITS if intent.wish == "change" else 1
    if intent.wish == "either":
        return 0.9 if name.intersection(intent.terms[:1]) else 0
    return 1 if intent.wish == "change" else 0


def _belongs_to_page(route: Route, url: str) -> bool:
    """A site's bare address only names the site."""
    path = urlsplit(url).path.rstrip("/")
    if not path:
        return False
    is_the_page = route.kind == "page" and match(route.path, path) is not None
    return is_the_page or any(urlsplit(page).path.rstrip("/") == path for page in route.page_urls)
