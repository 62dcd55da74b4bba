"""Tasks on small sites that are built in ways which the sample shop is not."""

import json

import pytest

from tests.support.learning import call, graphql
from tests.support.scripted_site import Reply

BOATS = [
    {"id": 7101, "name": "Marten", "owner": "ines", "skipper": "oskar", "insured": "Yes"},
    {"id": 7102, "name": "Plover", "owner": "oskar", "skipper": "ines", "insured": "No"},
]


@pytest.fixture
def ask(ask, site):
    return lambda words: ask(words, site.url, may_browse=False)


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("which boats does ines own", [BOATS[0]]),
        ("which boats did ines sink", None),
        ("boats that are not insured", [BOATS[1]]),
        ("uninsured boats", [BOATS[1]]),
    ],
)
def test_a_verb_or_a_flag_picks_its_column(site, ask, words, expected):
    site.serve(("/api/boats", BOATS))
    result = ask(words)
    assert (result.data if result.ok else None) == expected, result.tried


def test_a_name_is_found_in_the_group_that_holds_a_rows_fields(site, ask):
    rows = [{"info": {"boat_id": each["id"], "boat_name": each["name"]}, "crew": []} for each in BOATS]
    site.serve(("/api/boats", {"boats": rows}), ("/api/trips?boat_id=7101", [{"to": "Skye"}, {"to": "Mull"}]))
    assert ask("trips of Plover").ok
    assert site.requests[-1].query == {"boat_id": "7102"}


def test_a_lists_size_is_sent_though_it_varied(site, ask):
    site.serve(("/api/boats?max_results=1", BOATS[:1]), ("/api/boats?max_results=50", BOATS))
    assert ask("list the boats").data == BOATS
    assert site.requests[-1].query == {"max_results": "50"}


def test_sought_text_goes_into_the_recorded_expression_only_if_it_needs_no_escaping(site, ask):
    site.serve(("/api/boats?filter=name+like+'%25Mar%25'", BOATS[:1]), ("/api/boats", BOATS))
    assert ask("search boats for Plover").ok
    assert site.requests[-1].query == {"filter": "name like '%Plover%'"}
    ask('search boats for "O\'Hara"')
    assert not any("Hara" in each.target for each in site.requests)


def test_one_route_serves_each_of_its_collections(site, ask):
    piers = [{"id": 31, "depth": "deep", "town": "Oban"}, {"id": 32, "depth": "tidal", "town": "Uig"}]
    site.serve(("/items/boats", BOATS), ("/items/piers", piers))
    assert ask("piers in Uig").data == piers[1:]


def test_a_link_to_my_things_does_not_answer_for_all_of_them(site, ask):
    rows = "".join(
        f'<tr><td><a href="/boats/{n}">Boat number {n}</a></td><td>{n} tons</td></tr>' for n in range(7101, 7106)
    )
    html = f"""<title>Boats</title><nav><a href="/boats">All</a> <a href="/boats?owner=7">My boats</a></nav>
        <main><h1>Boats</h1><table><tr><th>Name</th><th>Weight</th></tr>{rows}</table></main>"""
    site.serve(("/boats", html), ("/boats?owner=7", html))
    assert (ask("list the boats").inputs.get("owner"), ask("list my boats").inputs.get("owner")) == (None, "7")


def test_an_input_that_says_which_kind_to_list_takes_the_kind_that_is_asked_for(site, ask):
    ferries = [{"id": 7103, "name": "Isle of Mull", "type": "ferry"}, {"id": 7104, "name": "Lewis", "type": "ferry"}]
    boats = [each | {"type": "boat"} for each in BOATS]
    site.serve(("/api/fleet?type=boat", boats), ("/api/fleet?type=ferry", ferries))
    assert ask("list the ferries").data == ferries
    assert site.requests[-1].query == {"type": "ferry"}


JOBS = [
    {"jobid": 1, "boatid": 1, "title": "Scrape the hull", "type": "Repair", "status": "New", "assignee": "Ines Roe"},
    {
        "jobid": 2,
        "boatid": 2,
        "title": "Count the flares",
        "type": "Check",
        "status": "Closed",
        "assignee": "Oskar Lind",
    },
    {"jobid": 3, "boatid": 2, "title": "Patch the jib", "type": "Repair", "status": "Failed twice", "assignee": None},
]


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("open jobs", [1, 3]),
        ("which jobs failed", [3]),
        ("unassigned jobs", [3]),
        ("list the repairs", [1, 3]),
        ("what is Ines Roe working on", [1]),
        ("what is assigned to Oskar Lind", [2]),
        ("which jobs are configured", [1, 2, 3]),
        ("jobs of Plover", [2, 3]),
        ("urgent jobs", None),
        ("what has Ines Roe sunk", None),
        ("list the hulls", None),
    ],
)
def test_rows_say_in_their_own_words_what_a_task_asks(site, ask, words, expected):
    boats = [{"boatid": 1, "name": "Marten"}, {"boatid": 2, "name": "Plover"}]
    site.serve(("/api/boats", boats), ("/api/jobs", JOBS))
    result = ask(words)
    assert ([each["jobid"] for each in result.data] if result.ok else None) == expected, result.tried


def test_an_offer_has_the_conditions_that_were_understood(site, ask):
    site.serve(("/api/jobs", JOBS))
    assert ask("urgent jobs of Ines Roe").offers[0].command.endswith("list_jobs --where 'assignee=Ines Roe'")
    assert ask("what did Oskar Lind forget").offers[0].where == ("assignee=Oskar Lind",)


def test_a_name_may_be_in_two_columns(site, ask):
    crew = [
        {"first_name": "Ines", "last_name": "Roe", "address": "ines@harbour.test"},
        {"first_name": "Ines", "last_name": "Lind", "address": "lind@harbour.test"},
    ]
    site.serve(("/api/sailors", crew))
    assert ask("the sailor Ines Lind").data == crew[1:]


def test_the_one_workspace_of_a_visit_is_assumed_and_named(site, ask):
    lists = [(f"/api/harbours/4411/{kind}", {kind: BOATS}) for kind in ("boats", "ferries", "tugs", "barges")]
    site.serve(*lists)
    result = ask("list the tugs")
    assert (site.requests[-1].path, len(result.warnings)) == ("/api/harbours/4411/tugs", 1)


def yard(name, content):
    tabs = "".join(f'<a href="/yards/{name}/{tab}">{tab.title()}</a>' for tab in ("boats", "cranes"))
    return f"<title>{name.title()} Quay</title><nav>{tabs}</nav><main><h1>{name.title()} Quay</h1>{content}</main>"


def test_a_thing_that_a_menu_names_is_one_of_many_and_its_unvisited_tab_is_opened(site, ask):
    names = ("north", "south", "east")
    links = [f'<a href="/yards/{name}">{name.title()} Quay</a>' for name in names]
    rows = "".join(f"<tr><td>{link}</td><td>Berths for small boats</td></tr>" for link in links)
    table = f"<table><tr><th>Name</th><th>Use</th></tr>{rows}</table>"
    listing = f"<title>Yards</title><nav>{links[0]}</nav><main><h1>Yards</h1>{table}</main>"
    site.serve(("/yards", listing), ("/yards/north", yard("north", "<p>It dries out at low water.</p>")))
    site.replies["/yards/south/cranes"] = yard("south", "<p>The old derrick lifts nine tons.</p>")
    assert "nine tons" in ask("cranes of South Quay").data
    assert not ask("broken cranes of South Quay").ok


def test_a_column_that_is_sorted_by_is_no_thing_and_the_largest_page_is_asked_for(site, ask):
    answer = {"count": 2, "order_columns": ["name", "insured"], "result": BOATS}
    site.serve(
        ("/api/boats?order_column=name&page_size=5", answer),
        ("/api/boats?order_column=name&page_size=25", answer),
    )
    assert ask("insured boats").data["result"] == BOATS[:1]
    assert site.requests[-1].query == {"order_column": "name", "page_size": "25"}


def test_an_input_may_have_been_sent_a_flag_and_a_word(site, ask):
    boats = {"boats": BOATS}
    site.learn(*(call("POST /api/boats/search", boats, body={"moored": each}) for each in (True, "abroad", True)))
    site.replies = {"/api/boats/search": boats}
    assert "stands for 'stolen'" in ask("stolen boats").tried[0]


def test_an_input_named_after_a_kind_takes_its_small_ids_and_no_recorded_view_goes_along(site, ask):
    boats, trips = (
        [{"id": 1, "name": "Marten"}, {"id": 2, "name": "Plover"}, {"id": 3, "name": "Tern"}],
        [{"to": "Uig"}],
    )
    visit = [(f"/api/trips?boat={boat}&view={view}", trips) for boat, view in ((1, 8), (3, 9))]
    site.serve(
        ("/api/boats", boats), *visit, ("/api/trips/7?boat=1", {"id": 7, "to": "Uig", "day": "Monday", "fare": 9})
    )
    assert ask("trips of Plover").ok
    assert site.requests[-1].query == {"boat": "2"}
    site.replies["/api/trips/4"] = {"id": 4, "to": "Mull", "day": "Friday", "fare": 8}
    result = ask("show trip 4")
    assert (result.ok, site.requests[-1].target) == (True, "/api/trips/4"), result.tried


def test_a_row_says_which_parent_it_is_within(site, ask):
    boats = [{"name": "gull-1", "harbour": "oban-bay"}, {"name": "tern-2", "harbour": "uig-bay"}]
    harbours, sails = [{"name": "oban-bay"}, {"name": "uig-bay"}], [{"cut": "jib"}, {"cut": "main"}]
    site.serve(("/api/harbours", harbours), ("/api/boats", boats), ("/api/boats/oban-bay/gull-1/sails", sails))
    site.replies["/api/boats/uig-bay/tern-2/sails"] = sails[:1]
    assert ask("sails of tern-2").data == sails[:1]


def test_an_operations_id_is_that_of_its_kind(site, ask):
    boats = [{"id": "1", "name": "Marten"}, {"id": "2", "name": "Plover"}]
    listed = graphql("BoatList", "query BoatList { boats { id name } }", {}, {"boats": boats})
    document = "query BoatDetail($id: ID!) { boat(id: $id) { id name draught } }"
    site.learn(listed, graphql("BoatDetail", document, {"id": "1"}, {"boat": boats[0] | {"draught": 2}}))
    site.replies = {"/graphql": {"data": {"boat": boats[1] | {"draught": 3}}}}
    assert ask("draught of Plover").ok
    assert json.loads(site.requests[-1].body)["variables"] == {"id": "2"}


def buoy(number, name, shape, lamps, state, tags, owner, changed, **others):
    first, last = owner.split()
    return {
        "id": number,
        "mark_name": name,
        "type": shape,
        "lamps": lamps,
        "state": state,
        "nextStates": ["Sunk"],
        "tags": tags,
        "owners": [{"first_name": first, "last_name": last}],
        "created_at": f"2026-01-0{number}T08:00:00Z",
        "changed_at": f"2026-02-0{changed}T08:00:00Z",
        "enabled": lamps > 0,
        "auto_delete": False,
        "show_chart_link": True,
    } | others


BUOYS = [
    buoy(1, "Outer Reef", "cone", 2, "Afloat", "red, deep", "Ines Roe", 9, url="https://harbour.test/1"),
    buoy(2, "Inner Bar", "can", 0, "Adrift", "red", "Oskar Lind", 3, url="https://harbour.test/2"),
    buoy(3, "Old Wreck", "cone", 5, "Afloat", "green, deeper", "Ines Lind", 4, url="https://harbour.test/3"),
]


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("cone sea marks", [1, 3]),
        ("list the seamarks", [1, 2, 3]),
        ("sea marks with more than 2 lamps", [3]),
        ("sea marks with no lamps", [2]),
        ("top 2 sea marks by lamps", [3, 1]),
        ("disabled sea marks", [2]),
        ("sea marks tagged red", [1, 2]),
        ("sea marks owned by Ines Lind", [3]),
        ("which sea mark was changed most recently", [1]),
        ("the URL of Inner Bar", [2]),
        ("who owns the sea mark Old Wreck", [3]),
        ("sea marks tagged deep", None),
        ("sunk sea marks", None),
        ("which sea mark was painted most recently", None),
        ("the charts of Inner Bar", None),
    ],
)
def test_a_word_picks_rows_only_by_a_column_that_says_so(site, ask, words, expected):
    site.serve(("/api/sea_marks", BUOYS))
    result = ask(words)
    assert ([each["id"] for each in result.data] if result.ok else None) == expected, result.tried


@pytest.mark.parametrize(
    ("words", "is_answered"), [("how many lamps does Outer Reef have", True), ("who deleted Outer Reef", False)]
)
def test_a_things_own_field_counts_for_it_but_a_flag_is_nobody(site, ask, words, is_answered):
    reef = {"id": 4101, "name": "Outer Reef", "lamp_count": 2, "auto_delete": False}
    site.serve(("/api/buoys", [{"id": 4101, "name": "Outer Reef"}]), ("/api/buoys/4101", reef))
    assert ask(words).data == (reef if is_answered else None)


def test_a_text_to_look_for_is_not_respelled(site, ask):
    site.serve(("/api/seamarks?q=reef", BUOYS[:1]), ("/api/seamarks", BUOYS))
    ask("search sea marks for sea marks")
    assert site.requests[0].query == {"q": "sea marks"}


def boat_table(*numbers):
    rows = "".join(f'<tr><td><a href="/boats/{n}">Boat number {n}</a></td><td>{n} tons</td></tr>' for n in numbers)
    return f"<title>Boats</title><main><table><tr><th>Name</th><th>Weight</th></tr>{rows}</table></main>"


def test_a_dashboards_few_rows_are_not_the_list(site, ask):
    boat = "<title>Boat number 7101</title><main><h1>Boat number 7101</h1><p>A sloop with a red hull.</p></main>"
    site.serve(("/dashboard", boat_table(7101, 7102, 7103)), ("/boats/7101", boat))
    result = ask("list the boats")
    assert (result.ok, "get_dashboard" in result.offers[0].command) == (False, True)


def test_my_things_are_those_of_my_account(site, ask):
    site.serve(("/boats", boat_table(7101, 7102, 7103, 7104)), ("/account/boats", boat_table(7101, 7102)))
    assert (ask("my boats").ok, site.requests[-1].path) == (True, "/account/boats")


def test_neither_bare_ids_nor_a_list_within_another_answer_stand_for_the_rows(site, ask):
    roles = {"boat": [{"name": "Skipper"}, {"name": "Mate"}], "pier": [{"name": "Warden"}]}
    site.serve(("/api/boats", BOATS), ("/api/insured-boats", ["x7101"]), ("/api/roles", roles))
    assert ask("insured boats").data == BOATS[:1]
    site.replies["/api/boats"] = Reply({}, 500)
    assert not ask("how many boats are there").ok


def test_a_table_of_names_and_values_is_one_thing(site, ask):
    def sheet(draught):
        rows = f"<tr><td>flag<td>Norway<tr><td>draught<td>{draught} feet<tr><td>rig<td>sloop"
        return f"<title>Boat</title><main><table><thead><tr><th>Field<th>Value<tbody>{rows}</table></main>"

    site.serve(("/boats", boat_table(7101, 7102, 7103)), ("/boats/7101", sheet(4)))
    site.replies["/boats/7102"] = sheet(6)
    assert "6 feet" in str(ask("draught of boat 7102").data)
    assert not ask("beam of boat 7102").ok


def test_mail_is_sent_from_and_to_and_a_plural_is_not_left_to_a_literal_search(site, ask):
    mail = [
        {"id": 4101, "from": "ines@harbour.test", "to": "oskar@harbour.test", "subject": "Invoice 12"},
        {"id": 4102, "from": "oskar@harbour.test", "to": "ines@harbour.test", "subject": "Lost oars"},
    ]
    site.serve(("/api/messages?q=oars", mail[1:]), ("/api/messages", mail))
    site.replies["/api/messages"] = lambda sent: [m for m in mail if sent.query.get("q", "") in str(m)]
    assert ask("messages sent to ines@harbour.test").data == mail[1:]
    assert ask("messages about invoices").data == mail[:1]


def test_a_row_may_have_its_name_under_its_kind_and_services_are_a_kind(site, ask):
    services = [{"Service": "ferry", "Pier": "east"}, {"Service": "tow", "Pier": "west"}]
    site.serve(("/v1/services", services), ("/v1/service/ferry", services[0] | {"Hours": "nine", "Fare": 4}))
    site.replies["/v1/service/tow"] = services[1] | {"Hours": "ten", "Fare": 90}
    assert (ask("list the services").data, ask("fare of the service tow").data["Fare"]) == (services, 90)


def test_a_lists_ids_say_what_its_summaries_are_of(site, ask):
    boats = {"boat_summaries": [{"boat_id": 1, "boat_name": "Marten"}, {"boat_id": 2, "boat_name": "Plover"}]}
    site.serve(("/api/boats", boats), ("/api/boats/1", {"name": "Marten", "trips": [{"to": "Uig"}, {"to": "Oban"}]}))
    site.replies["/api/boats/2"] = {"name": "Plover", "trips": [{"to": "Mull"}]}
    assert ask("trips of Plover").data["trips"] == [{"to": "Mull"}]


def test_a_connections_rows_are_its_nodes_and_all_that_tie_for_first_are_given(site, ask):
    days = {"Marten": "01", "Plover": "09", "Tern": "09"}
    edges = [{"cursor": name, "node": {"name": name, "createdAt": f"2026-03-{day}"}} for name, day in days.items()]
    data = {"boats": {"edges": edges}}
    site.learn(graphql("HomePageBoats", "query HomePageBoats { boats { edges { cursor node { name } } } }", {}, data))
    site.replies = {"/graphql": {"data": data}}
    assert ask("the newest boat").data["data"]["boats"]["edges"] == edges[1:]


def test_the_page_of_the_one_workspace_is_called_what_its_menu_says(site, ask):
    tabs = {"": "Boats", "history": "History", "moor_boats": "Moor", "charts": "Charts"}
    menu = "<nav>" + "".join(f'<a href="/4411/{path}">{label}</a>' for path, label in tabs.items()) + "</nav>"
    pages = [(f"/4411/{path}", menu + boat_table(7101 + n, 7111, 7112)) for n, path in enumerate(tabs)]
    site.serve(*pages)
    assert (ask("list the boats").ok, site.requests[-1].path) == (True, "/4411/")
    site.replies["/4411/"] = Reply({}, 500)
    assert not ask("how many boats are there").ok
