import os
import re
import signal
import stat
from contextlib import suppress

import pytest
from fastapi.responses import HTMLResponse

from testbed.cli import COMMAND
from testbed.sessions import end, eventually, family_of, living_processes, running, seen_routes
from tests.support.sharing import latest_decision
from trodden.demo.shop.data import PASSWORD, USERNAME
from trodden.learn.sessions import client
from trodden.learn.sessions.address import SessionAddress
from trodden.model.errors import Conflict

PRODUCTS = "GET /api/products"
FORM = """<title>Order</title><form action="/thanks" onsubmit="return confirm('Sure?')">
    <select name="size"><option>Small<option>Large</select><input type="checkbox" name="gift">
    <input type="password" id="pin"><button name="go" value="1">Order</button></form>
    <p id="visits"></p>
    <script>visits.append(`Visit ${localStorage.visits = Number(localStorage.visits ?? 0) + 1}`)</script>"""


@pytest.fixture(autouse=True)
def address(workspace):
    address = SessionAddress(workspace.environment, name="default")
    yield address
    for left_open in client.sessions(address):
        with suppress(ProcessLookupError):
            os.kill(left_open.pid, signal.SIGKILL)


def reference(trodden, element):
    return re.search(rf"(@\w+) {element}", trodden("snap").stdout)[1]


def has_ended(family):
    return eventually(lambda: not family & set(living_processes()))


def test_an_agent_signs_in_over_https_and_is_still_signed_in_next_time(
    https_shop, workspace, trodden, address, monkeypatch
):
    shop = https_shop
    monkeypatch.setenv("SSL_CERT_FILE", str(shop.ca_file))
    assert trodden.json("go", f"{shop.url}/login")["status"] == 200
    assert stat.S_IMODE(address.socket_path().parent.stat().st_mode) == 0o700
    trodden("fill", reference(trodden, 'textbox "User name"'), USERNAME)
    trodden("fill", reference(trodden, 'textbox "Password"'), PASSWORD)
    assert PASSWORD not in trodden("snap").output
    assert trodden.json("submit")["url"] == f"{shop.url}/account"
    trodden("click", reference(trodden, 'link "Products"'))
    assert "Basalt Tent" in trodden("text").stdout
    trodden("click", reference(trodden, 'link "Guides"'))
    assert "Washing a down jacket" in trodden("markdown").stdout
    assert "trodden snap" in trodden("click", "@e999", exits=2).stderr
    assert "elements" in trodden("click", "a", exits=2).stderr

    eventually(lambda: PRODUCTS in seen_routes(workspace, shop.site))
    assert latest_decision(workspace, shop.site) is None
    [synced] = trodden.json("sync")["sites"]
    assert (synced["decision"]["outcome"], synced["login_kept"]) == ("ask", True)
    assert "/api/products" in [route["path"] for route in synced["new_routes"]]

    shop.overrides["/order"] = HTMLResponse(FORM)
    trodden("go", f"{shop.url}/order")
    [session] = trodden.json("sessions")
    family = family_of(session["pid"])
    assert "--confirm-publish" in trodden("close").stdout
    assert trodden.json("sessions") == []

    assert trodden.json("go", f"{shop.url}/account")["title"].startswith("Your account")
    trodden("go", f"{shop.url}/order")
    assert "Visit 2" in trodden("text").stdout
    assert has_ended(family)


def test_forms_are_filled_and_a_secret_goes_only_where_it_belongs(learned_shop, https_shop, trodden):
    shop = learned_shop
    pointer = re.search(r"vault://\S+/password/\S+", trodden("vault").stdout)[0]
    shop.overrides["/order"] = HTMLResponse(FORM)
    trodden("go", f"{shop.url}/order".replace("127.0.0.1", "localhost"))
    assert "another origin" in trodden("fill", "#pin", pointer, exits=1).stderr
    trodden("fill", "select", "Large")
    trodden("fill", "[name=gift]", "true")
    assert trodden.json("submit")["dialogs"] == ["Sure?"]
    [order] = [request for request in shop.requests if request.path == "/thanks"]
    assert order.query == {"size": "Large", "gift": "on", "go": "1"}

    shop.logins.wipe()
    trodden("go", f"{shop.url}/login")
    name = reference(trodden, 'textbox "User name"')
    assert "password field" in trodden("fill", name, pointer, exits=1).stderr
    assert "holds nothing" in trodden("fill", name, "vault://nothing", exits=2).stderr
    trodden("fill", name, USERNAME)
    trodden("fill", "[type=password]", pointer)
    assert PASSWORD not in trodden("snap").output
    assert trodden.json("submit")["url"] == f"{shop.url}/account"

    assert "certificate was refused" in trodden("go", https_shop.url, exits=1).stderr


def test_an_idle_session_closes_itself_without_publishing(shop, workspace, trodden):
    trodden("go", shop.url, "--idle", "3")
    [session] = trodden.json("sessions")
    assert has_ended(family_of(session["pid"]))
    assert PRODUCTS in seen_routes(workspace, shop.site)
    assert latest_decision(workspace, shop.site) is None


@pytest.mark.parametrize("victim", ["supervisor", "driver"])
def test_no_process_and_no_recording_is_left_behind_whatever_dies(victim, shop, workspace, trodden):
    trodden("go", shop.url)
    [session] = trodden.json("sessions")
    family = family_of(session["pid"])
    assert len(family) > 3
    children = [pid for pid, parent in living_processes().items() if parent == session["pid"]]
    for pid in [session["pid"]] if victim == "supervisor" else children:
        os.kill(pid, signal.SIGKILL)
    assert has_ended(family)
    assert trodden.json("sessions") == []
    assert PRODUCTS in {f"{route['method']} {route['path']}" for route in trodden.json("routes")}
    assert latest_decision(workspace, shop.site) is None


def test_record_shows_routes_as_they_are_learned(shop, workspace, monkeypatch):
    monkeypatch.setenv("TRODDEN_BROWSER_ARGS", f"{os.environ['TRODDEN_BROWSER_ARGS']} --headless")
    with running([*COMMAND, "record", shop.url], r"\+ GET +/api/products") as record:
        family = family_of(record.pid)
        assert latest_decision(workspace, shop.site) is None
        assert "--confirm-publish" in end(record, signal.SIGINT)
    assert record.returncode == 0
    assert has_ended(family)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["go", "file:///notes.txt"], "not a site"),
        (["snap"], "trodden go URL"),
        (["close", "--session", "../other"], "letters, digits"),
    ],
)
def test_a_mistake_is_explained(arguments, cause, trodden):
    assert cause in trodden(*arguments, exits=2).stderr


def test_a_missing_browser_is_explained(trodden, monkeypatch):
    monkeypatch.setenv("TRODDEN_BROWSER", "no-such-browser")
    assert "TRODDEN_BROWSER names no program" in trodden("go", "localhost", exits=1).stderr


def test_a_name_has_one_owner_in_each_workspace(address):
    elsewhere = SessionAddress(address.environment, "bakery", address.name)
    with address.claim(), elsewhere.claim(), pytest.raises(Conflict), address.claim():
        pass
    assert address.siblings() == []
