"""A response as data: JSON as it is, lines of JSON as a list, and a page as its records."""

import base64
from collections.abc import Iterator
from dataclasses import dataclass, field

from trodden.content.answers import content_of
from trodden.content.bodies import NOT_JSON
from trodden.content.pages import Page
from trodden.model.edges import Source
from trodden.model.exchange import header
from trodden.model.jsonpath import Json, values_at
from trodden.replay.outcome import Problem
from trodden.replay.wire.messages import Response

_BINARY_MEDIA = ("image/", "audio/", "video/", "font/", "application/pdf")


@dataclass(slots=True)
class Reading:
    """Its data is not masked yet."""

    trail: list[Response] = field(repr=False)
    data: Json = field(repr=False)
    page: Page | None = field(default=None, repr=False)
    problem: Problem | None = None
    verified: bool = False
    drift: tuple[str, ...] = ()

    @property
    def response(self) -> Response:
        return self.trail[-1]

    def values(self, source: Source) -> Iterator[Json]:
        """The scalars at a spot in the body or the headers."""
        if source.place == "header":
            found: Iterator[Json] = (header(each.headers, source.path[0]) for each in reversed(self.trail))
        else:
            found = values_at(self.data, source.path) if source.place == "body" else iter(())
        return (value for value in found if value not in (None, "") and not isinstance(value, list | dict))


def read(trail: list[Response]) -> Reading:
    response = trail[-1]
    if not response.body:
        return Reading(trail, None)
    if _is_binary(response):
        return Reading(trail, {"media_type": response.media_type, "base64": base64.b64encode(response.body).decode()})
    text = response.text
    content = content_of(response.as_exchange(body=text.encode()))
    return Reading(trail, text if content.data is NOT_JSON else content.data, content.page)


def _is_binary(response: Response) -> bool:
    declares_text = "charset=" in header(response.headers, "content-type").lower()
    return response.media_type.startswith(_BINARY_MEDIA) or (not declares_text and b"\0" in response.body[:1024])
