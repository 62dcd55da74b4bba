"""Tasks whose rows lie where the sample shop's never do: in wrappers, maps, groups and procedures' results."""

import json
import shlex

import pytest

from tests.support.learning import ORIGIN, call, page
from tests.support.scripted_site import Reply

BOATS = [{"id": 7101, "name": "Marten", "moored": True}, {"id": 7102, "name": "Plover", "moored": False}]
PIERS = [{"id": n, "name": f"Pier {n}", "tidal": n == 32} for n in (31, 32, 33)]


@pytest.fixture
def answer(ask, site, trodden):
    """The data that a task gives, once its command has given the same. None if it is declined."""

    def answering(words):
        result = ask(words, site.url, may_browse=False, trim=True)
        if result.ok and "--select" in result.command and "--all-pages" in result.command:
            assert trodden.json(*shlex.split(result.command)[1:])["data"] == result.data
        return result.data if result.ok else None

    return answering


@pytest.mark.parametrize(("path", "key"), [("/api/boats", "content"), ("/api/boat/list", "hits")])
def test_the_one_list_of_a_plural_address_is_of_its_kind(site, answer, path, key):
    site.serve((path, {key: BOATS, "took": 1}))
    assert answer("moored boats")[key] == BOATS[:1]


def test_each_of_several_lists_is_filtered_and_counted_by_itself(site, answer, trodden):
    site.serve(("/config", {"piers": PIERS, "boats": BOATS, "options": {f"wait{n}": 60 for n in range(20)}}))
    assert (answer("moored boats"), answer("how many boats"), answer("how many piers")) == (BOATS[:1], 2, 3)
    assert trodden.json("get", "list the boats", "--url", site.url, "--count", "--no-browser")["data"] == 2


def test_a_list_that_is_cut_is_not_counted_because_the_one_beside_it_is_whole(site, answer):
    boats = {"nodes": BOATS, "pageInfo": {"hasNextPage": True}}
    site.serve(("/api/harbour", {"piers": PIERS, "boats": boats}))
    assert answer("how many boats") is None


def test_the_rows_of_a_map_keep_their_keys(site, answer):
    boats = {"9f86d081884c7d65": BOATS[0], "2c26b46b68ffc68f": BOATS[1], "fcde2b2edba56bf4": BOATS[1] | {"id": 7}}
    site.serve(("/api/state", {"boats": boats, "revision": 1}))
    assert answer("moored boats") == [{"key": "9f86d081884c7d65"} | BOATS[0]]


def test_a_long_answer_keeps_the_name_within_a_group_and_a_state_has_its_prefix(site, answer):
    rows = [
        {"boatInfo": {"name": f"Boat {n}", "log": "x" * 200}, "status": f"BOAT_STATUS_{'ADRIFT' if n else 'AT_SEA'}"}
        | {"a": n, "b": -n, "c": n * n}
        for n in range(14)
    ]
    site.serve(("/api/boats", rows))
    found = answer("adrift boats")
    assert [row["boatInfo"] for row in found] == [{"name": f"Boat {n}"} for n in range(1, 14)]


def test_a_procedure_takes_one_object_by_position_and_its_plural_says_what_it_gives(site, answer):
    def rpc(method, filters, result):
        message = {"jsonrpc": "2.0", "id": 1}
        return call("POST /rpc", message | {"result": result}, body=message | {"method": method, "params": [filters]})

    twice = [rpc("Boat.filter", each, BOATS) for each in ({}, {}, {"name__icontains": "r"})]
    site.learn(*twice, *(rpc("Boat.repairs", {"boat": 7101}, [{"id": 5, "what": "Keel"}]) for _ in range(2)))
    site.replies["/rpc"] = {"jsonrpc": "2.0", "id": 1, "result": BOATS}
    assert answer("how many boats") == 2
    assert answer("show the boat Plover")["result"] == BOATS[1:]
    assert {json.loads(each.body)["method"] for each in site.requests} == {"Boat.filter"}


def test_a_table_that_a_script_fills_is_not_taken_for_empty(site, answer):
    shell = "<main><h1>Boats</h1><table><thead><tr><th>Name<th>Berth</thead><tbody></table><p>{}</p></main>"
    site.serve(("/boats", shell.format("All the boats that have a berth in the harbour, with their names. " * 2)))
    assert answer("list the boats") is None


def test_a_tables_count_of_its_calls_is_sent(site, answer):
    def table(draw):
        return {"draw": draw, "recordsTotal": 2, "data": BOATS}

    def reply(request):
        rows = {"data": BOATS[int(request.query["start"]) :]}
        return table(int(request.query["draw"])) | rows if "draw" in request.query else Reply({}, 400)

    site.serve(*((f"/boats/datatable?draw={n}&start=0", table(n)) for n in (1, 2)))
    site.replies["/boats/datatable"] = reply
    assert answer("how many boats") == 2


def test_a_row_with_no_link_to_its_page_is_still_found_by_name(site, answer):
    ids = {"Grey heron": "9f86d081884c7d65", "Little tern": "2c26b46b68ffc68f", "Sand piper": "fcde2b2edba56bf4"}
    rows = "".join(f'<tr id="{id_}" data-id="{id_}"><td>{name}<td>{len(name)} tons' for name, id_ in ids.items())
    site.serve(("/boats", f"<main><h1>Boats</h1><table><tr><th>Vessel<th>Weight{rows}</table></main>"))
    assert [row["vessel"] for row in answer("find the boat Little tern")] == ["Little tern"]


def test_an_id_before_a_suffix_is_that_of_a_row(site, answer):
    site.serve(("/boats.json", BOATS), ("/boats/7101.json", BOATS[0] | {"berth": 4}))
    site.replies["/boats/7102.json"] = BOATS[1] | {"berth": 9}
    assert answer("what is the berth of Plover")["berth"] == 9


TABLE = "<main><h1>Boats</h1><table><thead><tr><th>Name<th>Moored<th>Berth</thead><tbody>{}</table></main>"
NO_ROWS = TABLE.format('<tr><td colspan="3">No boats found')


def test_a_page_that_asks_its_own_address_for_its_rows_is_called_as_its_script_does(site, answer):
    rows = TABLE.format("".join(f"<tr><td>{each['name']}<td>yes<td>B{each['id']}" for each in BOATS))
    by_script = {"hx-request": "true", "referer": f"{ORIGIN}/boats"}
    site.learn(
        page("/boats", NO_ROWS),
        call("GET /boats", rows, media_type="text/html", resource_type="xhr", headers=by_script),
    )
    site.replies["/boats"] = lambda request: rows if "hx-request" in request.headers else NO_ROWS
    assert answer("how many boats") == 2


def test_the_empty_table_of_a_page_whose_script_fetches_the_rows_is_not_the_whole_list(site):
    rows = call("GET /api/fleet", [each | {"berth": 4} for each in BOATS], headers={"referer": f"{ORIGIN}/boats"})
    routes = site.learn(page("/boats", NO_ROWS), rows)
    site.replies["/boats"] = NO_ROWS
    assert site.run(routes["GET /boats"]).complete is False


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("is Plover moored", BOATS[1:]),
        ("is Plover haunted", None),
        ("tell me everything about Plover", BOATS[1:]),
        ("list the boat names", BOATS),
        ("what is the uptime", {"uptime": 90, "status": "fine"}),
        ("what is the status", None),
        ("list the DAGs", PIERS),
    ],
)
def test_a_row_or_a_field_is_found_without_its_kind(site, answer, words, expected):
    site.serve(("/api/boats", BOATS), ("/api/dags", PIERS), ("/api/system", {"uptime": 90, "status": "fine"}))
    assert answer(words) == expected


def test_no_rows_are_an_empty_list_whatever_wraps_them(site, answer):
    site.serve(("/api/boats?q=Mar", {"total": 1, "boats": BOATS[:1]}))
    site.replies["/api/boats"] = {"total": 0, "boats": []}
    assert answer("search boats for Albatross") == []


def test_rows_are_not_given_for_a_filter_whose_id_the_site_no_longer_knows(site, answer):
    def listing(*boats):
        cells = '<tr><td><a href="/boats/{0}">Boat number {0}</a><td><a href="/boats?pier={2}">{1}</a>'
        return (
            f"<main><h1>Boats</h1><table><tr><th>Name<th>Pier{''.join(cells.format(*each) for each in boats)}</table>"
        )

    north, south = ("North Wall", "9f86d081884c7d65"), ("Long Mole", "2c26b46b68ffc68f")
    site.serve(
        (f"/boats?pier={north[1]}", listing((1, *north), (2, *north))),
        ("/boats", listing((1, *north), (2, *north), (3, *south), (4, *south))),
    )
    assert [row["name"] for row in answer("boats at Long Mole")] == ["Boat number 3", "Boat number 4"]


def test_a_count_in_a_row_answers_how_many_and_is_not_the_list(site, answer):
    site.serve(("/api/boats", [each | {"trips": 12} for each in BOATS]))
    assert (answer("how many trips does Plover have"), answer("trips of the boat Plover")) == (
        [BOATS[1] | {"trips": 12}],
        None,
    )


def test_an_input_whose_text_was_part_of_each_name_searches(site, answer):
    site.serve(("/api/boats?nom=lov", BOATS[1:]), ("/api/boats?nom=", BOATS))
    site.replies["/api/boats"] = BOATS[:1]
    assert answer("search boats for art") == BOATS[:1]
    assert site.requests[-1].query == {"nom": "art"}


def test_a_page_that_takes_an_id_in_its_query_is_that_of_one_thing(site, answer):
    def article(name):
        links = " and ".join(f'<a href="/wiki.php?id={each}">{each}</a>' for each in ("knots", "tides", "buoys"))
        return (
            f"<title>{name}</title><main><h1>{name}</h1><p>All that the club knows of {name}. See also {links}.</main>"
        )

    site.serve(*((f"/wiki.php?id={each}", article(each)) for each in ("knots", "tides")))
    site.replies["/wiki.php"] = lambda request: article("buoys") if request.query["id"] == "buoys" else Reply("", 404)
    assert "knows of buoys" in answer("read the buoys page")["text"]


def test_a_list_whose_address_says_unread_is_not_all_of_them(site, answer):
    site.serve(("/api/unread/letters", [{"id": 1, "subject": "Dues"}]))
    assert (answer("list the letters"), answer("unread letters")) == (None, [{"id": 1, "subject": "Dues"}])


@pytest.mark.parametrize(("heading", "is_answered"), [("Lost boats", True), ("Possible request forgery", False)])
def test_a_page_that_the_menu_names_must_be_about_that(site, answer, heading, is_answered):
    site.serve(
        ("/boats", '<nav><a href="/lost">Lost boats</a></nav>' + TABLE.format("<tr><td>Marten<td>yes<td>B1" * 2))
    )
    site.replies["/lost"] = f"<title>Harbour</title><main><h1>{heading}</h1><p>Nothing more is known.</main>"
    assert (answer("lost boats") is not None) is is_answered


def test_a_home_page_that_lacks_boats_which_another_list_has_is_not_the_list(site, answer):
    def listing(*numbers):
        return TABLE.format(
            "".join(f'<tr><td><a href="/boats/{n}">Boat number {n}</a><td>yes<td>B{n}' for n in numbers)
        )

    boat = "<main><h1>Boat number 7101</h1><p>She is a sloop of nine tons, built in Oban.</main>"
    site.serve(("/", listing(7101, 7102)), ("/search?q=b", listing(7101, 7102, 7103)), ("/boats/7101", boat))
    assert answer("how many boats") != 2


def test_a_pages_complaints_of_its_inputs_do_not_keep_tasks_from_it(site, answer):
    rows = TABLE.format("<tr><td>Marten<td>yes<td>B1<tr><td>Plover<td>no<td>B2")
    complaint = "<main><h1>Error</h1><p>That is no query. Ask your administrator to look into the log.</main>"
    route = site.learn(page("/boats?q=r", rows), page("/boats", rows))["GET /boats"]
    site.replies["/boats"] = lambda request: complaint if request.query else rows
    assert not any(site.run(route, {"q": "("}).ok for _ in range(3))
    assert answer("how many boats") == 2


def test_a_switch_that_the_answer_has_a_field_for_is_no_count_of_calls(site, answer):
    bare = BOATS[0] | {"log": None}
    site.serve(
        ("/api/boats", BOATS), ("/api/boats/7101?log=1", bare | {"log": "Calm"}), ("/api/boats/7101?log=0", bare)
    )
    assert answer("show the boat Marten")
    assert site.requests[-1].query.get("log") != "0"
