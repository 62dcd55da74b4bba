"""Sending requests from this process, over connections that are kept between calls."""

import time
from dataclasses import dataclass, replace
from importlib.metadata import version
from typing import Protocol

import h2.exceptions
import h11
import httpcore2
import httpx2

from trodden.engine.errors import AnswerLost, NotSent
from trodden.engine.http import Request, Response, header
from trodden.model.errors import BadInput
from trodden.model.exchange import MAX_BODY_BYTES
from trodden.replay.connections import borrowed_pool, options_for, turn_at
from trodden.replay.sockets import DEADLINE

_USER_AGENT = f"trodden/{version('trodden')}"
_BROKEN = (httpcore2.NetworkError, httpcore2.ProtocolError, h2.exceptions.H2Error, httpx2.DecodingError)


class Transport(Protocol):
    """Carries single requests. It follows no redirect and keeps no cookie: the engine does both."""

    @property
    def may_use_vault(self) -> bool:
        """Whether requests that hold the vault's values may be handed to it."""

    def send(self, request: Request, deadline: float) -> Response:
        """Raises NotSent or AnswerLost, at the latest when `time.monotonic()` reaches the deadline."""


class DirectTransport:
    may_use_vault = True

    def send(self, request: Request, deadline: float) -> Response:
        DEADLINE.set(deadline)
        try:
            # A write gets a new connection: on a stale one it would be lost, with no telling whether it arrived.
            return _exchange(request, fresh=not request.repeatable)
        except AnswerLost as lost:
            # A site may close a kept connection just as it is used.
            if request.repeatable and lost.problem.code == "connection_lost":
                return _exchange(request, fresh=True)
            raise


@dataclass(frozen=True)
class WithoutLogins:
    """Another transport, which is handed none of the vault's values."""

    transport: Transport
    may_use_vault: bool = False

    def send(self, request: Request, deadline: float) -> Response:
        return self.transport.send(request, deadline)


def with_user_agent(request: Request) -> Request:
    if header(request.headers, "user-agent"):
        return request
    return replace(request, headers=(("user-agent", _USER_AGENT), *request.headers))


def _exchange(request: Request, *, fresh: bool) -> Response:
    try:
        return _transfer(request, fresh=fresh)
    except (httpcore2.ConnectError, httpcore2.ConnectTimeout) as error:
        cause = "Its certificate was refused" if "CERTIFICATE_VERIFY" in str(error) else "No connection was made"
        raise NotSent("unreachable", f"The site cannot be reached. {cause}.") from None
    except httpcore2.ProxyError:
        raise NotSent("unreachable", "The proxy did not let the request through. Check HTTPS_PROXY.") from None
    except (httpx2.InvalidURL, h11.LocalProtocolError):
        raise NotSent("unreachable", "The request's address or one of its headers is not valid HTTP.") from None
    except BadInput as error:
        raise NotSent("misconfigured", str(error)) from None
    except httpcore2.TimeoutException:
        raise AnswerLost("timeout", "The site did not finish its answer in time. Allow more with --timeout.") from None
    except _BROKEN:
        raise AnswerLost("connection_lost", "The site's answer was cut short or garbled.") from None


def _transfer(request: Request, *, fresh: bool) -> Response:
    url = httpx2.URL(request.url)
    target = httpcore2.URL(scheme=url.raw_scheme, host=url.raw_host, port=url.port, target=url.raw_path)
    headers = [(b"host", url.netloc), (b"accept-encoding", b"gzip, deflate")]
    headers += [(name.encode(), value.encode()) for name, value in request.headers]
    has_body = bool(request.body) or request.method in {"POST", "PUT", "PATCH"}
    # Checked here, because over HTTP/2 a request that was never sent and a garbled answer raise the same error.
    h11.Request(method=request.method, target=url.raw_path, headers=headers)
    options = options_for(url.scheme, url.raw_host.decode(), public_only=request.public_only)
    with (
        turn_at(url.netloc, DEADLINE.get() - time.monotonic()),
        borrowed_pool(options, fresh=fresh) as pool,
        pool.stream(request.method, target, headers=headers, content=request.body if has_body else None) as raw,
    ):
        answer = httpx2.Response(raw.status, headers=raw.headers, content=raw.iter_stream())
        return Response(
            url=request.url,
            status=raw.status,
            headers=tuple((name.decode().lower(), value.decode(errors="replace")) for name, value in raw.headers),
            body=_bounded_body(answer),
            transferred_bytes=answer.num_bytes_downloaded + sum(len(name) + len(value) for name, value in raw.headers),
        )


def _bounded_body(answer: httpx2.Response) -> bytes:
    body = bytearray()
    for chunk in answer.iter_bytes():
        body += chunk
        if len(body) > MAX_BODY_BYTES:
            raise AnswerLost("too_large", f"The answer is over {MAX_BODY_BYTES >> 20} MB. Ask for less at a time.")
    return bytes(body)
