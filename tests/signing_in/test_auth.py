import os

import pytest

from testbed.cli import COMMAND
from testbed.sessions import running
from trodden.capture.browser.login import sign_in_page
from trodden.demo.shop.data import PASSWORD, USERNAME
from trodden.store import browser_states
from trodden.store.sharing import load_sharing


@pytest.mark.parametrize(
    ("url", "page"),
    [
        ("https://shop.example", "https://shop.example/login"),
        ("https://shop.example/members", "https://shop.example/members"),
        ("https://gitlab.com/", "https://gitlab.com/users/sign_in"),
        ("https://mail.google.com", "https://accounts.google.com/ServiceLogin"),
        ("https://notgoogle.com", "https://notgoogle.com/login"),
    ],
)
def test_where_a_person_signs_in(url, page):
    assert sign_in_page(url) == page


def test_the_window_closes_once_the_person_is_in_and_the_session_is_sealed(trodden, shop, workspace, monkeypatch):
    monkeypatch.setenv("TRODDEN_BROWSER_ARGS", f"{os.environ['TRODDEN_BROWSER_ARGS']} --headless")
    with running([*COMMAND, "auth", shop.url], "Sign in to") as auth:
        trodden("fill", "[name=username]", USERNAME)
        trodden("fill", "[name=password]", PASSWORD)
        trodden("submit")
        said = auth.stdout.read()
    assert "are sealed" in said and PASSWORD not in said
    assert browser_states.load(workspace, shop.site)[0].state["cookies"]
    assert trodden.json("fetch", f"{shop.url}/api/me")["data"]["username"] == USERNAME
    assert load_sharing(workspace, shop.site).decisions == ()
