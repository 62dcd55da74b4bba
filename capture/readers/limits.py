"""How much a recording may hold, and the meter that enforces it while the file streams."""

import io
from collections.abc import Buffer, Callable
from typing import IO

from trodden.model.errors import TooLarge

MAX_FILE_BYTES = 4096 * 2**20
MAX_ENTRY_BYTES = 256 * 2**20
MAX_PIPED_ZIP_BYTES = 256 * 2**20
MAX_PACKING_RATIO = 500
"""Recordings pack to about a fifth. Only padding comes near deflate's best, which is 1,000 to 1."""
_UNSUSPICIOUS_BYTES = 16 * 2**20


class TruncatedFile(Exception):
    """The file ends in the middle of something. What came before is good."""


def megabytes(size: int) -> str:
    return f"{size // 2**20:,} MB"


def check_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise TooLarge(f"The recording holds more than {megabytes(MAX_FILE_BYTES)}. Record it in several parts.")


def check_entry_size(size: int) -> None:
    if size > MAX_ENTRY_BYTES:
        raise TooLarge(f"One entry holds more than {megabytes(MAX_ENTRY_BYTES)}. Record again without that download.")


class LimitedReader(io.RawIOBase):
    """Counts what is read from a stream. `packed_size` tells from how many bytes that was unpacked."""

    def __init__(self, stream: IO[bytes] | io.BufferedIOBase, packed_size: Callable[[], int] | None = None) -> None:
        self._stream = stream
        self._packed_size = packed_size
        self.count = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Buffer) -> int:
        view = memoryview(buffer)
        try:
            # In small steps, since gzip drops what it has unpacked in the read that meets a cut.
            data = self._stream.read(min(len(view), io.DEFAULT_BUFFER_SIZE))
        except EOFError:
            return 0
        view[: len(data)] = data
        self.count += len(data)
        check_size(self.count)
        if self._packed_size and self.count > max(_UNSUSPICIOUS_BYTES, self._packed_size() * MAX_PACKING_RATIO):
            raise TooLarge(
                f"The archive unpacks to over {MAX_PACKING_RATIO} times its size. If you trust it, unpack it first."
            )
        return len(data)
