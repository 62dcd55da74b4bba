"""Which sites are worth searching for an intent that comes without a URL."""

import heapq
from collections.abc import Sequence

from trodden.content.intents import Intent
from trodden.content.terms import terms_of
from trodden.model.site import SiteMap
from trodden.ranking.bm25 import Bm25

_WEIGHTS = {"site": 3.0, "called": 2.0, "declared": 0.5}


class Directory:
    """It reads only the names of sites and routes, so it is cheap to build for many sites."""

    def __init__(self, maps: Sequence[SiteMap]) -> None:
        self._sites = [each.site for each in maps]
        self._words = Bm25([_document(each) for each in maps], _WEIGHTS)

    def likely_sites(self, intent: Intent, count: int) -> list[str]:
        scores = self._words.scores(intent.terms)
        best = heapq.nlargest(count, range(len(self._sites)), key=lambda position: scores.get(position, 0))
        return list(dict.fromkeys(self._sites[position] for position in best))


def _document(site: SiteMap) -> dict[str, set[str]]:
    document = {"site": {*terms_of(site.site), *terms_of(site.title)}, "called": set(), "declared": set()}
    for route in site.live_routes:
        terms = document["called" if route.seen else "declared"]
        for word in route.name.split("_"):
            terms.update(terms_of(word))
    return document
