"""The traffic of one call: it carries the jar, follows redirects, keeps to the deadline and counts what it sent."""

import time
from collections.abc import Callable
from urllib.parse import urldefrag, urljoin

from msgspec.structs import replace

from trodden.model.addresses import is_private_by_name
from trodden.model.exchange import header
from trodden.model.urls import host_of, origin_of
from trodden.replay.auth.keyring import Keyring
from trodden.replay.outcome import Halt
from trodden.replay.terms import Terms
from trodden.replay.wire.messages import AnswerLost, NotSent, PrivateAddress, Request, Response

MAX_REDIRECTS = 10

type Trail = list[Response]
"""The response to a request, and then to each redirect that was followed."""

_REDIRECTS = frozenset({301, 302, 303, 307, 308})
_KEEP_THE_METHOD = frozenset({307, 308})
_HARMLESS_HEADERS = frozenset({"accept", "user-agent"})


class Line:
    def __init__(self, keyring: Keyring, terms: Terms) -> None:
        self.keyring = keyring
        self.deadline = time.monotonic() + terms.timeout
        self.requests = 0
        self.transferred_bytes = 0
        self._terms = terms

    @property
    def seconds_left(self) -> float:
        return self.deadline - time.monotonic()

    def follow(self, request: Request, before_sending: Callable[[], None] | None = None) -> Trail:
        trail = [self._send(request, before_sending)]
        is_write = not request.repeatable
        while (following := _redirected(request, trail[-1])) is not None:
            request = following
            try:
                if len(trail) > MAX_REDIRECTS:
                    raise AnswerLost("redirect_loop", f"The site redirected more than {MAX_REDIRECTS} times.")
                trail.append(self._send(request))
            except Halt:
                if is_write and request.repeatable:
                    break  # The write has been answered. Only the page that comes after it is lost.
                raise
        return trail

    def with_cookies(self, request: Request) -> Request:
        jar = self.keyring.cookie_header(request.url)
        cookies = "; ".join(filter(None, (header(request.headers, "cookie"), jar)))
        return (
            replace(request, headers=tuple((dict(request.headers) | {"cookie": cookies}).items())) if jar else request
        )

    def _send(self, request: Request, before_sending: Callable[[], None] | None = None) -> Response:
        if self._terms.public_only and is_private_by_name(host_of(request.url)):
            raise PrivateAddress
        if self.seconds_left <= 0:
            raise NotSent("timeout", "The call ran out of time. Allow more with --timeout.")
        if before_sending:
            before_sending()
        self.requests += 1
        ready = replace(self.with_cookies(request), public_only=self._terms.public_only)
        response = self._terms.sender.send(ready, self.deadline)
        self.transferred_bytes += response.transferred_bytes or len(response.body)
        self.keyring.take_cookies(response)
        return response


def _redirected(request: Request, response: Response) -> Request | None:
    """The next request, if there is one that may be sent. Nothing of the first goes with it to another origin."""
    location = header(response.headers, "location")
    if response.status not in _REDIRECTS or not location:
        return None
    try:
        url = urldefrag(urljoin(request.url, location)).url
        stays = origin_of(url) == origin_of(request.url)
    except ValueError:
        return None
    if not url.startswith("http"):
        return None
    headers = tuple(pair for pair in request.headers if stays or pair[0] in _HARMLESS_HEADERS)
    if response.status in _KEEP_THE_METHOD:
        return (
            replace(request, url=url, headers=headers) if stays or (request.repeatable and not request.body) else None
        )
    headers = tuple(pair for pair in headers if pair[0] != "content-type")
    return Request(method="HEAD" if request.method == "HEAD" else "GET", url=url, headers=headers)
