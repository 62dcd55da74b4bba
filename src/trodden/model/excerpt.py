"""Recorded calls with their answers cut down to names, ids and links: what a site showed, for tasks to refer to."""

import zlib

import msgspec
from msgspec import Struct

from trodden.engine.jsonpath import Json
from trodden.model.route import Inputs


class Excerpt(Struct, frozen=True, array_like=True):
    """One call that succeeded. Private."""

    started: float
    segments: tuple[str, ...]
    inputs: Inputs
    size: int
    """Of the whole answer, in bytes."""
    packed: bytes
    """Compressed, since every call loads a site's map and only a task reads this."""

    @property
    def answer(self) -> Json:
        """JSON in its own shape, or for a page its `title`, `headings`, `links` and `records`."""
        return msgspec.json.decode(zlib.decompress(self.packed))


def pack(answer: Json) -> bytes:
    return zlib.compress(msgspec.json.encode(answer))
