"""Words as hashes, so that large sets of them are cheap to keep, and as the parts of identifiers."""

import re
import zlib
from functools import lru_cache

_IDENTIFIER_PART = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W\d_a-zA-Z]+|\d+")
_LONGEST_NAME = 80


def word_hash(word: str) -> int:
    return zlib.crc32(word.casefold().encode(errors="replace"))


def split_words(identifier: str) -> list[str]:
    """`dagRunId`, `dag_run_id` and `DAG-run id` all give dag, run and id. `URLs` is one word."""
    return list(_words_of_name(identifier) if len(identifier) <= _LONGEST_NAME else _words(identifier))


def _words(identifier: str) -> tuple[str, ...]:
    return tuple(map(str.lower, _IDENTIFIER_PART.findall(identifier)))


_words_of_name = lru_cache(maxsize=16_384)(_words)


def word_set(words: str) -> frozenset[str]:
    """A word list, written as plain text."""
    return frozenset(words.split())
