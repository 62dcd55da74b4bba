import time

import pytest

from tests.support.learning import call, page
from tests.support.scripted_site import Reply
from trodden.model.errors import BadInput
from trodden.replay.masking import MASK
from trodden.replay.select import read_paths, select
from trodden.store import route_stats

ITEM = {"id": 1, "name": "Lamp", "price": 3.5, "tags": ["a"]}
LOGIN_PAGE = "<title>Sign in</title><form method=post><input name=user><input type=password name=pw></form>"
MENU = "<nav><a href='/'>Home</a><a href='/people'>People</a></nav>"
CHALLENGE = "<title>Just a moment...</title><script>window._cf_chl_opt = {}</script>"


def table_page(*names):
    rows = "".join(f"<tr><td><a href='/people/{name}'>{name}</a></td><td>{len(name)}</td></tr>" for name in names)
    table = (
        f"<table><thead><tr><th>Name</th><th>Age</th></tr></thead><tbody>{rows}</tbody></table>"
        if names
        else "<p>Nobody.</p>"
    )
    return f"<title>People</title>{MENU}<main><h1>People</h1>{table}</main>"


@pytest.mark.parametrize(
    ("reply", "status", "code"),
    [
        (Reply(LOGIN_PAGE), "sign_in_required", "login_required"),
        (Reply(status=302, headers={"location": "/account/login?next=/item"}), "sign_in_required", "login_required"),
        (Reply({}, 401), "sign_in_required", "login_required"),
        (Reply({"error": "Not logged in"}), "sign_in_required", "login_required"),
        (Reply(CHALLENGE), "failed", "challenge"),
        (Reply(CHALLENGE, 403), "failed", "challenge"),
        (Reply({}, 403, {"cf-mitigated": "challenge"}), "failed", "challenge"),
        (Reply({}, 402), "failed", "payment_required"),
        (Reply({}, 403), "failed", "forbidden"),
        (Reply({}, 404), "failed", "not_found"),
        (Reply(b"null"), "failed", "not_found"),
        (Reply({}, 500), "failed", "upstream_error"),
        (Reply({"ok": False, "message": "No."}), "failed", "rejected"),
        (Reply({"unrelated": True}), "failed", "schema_mismatch"),
        (Reply({}), "failed", "schema_mismatch"),
        (Reply([ITEM]), "failed", "schema_mismatch"),
        (Reply(b'{"id": 1, "na'), "failed", "schema_mismatch"),
        (Reply(b""), "failed", "schema_mismatch"),
        (Reply(b"[" * 100_000 + b"]" * 100_000), "failed", "schema_mismatch"),
        (Reply("<div id=app></div><script src=app.js></script>"), "failed", "schema_mismatch"),
        (Reply(status=302, headers={"location": "/"}), "failed", "redirected"),
        (Reply(status=302, headers={"location": "file:///nothing"}), "failed", "redirected"),
    ],
)
def test_an_answer_that_is_not_the_data_is_named(site, reply, status, code):
    site.replies |= {"/item": reply, "/account/login": "<div id=app></div>", "/": table_page("ann", "bob", "cy")}
    outcome = site.call(site.route("GET /item", like=ITEM))
    assert (outcome.status, outcome.error.code, outcome.verified) == (status, code, False)
    assert [request.path for request in site.requests].count("/item") == 1


@pytest.mark.parametrize(
    ("encoding", "body", "code"),
    [
        ("graphql", {"data": None, "errors": [{"message": "Bad id."}]}, "graphql_error"),
        ("graphql", {"errors": [{"extensions": {"code": "UNAUTHENTICATED"}}]}, "login_required"),
        ("graphql", {"data": {"item": None}}, "not_found"),
        ("graphql", {"data": {"item": {"__typename": "ItemNotFoundError"}}}, "not_found"),
        ("jsonrpc", {"id": 1, "error": {"code": -32602, "message": "Bad id."}}, "rpc_error"),
    ],
)
def test_a_protocols_error_is_no_success(site, encoding, body, code):
    site.replies["/api"] = body
    outcome = site.call(
        site.route("POST /api", role="read", encoding=encoding, operation="a", like={"data": {"item": ITEM}})
    )
    assert (outcome.error.code, outcome.data) == (code, body)


def test_a_record_of_a_failure_is_data(site):
    site.replies["/job"] = {"id": 2, "success": False, "error": "Unauthorized"}
    assert site.call(site.route("GET /job", like={"id": 1, "success": True, "error": None})).ok


def test_a_changed_field_is_drift_and_lowers_reliability(site, workspace):
    site.replies["/item"] = {"id": "1", "name": None, "price": 3, "colour": "red"}
    route = site.route("GET /item", like=ITEM | {"stock": 1})
    site.replies["/item"] |= {"stock": 4}
    outcome = site.call(route)
    assert outcome.ok
    assert outcome.drift == ("id was integer, and is now string", "tags is gone")
    stats = route_stats.of_route(workspace, site.name, route.id)
    assert (stats.drift, stats.reliability) == (outcome.drift, 0.9)


@pytest.mark.parametrize(
    ("reply", "data"),
    [
        (Reply(b'{"a": 1}\n{"a": 2}\n', headers={"content-type": "application/x-ndjson"}), [{"a": 1}, {"a": 2}]),
        (Reply(b')]}\'\n{"a": 1}'), {"a": 1}),
        (Reply("café".encode("latin-1"), headers={"content-type": "text/plain; charset=iso-8859-1"}), "café"),
        (Reply(b"\x89PNG", headers={"content-type": "image/png"}), {"media_type": "image/png", "base64": "iVBORw=="}),
        (Reply(status=204), None),
    ],
)
def test_other_kinds_of_answer(site, reply, data):
    site.replies["/thing"] = reply
    outcome = site.call(site.route("GET /thing"))
    assert (outcome.status, outcome.data) == ("succeeded", data)


@pytest.mark.parametrize(
    ("html", "code", "rows"),
    [
        (table_page("dee", "eve", "flo"), None, 3),
        (table_page("dee", "eve", "flo") + LOGIN_PAGE, None, 3),
        (table_page(), None, 0),
        (LOGIN_PAGE, "login_required", 0),
        ("<title>Page not found</title><h1>Page not found</h1>", "not_found", 0),
        ("<title>Back soon</title><p>We are down for maintenance.</p>", "schema_mismatch", 0),
    ],
)
def test_a_page_comes_back_as_records(site, html, code, rows):
    site.replies["/people"] = html
    outcome = site.run(site.learn(page("/people", table_page("a", "b", "c")))["GET /people"])
    assert (outcome.error and outcome.error.code) == code
    assert sum(map(len, outcome.data.get("records", {}).values())) == rows


@pytest.mark.parametrize(("shown", "status"), [("to members", "succeeded"), ("to strangers", "sign_in_required")])
def test_a_page_that_was_also_recorded_before_signing_in_needs_the_login(site, shown, status):
    features = "".join(
        f"<li class=feature><h3>{word}</h3><p>It is {word}.</p></li>" for word in ("new", "fast", "free")
    )
    pages = {
        "to members": table_page("ann", "bob", "cy"),
        "to strangers": f"<a href=/login>Sign in</a><main><h1>Welcome</h1><ul class=features>{features}</ul></main>",
    }
    session = {"cookie": "sid=4f9a8b7c2d1e6f30"}
    routes = site.learn(
        page("/", pages["to strangers"]),
        call(
            "POST /login",
            body="user=ann&password=Plum-42-tart",
            status=303,
            answers_with={"location": "/", "set-cookie": session["cookie"]},
        ),
        page("/", pages["to members"], headers=session),
    )
    site.replies |= {"/": pages[shown], "/login": LOGIN_PAGE}
    assert site.run(routes["GET /"]).status == status


def test_a_route_from_a_script_is_confirmed_by_data_and_not_by_the_apps_shell(site, workspace):
    site.replies |= {"/real": ITEM, "/imagined": "<title>App</title><div id=app></div><script src=a.js></script>"}
    real, imagined = (
        site.route(f"* /{name}", seen=0, provenance="script", answers={}, role="read") for name in ("real", "imagined")
    )
    assert site.call(real, {"colour": "red"}).data == ITEM
    assert (site.requests[0].method, site.requests[0].query) == ("GET", {"colour": "red"})
    assert not site.call(imagined).ok
    assert {id_: each.confirmed for id_, each in route_stats.of_site(workspace, site.name).items()} == {
        real.id: True,
        imagined.id: False,
    }


def test_a_short_retry_after_is_waited_out(site):
    times = []

    def busy_once(_):
        times.append(time.monotonic())
        return ITEM if len(times) > 1 else Reply({}, 429, {"retry-after": "1"})

    site.replies["/item"] = busy_once
    assert site.call(site.route("GET /item")).ok
    assert times[1] - times[0] >= 1


def test_a_long_retry_after_holds_back_later_calls(site):
    site.replies["/item"] = Reply({}, 429, {"retry-after": "3600"})
    route = site.route("GET /item")
    problems = [site.call(route).error for _ in range(2)]
    assert [(each.code, each.retry_after > 3000) for each in problems] == [("rate_limited", True)] * 2
    assert len(site.requests) == 1


def test_the_vaults_values_are_masked_but_a_preference_is_not(site):
    site.secret("token", "authorization", 'tok/"en-91')
    site.secret("cookie", "theme", "midnight")
    body = {'tok/"en-91': "Bearer tok%2F%22en-91", "theme": "midnight", "new": "s3ss10n-4471"}
    site.replies["/echo"] = Reply(body, headers={"set-cookie": "sid=s3ss10n-4471"})
    assert site.call(site.route("GET /echo")).data == {MASK: f"Bearer {MASK}", "theme": "midnight", "new": MASK}


def test_select_keeps_the_shape_and_names_what_it_missed():
    data = {"total": 2, "page": 1, "items": [{"id": 1, "name": "a", "owner": {"id": 5, "name": "x"}}, {"id": 2}]}
    kept, missed = select(data, read_paths(["total,items[].{id,colour}", "items.owner.name"]))
    assert kept == {"total": 2, "items": [{"id": 1, "owner": {"name": "x"}}, {"id": 2}]}
    assert missed == ("items[].colour",)
    with pytest.raises(BadInput, match="looks like"):
        read_paths(["items[].{id"])
