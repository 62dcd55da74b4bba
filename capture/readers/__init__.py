"""Recordings in, exchanges out: HAR files and mitmproxy flow dumps, plain or packed, told apart by their content."""

import gzip
import io
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from trodden.capture.messages import UnusableEntry
from trodden.capture.readers.attachments import Attachments, in_folder, in_zip
from trodden.capture.readers.har import read_har
from trodden.capture.readers.har_entry import exchange_from_har_entry
from trodden.capture.readers.limits import MAX_PIPED_ZIP_BYTES, LimitedReader, TruncatedFile, check_size, megabytes
from trodden.model.errors import BadInput, TooLarge
from trodden.model.exchange import Exchange

__all__ = ["UnusableEntry", "exchange_from_har_entry", "read_capture"]

_FLOW_DUMP = re.compile(rb"\d{1,12}:")


def read_capture(stream: BinaryIO, left_out: Counter[str], *, folder: Path | None = None) -> Iterator[Exchange]:
    """Read one file as it comes, counting in `left_out` the entries that cannot be used, by reason.

    `folder` is where a local file lies, for the bodies that Playwright saves beside it. BadInput may be raised after
    some exchanges were given, so keep nothing until the end.
    """
    count = kept_bytes = 0
    try:
        for exchange in _read(stream, left_out, in_folder(folder)):
            count += 1
            kept_bytes += len(exchange.request_body) + len(exchange.response_body)
            check_size(kept_bytes)  # A body can be packed once more, or attached to many entries.
            yield exchange
    except TruncatedFile:
        if not count:
            raise BadInput("The file is cut off before its first complete entry. Export it again.") from None
        left_out["cut off where the file ends too early"] += 1
    except (gzip.BadGzipFile, zipfile.BadZipFile, zlib.error):
        raise BadInput("The archive is damaged or cut off. Export it again.") from None


def _read(stream: BinaryIO, left_out: Counter[str], attachments: Attachments) -> Iterator[Exchange]:
    if seekable := stream.seekable():
        check_size(_remaining(stream))
    meter = LimitedReader(stream)
    source: io.BufferedReader = io.BufferedReader(meter)
    head = source.peek(4)
    if head.startswith(b"PK\x03\x04"):
        return _read_zip(stream if seekable else _in_memory(source), left_out)
    if head.startswith(b"\x1f\x8b"):
        source = io.BufferedReader(LimitedReader(gzip.GzipFile(fileobj=source), packed_size=lambda: meter.count))
    return _read_plain(source, left_out, attachments)


def _read_plain(source: io.BufferedReader, left_out: Counter[str], attachments: Attachments) -> Iterator[Exchange]:
    head = source.peek(16)
    if not head:
        raise BadInput("The file is empty. Export the recording again.")
    if _FLOW_DUMP.match(head):
        from trodden.capture.readers.flow_dump import (
            read_flow_dump,  # Here, because mitmproxy takes a second to import.
        )

        return read_flow_dump(source, left_out)
    return read_har(source, left_out, attachments)


def _read_zip(stream: BinaryIO, left_out: Counter[str]) -> Iterator[Exchange]:
    try:
        with zipfile.ZipFile(stream) as archive:
            for member in _recordings(archive):
                with archive.open(member) as file:
                    meter = LimitedReader(file, packed_size=lambda: member.compress_size)  # noqa: B023 - used in this turn.
                    yield from _read_plain(io.BufferedReader(meter), left_out, in_zip(archive))
    except (NotImplementedError, ValueError, EOFError, OverflowError, OSError):  # zipfile trusts its offsets.
        raise zipfile.BadZipFile from None


def _recordings(archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    members = archive.infolist()
    check_size(sum(member.file_size for member in members))
    if any(m.flag_bits & 1 or m.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for m in members):
        raise BadInput("The zip archive is encrypted or packed in an unusual way. Unpack it, and give the HAR file.")
    # The Finder adds a __MACOSX twin of each file that it packs.
    recordings = [m for m in members if m.filename.lower().endswith(".har") and not m.filename.startswith("__MACOSX/")]
    if not recordings:
        raise BadInput("The zip archive holds no .har file. Give a HAR file, or the zip that Playwright records.")
    return recordings


def _remaining(stream: BinaryIO) -> int:
    start = stream.tell()
    end = stream.seek(0, io.SEEK_END)
    stream.seek(start)
    return end - start


def _in_memory(source: io.BufferedReader) -> BinaryIO:
    """Buffer a zip, which is read from its end. A temporary file would put its secrets on the disk."""
    data = source.read(MAX_PIPED_ZIP_BYTES + 1)
    if len(data) > MAX_PIPED_ZIP_BYTES:
        raise TooLarge(f"A piped zip archive may have {megabytes(MAX_PIPED_ZIP_BYTES)} at most. Give it as a file.")
    return io.BytesIO(data)
