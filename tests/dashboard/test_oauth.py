import re
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from queue import Queue
from urllib.parse import parse_qsl, urlsplit

import httpx2
import pytest
from mcp.client import oauth
from playwright.sync_api import expect

from tests.support.dashboard import press, token_in, visit
from trodden.server.dashboard.sessions import TOKEN_HEADER
from trodden.store import cache, tokens
from trodden.store.keys import create_key, list_keys, revoke_key

VERIFIER = "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk"  # With its challenge, the example of RFC 7636.
CHALLENGE = "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM"
CALLBACK = "http://127.0.0.1:9/callback"


class Flow:
    """A client that is registered, and a person who is signed in to the dashboard of the workspace `other`."""

    def __init__(self, daemon, http):
        self.http, self.key = http, create_key(daemon.store.workspace("other"))
        self.session = token_in(http.post("/ui/sign-in", data={"key": self.key}))
        client = http.post("/register", json={"client_name": "Notes", "redirect_uris": [CALLBACK]}).json()
        self.client = {name: client[name] for name in ("client_id", "client_secret")}

    def authorize(self, **params):
        usual = {"client_id": self.client["client_id"], "response_type": "code", "code_challenge": CHALLENGE}
        return self.http.get("/authorize", params=usual | {"state": "s1"} | params)

    def answer(self, answer="allow"):
        consent = self.http.post(self.authorize().headers["location"], data={"answer": answer}, headers=self.session)
        return dict(parse_qsl(urlsplit(consent.json()["location"]).query))

    def exchange(self, code, verifier=VERIFIER):
        return self.token(grant_type="authorization_code", code=code, code_verifier=verifier)

    def refresh(self, issued):
        return self.token(grant_type="refresh_token", refresh_token=issued["refresh_token"])

    def token(self, **form):
        return self.http.post("/token", data=self.client | form).json()

    def connect(self):
        return self.exchange(self.answer()["code"])

    def me(self, issued):
        return self.http.get("/api/v1/me", headers={"authorization": f"Bearer {issued['access_token']}"})


@pytest.fixture
def flow(daemon):
    with httpx2.Client(base_url=daemon.url, trust_env=False) as http:
        yield Flow(daemon, http)


def test_the_sdks_client_connects_once_the_person_allows_it(page, daemon, learned_shop, monkeypatch, capsys):
    docs = (Path(__file__).parents[2] / "docs/oauth.md").read_text()
    [example], opened = re.findall(r"```python\n(.*?)```", docs, re.DOTALL), Queue()
    browser_auth = oauth.BrowserAuth

    async def open_url(url):
        opened.put(url)

    monkeypatch.setattr(oauth, "BrowserAuth", lambda name: browser_auth(name, open_url=open_url))
    with ThreadPoolExecutor() as pool:
        client = pool.submit(exec, example.replace("http://127.0.0.1:6969", daemon.url), {})
        visit(page, opened.get(timeout=60))
        expect(page.locator("main")).to_contain_text("My agent asks to use the workspace default")
        press(page, "Allow")
        page.wait_for_url("**/callback?*")
        client.result(timeout=60)
    assert learned_shop.site in capsys.readouterr().out

    expect(visit(page, "/ui/clients").get_by_role("cell", name="My agent")).to_be_visible()
    press(page, "Revoke")
    assert [key.kind for key in list_keys(daemon.store)] == ["bearer"]


def test_a_consent_is_busy_until_its_page_has_gone(page, flow):
    visit(page, flow.authorize().headers["location"])
    page.route(f"{CALLBACK}?*", lambda route: route.fulfill(status=204))  # Which leaves the browser where it is.
    with page.expect_request(f"{CALLBACK}?*"):
        page.get_by_role("button", name="Allow").click()
    expect(page.locator("form[aria-busy]")).to_contain_text("Allow")

    page.evaluate("dispatchEvent(new PageTransitionEvent('pageshow', {persisted: true}))")
    expect(page.locator("[aria-busy]")).to_have_count(0)


@pytest.mark.parametrize(
    ("host", "path", "resource"),
    [
        ("localhost:7", "/api/v1/runs", "http://localhost:7"),
        ("127.0.0.1:7", "/api/v1/sites/shop.test:81/mcp", "http://127.0.0.1:7/api/v1/sites/shop.test:81/mcp"),
    ],
)
def test_a_401_points_to_the_metadata(flow, host, path, resource):
    challenge = flow.http.post(path, headers={"host": host}).headers["www-authenticate"]
    metadata_path = urlsplit(re.search(r'resource_metadata="(.+?)"', challenge)[1]).path
    metadata = flow.http.get(metadata_path, headers={"host": host}).json()
    assert (metadata["resource"], metadata["authorization_servers"]) == (resource, [f"http://{host}"])


def test_a_token_reaches_one_workspace_and_expires(flow, learned_shop, monkeypatch):
    issued = flow.connect()
    assert (flow.me(issued).json()["workspaceId"], flow.me(issued).json()["rights"]) == ("other", [])
    bearer = {"authorization": f"Bearer {issued['access_token']}"}
    assert flow.http.get(f"/api/v1/sites/{learned_shop.site}", headers=bearer).status_code == 404
    assert flow.http.post("/ui/sign-in", data={"key": issued["access_token"]}).status_code == 401
    assert flow.me({"access_token": issued["refresh_token"]}).status_code == 401

    later = time.time() + issued["expires_in"] + 1
    monkeypatch.setattr(cache, "time", type("Clock", (), {"time": lambda: later}))
    assert 'error="invalid_token"' in flow.me(issued).headers["www-authenticate"]
    renewed = flow.refresh(issued)
    assert flow.me(renewed).status_code == 200
    later += tokens.LIFETIME_SECONDS["refresh"] + 1
    assert flow.refresh(renewed)["error"] == "invalid_grant"


def test_each_way_of_revoking_ends_the_access(flow, daemon, trodden):
    def use_the_refresh_token_twice(issued):
        assert ("access_token" in flow.refresh(issued), "access_token" in flow.refresh(issued)) == (True, False)

    for revoke in (
        lambda issued: flow.http.post("/revoke", data=flow.client | {"token": issued["refresh_token"]}),
        lambda issued: trodden("keys", "revoke", flow.me(issued).json()["principalId"]),
        use_the_refresh_token_twice,
        lambda _: revoke_key(daemon.store, flow.key),
    ):
        issued = flow.connect()
        assert flow.me(issued).status_code == 200
        revoke(issued)
        assert (flow.me(issued).status_code, flow.refresh(issued)["error"]) == (401, "invalid_grant")


def test_a_code_takes_consent_and_its_verifier_and_works_once(flow):
    consent = flow.authorize().headers["location"]
    assert flow.http.post(consent, data={"answer": "allow"}, headers={TOKEN_HEADER: ""}).status_code == 401
    assert flow.http.post(consent[:-1], data={"answer": "allow"}, headers=flow.session).status_code == 400
    assert flow.answer("deny") == {"error": "access_denied", "state": "s1"}
    code = flow.answer()["code"]
    assert flow.exchange(code, verifier="another")["error"] == "invalid_grant"
    assert ("access_token" in flow.exchange(code), "access_token" in flow.exchange(code)) == (True, False)


def test_a_code_goes_only_where_it_is_safe_and_was_registered(flow):
    for uri, status in {"editor://oauth": 201, "http://notes.test/cb": 400, "javascript:void(0)": 400}.items():
        assert flow.http.post("/register", json={"redirect_uris": [uri]}).status_code == status
    assert flow.authorize(redirect_uri="https://notes.test/cb").status_code == 400
    assert flow.authorize(client_id="unknown.é").status_code == 400
    assert "error=invalid_target" in flow.authorize(resource="https://notes.test/mcp").headers["location"]
