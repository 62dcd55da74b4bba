import logging
import shutil
from contextlib import contextmanager

import httpx2
import pytest

from testbed.proxies import company_proxy
from trodden.capture.proxy.authority import CertificateAuthority
from trodden.capture.proxy.server import running_proxy

pytestmark = pytest.mark.usefixtures("certificate")


@contextmanager
def browser(home):
    with (
        running_proxy(CertificateAuthority.of(home), []) as url,
        httpx2.Client(proxy=url, verify=False, trust_env=False) as client,
    ):
        yield client
    logging.disable(logging.NOTSET)


@pytest.mark.parametrize(
    ("scheme", "asked"), [("https", b"CONNECT shop.example:443 "), ("http", b"GET http://shop.example/a ")]
)
def test_public_hosts_go_through_the_proxy_and_private_ones_direct(serve, home, monkeypatch, scheme, asked):
    site = serve(scheme)
    with company_proxy(site.server_port) as proxy:
        monkeypatch.setenv(f"{scheme}_proxy", f"ann:s%40id@{proxy.address}")
        with browser(home) as client:
            assert client.get(f"{scheme}://shop.example/a").text == "hello"
            assert client.get(f"{scheme}://127.0.0.1:{site.server_port}/b").text == "hello"
    [request] = proxy.asked
    assert request.startswith(asked) and b"Basic YW5uOnNAaWQ=" in request
    assert "proxy-authorization" not in site.received[-1]


def test_a_socks_proxy_is_named_and_not_passed_by(serve, home, monkeypatch):
    with company_proxy(serve("http").server_port) as proxy:
        monkeypatch.setenv("all_proxy", f"socks5://{proxy.address}")
        with browser(home) as client:
            assert "cannot record through a SOCKS proxy" in client.get("http://shop.example/").text


def test_a_site_that_refuses_after_the_handshake_leaves_no_request_waiting(serve, home):
    port = serve("https", wants_a_certificate=True).server_port
    with browser(home) as client:
        assert {client.get(f"https://localhost:{port}/").status_code for _ in range(20)} == {502}


def test_a_host_gets_its_own_client_certificate(serve, certificate, home, tmp_path, monkeypatch):
    port = serve("https", wants_a_certificate=True).server_port
    shutil.copy(certificate, tmp_path / "localhost.pem")
    monkeypatch.setenv("TRODDEN_CLIENT_CERTS", str(tmp_path))
    with browser(home) as client:
        assert [client.get(f"https://{host}:{port}/").status_code for host in ("localhost", "127.0.0.1")] == [200, 502]
