"""A response as data: JSON as it is, XML and lines of JSON like it, HTML as a page, the rest as text or bytes."""

import base64
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace

from trodden.engine.embedded import as_document, with_called_rows
from trodden.engine.errors import Code, Problem
from trodden.engine.exact import parse_exactly
from trodden.engine.flight import FLIGHT_MEDIA_TYPE, flight_answer
from trodden.engine.http import Response, header
from trodden.engine.jsonpath import Json, JsonPath, last_key, values_at, with_value
from trodden.engine.page import Page
from trodden.engine.protocols import result_of, trpc_status
from trodden.engine.recipe import Recipe
from trodden.engine.scraping import Scraped, scrape
from trodden.engine.wrapper import Wrapper
from trodden.engine.xmldata import parse_xml, with_lists, xml_answer

_BINARY_MEDIA = ("image/", "audio/", "video/", "font/", "application/pdf")
HIJACKING_GUARD = re.compile(r"(?:\)\]\}',?|for ?\(;;\);|while ?\(1\);)?")
"""What sites put before JSON, so that no page of another site can load it as a script."""


@dataclass(repr=False)
class Reply:
    """What a request was answered with, and what is made of it. Its data is not masked."""

    responses: list[Response]
    """The first, and then one for each redirect that was followed."""
    data: Json = None
    page: Page | None = None
    scraped: Scraped | None = None
    """What the route's wrapper made of the page."""
    problem: Problem | None = None
    verified: bool = False
    """It was compared with the recorded successes, and is like them."""
    refused: bool = False
    """The site itself said no, so a write was not made."""
    drift: tuple[str, ...] = ()
    warnings: list[str] = field(default_factory=list)

    @property
    def code(self) -> Code | None:
        return self.problem.code if self.problem else None

    @property
    def response(self) -> Response:
        return self.responses[-1]

    def read_with(self, wrapper: Wrapper, asked: Iterable[str]) -> None:
        """Take the data from the page. `asked` are the values that the caller gave."""
        if self.page:
            self.scraped = scrape(wrapper, self.page.tree, self.page.url, asked)
            self.data = self.scraped.data
        elif wrapper.within and isinstance(html := next(values_at(self.data, wrapper.within), None), str):
            self.scraped = scrape(wrapper, Page(self.response.url, as_document(html)).tree, self.response.url, asked)
            rest = with_value(self.data, wrapper.within, self.scraped.data["text"])
            self.data = rest | {"records": self.scraped.data["records"]}

    def values(self, place: str, path: JsonPath) -> Iterator[Json]:
        """The scalars at a spot in the headers or the body. A page's token is found by its name."""
        if place == "header":
            found: list[Json] = [header(each.headers, path[0]) for each in reversed(self.responses)]
        else:
            found = list(values_at(self.data, path)) if place == "body" else []
            if not found and self.page and place == "body" and path:
                found = [self.page.value_named(last_key(path), path[1:-1] if path[0] == "state" else ())]
        return (value for value in found if value not in (None, "") and not isinstance(value, list | dict))


def read_reply(responses: list[Response]) -> Reply:
    response = responses[-1]
    if not response.body:
        return Reply(responses)
    is_text = response.charset == "utf-16" or "charset=" in header(response.headers, "content-type").lower()
    if response.media_type.startswith(_BINARY_MEDIA) or (not is_text and b"\0" in response.body[:1024]):
        return Reply(responses, {"media_type": response.media_type, "base64": base64.b64encode(response.body).decode()})
    with suppress(ValueError):
        return Reply(responses, data_in(response.text, response.media_type))
    if "html" in response.media_type and "<" in response.text:
        return Reply(responses, page=Page(response.url, response.text))
    return Reply(responses, response.text)


def unwrap(recipe: Recipe, reply: Reply) -> None:
    """Take the route's own result out of its protocol's wrapping."""
    reply.data = result_of(recipe, reply.data)
    if recipe.encoding == "trpc":
        reply.responses[-1] = replace(reply.response, status=trpc_status(reply.data, reply.response.status))
    elif is_xml(reply.response.media_type) and reply.response.status < 300:
        reply.data = with_lists(reply.data, recipe.success.shape)
    elif isinstance(shape := recipe.success.shape, dict) and not recipe.wrapper:
        lists = shape.get("records") or shape.get("records?")
        if isinstance(lists, dict):
            reply.data = with_called_rows(reply.data, [name.removesuffix("?") for name in lists])


def is_xml(media_type: str) -> bool:
    """Whether it is XML that holds data, and not a page or a picture."""
    return media_type.endswith("xml") and "html" not in media_type and "svg" not in media_type


def data_in(text: str, media_type: str) -> Json:
    """Parse JSON behind any guard against hijacking, lines of JSON, XML or Flight. Raises ValueError if it is none."""
    if media_type.endswith(("ndjson", "jsonl", "jsonlines")):
        return [parse_exactly(line) for line in text.split("\n") if line.strip()]
    if media_type == FLIGHT_MEDIA_TYPE:
        return flight_answer(text)
    if is_xml(media_type) and (root := parse_xml(text)):
        return xml_answer(root)
    return parse_exactly(HIJACKING_GUARD.sub("", text, count=1))
