"""An addon that sends the recording proxy's own requests through a company's proxy."""

from base64 import b64encode
from weakref import WeakKeyDictionary

from mitmproxy import connection, http
from mitmproxy.proxy.server_hooks import ServerConnectionHookData

from trodden.config.network import Proxy, proxy_for
from trodden.model.errors import BadInput


class UpstreamProxy:
    """Chooses the upstream proxy for each host. mitmproxy's own mode has one for all, and so no `no_proxy`."""

    def __init__(self) -> None:
        self._logins: dict[tuple[str, int], str] = {}
        self._forwarded: dict[tuple[str, int], Proxy] = {}
        self._diverted: WeakKeyDictionary[connection.Server, tuple[str, int]] = WeakKeyDictionary()

    def requestheaders(self, flow: http.HTTPFlow) -> None:
        request = flow.request
        try:
            proxy = _usable_proxy(request.scheme, request.host)
        except BadInput as error:
            flow.request.stream, flow.response = False, http.Response.make(502, str(error))
            return
        if proxy and proxy.login:
            self._logins[proxy.host, proxy.port] = f"Basic {b64encode(':'.join(proxy.login).encode()).decode()}"
        # Proxies commonly refuse a tunnel to port 80, so a plain request is handed over with its whole URL.
        is_forwarded = proxy is not None and request.scheme == proxy.scheme == "http"
        via = (proxy.scheme, (proxy.host, proxy.port)) if proxy and not is_forwarded else None
        if flow.server_conn.via != via:
            flow.server_conn = connection.Server(address=(request.host, request.port), via=via)  # type: ignore[arg-type]
        if proxy and is_forwarded:
            self._forwarded[request.host, request.port] = proxy
            request.authority = request.host_header or request.host
            self._authorise(request, (proxy.host, proxy.port))

    def http_connect_upstream(self, flow: http.HTTPFlow) -> None:
        if flow.server_conn.address:
            self._authorise(flow.request, flow.server_conn.address[:2])

    def server_connect(self, data: ServerConnectionHookData) -> None:
        server = data.server
        if server.address and not server.tls and (proxy := self._forwarded.get(server.address[:2])):
            self._diverted[server], server.address = server.address[:2], (proxy.host, proxy.port)

    def server_connected(self, data: ServerConnectionHookData) -> None:
        # Connections are reused by the site's address. mitmproxy forbids the change on an open one.
        if address := self._diverted.pop(data.server, None):
            object.__setattr__(data.server, "address", address)

    def _authorise(self, request: http.Request, proxy: tuple[str, int]) -> None:
        if login := self._logins.get(proxy):
            request.headers["proxy-authorization"] = login


def _usable_proxy(scheme: str, host: str) -> Proxy | None:
    proxy = proxy_for(scheme, host)
    if proxy and proxy.scheme not in ("http", "https"):
        raise BadInput("trodden cannot record through a SOCKS proxy. Set HTTPS_PROXY and HTTP_PROXY to an HTTP one.")
    return proxy
