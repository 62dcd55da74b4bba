import re

import httpx2
import pytest

from trodden.server.dashboard.pages import activity, route, settings, sharing, site, sites
from trodden.store.keys import create_key, revoke_key
from trodden.store.preferences import load_settings

PAGES = [each for module in (activity, route, settings, sharing, site, sites) for each in module.router.routes]


@pytest.fixture
def browser(daemon):
    with httpx2.Client(base_url=daemon.url, follow_redirects=True, trust_env=False) as client:
        yield client


def send(browser, page, **options):
    return browser.request(min(page.methods), re.sub(r"\{\w+\}", "x", page.path), **options)


def test_the_link_works_once(daemon, browser):
    link = daemon.dashboard_link()
    assert browser.get(link).status_code == 200
    browser.cookies.clear()
    assert browser.get(link).status_code == 401


def test_no_page_opens_to_a_stranger(browser):
    assert {send(browser, page).status_code for page in PAGES} | {browser.get("/").status_code} == {401}


def test_no_form_is_taken_from_another_site_and_the_cookie_opens_no_api(daemon, browser, workspace):
    token = re.search(r'name="csrf" value="(.+?)"', browser.get(daemon.dashboard_link()).text)[1]
    forms = [page for page in PAGES if "POST" in page.methods]
    assert {send(browser, form, data={"csrf": "guessed"}).status_code for form in forms} == {403}
    elsewhere = {"origin": "http://elsewhere.test"}
    assert {send(browser, form, data={"csrf": token}, headers=elsewhere).status_code for form in forms} == {403}
    assert load_settings(workspace).share_pointers
    assert browser.get("/api/v1/me").status_code == 401


def test_a_key_opens_its_own_workspace_until_it_is_revoked(daemon, browser, learned_shop):
    key = create_key(daemon.store.workspace("other"))
    assert browser.post("/ui/sign-in", data={"key": "guessed"}).status_code == 401
    assert "No site has been learned" in browser.post("/ui/sign-in", data={"key": key}).text
    assert browser.get(f"/ui/sites/{learned_shop.site}").status_code == 404
    revoke_key(daemon.store, key)
    assert browser.get("/").status_code == 401
