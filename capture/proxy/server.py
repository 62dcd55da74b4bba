"""A mitmproxy in a thread of this process. It keeps global state, so a process runs one at most."""

import asyncio
import logging
import ssl
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from urllib.request import getproxies

from mitmproxy import ctx, http, options
from mitmproxy.addons import core, disable_h2c, next_layer, proxyserver, tlsconfig
from mitmproxy.master import Master
from mitmproxy.tls import TlsData
from OpenSSL import SSL

from trodden.capture.proxy.access import PrivateAddressFilter
from trodden.capture.proxy.authority import CertificateAuthority
from trodden.capture.proxy.upstream import UpstreamProxy
from trodden.config.network import client_certificates
from trodden.model.errors import BadInput

HELD = "held"
"""In a flow's metadata: an addon must see the whole request before any of it is sent."""


class _KeepNothing:
    """Streams bodies and drops socket messages, all of which mitmproxy would hold in memory."""

    def requestheaders(self, flow: http.HTTPFlow) -> None:
        if not flow.response and HELD not in flow.metadata:
            flow.request.stream = flow.request.stream or True

    def responseheaders(self, flow: http.HTTPFlow) -> None:
        if flow.response:
            flow.response.stream = flow.response.stream or True

    def websocket_message(self, flow: http.HTTPFlow) -> None:
        if flow.websocket:
            del flow.websocket.messages[:-1]


class _EndsAtAnAlert(SSL.Connection):
    def recv(self, bufsiz: int, flags: int | None = None) -> bytes:
        try:
            return super().recv(bufsiz, flags)
        except SSL.WantReadError:
            raise
        except SSL.Error:
            raise SSL.ZeroReturnError from None


class _TlsConfig(tlsconfig.TlsConfig):
    """TLS 1.3 refuses a client only after the handshake. mitmproxy would log that alert, and go on waiting."""

    name = "tlsconfig"

    def tls_start_server(self, tls_start: TlsData) -> None:
        super().tls_start_server(tls_start)
        if tls_start.ssl_conn is not None:
            tls_start.ssl_conn.__class__ = _EndsAtAnAlert


class _Started:
    def __init__(self) -> None:
        self.outcome: Future[tuple[Master, int]] = Future()

    def running(self) -> None:
        if addresses := ctx.master.addons.get("proxyserver").listen_addrs():
            self.outcome.set_result((ctx.master, addresses[0][1]))
        else:
            ctx.master.shutdown()


@contextmanager
def running_proxy(
    authority: CertificateAuthority,
    addons: Sequence[object],
    *,
    host: str = "127.0.0.1",
    port: int = 0,
    public_only: bool = False,
) -> Iterator[str]:
    """Run the proxy, and yield its URL."""
    logging.disable()  # mitmproxy's log lines and tracebacks quote traffic, and some go to the root logger.
    trusted = ssl.get_default_verify_paths()  # The system's authorities, or those in SSL_CERT_FILE.
    certificates = None if public_only else client_certificates()
    settings = options.Options(
        client_certs=certificates and str(certificates),
        listen_host=host,
        listen_port=port,
        confdir=str(authority.folder),
        ssl_verify_upstream_trusted_ca=trusted.cafile,
        ssl_verify_upstream_trusted_confdir=trusted.capath if trusted.cafile else None,
    )
    if public_only:  # A company's proxy would resolve names out of sight of the address check.
        addons = [*addons, PrivateAddressFilter()]
    elif getproxies().keys() & {"http", "https", "all"}:
        addons = [*addons, UpstreamProxy()]
    started = _Started()
    thread = threading.Thread(target=asyncio.run, args=(_serve(settings, addons, started),), name="proxy", daemon=True)
    thread.start()
    master, port = started.outcome.result()
    try:
        yield f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    finally:
        master.shutdown()
        thread.join(timeout=5)


async def _serve(settings: options.Options, addons: Sequence[object], started: _Started) -> None:
    problem = f"Cannot listen on {settings.listen_host}, port {settings.listen_port}. Try --port 0 for a free one."
    try:
        master = Master(settings)
        master.addons.add(core.Core(), disable_h2c.DisableH2C(), proxyserver.Proxyserver(), next_layer.NextLayer())
        master.addons.add(_TlsConfig(), *addons, _KeepNothing(), started)
        if any(isinstance(addon, UpstreamProxy) for addon in addons):
            settings.update(connection_strategy="lazy")
        await master.run()
    except Exception:
        problem = f"The proxy did not start. Remove {settings.confdir} to make a new certificate authority."
    if not started.outcome.done():
        started.outcome.set_exception(BadInput(problem))
