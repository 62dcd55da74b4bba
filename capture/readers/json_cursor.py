"""Steps through the outer levels of a JSON text too large to load, and lets `json` decode each value inside them.

Streaming parsers give up on the whole file at a lone surrogate or a NaN, which browsers and scripts do write.
"""

import json
import re
from collections.abc import Iterator
from typing import TextIO

from trodden.capture.readers.limits import MAX_ENTRY_BYTES, TruncatedFile, check_entry_size
from trodden.model.errors import BadInput, TooLarge

_CHUNK = 2**20
_SPACE = re.compile(r"[ \t\r\n]*")
_TOKEN_START = re.compile(r"[\w.+\\-]{0,12}\s*")
_DECODER = json.JSONDecoder(strict=False, parse_int=float)  # An int of thousands of digits would be refused.


class JsonCursor:
    def __init__(self, source: TextIO) -> None:
        self._source = source
        self._window = ""
        self._at = 0
        self._lines_before = 0

    def peek(self) -> str:
        """The next character that is not white space, or nothing at the end."""
        while True:
            if space := _SPACE.match(self._window, self._at):
                self._at = space.end()
            if self._at < len(self._window) or not self._read_more():
                return self._window[self._at : self._at + 1]

    def keys(self) -> Iterator[object]:
        """The keys of an object. The caller takes each key's value before asking for the next."""
        for _ in self._members("{", "}"):
            key = self.value()
            self._take(":")
            yield key

    def items(self) -> Iterator[object]:
        for _ in self._members("[", "]"):
            yield self.value()

    def value(self) -> object:
        self.peek()
        while True:
            try:
                value, end = _DECODER.raw_decode(self._window, self._at)
            except RecursionError:
                raise TooLarge("The file nests more than 500 levels deep, as no HAR does. Export it again.") from None
            except json.JSONDecodeError as error:
                if not (error.msg.startswith("Unterminated") or self._may_go_on(error.pos)):
                    raise self._invalid(error.pos) from None
                if not self._read_more():
                    raise TruncatedFile from None
            else:
                if not (isinstance(value, float) and self._may_go_on(end) and self._read_more()):
                    self._at = end
                    return value

    def _members(self, opening: str, closing: str) -> Iterator[None]:
        self._take(opening)
        while self.peek() != closing:
            yield
            if self.peek() != closing:
                self._take(",")
        self._take(closing)

    def _take(self, character: str) -> None:
        if (found := self.peek()) != character:
            raise self._invalid(self._at) if found else TruncatedFile
        self._at += 1

    def _may_go_on(self, position: int) -> bool:
        """Whether the buffer ends in what may be the start of a number, a word or an escape."""
        return _TOKEN_START.fullmatch(self._window, position) is not None

    def _read_more(self) -> bool:
        unread = len(self._window) - self._at
        check_entry_size(unread)
        # Growing by a multiple keeps the repeated attempts at one long value linear.
        # A value that the window cuts off is decoded twice, so the window soon holds several bundles.
        chunk = 4 * _CHUNK if self._window else _CHUNK
        more = self._source.read(min(max(chunk, 2 * unread), MAX_ENTRY_BYTES + 1 - unread))
        if more:
            self._lines_before += self._window.count("\n", 0, self._at)
            self._window, self._at = self._window[self._at :] + more, 0
        return bool(more)

    def _invalid(self, position: int) -> BadInput:
        line = self._lines_before + self._window.count("\n", 0, position) + 1
        return BadInput(f"The file is not valid JSON at line {line}. Mend that line, or export the HAR again.")
