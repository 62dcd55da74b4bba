"""An answer succeeds only if it is like the recorded ones, and a list is whole only if the site says so."""

import json

import pytest

from tests.support.learning import call, page
from tests.support.scripted_site import Reply

ROWS = [{"id": 1, "total": 5}, {"id": 2, "total": 6}]


def later(site, usual, answer, **options):
    route = site.learn(call("GET /orders", usual))["GET /orders"]
    site.replies["/orders"] = answer
    return site.run(route, **options)


@pytest.mark.parametrize(
    ("usual", "answer", "said"),
    [
        ({"code": 0, "message": "ok", "data": ROWS}, {"code": 401, "message": "Expired", "data": None}, "Expired"),
        ({"code": 0, "data": ROWS}, {"code": 17, "data": []}, "17"),
        ({"tickets": ROWS}, {"tickets": [], "error": "database unavailable"}, "database unavailable"),
        ({"tickets": ROWS}, {"tickets": [], "fehler": "Keine Verbindung"}, "Keine Verbindung"),
        ({"erfolg": True, "daten": ROWS}, {"erfolg": False, "daten": []}, "erfolg"),
        ({"estado": "bien", "pedidos": ROWS}, {"estado": "caducado", "pedidos": None}, "caducado"),
        ({"statut": "succès", "commandes": ROWS}, {"statut": "erreur", "commandes": []}, "erreur"),
        ({"kod": 0, "dane": ROWS}, {"kod": 7, "dane": []}, "7"),
        ({"fehler": None, "daten": ROWS}, {"fehler": "Zeitüberschreitung", "daten": []}, "Zeitüberschreitung"),
        ({"fehler": False, "daten": ROWS}, {"fehler": True, "daten": []}, "fehler"),
        ({"items": ROWS}, {"items": [], "ошибка": "таймаут"}, "таймаут"),
        ({"code": 0, "balance": 5}, {"code": 17, "balance": 0}, "17"),
        ({"erfolg": True, "saldo": 5.5}, {"erfolg": False, "saldo": None}, "erfolg"),
        ({"reply": {"status": "ok", "rows": ROWS}}, {"reply": {"status": "busy", "rows": []}}, "busy"),
        ({"id": 1, "name": "Ann"}, {"id": None, "name": None}, "no such thing"),
        ({"meta": {"status": "ok"}, "rows": ROWS}, {"meta": {"status": "denied"}, "rows": []}, "denied"),
    ],
)
def test_an_error_inside_a_200_fails_in_the_sites_words(site, usual, answer, said):
    result = later(site, usual, answer)
    assert not result.ok
    assert said in result.error.message


@pytest.mark.parametrize(
    ("usual", "answer"),
    [
        (
            {"code": 0, "total": 2, "has_more": True, "data": ROWS},
            {"code": 0, "total": 0, "has_more": False, "data": []},
        ),
        ({"tickets": ROWS}, {"tickets": ROWS, "notice": "We are moving soon"}),
        ({"id": 1, "status": "open", "lines": ROWS}, {"id": 1, "status": "failed", "lines": []}),
        ({"code": 0, "message": "ok", "data": ROWS}, {"code": 0, "message": "No orders yet", "data": []}),
        ({"state": "running", "jobs": ROWS}, {"state": "paused", "jobs": ROWS}),
        ({"anzahl": 1, "daten": ROWS[:1]}, {"anzahl": 0, "daten": []}),
        ({"enabled": True, "rate": 0.5}, {"enabled": False, "rate": 0.5}),
        ({"balance": 1.5, "currency": "eur"}, {"balance": 0, "currency": "usd"}),
    ],
)
def test_an_empty_list_a_new_field_and_other_data_are_answers(site, usual, answer):
    assert later(site, usual, answer).data == answer
    assert site.run(site.learn(call("GET /orders", usual))["GET /orders"]).ok


@pytest.mark.parametrize(
    ("usual", "answer", "status"),
    [
        ({"code": 0}, {"code": 403}, "failed"),
        ({"id": 1, "status": "paid"}, {"id": 2, "status": "declined"}, "outcome_unknown"),
        ({"id": 1, "estado": "aprobado"}, {"id": 2, "estado": "rechazado"}, "outcome_unknown"),
        ({"erfolg": 1}, {"erfolg": 0}, "outcome_unknown"),
        ({"message": "Payment accepted"}, {"message": "Payment declined"}, "outcome_unknown"),
        ({"id": 1, "errors": []}, {"id": 2, "errors": ["declined"]}, "outcome_unknown"),
        (1, 0, "outcome_unknown"),
        (17, 18, "succeeded"),
        ({"id": 1, "fee": 0}, {"id": 2, "fee": 1}, "succeeded"),
        ({"id": 1, "status": "paid", "amount": 5}, {"id": 2, "status": "paid", "amount": 9}, "succeeded"),
    ],
)
def test_a_write_is_judged_by_its_status_fields(site, usual, answer, status):
    pay = site.learn(call("POST /payments", usual, body={"amount": 5}))["POST /payments"]
    site.replies["/payments"] = answer
    assert site.run(pay, {"amount": 9}, approve=True).status == status


def test_an_unlike_answer_is_tried_again_after_signing_in(site):
    cookie = "sid=a775e5510n0123456789"
    orders = site.learn(
        call(
            "POST /login",
            {"code": 0},
            body={"username": "ann", "password": "Horse-99"},
            answers_with={"set-cookie": cookie},
        ),
        call("GET /orders", {"code": 0, "data": ROWS}, headers={"cookie": cookie}),
    )["GET /orders"]
    site.replies["/login"] = Reply({"code": 0}, headers={"set-cookie": "sid=n3w5e5510n0123456789"})
    signed_in, signed_out = {"code": 0, "data": ROWS}, {"code": 9, "data": None}
    site.replies["/orders"] = lambda request: signed_in if "n3w" in request.headers["cookie"] else signed_out
    assert site.run(orders).data == signed_in
    assert [each.path for each in site.requests] == ["/orders", "/login", "/orders"]


def items(start, stop):
    return [{"id": number, "name": f"Item {number}"} for number in range(start, stop)]


def numbered(page, change=lambda same: same, **extra):
    answer = {"items": items(10 * page - 10, min(10 * page, 50))} | {k: v(page) for k, v in extra.items()}
    return change(answer) if page == 3 else answer


@pytest.mark.parametrize(
    ("extra", "change", "count", "complete"),
    [
        ({}, lambda old: old, 50, True),
        ({}, lambda old: {"items": old["items"][1:]}, 49, True),
        ({"has_more": lambda page: page < 5}, lambda old: old | {"items": []}, 40, True),
        ({"total": lambda _: 50}, lambda old: old | {"items": old["items"][1:]}, 49, False),
        ({"total": lambda _: 50}, lambda _: Reply({}, 404), 20, False),
        ({}, lambda _: Reply({}, 404), 20, False),
    ],
)
def test_paging_goes_by_the_sites_own_word(site, trodden, extra, change, count, complete):
    [route] = site.learn(*(call(f"GET /items?page={n}", numbered(n, **extra)) for n in (1, 2))).values()
    site.replies["/items"] = lambda request: numbered(int(request.query["page"]), change, **extra)
    assert site.run(route).complete is False
    result = trodden.json("execute", route.route.id, "--all-pages", exits=0 if complete else 1)
    assert (len(result["data"]["items"]), result["complete"]) == (count, complete)


def test_a_call_whose_body_was_lost_leaves_the_others_status_fields(site):
    visit = [call("GET /orders", {"state": "ok", "data": ROWS}) for _ in range(2)]
    [route] = site.learn(*visit, call("GET /orders", truncated=True)).values()
    site.replies["/orders"] = {"state": "busy", "data": []}
    assert not site.run(route).ok


def test_an_offset_goes_with_the_size_that_it_was_recorded_with(site, trodden):
    visit = [call(f"GET /items{query}", {"items": items(0, 4)}) for query in ("", "?skip=0&take=1", "?skip=0&take=50")]
    [route] = site.learn(*visit).values()
    site.replies["/items"] = lambda request: {"items": items(int(request.query.get("skip", 0)), 4)}
    assert trodden.json("execute", route.route.id, "--all-pages")["complete"]
    assert [each.query for each in site.requests] == [{}, {"skip": "4", "take": "50"}]


def test_a_cursor_that_the_visit_never_turned_is_followed(site):
    def events(request):
        start = int(request.query.get("page_token", "t0")[1:])
        return {"events": items(start, start + 2), "next_page_token": f"t{start + 2}" if start < 4 else None}

    assert (
        len(later(site, {"events": items(0, 2), "next_page_token": "t2"}, events, all_pages=True).data["events"]) == 6
    )


@pytest.mark.parametrize(("beside", "complete"), [({}, True), ({"gesamt": 2}, True), ({"gesamt": 50}, False)])
def test_a_list_with_no_known_paging_is_whole_unless_it_hints_at_more(site, beside, complete):
    result = later(site, {"rows": ROWS} | beside, {"rows": ROWS} | beside, all_pages=True)
    assert (result.ok, result.complete, result.data["rows"]) == (complete, complete, ROWS)


@pytest.mark.parametrize(
    ("beside", "headers", "complete"),
    [
        ({"ok": True, "request_id": "a1b2c3d4", "count": 10, "updated": "2026-01-01T10:00:00Z"}, {}, True),
        ({}, {"x-ratelimit-limit": "600", "x-total-count": "10"}, True),
        ({"weiter": "/orders?seite=2"}, {}, False),
        ({"suivant": "eyJpZCI6MTB9"}, {}, False),
        ({"mehr": True}, {}, False),
        ({"seiten": 5}, {}, False),
        ({"isLast": False}, {}, False),
        ({"limit": 10}, {}, False),
        ({"hits": {"total": "50"}}, {}, False),
        ({}, {"x-next-page": "2"}, False),
        ({}, {"x-pagination": '{"TotalCount": 50}'}, False),
    ],
)
def test_a_list_that_has_outgrown_its_recording_is_judged_by_what_stands_beside_it(site, beside, headers, complete):
    answer = Reply({"rows": items(0, 10)} | beside, headers=headers)
    assert later(site, {"rows": ROWS}, answer, all_pages=True).complete == complete


@pytest.mark.parametrize(
    "link", [{"_links": {"next": {"href": "/orders?p=2"}}}, {"links": [{"rel": "next", "href": "?p=2"}]}]
)
def test_a_next_link_that_the_visit_never_saw_is_followed(site, link):
    result = later(
        site,
        {"rows": ROWS},
        lambda sent: {"rows": items(3, 4)} if sent.query else {"rows": ROWS} | link,
        all_pages=True,
    )
    assert (len(result.data["rows"]), result.complete) == (3, True)


def people(names, after="", headings=("Name", "Stadt")):
    rows = "".join(f"<tr><td>{name}</td><td>Ort {name}</td></tr>" for name in names)
    table = f"<table><tr><th>{headings[0]}</th><th>{headings[1]}</th></tr>{rows}</table>"
    return f"<title>Leute</title><nav><a href=/>Start</a></nav><main><h1>Leute</h1>{table}{after}</main>"


@pytest.mark.parametrize(
    ("html", "code"),
    [
        (people(""), None),
        (people("ABCDEFGHIJ"), None),
        (people("", '<p class="alert-danger">Keine Verbindung</p>'), "schema_mismatch"),
        (people("AB", headings=("Von", "Bis")), "schema_mismatch"),
        (people("ABCDEFGHIJ", "<p>Zeige 1 bis 10 von 50</p>"), "incomplete"),
        (people("ABCDEFGHIJ", '<a href="/leute?ab=10">次へ</a>'), "incomplete"),
    ],
)
def test_a_page_is_neither_an_error_nor_a_part_in_silence(site, html, code):
    route = site.learn(page("/leute", people("XYZ")))["GET /leute"]
    site.replies["/leute"] = html
    result = site.run(route, all_pages=True)
    assert (result.error and result.error.code) == code


@pytest.mark.parametrize("params", ['rel="next last"', "rel=Next", 'title="page=2, or; so"; rel="next"'])
def test_any_legal_link_header_is_followed(site, params):
    first = Reply(items(0, 2), headers={"link": f"</orders?a=1;2>; {params}"})
    assert len(later(site, ROWS, lambda request: items(2, 3) if request.query else first, all_pages=True).data) == 3


def test_numbers_keep_their_digits_and_text_its_characters(site, trodden):
    routes = site.learn(
        call("GET /wallet", {"balance": 1.5, "memo": "a"}), call("POST /pay", {"ok": True}, body={"sum": 1.5})
    )
    site.replies |= {"/wallet": b'{"balance":12345678901234567.89,"memo":"a\\u0085b"}', "/pay": {"ok": True}}
    printed = trodden("execute", routes["GET /wallet"].route.id).stdout
    assert json.loads(printed, parse_float=str) == {"balance": "12345678901234567.89", "memo": "a\x85b"}
    trodden("execute", routes["POST /pay"].route.id, "-p", "sum=1.123456789012345678", "--approve")
    assert site.requests[-1].body == b'{"sum":1.123456789012345678}'


def test_a_cookie_that_is_no_secret_hides_no_id(site):
    cookie = "sid=a775e5510n0123456789; last_order=20240117"
    route = site.learn(call("GET /orders", {"orders": ROWS}, headers={"cookie": cookie}))["GET /orders"]
    site.replies["/orders"] = {"orders": [{"id": 20240117, "total": 1}], "debug": cookie}
    assert site.run(route).data == {
        "orders": [{"id": 20240117, "total": 1}],
        "debug": "sid=********; last_order=20240117",
    }
