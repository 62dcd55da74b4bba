"""The words that a script uses, which are the site's own and so no user's data."""

import re

from trodden.model.words import word_hash

MAX_WORDS = 100_000

_ONLY_WORDS_AND_PATHS = bytes(byte if re.match(rb"[\w/.~-]", bytes([byte])) else ord(" ") for byte in range(256))
_IDENTIFIER = re.compile(r"\b[A-Za-z_]\w{1,63}\b")
_HYPHENATED = re.compile(r"(?<![\w-])[A-Za-z_][\w-]{1,63}(?![\w-])")
_SEGMENT = re.compile(r"(?<=/)[A-Za-z_.~-][\w.~-]{0,63}(?![\w.~-])")


def words_of(source: bytes) -> frozenset[int]:
    """Identifiers, and whole path segments such as `graph-v2` or `v1.2`. No parse is spent on leaving out variables."""
    text = b" ".join(set(source.translate(_ONLY_WORDS_AND_PATHS).split())).decode()
    joined = " ".join([run for run in text.split() if "-" in run or "/" in run])
    words = {*_IDENTIFIER.findall(text), *_HYPHENATED.findall(joined), *_SEGMENT.findall(joined)}
    hashes = frozenset(map(word_hash, words))
    return hashes if len(hashes) <= MAX_WORDS else frozenset(sorted(hashes)[:MAX_WORDS])
