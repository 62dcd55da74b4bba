"""Sending requests from this process, over connections that are kept between calls."""

import urllib.request
from dataclasses import replace
from functools import cache, lru_cache
from importlib.metadata import version
from typing import Protocol

import httpcore2
import httpx2

from trodden.engine.errors import AnswerLost, NotSent
from trodden.engine.http import Request, Response, header
from trodden.model.addresses import is_private_by_name
from trodden.model.exchange import MAX_BODY_BYTES
from trodden.replay.sockets import DEADLINE, Dialler

KEPT_CONNECTIONS = 64
KEPT_SECONDS = 90

_USER_AGENT = f"trodden/{version('trodden')}"
_BROKEN = (httpcore2.NetworkError, httpcore2.ProtocolError, httpx2.DecodingError)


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
            return _exchange(request)
        except AnswerLost as lost:
            # A site may close a kept connection just as it is used.
            if request.repeatable and lost.problem.code == "connection_lost":
                return _exchange(request)
            raise


def with_user_agent(request: Request) -> Request:
    if header(request.headers, "user-agent"):
        return request
    return replace(request, headers=(("user-agent", _USER_AGENT), *request.headers))


def _exchange(request: Request) -> Response:
    try:
        return _transfer(request)
    except (httpcore2.ConnectError, httpcore2.ConnectTimeout, httpcore2.ProxyError) as error:
        cause = "Its certificate was refused" if "CERTIFICATE_VERIFY" in str(error) else "No connection was made"
        raise NotSent("unreachable", f"The site cannot be reached. {cause}.") from None
    except (httpx2.InvalidURL, httpcore2.LocalProtocolError):
        raise NotSent("unreachable", "The request's address or one of its headers is not valid HTTP.") from None
    except httpcore2.TimeoutException:
        raise AnswerLost("timeout", "The site did not finish its answer in time. Allow more with --timeout.") from None
    except _BROKEN:
        raise AnswerLost("connection_lost", "The site's answer was cut short or garbled.") from None


def _transfer(request: Request) -> Response:
    url = httpx2.URL(request.url)
    target = httpcore2.URL(scheme=url.raw_scheme, host=url.raw_host, port=url.port, target=url.raw_path)
    headers = [(b"host", url.netloc), (b"accept-encoding", b"gzip, deflate")]
    headers += [(name.encode(), value.encode()) for name, value in request.headers]
    has_body = bool(request.body) or request.method in {"POST", "PUT", "PATCH"}
    # A proxy would resolve names out of sight of the address check.
    proxy = None if request.public_only else _proxy_for(url.scheme, url.host)
    pool = _pool(url.scheme, proxy, public_only=request.public_only, kept=request.repeatable)
    with pool.stream(request.method, target, headers=headers, content=request.body if has_body else None) as raw:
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


@lru_cache(maxsize=1024)
def _proxy_for(scheme: str, host: str) -> str | None:
    direct = is_private_by_name(host) or urllib.request.proxy_bypass(host)
    return None if direct else urllib.request.getproxies().get(scheme)


@cache
def _pool(scheme: str, proxy_url: str | None, *, public_only: bool, kept: bool) -> httpcore2.ConnectionPool:
    """A write gets a new connection: on a stale one it would be lost, with no telling whether it arrived."""
    proxy = httpx2.Proxy(proxy_url) if proxy_url else None
    return httpcore2.ConnectionPool(
        ssl_context=httpx2.create_ssl_context() if scheme == "https" else None,
        proxy=httpcore2.Proxy(str(proxy.url), auth=proxy.raw_auth) if proxy else None,
        max_connections=None,
        max_keepalive_connections=KEPT_CONNECTIONS if kept else 0,
        keepalive_expiry=KEPT_SECONDS,
        network_backend=Dialler(public_only=public_only),
    )
