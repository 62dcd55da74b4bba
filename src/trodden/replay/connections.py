"""Connections to sites: kept between calls, through the machine's proxy, and only so many to one site at once."""

import ssl
import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import NamedTuple
from weakref import WeakValueDictionary

import httpcore2

from trodden.config.network import Proxy, client_certificates, proxy_for
from trodden.engine.errors import NotSent
from trodden.model.errors import BadInput
from trodden.replay.sockets import Dialler

MOST_AT_ONCE = 6
"""Requests of one process to one host and port, as in a browser."""
KEPT_POOLS = 8
KEPT_CONNECTIONS_PER_POOL = 16
KEPT_SECONDS = 90


class PoolOptions(NamedTuple):
    is_tls: bool
    public_only: bool = False
    proxy: Proxy | None = None
    certificate: Path | None = None


_idle_pools: defaultdict[PoolOptions, list[httpcore2.ConnectionPool]] = defaultdict(list)
_limits: WeakValueDictionary[bytes, threading.Semaphore] = WeakValueDictionary()
_limits_lock = threading.Lock()


def options_for(scheme: str, host: str, *, public_only: bool) -> PoolOptions:
    """How to reach the host. Raises BadInput for a variable that cannot be used."""
    is_tls = scheme == "https"
    if (
        public_only
    ):  # A proxy would resolve names out of sight of the address check, and certificates are the operator's.
        return PoolOptions(is_tls, public_only=True)
    folder = client_certificates() if is_tls else None
    certificate = file if folder and (file := folder / f"{host}.pem").is_file() else None
    return PoolOptions(is_tls, proxy=proxy_for(scheme, host), certificate=certificate)


@contextmanager
def turn_at(authority: bytes, seconds: float) -> Iterator[None]:
    """Wait until fewer than MOST_AT_ONCE requests are on their way to that host and port."""
    with _limits_lock:
        limit = _limits.get(authority) or _limits.setdefault(authority, threading.Semaphore(MOST_AT_ONCE))
    if not limit.acquire(timeout=max(seconds, 0)):
        raise NotSent("timeout", f"The call ran out of time behind {MOST_AT_ONCE} others to the same site.")
    try:
        yield
    finally:
        limit.release()


@contextmanager
def borrowed_pool(options: PoolOptions, *, fresh: bool) -> Iterator[httpcore2.ConnectionPool]:
    """Lend a pool to this thread alone: on a shared HTTP/2 connection, one call's timeout would end all the others.

    A `fresh` one has no connection yet, and is not kept.
    """
    idle = [] if fresh else _idle_pools[options]
    try:
        pool = idle.pop()
    except IndexError:
        pool = _new_pool(options)
    try:
        yield pool
    except BaseException:
        pool.close()
        raise
    if fresh or len(idle) >= KEPT_POOLS:
        pool.close()
    else:
        idle.append(pool)


def _new_pool(options: PoolOptions) -> httpcore2.ConnectionPool:
    return httpcore2.ConnectionPool(
        ssl_context=_tls_context(options.certificate) if options.is_tls else None,
        proxy=_as_httpcore(options.proxy) if options.proxy else None,
        http2=options.certificate is None,  # Many servers ask for a certificate by renegotiating, which HTTP/2 forbids.
        max_connections=None,
        max_keepalive_connections=KEPT_CONNECTIONS_PER_POOL,
        keepalive_expiry=KEPT_SECONDS,
        network_backend=Dialler(public_only=options.public_only),
    )


def _as_httpcore(proxy: Proxy) -> httpcore2.Proxy:
    url = httpcore2.URL(scheme=proxy.scheme, host=proxy.host.encode(), port=proxy.port, target="/")
    return httpcore2.Proxy(url, auth=(proxy.login[0].encode(), proxy.login[1].encode()) if proxy.login else None)


@cache
def _tls_context(certificate: Path | None) -> ssl.SSLContext:
    try:
        context = httpcore2.default_ssl_context()
    except OSError:
        raise BadInput("SSL_CERT_FILE must name a file with certificates in PEM format.") from None
    try:
        if certificate:
            context.load_cert_chain(certificate, password="")  # Without one, OpenSSL would ask on the terminal.
    except OSError:
        raise BadInput(f"{certificate} must hold a key without a passphrase and its certificate, as PEM.") from None
    return context
