"""The recordings in a request's body. A file is read as it arrives, and never touches the disk in clear."""

import io
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain

from fastapi import Request
from python_multipart.multipart import parse_options_header

from trodden.engine.jsonpath import Json
from trodden.learn.recordings import Recording
from trodden.model.errors import BadInput, TooLarge
from trodden.server.api.errors import UnknownArgument
from trodden.server.api.streams import Part, as_file, body_chunks, form_parts

MAX_WRAPPED_MEGABYTES = 64
MAX_RECORDINGS = 100
MAX_WORDS_LENGTH = 2000

_WRAPPED = re.compile(rb'(\xef\xbb\xbf)?\s*\{\s*("(har|traces|goal|title)"|\})')
_HEAD_BYTES = 256


@dataclass
class Upload:
    """A request's recordings. In a form `goal` may follow the files, so it is known only once they have been read."""

    goal: str
    title: str
    recordings: Iterable[Recording] = ()


def read_upload(request: Request, *, goal: str, title: str) -> Upload:
    """Open the recordings in a request's body. Call it from a worker thread."""
    upload, chunks = Upload(goal, title), body_chunks(request)
    media_type, options = parse_options_header(request.headers.get("content-type"))
    if media_type == b"multipart/form-data":
        upload.recordings = _from_form(upload, form_parts(options.get(b"boundary", b""), chunks))
    else:
        head = _head(chunks)
        file = as_file(chain([head], chunks))
        wrapped = _WRAPPED.match(head)
        upload.recordings = _unwrapped(upload, file) if wrapped else [Recording.from_stream("upload", file)]
    upload.recordings = _at_most(upload.recordings)
    return upload


def _unwrapped(upload: Upload, file: io.BufferedReader) -> Iterator[Recording]:
    match _members(file):
        case {"goal": str(goal), "title": str(title), "har": list(hars), "traces": list(traces)} if hars or traces:
            upload.goal, upload.title = _words(goal or upload.goal), _words(title or upload.title)
        case _:
            raise BadInput("Give `har` (a HAR object, or a list of them) or `traces`, and `goal` and `title` as text.")
    files = (io.BytesIO(json.dumps(har).encode()) for har in hars)
    return chain(
        (Recording.from_stream(f"har {number}", file) for number, file in enumerate(files, 1)),
        (_trace(f"trace {number}", trace) for number, trace in enumerate(traces, 1)),
    )


def _members(file: io.BufferedReader) -> dict[str, Json]:
    text = file.read(MAX_WRAPPED_MEGABYTES * 2**20 + 1)
    if len(text) > MAX_WRAPPED_MEGABYTES * 2**20:
        raise TooLarge(f"A JSON request may have {MAX_WRAPPED_MEGABYTES} MB. Send a larger HAR as the body itself.")
    try:
        given = json.loads(text)  # Unlike msgspec, it takes the lone surrogates that browsers write.
    except (ValueError, RecursionError):
        raise BadInput("The body is not valid JSON in UTF-8, or is nested too deeply.") from None
    members: dict[str, Json] = {"har": [], "traces": [], "goal": "", "title": ""}
    if not given.keys() <= members.keys():
        raise UnknownArgument("The body has a field that this route does not know. It takes har, traces, goal, title.")
    members |= {name: value for name, value in given.items() if value is not None}
    return members | ({"har": [members["har"]]} if isinstance(members["har"], dict) else {})


def _trace(name: str, trace: Json) -> Recording:
    match trace:
        case {"exchanges": list(entries)}:
            return Recording.from_har_entries(name, entries)
    raise BadInput("Each of `traces` is an object whose `exchanges` is a list of HAR entries.")


def _from_form(upload: Upload, parts: Iterator[Part]) -> Iterator[Recording]:
    """Open a multipart upload. The fields before the first file are read at once, for the title."""
    files = enumerate(_files(upload, parts), 1)
    recordings = (Recording.from_stream(f"file {number}", file) for number, file in files)
    if (first := next(recordings, None)) is None:
        raise BadInput("The form holds no file. Add one: curl -F file=@visit.har")
    return chain([first], recordings)


def _files(upload: Upload, parts: Iterator[Part]) -> Iterator[io.BufferedReader]:
    after_a_file = False
    for name, content in parts:
        if name == "title" and after_a_file:
            raise BadInput("Put `title` before the files in the form, or in the query. Nothing was kept.")
        if name in ("goal", "title"):
            setattr(upload, name, _words(content.read(4 * MAX_WORDS_LENGTH + 1).decode(errors="replace")))
        else:
            after_a_file = True
            yield content


def _words(text: str) -> str:
    if len(text) > MAX_WORDS_LENGTH:
        raise BadInput(f"`goal` and `title` may have {MAX_WORDS_LENGTH:,} characters each.")
    return text.encode(errors="replace").decode()


def _at_most(recordings: Iterable[Recording]) -> Iterator[Recording]:
    for number, recording in enumerate(recordings, 1):
        if number > MAX_RECORDINGS:
            raise TooLarge(f"One request may hold {MAX_RECORDINGS} recordings. Send the others in a second one.")
        yield recording


def _head(chunks: Iterator[bytes]) -> bytes:
    head = b""
    while len(head) < _HEAD_BYTES and (chunk := next(chunks, None)) is not None:
        head += chunk
    return head
