"""Searching megabytes of script for any of several patterns."""

import re
from collections.abc import Iterator
from heapq import merge


class Patterns:
    """Several patterns, searched one by one: `re` finds a literal start ten times as fast as `a|b`."""

    def __init__(self, *patterns: bytes) -> None:
        self._patterns = [re.compile(pattern) for pattern in patterns]

    def search(self, data: bytes) -> bool:
        return any(pattern.search(data) for pattern in self._patterns)

    def finditer(self, data: bytes) -> Iterator[re.Match[bytes]]:
        return merge(*(pattern.finditer(data) for pattern in self._patterns), key=re.Match.start)
