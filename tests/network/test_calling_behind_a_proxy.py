import shutil
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.server import BaseHTTPRequestHandler
from socketserver import BaseRequestHandler

import pytest
from h2.config import H2Configuration
from h2.connection import H2Connection
from h2.events import RequestReceived

from testbed.proxies import company_proxy
from trodden.engine.errors import AnswerLost, CallError, NotSent
from trodden.engine.http import Request
from trodden.replay.connections import MOST_AT_ONCE
from trodden.replay.transport import DirectTransport

pytestmark = pytest.mark.usefixtures("certificate")


def send(url, *, method="GET", seconds=60, **fields):
    request = Request(method=method, url=url, repeatable=method == "GET", **fields)
    return DirectTransport().send(request, time.monotonic() + seconds).body


@pytest.mark.parametrize(
    ("scheme", "variable", "prefix", "asked"),
    [
        ("https", "HTTPS_PROXY", "http://ann:s%40id@", b"Basic YW5uOnNAaWQ="),
        ("http", "http_proxy", "", b"GET http://shop.example/a "),
        ("https", "ALL_PROXY", "socks5://", b"SOCKS \x05\x01\x00\x03\x0cshop.example"),
    ],
)
def test_public_hosts_go_through_the_proxy_and_private_ones_direct(serve, monkeypatch, scheme, variable, prefix, asked):
    site = serve(scheme)
    with company_proxy(site.server_port) as proxy:
        monkeypatch.setenv(variable, prefix + proxy.address)
        assert send(f"{scheme}://shop.example/a") == send(f"{scheme}://127.0.0.1:{site.server_port}/b") == b"hello"
    [request] = proxy.asked
    assert asked in request


def test_a_proxy_variable_that_is_no_url_is_named_without_its_password(monkeypatch):
    monkeypatch.setenv("https_proxy", "ftp://ann:secret@127.0.0.1")
    with pytest.raises(NotSent, match="HTTPS_PROXY must look like") as refusal:
        send("https://shop.example/", method="POST")
    assert "secret" not in str(refusal.value)


def test_a_host_gets_its_own_client_certificate(serve, certificate, tmp_path, monkeypatch):
    port = serve("https", wants_a_certificate=True).server_port
    shutil.copy(certificate, tmp_path / "localhost.pem")
    monkeypatch.setenv("TRODDEN_CLIENT_CERTS", str(tmp_path))
    assert send(f"https://localhost:{port}/") == b"hello"
    with pytest.raises(CallError):
        send(f"https://127.0.0.1:{port}/")
    (tmp_path / "127.0.0.1.pem").write_text("no key")
    with pytest.raises(NotSent, match=r"127\.0\.0\.1\.pem must hold a key"):
        send(f"https://127.0.0.1:{port}/")


class OnlyHttp2(BaseRequestHandler):
    """Its answer to /garbled is shorter than it says."""

    def handle(self):
        connection = H2Connection(H2Configuration(client_side=False))
        connection.initiate_connection()
        with suppress(OSError):
            while data := self.request.recv(65536):
                for event in connection.receive_data(data):
                    if isinstance(event, RequestReceived):
                        self.server.received.append(self.client_address)
                        length = "9" if (b":path", b"/garbled") in event.headers else "5"
                        connection.send_headers(event.stream_id, [(":status", "200"), ("content-length", length)])
                        connection.send_data(event.stream_id, b"hello", end_stream=True)
                self.request.sendall(connection.data_to_send())


def test_over_http2_reads_share_a_connection_and_a_write_has_its_own(serve):
    site = serve("https", handler=OnlyHttp2, protocol="h2")
    url = f"https://127.0.0.1:{site.server_port}"
    assert [send(url), send(url, method="POST", body=b"{}"), send(url)] == [b"hello"] * 3
    first_read, write, second_read = site.received
    assert first_read == second_read != write

    with pytest.raises(NotSent):
        send(url, method="POST", headers=(("x-note", "two\r\nlines"),))
    with pytest.raises(AnswerLost):
        send(f"{url}/garbled", method="POST")
    assert len(site.received) == 4


def test_requests_beyond_the_limit_of_a_site_wait_their_turn(serve):
    arrived, released = threading.Semaphore(0), threading.Event()

    class Held(BaseHTTPRequestHandler):
        def do_GET(self):
            arrived.release()
            released.wait(60)
            self.send_response_only(204)
            self.end_headers()

    busy, other = (f"http://127.0.0.1:{site.server_port}/" for site in (serve("http", handler=Held), serve("http")))
    with ThreadPoolExecutor(MOST_AT_ONCE + 1) as threads:
        answers = threads.map(send, [busy] * (MOST_AT_ONCE + 1))
        assert all(arrived.acquire(timeout=60) for _ in range(MOST_AT_ONCE))
        with pytest.raises(NotSent, match="behind 6 others"):
            send(busy, seconds=0.05)
        assert send(other) == b"hello" and not arrived.acquire(blocking=False)
        released.set()
        assert list(answers) == [b""] * (MOST_AT_ONCE + 1)
