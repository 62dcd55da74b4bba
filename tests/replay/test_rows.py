import csv
import io
import json
from itertools import islice

import pytest

from tests.support.scripted_site import Reply, param
from trodden.replay.call import Call, CallOptions, row_query
from trodden.service.calls import stream
from trodden.sites.catalog import Located
from trodden.store import receipts

SHIFTS = [
    {"id": n, "hours": n % 12, "state": "open" if n % 5 else "closed", "who": {"name": f"P{n}"}, "action": "add"}
    for n in range(1, 46)
]


def page_of(rows, request):
    start = 10 * (int(request.query.get("page", 1)) - 1)
    return {"items": rows[start : start + 10], "total": len(rows)}


def listing(site, *params, reply=lambda request: page_of(SHIFTS, request), **fields):
    site.replies["/shifts"] = reply
    route = site.route("GET /shifts", param("query", "page", 1), *params, like={"items": SHIFTS, "total": 1}, **fields)
    site.pages(route, "page", "page", first=1, items=("items",))
    site.save()
    return route


def by_state(request):
    return page_of([each for each in SHIFTS if each["state"] == request.query.get("state", each["state"])], request)


def test_a_query_means_the_whole_list(trodden, site):
    route = listing(site)
    answer = trodden.json("execute", route.id, "--where", "hours>8", "--sort", "-hours,-id", "--limit", 4)
    assert ([each["id"] for each in answer["data"]], answer["complete"]) == ([35, 23, 11, 34], True)
    assert trodden("execute", route.id, "--where", "who.name~p4", "--count").stdout == "7\n"
    assert trodden.json("execute", route.id, "--where", "hours>99")["data"] == []


def test_a_limit_fetches_no_more_than_it_needs(trodden, site):
    answer = trodden.json("execute", listing(site).id, "--limit", 12, "--select", "items[].id")
    assert (answer["data"][-1], answer["pages"], len(site.requests)) == (
        {"id": 12},
        {"fetched": 2, "stopped": "enough"},
        2,
    )


def test_a_stream_fetches_as_it_is_read_and_leaves_a_receipt_when_closed(site, workspace):
    route = listing(site)
    rows = stream(workspace, Call(route=Located(site.save(), route), options=CallOptions(rows=row_query("hours>0"))))
    assert [each["id"] for each in islice(rows, 11)][-1] == 11
    rows.close()
    assert [each.requests for each in receipts.latest(workspace, None, 5)] == [len(site.requests)] == [2]


@pytest.mark.parametrize("option", [("--where", "hour!=3"), ("--sort", "hour"), ("--select", "hour")])
def test_an_unknown_field_is_an_error_that_lists_the_fields(trodden, site, option):
    result = trodden("execute", listing(site).id, *option, "--format", "ndjson", exits=2)
    assert result.stdout == ""
    assert "Did you mean hours?" in result.stderr
    assert "who.name" in result.stderr


def test_text_is_not_silently_taken_for_a_small_number(trodden, site):
    assert "not a plain number" in trodden("execute", listing(site).id, "--where", "state>3", exits=2).stderr


def test_a_part_of_a_list_is_a_failure_and_has_no_count(trodden, site):
    route = listing(site, reply=lambda got: Reply({}, 500) if got.query["page"] == "3" else page_of(SHIFTS, got))
    printed = trodden("execute", route.id, "--format", "ndjson", exits=1)
    assert (len(printed.stdout.splitlines()), "not whole: 20 rows" in printed.stderr) == (20, True)
    assert trodden.json("execute", route.id, "--count", exits=1)["data"] is None
    site.replies["/shifts"] = Reply(b"", 500)
    assert trodden("execute", route.id, "--format", "json", exits=1).stdout == ""


def test_a_condition_goes_to_the_sites_filter(trodden, site):
    examples = ({"query": {"state": "open"}}, {"query": {"state": "closed"}})
    route = listing(site, param("query", "state", required=False), reply=by_state, examples=examples)
    assert trodden.json("execute", route.id, "--where", "state=CLOSED", "--count")["data"] == 9
    assert [each.query["state"] for each in site.requests] == ["closed"]


def test_a_recorded_filter_does_not_narrow_what_is_asked_about(trodden, site):
    route = listing(site, param("query", "state", default="open"), reply=by_state)
    assert trodden.json("execute", route.id, "--count")["data"] == 36
    assert trodden.json("execute", route.id, "--where", "state!=open", "--count")["data"] == 9


@pytest.mark.parametrize("filtered", [{"items": [], "total": 0}, {"items": SHIFTS[:4], "total": 4}, Reply({}, 400)])
def test_a_filter_that_means_something_else_is_not_believed(trodden, site, filtered):
    def reply(request):
        return filtered if "hours" in request.query else page_of(SHIFTS, request)

    route = listing(site, param("query", "hours", 1, required=False), reply=reply)
    assert trodden.json("execute", route.id, "--where", "hours=3", "--count")["data"] == 4


def test_a_condition_never_picks_the_routes_action(trodden, site):
    route = listing(site, param("query", "action", default="list"))
    assert trodden.json("execute", route.id, "--where", "action=trash", "--count")["data"] == 0
    assert {each.query["action"] for each in site.requests} == {"list"}


def test_a_write_has_no_rows(trodden, site):
    route = site.route("POST /shifts")
    site.save()
    assert "no read" in trodden("execute", route.id, "--approve", "--count", exits=2).stderr
    assert site.requests == []


def test_csv_holds_no_formula_no_secret_and_every_digit(trodden, site):
    site.secret("cookie", "session", "s3ss10n-9f8e7d6c")
    site.replies["/notes"] = (
        b'[{"text": "=1+1", "sum": -0.12345678901234567890123, "by": null},'
        b' {"text": " @x,\\n\\"y\\"", "sum": 12345678901234567890, "by": {"name": "-5"}, "+late": "s3ss10n-9f8e7d6c"}]'
    )
    route = site.route("GET /notes", like=[{"text": "a"}])
    site.save()
    assert list(csv.reader(io.StringIO(trodden("execute", route.id, "--format", "csv").stdout))) == [
        ["text", "sum", "by.name", "'+late"],
        ["'=1+1", "-0.12345678901234567890123", "", ""],
        ['\' @x,\n"y"', "12345678901234567890", "-5", "********"],
    ]


def test_the_formats_hold_the_same_rows(trodden, site):
    route = listing(site)

    def printed(form):
        return trodden("execute", route.id, "--format", form, "--select", "id,who.name").stdout

    wanted = [{"id": each["id"], "who": each["who"]} for each in SHIFTS]
    assert json.loads(printed("json")) == list(map(json.loads, printed("ndjson").splitlines())) == wanted
    assert printed("table").splitlines()[:2] == ["id  who.name", "1   P1"]


def test_a_task_has_rows(trodden, learned_shop):
    answer = trodden.json("get", "list products", "--url", learned_shop.url, "--no-browser", "--count")
    assert answer["data"] == len(learned_shop.data.products)


@pytest.mark.parametrize(("total", "exits"), [(45, 0), (40, 1)])
def test_a_refusal_ends_a_list_only_after_a_short_page(trodden, site, total, exits):
    def reply(request):
        rows = page_of(SHIFTS[:total], request)["items"]
        return {"items": rows} if rows else Reply({}, 400)

    site.replies["/shifts"] = reply
    route = site.route("GET /shifts", param("query", "page", 1), like={"items": SHIFTS})
    site.pages(route, "page", "page", first=1, items=("items",))
    site.save()
    assert trodden.json("execute", route.id, "--all-pages", exits=exits)["complete"] is (exits == 0)
