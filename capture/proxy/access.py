"""Addons for a proxy that serves other people: it wants a key, and keeps them off private addresses."""

import asyncio
import socket
from collections.abc import Callable
from weakref import WeakKeyDictionary

from mitmproxy import connection, http
from mitmproxy.addons.proxyauth import parse_http_basic_auth
from mitmproxy.proxy.server_hooks import ServerConnectionHookData

from trodden.model.addresses import is_public


class KeyAuth:
    """Demands a key as the password of the proxy's Basic authentication, once for each connection."""

    def __init__(self, workspace_of_key: Callable[[str], str | None]) -> None:
        self._workspace_of_key = workspace_of_key
        self._admitted: WeakKeyDictionary[connection.Client, str] = WeakKeyDictionary()

    def workspace_of(self, flow: http.HTTPFlow) -> str | None:
        return self._admitted.get(flow.client_conn)

    async def http_connect(self, flow: http.HTTPFlow) -> None:
        await self.requestheaders(flow)

    async def requestheaders(self, flow: http.HTTPFlow) -> None:
        credentials = flow.request.headers.pop("proxy-authorization", "")
        if flow.client_conn in self._admitted:
            return
        # Refused first, since mitmproxy lets a flow pass if its hook fails.
        flow.response = http.Response.make(
            407,
            "Give a key from `trodden keys create` as the password.",
            {"Proxy-Authenticate": 'Basic realm="trodden"'},
        )
        try:
            _, _, key = parse_http_basic_auth(credentials)
        except ValueError:
            return
        if workspace := await asyncio.to_thread(self._workspace_of_key, key):
            self._admitted[flow.client_conn] = workspace
            flow.response = None


class PrivateAddressFilter:
    """Refuses private addresses. It connects to the one that it checked, so DNS cannot change between."""

    def __init__(self) -> None:
        self._named: WeakKeyDictionary[connection.Server, tuple[str, int]] = WeakKeyDictionary()

    async def server_connect(self, data: ServerConnectionHookData) -> None:
        server = data.server
        if server.error or not server.address:
            return
        host, port = server.address[:2]
        server.error = "This proxy reaches public addresses only."
        found = await asyncio.get_running_loop().getaddrinfo(host, port, type=socket.SOCK_STREAM)
        addresses = [str(info[4][0]) for info in found]
        if all(map(is_public, addresses)):
            self._named[server] = host, port
            server.address, server.error = (addresses[0], port), None

    def server_connected(self, data: ServerConnectionHookData) -> None:
        # Certificates are checked, and connections reused, by name. mitmproxy forbids the change on an open one.
        object.__setattr__(data.server, "address", self._named.pop(data.server))
