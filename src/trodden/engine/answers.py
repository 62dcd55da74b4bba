"""A response as data: JSON as it is, lines of JSON as a list, HTML as a page, and the rest as text or bytes."""

import base64
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from trodden.engine.errors import Problem
from trodden.engine.exact import parse_exactly
from trodden.engine.http import Response, header
from trodden.engine.page import Page
from trodden.model.jsonpath import Json, JsonPath, last_key, values_at

_BINARY_MEDIA = ("image/", "audio/", "video/", "font/", "application/pdf")
_HIJACKING_GUARDS = (")]}',", ")]}'", "for (;;);", "for(;;);", "while(1);")


@dataclass(repr=False)
class Reply:
    """What a request was answered with, and what is made of it. Its data is not masked."""

    responses: list[Response]
    """The first, and then one for each redirect that was followed."""
    data: Json = None
    page: Page | None = None
    problem: Problem | None = None
    verified: bool = False
    """It was compared with the recorded successes, and is like them."""
    refused: bool = False
    """The site itself said no, so a write was not made."""
    drift: tuple[str, ...] = ()
    warnings: list[str] = field(default_factory=list)

    @property
    def response(self) -> Response:
        return self.responses[-1]

    def values(self, place: str, path: JsonPath) -> Iterator[Json]:
        """The scalars at a spot in the headers or the body. A page's token is found by its name."""
        if place == "header":
            found: list[Json] = [header(each.headers, path[0]) for each in reversed(self.responses)]
        else:
            found = list(values_at(self.data, path)) if place == "body" else []
            if not found and self.page and place == "body" and path:
                found = [self.page.value_named(last_key(path))]
        return (value for value in found if value not in (None, "") and not isinstance(value, list | dict))


def read_reply(responses: list[Response]) -> Reply:
    response = responses[-1]
    if not response.body:
        return Reply(responses)
    is_text = response.charset == "utf-16" or "charset=" in header(response.headers, "content-type").lower()
    if response.media_type.startswith(_BINARY_MEDIA) or (not is_text and b"\0" in response.body[:1024]):
        return Reply(responses, {"media_type": response.media_type, "base64": base64.b64encode(response.body).decode()})
    with suppress(ValueError):
        return Reply(responses, json_in(response.text, response.media_type))
    if "html" in response.media_type and "<" in response.text:
        return Reply(responses, page=Page(response.url, response.text))
    return Reply(responses, response.text)


def json_in(text: str, media_type: str) -> Json:
    """Parse JSON or lines of JSON, behind any guard against hijacking. Raises ValueError if it is neither."""
    if media_type.endswith(("ndjson", "jsonl", "jsonlines")):
        return [parse_exactly(line) for line in text.split("\n") if line.strip()]
    for guard in _HIJACKING_GUARDS:
        text = text.removeprefix(guard)
    return parse_exactly(text)
