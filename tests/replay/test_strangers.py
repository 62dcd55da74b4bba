"""A public route answers a stranger too, with less. That is no success for somebody who meant to be signed in."""

import pytest

from tests.support.learning import call, page
from tests.support.scripted_site import Reply
from trodden.engine.page import Page
from trodden.engine.strangers import shows_way_out
from trodden.store import vault
from trodden.store.preferences import change_settings

OLD, NEW = "sid=a775e5510n0123456789", "sid=n3w5e5510n0123456789"
POSTS = [{"id": 1, "title": "Tides"}, {"id": 2, "title": "Draft"}]
USER = {"id": 9, "name": "Ann", "role": "editor"}
SIGN_IN = call(
    "POST /login", {"code": 0}, body={"username": "ann", "password": "Horse-99"}, answers_with={"set-cookie": OLD}
)


def for_the_user(own, strangers):
    return lambda request: own if NEW in request.headers.get("cookie", "") else strangers


def ended(site, usual, strangers, *, has_password=True, refusal=Reply({}, 401)):  # noqa: B008
    """The route, on a site that has forgotten the recorded session."""
    record = page if isinstance(usual, str) else lambda path, *rest, **more: call(f"GET {path}", *rest, **more)
    reads = record("/news", usual, headers={"cookie": OLD}), call("GET /me", {"user": USER}, headers={"cookie": OLD})
    site.replies |= {
        "/login": Reply({"code": 0}, headers={"set-cookie": NEW}),
        "/me": for_the_user({"user": USER}, refusal),
        "/news": for_the_user(usual, strangers),
    }
    return site.learn(*[SIGN_IN] * has_password, *reads)["GET /news"]


def news(posts, menu):
    rows = "".join(f"<tr><td>{each['id']}</td><td>{each['title']}</td></tr>" for each in posts)
    return f"<title>News</title><nav>{menu}</nav><main><table><tr><th>No</th><th>Title</th></tr>{rows}</table></main>"


LESSER_ANSWERS = [
    ({"posts": POSTS}, {"posts": []}),
    ({"posts": POSTS, "reader": USER}, {"posts": POSTS[:1], "reader": None}),
    ({"posts": POSTS, "unread": 3}, {"posts": POSTS[:1]}),
    ({"posts": POSTS, "angemeldet": True}, {"posts": POSTS[:1], "angemeldet": False}),
    ({"posts": POSTS}, Reply({"posts": POSTS[:1]}, headers={"set-cookie": "sid=an0nym0u50123456789"})),
    (news(POSTS, '<a href="/konto/abmelden">Tschüss</a>'), news(POSTS[:1], "")),
]


@pytest.mark.parametrize(("usual", "strangers"), LESSER_ANSWERS)
def test_an_answer_that_shows_less_is_fetched_again_after_signing_in(site, usual, strangers):
    result = site.run(ended(site, usual, strangers))
    assert result.ok
    assert "Draft" in str(result.data)


@pytest.mark.parametrize(("usual", "strangers"), LESSER_ANSWERS)
def test_without_a_way_to_sign_in_it_fails(site, usual, strangers):
    assert site.run(ended(site, usual, strangers, has_password=False)).status == "sign_in_required"


@pytest.mark.parametrize("refusal", [Reply({}, 401), Reply({}, 403), {"user": None}])
def test_a_login_is_checked_now_and_then_though_nothing_hints_at_its_end(site, workspace, refusal):
    route = ended(site, {"posts": POSTS}, {"posts": POSTS[:1]}, refusal=refusal)
    change_settings(workspace, {"login_check_seconds": 0})
    assert site.run(route).data == {"posts": POSTS}


def test_a_login_that_holds_costs_no_request_and_an_empty_list_stays_an_answer(site):
    route = ended(site, {"posts": POSTS}, {"posts": POSTS}, refusal={"user": USER})
    assert site.run(route).requests == 1
    site.replies["/news"] = {"posts": []}
    assert site.run(route).data == {"posts": []}
    assert not site.sent("POST")


def test_somebody_who_has_removed_the_login_gets_the_public_answer(site, workspace):
    route = ended(site, {"posts": POSTS}, {"posts": POSTS[:1]})
    change_settings(workspace, {"login_check_seconds": 0})
    vault.remove(workspace, vault.of_site(workspace, site.name), "test")
    assert site.run(route).ok


def test_a_login_form_is_known_by_its_controls_in_any_language(site, workspace):
    form = '<form method="post"><input name="wer"><input type="password" name="kennwort"></form>'
    token = '<input type="hidden" name="marke" value="9f86d081884c7d659a2feaa0c55ad015">'
    inside = news(POSTS, '<a href="/abmelden">Ende</a>') + "".join(
        f'<form method="post" action="/{each}">{token}<input name="{each}"></form>' for each in ("notiz", "farbe")
    )
    redirect = {"status": 302, "answers_with": {"set-cookie": OLD, "location": "/"}}
    routes = site.learn(
        page("/", form),
        call("POST /", body="wer=ann&kennwort=Horse-99", **redirect),
        page("/", inside, headers={"cookie": OLD}),
        call("POST /notiz", {"ok": True}, body="marke=9f86d081884c7d659a2feaa0c55ad015&notiz=Hallo"),
    )
    kept = {each.name: each.kind for each in vault.of_site(workspace, site.name)}
    assert kept == {"sid": "cookie", "wer": "username", "kennwort": "password", "marke": "csrf"}
    assert "Horse-99" not in repr(routes["POST /"].route)

    site.replies["/"] = lambda request: (
        Reply(status=302, headers={"set-cookie": NEW, "location": "/"})
        if b"kennwort=Horse-99" in request.body
        else for_the_user(inside, form)(request)
    )
    assert "Draft" in str(site.run(routes["GET /"]).data)


def test_a_way_out_may_lead_to_the_logins_own_page():
    assert shows_way_out(Page("https://harbour.test/", '<a href="/login.php">Log out</a>'))
    assert not shows_way_out(Page("https://harbour.test/", '<a href="/login.php">Log in</a>'))
