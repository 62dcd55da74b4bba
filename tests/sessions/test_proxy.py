import signal
import socket
import ssl
import subprocess
import sys
import threading
from pathlib import Path

import httpx2
import pytest
from fastapi.responses import StreamingResponse

from har_fixtures.visits import drive
from testbed.cli import COMMAND
from testbed.sessions import PATIENCE_SECONDS, end, eventually, running, running_proxy, seen_routes
from tests.support.sharing import latest_decision
from trodden.demo.shop.data import PASSWORD
from trodden.demo.shop.server import running_shop
from trodden.store.captures import StoredExchanges, open_captures
from trodden.store.keys import create_key
from trodden.store.sites import load_sites

PRODUCTS = "GET /api/products"


def through(proxy_url, **options):
    return httpx2.Client(proxy=proxy_url, timeout=PATIENCE_SECONDS, **options)


def recorded(workspace):
    return [each for row in open_captures(workspace.store) for each in StoredExchanges(workspace, row.id, row.parts)]


def test_chromium_through_the_proxy_gives_the_routes_of_its_har(https_shop, trodden, home, tmp_path, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(https_shop.ca_file))
    with running_proxy(https_shop.site) as proxy:
        drive(https_shop, proxy=proxy.url, har=tmp_path / "visit.har")
        printed = end(proxy, signal.SIGINT)
    assert proxy.returncode == 0
    assert "+ GET    /api/products" in printed
    assert "--confirm-publish" in printed
    kept = printed.encode() + b"".join(file.read_bytes() for file in home.rglob("*") if file.is_file())
    assert PASSWORD.encode() not in kept
    assert b"Marrowgate" not in kept
    live = trodden.json("routes")

    monkeypatch.setenv("TRODDEN_HOME", str(tmp_path / "other"))
    trodden("learn", tmp_path / "visit.har")
    from_har = trodden.json("routes")
    assert len(from_har) > 20
    assert summary(live) == summary(from_har)


def summary(routes):
    return {(r["id"], r["kind"], r["method"], r["path"], r["operation"], r["effect"], r["seen"] > 0) for r in routes}


def test_streams_pass_at_once_other_sites_unrecorded_and_sigterm_never_publishes(shop, https_shop, workspace, trodden):
    finished = threading.Event()

    def events():
        yield "data: first\n\n"
        finished.wait(PATIENCE_SECONDS)

    shop.overrides["/news"] = StreamingResponse(events(), media_type="text/event-stream")
    with running_shop() as bank, running_proxy(shop.site) as proxy, through(proxy.url) as browser:
        with browser.stream("GET", f"{shop.url}/news") as stream:
            lines = stream.iter_lines()
            assert next(lines) == "data: first"
            [news] = eventually(lambda: recorded(workspace))
            finished.set()
        assert news.response_body == b"data: first\n\n"
        assert browser.get(f"{bank.url}/api/products").json() == browser.get(f"{shop.url}/api/products").json()

        trusting = ssl.create_default_context(cafile=workspace.environment.home / "proxy" / "mitmproxy-ca-cert.pem")
        with through(proxy.url, verify=trusting) as secure:
            assert secure.get(https_shop.url).status_code == 502
        assert https_shop.requests == []

        assert "has no browser" in trodden("snap", exits=2).stderr
        end(proxy, signal.SIGTERM)
    assert [stored.map.site for stored in load_sites(workspace)] == [shop.site]
    assert PRODUCTS in seen_routes(workspace, shop.site)
    assert latest_decision(workspace, shop.site) is None


def test_a_killed_proxy_is_indexed_at_the_next_start(shop, workspace):
    with running_proxy(shop.site) as proxy, through(proxy.url) as browser:
        browser.get(f"{shop.url}/api/products")
        eventually(lambda: recorded(workspace))
    with running_proxy("elsewhere.test") as proxy:
        assert "Nothing was recorded" in end(proxy, signal.SIGINT)
    assert proxy.returncode == 1
    assert seen_routes(workspace, shop.site) == {PRODUCTS}
    assert latest_decision(workspace, shop.site) is None


def test_a_key_admits_a_client_and_selects_its_workspace(shop, store):
    key = create_key(store.workspace("bakery"))
    with running_proxy(shop.site, "--keys", "--allow-private") as proxy:
        for credentials, status in (("", 407), ("me:wrong@", 407), (f"me:{key}@", 200)):
            with through(proxy.url.replace("//", f"//{credentials}")) as browser:
                assert browser.post(f"{shop.url}/nowhere", content=b"{}").status_code == (404 if status == 200 else 407)
                assert browser.get(f"{shop.url}/api/products").status_code == status
        with through(proxy.url) as browser, pytest.raises(httpx2.ProxyError, match="407"):
            browser.get(f"https://{shop.site}/")
        end(proxy, signal.SIGTERM)
    assert ["proxy-authorization" in request.headers for request in shop.requests] == [False, False]
    assert PRODUCTS in seen_routes(store.workspace("bakery"), shop.site)
    assert load_sites(store.workspace()) == []


def test_a_proxy_with_keys_keeps_its_clients_off_private_addresses(shop, workspace):
    key = create_key(workspace)
    with running_proxy(shop.site, "--keys") as proxy, through(proxy.url.replace("//", f"//me:{key}@")) as browser:
        for url in (shop.url, shop.url.replace("127.0.0.1", "localhost")):
            assert "public addresses only" in browser.get(url).text
    assert shop.requests == []


def test_the_addon_records_in_a_plain_mitmdump(shop, workspace, trodden, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONUNBUFFERED", "1")
    command = [Path(sys.executable).with_name("mitmdump"), "--listen-host", "127.0.0.1", "--listen-port", "0"]
    command += ["-s", trodden("proxy", "--addon").stdout.strip()]
    command += ["--set", f"confdir={tmp_path / 'mitmproxy'}", "--set", f"trodden_site={shop.site}"]
    with running(command, r"listening at (\S+:\d+)") as mitmdump, through(f"http://{mitmdump.announced[1]}") as browser:
        assert browser.get(f"{shop.url}/api/products").status_code == 200
        end(mitmdump, signal.SIGINT)
    assert seen_routes(workspace, shop.site) == {PRODUCTS}


def test_a_busy_port_is_explained():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        command = [*COMMAND, "proxy", "shop.test", "--port", str(taken.getsockname()[1])]
        refused = subprocess.run(command, capture_output=True, text=True)
    assert (refused.returncode, refused.stderr.count("\n")) == (2, 1)
    assert "Try --port 0" in refused.stderr
