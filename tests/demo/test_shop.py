import json
import re
import ssl

import httpx2
import pytest

from har_fixtures.visits import drive
from tests.support import shop_truth as truth
from tests.support.shop import FIRST_VISIT, SECOND_VISIT, recording_of
from trodden.demo.shop.data import PASSWORD, USERNAME
from trodden.demo.shop.logins import SESSION_COOKIE
from trodden.demo.shop.server import ROUTERS, running_shop
from trodden.engine.templates import anonymous


def csrf_of(client, path):
    return re.search(r'name="csrf-token" content="(.+?)"', client.get(path).text)[1]


def entries(har):
    return json.loads(har.read_bytes())["log"]["entries"]


@pytest.fixture
def client(shop):
    with httpx2.Client(base_url=shop.url, trust_env=False) as client:
        yield client


def test_signing_in_takes_the_password_and_a_fresh_csrf_value(shop, client):
    form = {"username": USERNAME, "password": PASSWORD, "csrf_token": csrf_of(client, "/login")}
    assert client.post("/login", data=form | {"csrf_token": "stale"}).status_code == 403
    assert "is wrong" in client.post("/login", data=form | {"password": "guess"}).text
    assert client.get("/api/me").status_code == 401

    assert client.post("/login", data=form).headers["location"] == "/account"
    assert client.get("/api/me").json()["username"] == USERNAME

    shop.logins.wipe()
    assert client.get("/account").headers["location"] == "/login"


def test_a_recorded_login_is_honoured_until_its_token_expires_and_refreshes_once(shop, client, tmp_path):
    recording_of(shop, tmp_path)
    client.cookies[SESSION_COOKIE] = truth.SECRETS["first-visit session 2"]
    client.headers["authorization"] = f"Bearer {truth.SECRETS['first-visit access 2']}"
    assert [client.get(path).status_code for path in ("/api/cart", "/api/orders")] == [200, 200]

    shop.logins.expire_tokens()
    assert client.get("/api/orders").status_code == 401
    refresh = {"refresh_token": truth.SECRETS["first-visit refresh 2"]}
    assert [client.post("/api/token/refresh", json=refresh).status_code for _ in range(2)] == [200, 401]


def test_a_repointed_recording_names_only_the_running_shop(shop, tmp_path):
    har = recording_of(shop, tmp_path)
    assert set(re.findall(r"127\.0\.0\.1:\d+", har.read_text())) == {shop.site}


def test_https_passes_strict_verification(https_shop):
    trust = ssl.create_default_context(cafile=https_shop.ca_file)
    trust.verify_flags |= ssl.VERIFY_X509_STRICT
    assert httpx2.get(f"{https_shop.url}/api/products", verify=trust, trust_env=False).json()["total"] == 20


def test_the_truth_lists_every_route_that_is_served():
    served = {
        f"{method} {anonymous(route.path.replace(':path', '+'))}"
        for router in ROUTERS
        for route in router.routes
        for method in route.methods
    }
    unseen = truth.ONLY_IN_THE_SCRIPT | truth.ONLY_IN_THE_LAZY_CHUNK | truth.ONLY_LINKED
    listed = truth.SEEN_API | truth.SOCKETS | truth.PAGES | truth.SHELLS | unseen
    assert {signature.partition("#")[0] for signature in listed} == served


def test_every_planted_value_is_in_the_recordings():
    recorded = FIRST_VISIT.read_text() + SECOND_VISIT.read_text()
    assert [name for name, value in (truth.SECRETS | truth.PERSONAL_VALUES).items() if value not in recorded] == []


def test_the_recording_is_what_chromium_does_today(tmp_path):
    with running_shop(seed="second-visit") as shop:
        drive(shop, "second-visit", har=tmp_path / "today.har")

    def calls(har):
        return {(each["request"]["method"], each["request"]["url"]) for each in entries(har)}

    assert calls(tmp_path / "today.har") == calls(recording_of(shop, tmp_path, SECOND_VISIT))
