"""BM25 over weighted fields, scaled so that scores can be compared between queries."""

import math
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

SATURATION = 1.0
LENGTH_PENALTY = 0.5
SHORTEST_ABBREVIATION = 4
ABBREVIATION_WEIGHT = 0.7

type Document = Mapping[str, Collection[str]]
type Related = Mapping[str, Mapping[str, float]]
"""For terms of a query, other terms that mean much the same, and how nearly: from 0 to 1."""


class Bm25:
    def __init__(self, documents: Sequence[Document], weights: Mapping[str, float]) -> None:
        self._count = len(documents)
        self._frequencies: dict[str, dict[int, float]] = defaultdict(lambda: defaultdict(float))
        for field, weight in weights.items():
            lengths = [len(document[field]) for document in documents if document[field]]
            usual = sum(lengths) / len(lengths) if lengths else 1
            for position, document in enumerate(documents):
                share = weight / (1 - LENGTH_PENALTY + LENGTH_PENALTY * len(document[field]) / usual)
                for term in document[field]:
                    self._frequencies[term][position] += share
        self._by_start: dict[str, list[str]] = defaultdict(list)
        for term in self._frequencies:
            self._by_start[term[:SHORTEST_ABBREVIATION]].append(term)

    def scores(self, query: Sequence[str], related: Related | None = None) -> dict[int, float]:
        """By position, from 0 to 1: how much of the query a document has, with rare terms counting for more."""
        totals: dict[int, float] = defaultdict(float)
        possible = 0.0
        for term in query:
            strengths = self._strengths(self.spellings(term, related))
            rarity = self._rarity(sum(strengths.values()))
            possible += rarity
            for position, strength in strengths.items():
                totals[position] += rarity * strength
        return {position: total / possible for position, total in totals.items()}

    def spellings(self, term: str, related: Related | None = None) -> dict[str, float]:
        """The known terms that can stand for it, and how well: itself, `repo` for `repositori`, and related ones."""
        alike = self._by_start.get(term[:SHORTEST_ABBREVIATION], ())
        found = (other for other in alike if other.startswith(term) or term.startswith(other))
        spellings = {other: 1.0 if other == term else ABBREVIATION_WEIGHT for other in found}
        for other, likeness in (related or {}).get(term, {}).items():
            if other in self._frequencies:
                spellings[other] = max(likeness, spellings.get(other, 0))
        return spellings

    def _strengths(self, spellings: Mapping[str, float]) -> dict[int, float]:
        strengths: dict[int, float] = {}
        for spelling, likeness in spellings.items():
            for position, frequency in self._frequencies[spelling].items():
                strength = likeness * frequency / (frequency + SATURATION)
                strengths[position] = max(strength, strengths.get(position, 0))
        return strengths

    def _rarity(self, holders: float) -> float:
        """A term that no document has may only be a value, such as a name, so it does not count as the rarest."""
        return math.log(1 + (self._count + 1) / ((holders or max(1, self._count / 10)) + 1))
