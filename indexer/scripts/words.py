"""The words that a script uses, which are the site's own and so no user's data."""

import re
from heapq import nsmallest

from trodden.model.words import word_hash

MAX_WORDS = 100_000

_ONLY_WORDS_AND_PATHS = bytes(byte if re.match(rb"[\w/.~-]", bytes([byte])) else ord(" ") for byte in range(256))
_IDENTIFIER = re.compile(r"\b[A-Za-z_]\w{1,63}\b")
_HYPHENATED = re.compile(r"(?<![\w-])[A-Za-z_][\w-]{1,63}(?![\w-])")
_SEGMENT = re.compile(r"(?<=/)[A-Za-z_.~-][\w.~-]{0,63}(?![\w.~-])")


def words_of(source: bytes) -> frozenset[int]:
    """Identifiers, and whole path segments such as `graph-v2` or `v1.2`. No parse is spent on leaving out variables."""
    text = b" ".join(set(source.translate(_ONLY_WORDS_AND_PATHS).split())).decode()
    words = {word for pattern in (_IDENTIFIER, _HYPHENATED, _SEGMENT) for word in pattern.findall(text)}
    return frozenset(nsmallest(MAX_WORDS, set(map(word_hash, words))))
