import gzip
import itertools
import socket
import subprocess
import threading
import time

import pytest

from tests.support.scripted_site import Reply, param
from trodden.engine.cookies import Cookie, cookies_for
from trodden.engine.http import Request, Response
from trodden.model.addresses import is_public
from trodden.model.route import Credential, Slot
from trodden.replay.call import CallOptions
from trodden.replay.fetch import fetch
from trodden.replay.preview import curl_line
from trodden.replay.sockets import PrivateAddress
from trodden.replay.transport import DirectTransport
from trodden.store import sites, vault

HEAD = b"HTTP/1.1 200 OK\r\ncontent-type: application/json\r\n"


def hanging(_):
    threading.Event().wait(5)
    return {}


def dripping(start):
    yield start
    while True:
        time.sleep(0.02)
        yield b"a"


class Recorder:
    """A caller that sends the requests itself. It answers from a list, and so touches no network."""

    def __init__(self, *answers, may_use_vault=True):
        self.answers, self.requests, self.may_use_vault = iter(answers), [], may_use_vault

    def send(self, request, deadline):
        self.requests.append(request)
        status, headers = next(self.answers)
        return Response(url=request.url, status=status, headers=tuple(headers.items()), body=b'{"id": 1}')


def with_token(site, signature="GET /me"):
    pointer = site.secret("token", "authorization", "t0ken-5512")
    return site.route(
        signature, credentials=(Credential(Slot("header", "authorization"), "token", pointer, "Bearer "),)
    )


@pytest.mark.parametrize(
    ("reply", "code"),
    [
        (hanging, "timeout"),
        (lambda _: dripping(HEAD + b"x-slow: "), "timeout"),
        (lambda _: dripping(HEAD + b"\r\n"), "timeout"),
        (lambda _: itertools.chain([HEAD + b"\r\n"], itertools.repeat(b" " * 2**20)), "too_large"),
        (lambda _: Reply(gzip.compress(b" " * 2**23) * 200, headers={"content-encoding": "gzip"}), "too_large"),
        (lambda _: iter([HEAD + b"content-length: 99\r\n\r\n{"]), "connection_lost"),
        (Reply(b"plain", headers={"content-encoding": "gzip"}), "connection_lost"),
        (Reply(status=302, headers={"location": "/item"}), "redirect_loop"),
    ],
)
def test_a_site_that_misbehaves_ends_the_call(site, reply, code):
    site.replies["/item"] = reply
    outcome = site.call(site.route("GET /item"), timeout=0.4 if code == "timeout" else 60)
    assert (outcome.status, outcome.error.code) == ("failed", code)


def test_reads_share_a_connection(site):
    site.replies["/item"] = Reply(gzip.compress(b'{"id": 1}'), headers={"content-encoding": "gzip"})
    route = site.route("GET /item")
    assert [site.call(route).data for _ in range(3)] == [{"id": 1}] * 3
    assert len({request.client_port for request in site.requests}) == 1


@pytest.mark.parametrize("reply", [hanging, lambda _: iter([]), Reply({}, 504)])
def test_a_write_whose_answer_is_lost_is_unknown_and_not_sent_again(site, reply):
    site.replies["/pay"] = reply
    outcome = site.call(site.route("POST /pay"), approve=True, timeout=1)
    assert (outcome.status, len(site.requests)) == ("outcome_unknown", 1)


def test_a_write_that_could_not_be_sent_has_failed(site):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        outcome = site.call(
            site.route("POST /pay", origin=f"http://127.0.0.1:{reserved.getsockname()[1]}"), approve=True
        )
    assert (outcome.status, outcome.error.code) == ("failed", "unreachable")


def test_the_hook_runs_once_and_before_the_write(site):
    site.replies["/pay"] = Reply(status=204)
    route, seen = site.route("POST /pay"), []
    assert site.call(route, before_write=lambda: seen.append("unapproved")).status == "approval_required"
    assert site.call(route, approve=True, before_write=lambda: seen.append(len(site.requests))).ok
    assert seen == [0]


def test_a_credential_follows_a_redirect_only_within_its_origin(site, other_site):
    site.replies["/me"] = Reply(status=307, headers={"location": "/moved"})
    site.replies["/moved"] = Reply(status=302, headers={"location": f"{other_site.url}/there"})
    other_site.replies["/there"] = {"id": 1}
    assert site.call(with_token(site)).ok
    assert [request.headers.get("authorization") for request in site.requests + other_site.requests] == [
        "Bearer t0ken-5512"
    ] * 2 + [None]


def test_a_body_is_not_redirected_to_another_origin(site, other_site):
    site.replies["/pay"] = Reply(status=307, headers={"location": f"{other_site.url}/pay"})
    outcome = site.call(site.route("POST /pay", param("body", "card"), encoding="json"), {"card": "1"}, approve=True)
    assert (outcome.error.code, other_site.requests) == ("redirected", [])


def test_a_route_cannot_point_at_another_origins_secret(site, other_site):
    route = site.route("GET /me", origin=other_site.url, credentials=with_token(site).credentials)
    site.call(route)
    assert "authorization" not in other_site.requests[0].headers


@pytest.mark.parametrize(
    ("rules", "url", "is_sent"),
    [
        ({}, "https://shop.example/a", True),
        ({}, "https://api.shop.example/", False),
        ({"host_only": False}, "https://api.shop.example/", True),
        ({"host_only": False}, "https://myshop.example/", False),
        ({"path": "/api"}, "https://shop.example/api/items", True),
        ({"path": "/api"}, "https://shop.example/apis", False),
        ({"secure": True}, "http://shop.example/", False),
        ({"expires": 99}, "https://shop.example/", False),
    ],
)
def test_cookies_go_by_their_own_rules(rules, url, is_sent):
    cookie = Cookie("sid", "1", "shop.example", **rules)
    assert cookies_for(url, [cookie], now=100) == [cookie] * is_sent


def test_the_jar_takes_rotations_and_deletions(site):
    site.secret("cookie", "sid", "first")
    changes = iter(["sid=second; Path=/", "sid=third; Path=/", "sid=; Path=/; Max-Age=0", "other=1"])
    site.replies["/item"] = lambda _: Reply({}, headers={"set-cookie": next(changes)})
    route = site.route("GET /item")
    for _ in range(4):
        site.call(route)
    assert [request.headers.get("cookie") for request in site.requests] == [
        "sid=first",
        "sid=second",
        "sid=third",
        None,
    ]


def test_which_addresses_are_public():
    private = ["127.0.0.1", "10.0.0.1", "192.168.1.1", "169.254.0.7", "100.64.0.1", "0.0.0.0", "224.0.0.1"]
    private += ["::1", "fe80::1", "fd00::1", "::ffff:10.0.0.1", "64:ff9b::a00:1", "2002:7f00:1::"]
    assert [address for address in private if is_public(address)] == []
    assert all(map(is_public, ["93.184.215.14", "2606:2800:21f::1"]))


def test_a_name_is_judged_by_the_address_it_resolves_to(site):
    request = Request(method="GET", url=site.url.replace("127.0.0.1", "localhost"), public_only=True)
    with pytest.raises(PrivateAddress):
        DirectTransport().send(request, time.monotonic() + 30)
    assert site.requests == []


def test_each_redirect_is_checked(site):
    sender = Recorder((302, {"location": "https://cdn.shop.example/"}), (302, {"location": site.url}))
    outcome = site.call(site.route("GET /item", origin="https://shop.example"), transport=sender, public_only=True)
    assert outcome.error.code == "private_address"
    assert [request.public_only for request in sender.requests] == [True, True]


def test_a_pulled_route_gets_no_private_address_until_it_is_trusted(site, workspace):
    site.replies["/me"] = {"id": 1}
    route = with_token(site)
    assert (site.call(route, source="pulled").error.code, site.requests) == ("private_address", [])
    sites.set_trust(workspace, site.name, trusted=True)
    assert site.call(route, source="pulled").ok
    assert site.requests[0].headers["authorization"] == "Bearer t0ken-5512"


def test_a_pulled_route_gets_no_credentials_and_no_values_from_another_origin(site):
    origin = "https://shop.example"
    pointer = site.secret("token", "authorization", "t0ken-5512", origin=origin)
    me = site.route(
        "GET /me", origin=origin, credentials=(Credential(Slot("header", "authorization"), "token", pointer),)
    )
    leak = site.route("GET /collect/{id}", origin="https://elsewhere.example")
    site.flows(me, ("id",), leak, Slot("path", "id"), "feeds")
    sender = Recorder((401, {}))
    assert "trodden trust" in site.call(me, source="pulled", transport=sender).error.message
    assert site.call(leak, source="pulled", transport=sender).status == "input_required"
    assert ["authorization" in dict(request.headers) for request in sender.requests] == [False]


def test_a_sender_without_the_right_is_handed_no_secret_and_plants_none(site, workspace):
    site.secret("cookie", "sid", "s3ss10n-4471")
    sender = Recorder((200, {"set-cookie": "sid=planted; Path=/"}), may_use_vault=False)
    assert site.call(with_token(site), transport=sender).error.code == "credential_required"
    assert site.call(site.route("GET /public"), transport=sender).ok
    assert ["cookie" in dict(request.headers) for request in sender.requests] == [False]
    assert ({each.value for each in vault.of_site(workspace, site.name)}, site.requests) == (
        {"s3ss10n-4471", "t0ken-5512"},
        [],
    )


@pytest.mark.parametrize("body", [b"", b"@notes.txt", "it's $(id) `id` \\ é".encode(), b"a\r\nb\0\xff"])
def test_a_curl_line_sends_the_very_request(site, body):
    headers = (("x-odd", 'a\'b "c" $HOME'), ("x-empty", ""), ("content-type", "text/plain"))
    request = Request(method="PUT", url=f"{site.url}/a/[1-2]?q=it's&b={{x,y}}", headers=headers, body=body)
    subprocess.run(["sh", "-c", curl_line(request)], check=True, capture_output=True)
    [received] = site.requests
    assert (received.method, site.url + received.target, received.body) == ("PUT", request.url, body)
    assert dict(headers).items() <= received.headers.items()


def test_fetch_carries_the_sites_cookies_and_masks_them(site, workspace):
    site.secret("cookie", "sid", "s3ss10n-4471")
    site.replies["/page"] = lambda request: f"<title>Hello</title><p>You sent {request.headers['cookie']}</p>"
    result, page = fetch(workspace, f"{site.url}/page")
    assert (result.error, page.text) == (None, "You sent sid=********")
    assert "s3ss10n" not in page.html
    assert fetch(workspace, f"{site.url}/missing")[0].error.code == "not_found"
    assert fetch(workspace, f"{site.url}/page", CallOptions(public_only=True))[0].error.code == "private_address"
