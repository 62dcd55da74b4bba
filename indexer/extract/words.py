"""Gathering a capture's vocabulary: which words are data, and which are the site's own."""

from collections.abc import Iterable

from trodden.engine.jsonpath import Json
from trodden.indexer.evidence import lowest
from trodden.model.privacy import Vocabulary
from trodden.model.scripts import ENOUGH_SCRIPT_WORDS, ScriptFindings
from trodden.model.words import word_hash

MAX_DATA_WORDS = 200_000
_LONGEST_TOKEN = 120


class WordCollector:
    def __init__(self) -> None:
        self._data: set[int] = set()
        self._scripts: set[int] = set()
        self._pages: set[int] = set()

    def add_data(self, values: Iterable[Json]) -> None:
        self._data.update(
            map(word_hash, {value for value in values if type(value) is str and len(value) <= _LONGEST_TOKEN})
        )

    def add_script(self, findings: ScriptFindings) -> None:
        self._scripts |= findings.words

    def add_site(self, hashes: Iterable[int]) -> None:
        self._pages.update(hashes)

    def may_be_the_sites(self, word: str) -> bool:
        return len(self._scripts) < ENOUGH_SCRIPT_WORDS or word_hash(word) in self._scripts

    def vocabulary(self, segments: Iterable[str]) -> Vocabulary:
        """A huge capture keeps a sample of its data, but always those values that are in a path."""
        in_paths = self._data.intersection(map(word_hash, segments))
        return Vocabulary(
            data=lowest(self._data, MAX_DATA_WORDS) | in_paths, site=frozenset(self._scripts | self._pages)
        )
