"""A request's body as files that a worker thread reads while they arrive. Starlette's forms spool to the disk."""

import io
import re
from collections import deque
from collections.abc import Buffer, Iterator
from itertools import takewhile

from anyio import from_thread
from fastapi import Request
from python_multipart import MultipartParser
from python_multipart.exceptions import FormParserError

from trodden.model.errors import BadInput

type Part = tuple[str, io.BufferedReader]


def body_chunks(request: Request) -> Iterator[bytes]:
    stream = request.stream()

    async def following() -> bytes | None:
        return await anext(stream, None)

    while (chunk := from_thread.run(following)) is not None:
        yield chunk


def as_file(chunks: Iterator[bytes]) -> io.BufferedReader:
    return io.BufferedReader(_Stream(chunks))


def form_parts(boundary: bytes, chunks: Iterator[bytes]) -> Iterator[Part]:
    """Yield each part of a multipart form, with its name. Read one before asking for the next."""
    events = _form_events(boundary, chunks)
    for name in events:
        if isinstance(name, str):  # Anything else is what the last part's reader left.
            content = takewhile(lambda event: event is not None, events)
            yield name, as_file(piece for piece in content if isinstance(piece, bytes))


def _form_events(boundary: bytes, chunks: Iterator[bytes]) -> Iterator[str | bytes | None]:
    """For each part: its name, its content in pieces, and None."""
    events: deque[str | bytes | None] = deque()
    headers, ended = bytearray(), []

    def begin_content() -> None:
        name = re.search(rb'\bname="?([^";\n]*)', headers)
        events.append(name[1].decode(errors="replace") if name else "")

    try:
        parser = MultipartParser(
            boundary,
            {
                "on_part_begin": headers.clear,
                "on_header_value": lambda data, start, end: headers.extend(data[start:end]),
                "on_header_end": lambda: headers.extend(b"\n"),
                "on_headers_finished": begin_content,
                "on_part_data": lambda data, start, end: events.append(bytes(data[start:end])),
                "on_part_end": lambda: events.append(None),
                "on_end": lambda: ended.append(True),
            },
        )
        for chunk in chunks:
            parser.write(chunk)
            while events:
                yield events.popleft()
    except FormParserError:
        ended.clear()
    if not ended:
        raise BadInput("The form is cut off, or is not valid multipart. Send it again: curl -F file=@visit.har")


class _Stream(io.RawIOBase):
    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = filter(None, chunks)
        self._unread = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Buffer) -> int:
        view, unread = memoryview(buffer), self._unread or memoryview(next(self._chunks, b""))
        size = min(len(view), len(unread))
        view[:size], self._unread = unread[:size], unread[size:]
        return size
