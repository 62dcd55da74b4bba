import os
import ssl
import threading
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from trodden.config.network import proxy_for
from trodden.demo.shop.tls import write_certificates
from trodden.replay import connections


@pytest.fixture(autouse=True)
def no_proxy_of_the_developers(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    _forget_the_network()
    yield
    _forget_the_network()


def _forget_the_network():
    proxy_for.cache_clear()
    connections._tls_context.cache_clear()
    connections._idle_pools.clear()


@pytest.fixture
def certificate(tmp_path, monkeypatch):
    """The file with a key and its certificate, which is trusted for loopback and shop.example."""
    authority, certificate = write_certificates(tmp_path, "shop.example")
    monkeypatch.setenv("SSL_CERT_FILE", str(authority))
    return certificate


class Hello(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.received.append(self.headers)
        self.send_response_only(200)
        self.send_header("content-length", "5")
        self.end_headers()
        self.wfile.write(b"hello")


@pytest.fixture
def serve(certificate):
    """Starts a site on loopback."""

    def serve(scheme, *, wants_a_certificate=False, handler=Hello, protocol="http/1.1"):
        server = running.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), handler))
        server.received = []
        if scheme == "https":
            context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=os.environ["SSL_CERT_FILE"])
            context.load_cert_chain(certificate)
            context.set_alpn_protocols([protocol])
            context.verify_mode = ssl.CERT_REQUIRED if wants_a_certificate else ssl.CERT_NONE
            server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        running.callback(server.shutdown)
        return server

    with ExitStack() as running:
        yield serve
