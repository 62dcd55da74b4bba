"""Limiting how many requests each key may make."""

import math
import time

from trodden.server.api.errors import TooManyRequests


class RateLimit:
    """A token bucket for each key, which holds a minute's requests. Use it from the event loop only."""

    def __init__(self, per_minute: int) -> None:
        self._per_minute = per_minute
        self._buckets: dict[str, tuple[float, float]] = {}

    def count(self, key_id: str) -> None:
        """Count one request. Raises TooManyRequests if the key's bucket is empty."""
        now, per_second = time.monotonic(), self._per_minute / 60
        left, counted_at = self._buckets.get(key_id, (self._per_minute, now))
        left = min(self._per_minute, left + (now - counted_at) * per_second)
        if left < 1:
            raise TooManyRequests(self._per_minute, math.ceil((1 - left) / per_second))
        self._buckets[key_id] = left - 1, now
