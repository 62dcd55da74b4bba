"""One request, its response, and whoever carries them."""

from typing import Protocol

import httpx2
from msgspec import Struct

from trodden.model.exchange import Exchange, Headers, header
from trodden.replay.outcome import Halt


class Request(Struct, frozen=True, kw_only=True):
    """Header names are in lower case."""

    method: str
    url: str
    headers: Headers = ()
    body: bytes = b""
    repeatable: bool = True
    """False for a write, which a sender must never send twice."""
    public_only: bool = False

    def __repr__(self) -> str:
        return f"<Request {self.method}>"  # A URL or a header can hold a secret.


class Response(Struct, frozen=True, kw_only=True):
    """Header names are in lower case, with one header per `Set-Cookie`. The body is no longer compressed."""

    url: str
    status: int
    headers: Headers = ()
    body: bytes = b""
    transferred_bytes: int = 0

    @property
    def media_type(self) -> str:
        return header(self.headers, "content-type").partition(";")[0].strip().lower()

    @property
    def text(self) -> str:
        return httpx2.Response(200, headers=self._only("content-type"), content=self.body).text

    @property
    def next_link(self) -> str | None:
        return httpx2.Response(200, headers=self._only("link")).links.get("next", {}).get("url")

    def as_exchange(self, *, at: float = 0, body: bytes = b"") -> Exchange:
        """For the indexer's readers, so that an answer is read as it was when the route was learned."""
        return Exchange(
            started=at,
            method="GET",
            url=self.url,
            status=self.status,
            response_headers=self.headers,
            response_body=body,
        )

    def _only(self, name: str) -> list[tuple[bytes, bytes]]:
        return [(key.encode(), value.encode()) for key, value in self.headers if key == name]

    def __repr__(self) -> str:
        return f"<Response {self.status}>"


class NotSent(Halt):
    """The request certainly did not reach the site."""


class PrivateAddress(NotSent):
    def __init__(self) -> None:
        super().__init__(
            "private_address",
            "The request leads to a private, loopback or link-local address. "
            "A pulled site must be trusted first, and a daemon's operator must allow such addresses.",
        )


class AnswerLost(Halt):
    """The request may have reached the site, but no whole answer came back."""


class Sender(Protocol):
    """Carries single requests. It follows no redirect and keeps no cookie: replay does both."""

    @property
    def may_use_vault(self) -> bool:
        """Whether requests that hold the vault's values may be handed to it."""

    def send(self, request: Request, deadline: float) -> Response:
        """Raises NotSent or AnswerLost, at the latest when `time.monotonic()` reaches the deadline."""
