"""Words as hashes, so that large sets of them are cheap to keep, and as the parts of identifiers."""

import re
import zlib

_IDENTIFIER_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W\d_a-zA-Z]+|\d+")


def word_hash(word: str) -> int:
    return zlib.crc32(word.casefold().encode(errors="replace"))


def split_words(identifier: str) -> list[str]:
    """`dagRunId`, `dag_run_id` and `DAG-run id` all give dag, run and id."""
    return [part.lower() for part in _IDENTIFIER_PART.findall(identifier)]


def word_set(words: str) -> frozenset[str]:
    """A word list, written as plain text."""
    return frozenset(words.split())
