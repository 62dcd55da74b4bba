"""Connections that keep to a deadline, and to public addresses where that is asked."""

import socket
import ssl
import time
from collections.abc import Iterable
from contextvars import ContextVar
from typing import Any

import httpcore2

from trodden.engine.errors import NotSent
from trodden.model.addresses import is_public

# A connection outlives its request, so it looks up the deadline of whichever one is using it.
DEADLINE: ContextVar[float] = ContextVar("deadline")


class PrivateAddress(NotSent):
    def __init__(self) -> None:
        super().__init__(
            "private_address",
            "The request leads to a private, loopback or link-local address. "
            "A pulled site must be trusted first, and a daemon's operator must allow such addresses.",
        )


def _time_left() -> float:
    left = DEADLINE.get() - time.monotonic()
    if left <= 0:
        raise httpcore2.TimeoutException
    return left


class TimedStream(httpcore2.NetworkStream):
    """A timeout for each read would let a site that drips one byte at a time hold a call for ever."""

    def __init__(self, stream: httpcore2.NetworkStream) -> None:
        self._stream = stream

    def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        return self._stream.read(max_bytes, _time_left())

    def write(self, buffer: bytes, timeout: float | None = None) -> None:
        self._stream.write(buffer, _time_left())

    def close(self) -> None:
        self._stream.close()

    def start_tls(
        self, ssl_context: ssl.SSLContext, server_hostname: str | None = None, timeout: float | None = None
    ) -> httpcore2.NetworkStream:
        return TimedStream(self._stream.start_tls(ssl_context, server_hostname, _time_left()))

    def get_extra_info(self, info: str) -> Any:
        return self._stream.get_extra_info(info)


class Dialler(httpcore2.SyncBackend):
    """Connects to the very addresses that it checked, so a name that resolves anew cannot slip through."""

    def __init__(self, *, public_only: bool) -> None:
        self._public_only = public_only

    def connect_tcp(
        self,
        host: str,
        port: int,
        timeout: float | None = None,
        local_address: str | None = None,
        socket_options: Iterable[httpcore2.SOCKET_OPTION] | None = None,
    ) -> httpcore2.NetworkStream:
        addresses = _resolve(host, port)
        if self._public_only and not all(map(is_public, addresses)):
            raise PrivateAddress
        for tried, address in enumerate(addresses):
            try:
                return TimedStream(super().connect_tcp(address, port, _time_left() / (len(addresses) - tried)))
            except (httpcore2.ConnectError, httpcore2.ConnectTimeout):
                continue
        raise httpcore2.ConnectError


def _resolve(host: str, port: int) -> list[str]:
    try:
        return [str(address[0]) for *_, address in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)]
    except (OSError, UnicodeError) as error:
        raise httpcore2.ConnectError from error
