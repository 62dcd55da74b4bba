import re

import httpx2
import pytest

from tests.support.dashboard import token_in
from trodden.server.dashboard.router import PAGES
from trodden.server.dashboard.sessions import TOKEN_HEADER
from trodden.store.keys import create_key, revoke_key

ROUTES = [each for router in PAGES for each in router.routes]


@pytest.fixture
def client(daemon):
    with httpx2.Client(base_url=daemon.url, follow_redirects=True, trust_env=False) as client:
        yield client


def statuses(client, **options):
    answers = (client.request(min(each.methods), re.sub(r"\{\w+\}", "x", each.path), **options) for each in ROUTES)
    return {answer.status_code for answer in answers} | {client.get("/", **options).status_code}


def test_the_link_works_once(daemon, client):
    link = daemon.dashboard_link()
    assert client.get(link).status_code == 200
    client.cookies.clear()
    assert client.get(link).status_code == 401


def test_every_page_and_form_wants_both_secrets(daemon, client):
    assert statuses(client) == {401}
    token = token_in(client.get(daemon.dashboard_link()))
    assert client.get("/", headers=token).status_code == 200
    assert statuses(client) == statuses(client, headers={TOKEN_HEADER: "guessed"}) == {401}
    assert statuses(client, headers=token | {"origin": "http://elsewhere.test"}) == {403}
    assert client.get("/api/v1/me", headers=token).status_code == 401
    client.cookies.clear()
    assert statuses(client, headers=token) == {401}


def test_a_key_opens_its_own_workspace_until_it_is_revoked(daemon, client, learned_shop):
    key = create_key(daemon.store.workspace("other"))
    assert client.post("/ui/sign-in", data={"key": "guessed"}).status_code == 401
    client.headers.update(token_in(client.post("/ui/sign-in", data={"key": key})))
    assert "No site has been learned" in client.get("/").text
    assert client.get(f"/ui/sites/{learned_shop.site}").status_code == 404
    revoke_key(daemon.store, key)
    assert client.get("/").status_code == 401
