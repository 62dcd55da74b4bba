"""Browsers leave cookies and bodies out of a HAR. `learn` must say so, and must not take the gaps for facts."""

import json
import subprocess
import sys

import pytest

from testbed.visits import browsing, entry, har, har_file
from tests.support.scripted_site import Reply
from tests.support.shop import FIRST_VISIT
from trodden.capture.readers import exchange_from_har_entry
from trodden.learn import recordings
from trodden.store.sites import load_site

ORDERS = json.dumps([{"id": number, "label": f"Order {number}"} for number in range(40)])
PAGE = "<html><body>" + "<p>Some words.</p>" * 40 + "</body></html>"


def from_devtools(file, entries):
    file.write_text(json.dumps({"log": {"creator": {"name": "WebInspector"}} | har(entries)["log"]}))
    return file


def with_content(each, status=200, **content):
    each["response"] |= {"status": status, "content": {"mimeType": each["response"]["content"]["mimeType"]} | content}
    return each


def test_chromes_default_export_is_named_until_a_full_one_is_learned(trodden, workspace, tmp_path):
    default = from_devtools(tmp_path / "default.har", browsing("shop.test", "orders"))
    assert "with sensitive data" in trodden("learn", default).stderr
    assert load_site(workspace, "shop.test").map.lacks_credentials

    full = from_devtools(tmp_path / "full.har", browsing("shop.test", "orders", token="t0k3n-4f9a8b7c6d5e"))
    assert trodden("learn", full).stderr == ""
    assert not load_site(workspace, "shop.test").map.lacks_credentials


def test_another_writers_recording_of_a_public_site_gets_no_warning(trodden, tmp_path):
    assert trodden("learn", har_file(tmp_path / "public.har", browsing("shop.test", "orders"))).stderr == ""


def test_a_sign_in_that_earned_no_cookie_shows_that_they_were_taken_out(trodden, tmp_path):
    entries = json.loads(FIRST_VISIT.read_bytes())["log"]["entries"]
    for message in (each[side] for each in entries for side in ("request", "response")):
        taken_out = ("cookie", "set-cookie", "authorization")
        message |= {"cookies": [], "headers": [h for h in message["headers"] if h["name"].lower() not in taken_out]}
    [site] = trodden.json("learn", har_file(tmp_path / "stripped.har", entries))["sites"]
    assert ["no cookies" in warning for warning in site["warnings"]] == [True]


@pytest.mark.parametrize(
    ("status", "content", "is_cut"),
    [
        (200, {"size": 900}, True),
        (200, {"size": 900, "text": ""}, True),
        (200, {"size": len(ORDERS), "text": ORDERS[:-20]}, True),
        (200, {"size": len(PAGE), "text": PAGE[:-20]}, True),
        (200, {"size": 0}, False),
        (302, {"size": 120}, False),
        (200, {"size": 2 * len(ORDERS), "text": ORDERS}, False),
        (200, {"size": len(PAGE) + 9, "text": PAGE}, False),
        (200, {"size": 30, "text": '{"a":1}\n{"a":2}\n'}, False),
    ],
)
def test_a_body_is_cut_if_the_entry_tells_of_more_and_it_ends_early(status, content, is_cut):
    recorded = with_content(entry("https://shop.test/api/orders", ""), status, **content)
    assert exchange_from_har_entry(recorded).truncated == is_cut


def test_missing_bodies_are_counted_and_are_no_empty_answers(trodden, workspace, tmp_path):
    def answers():
        return {route.path: route.answers[200].missing for route in load_site(workspace, "shop.test").map.live_routes}

    page = with_content(entry("https://shop.test/orders", "", media_type="text/html"), size=5000)
    lost = with_content(entry("https://shop.test/api/orders", ""), size=900)
    empty = with_content(entry("https://shop.test/api/ping", ""), size=0)
    learned = trodden("learn", har_file(tmp_path / "lost.har", [page, lost, empty]))
    assert "The body of 2 answers is missing or cut" in learned.stderr
    assert "trodden record" in learned.stderr
    assert "pages whose body is missing (1)" in learned.stdout
    assert answers() == {"/api/orders": True, "/api/ping": False}

    trodden("learn", har_file(tmp_path / "whole.har", [entry("https://shop.test/api/orders", ORDERS, at=5)]))
    assert answers() == {"/api/orders": False, "/api/ping": False}


def test_running_out_of_memory_is_said_in_a_line(trodden, tmp_path, monkeypatch):
    monkeypatch.setattr(recordings, "slimmed", lambda _: bytes(2**62))
    har = har_file(tmp_path / "orders.har", browsing("shop.test", "orders"))
    assert trodden("learn", har, exits=1).stderr.startswith("Error: Out of memory.")


def test_the_markdown_library_prints_no_warning():
    imported = subprocess.run([sys.executable, "-c", "import trodden.capture.markdown"], capture_output=True)
    assert (imported.returncode, imported.stderr) == (0, b"")


@pytest.mark.parametrize("refusal", [Reply({"error": "no"}, 401), Reply(b"", 403), "<input type=password>"], ids=str)
def test_a_call_that_is_refused_names_the_missing_cookies(trodden, site, tmp_path, refusal):
    trodden("learn", from_devtools(tmp_path / "default.har", [entry(f"{site.url}/api/orders", ORDERS)]))
    site.replies["/api/orders"] = refusal
    for command in (("execute", "list_orders"), ("get", "orders", "--url", site.url, "--no-browser")):
        assert "with sensitive data" in trodden(*command, exits=1).stderr


def test_a_call_names_the_missing_body(trodden, site, tmp_path):
    lost = with_content(entry(f"{site.url}/api/orders", ""), size=900)
    trodden("learn", har_file(tmp_path / "lost.har", [lost]))
    site.replies["/api/orders"] = json.loads(ORDERS)
    [route] = trodden.json("routes")
    assert "lacks the body" in trodden("execute", route["id"]).stderr
    assert "lacks the bodies" in trodden("get", "orders", "--url", site.url, "--no-browser", exits=1).stderr
