"""The words that a script uses, which are the site's own and so no user's data."""

import re

from core.model.words import word_hash

MAX_WORDS = 100_000

_TOKEN = re.compile(rb"[\w.~-]{2,}")
_IDENTIFIER = re.compile(r"[A-Za-z_]\w+")
_HYPHENATED = re.compile(r"[A-Za-z_][\w-]+")
_LONGEST_WORD = 64


def words_of(source: bytes) -> frozenset[int]:
    """Identifiers, and whole path segments such as `graph-v2` or `v1.2`. Telling strings from code would need a parse."""
    tokens = {token.decode() for token in set(_TOKEN.findall(source)) if len(token) <= _LONGEST_WORD}
    text = " ".join(tokens)
    segments = {segment.decode() for segment in re.findall(rb"/([A-Za-z_.][\w.~-]{0,63})(?=[/?\"'`])", source)}
    words = {*_IDENTIFIER.findall(text), *_HYPHENATED.findall(text), *segments}
    return frozenset(sorted(set(map(word_hash, words)))[:MAX_WORDS])
