"""Tasks on small sites that are built in ways which the sample shop is not."""

import pytest

from tests.support.learning import call, page

BOATS = [
    {"id": 7101, "name": "Marten", "owner": "ines", "skipper": "oskar", "insured": "Yes"},
    {"id": 7102, "name": "Plover", "owner": "oskar", "skipper": "ines", "insured": "No"},
]


@pytest.fixture
def ask(ask, site):
    return lambda words: ask(words, site.url, may_browse=False)


def serve(site, *answers):
    """Learn these calls, each a target and its answer, and go on giving the last answer for each path."""
    site.learn(
        *(page(target, each) if isinstance(each, str) else call(f"GET {target}", each) for target, each in answers)
    )
    site.replies = {target.partition("?")[0]: each for target, each in answers}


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
    serve(site, ("/api/boats", BOATS))
    result = ask(words)
    assert (result.data if result.ok else None) == expected, result.tried


def test_a_name_is_found_in_the_group_that_holds_a_rows_fields(site, ask):
    rows = [{"info": {"boat_id": each["id"], "boat_name": each["name"]}, "crew": []} for each in BOATS]
    serve(site, ("/api/boats", {"boats": rows}), ("/api/trips?boat_id=7101", [{"to": "Skye"}, {"to": "Mull"}]))
    assert ask("trips of Plover").ok
    assert site.requests[-1].query == {"boat_id": "7102"}


def test_a_lists_size_is_sent_though_it_varied(site, ask):
    serve(site, ("/api/boats?max_results=1", BOATS[:1]), ("/api/boats?max_results=50", BOATS))
    assert ask("list the boats").data == BOATS
    assert site.requests[-1].query == {"max_results": "50"}


def test_sought_text_goes_into_the_recorded_expression_only_if_it_needs_no_escaping(site, ask):
    serve(site, ("/api/boats?filter=name+like+'%25Mar%25'", BOATS[:1]), ("/api/boats", BOATS))
    assert ask("search boats for Plover").ok
    assert site.requests[-1].query == {"filter": "name like '%Plover%'"}
    ask('search boats for "O\'Hara"')
    assert not any("Hara" in each.target for each in site.requests)


def test_one_route_serves_each_of_its_collections(site, ask):
    piers = [{"id": 31, "depth": "deep", "town": "Oban"}, {"id": 32, "depth": "tidal", "town": "Uig"}]
    serve(site, ("/items/boats", BOATS), ("/items/piers", piers))
    assert ask("piers in Uig").data == piers[1:]


def test_a_link_to_my_things_does_not_answer_for_all_of_them(site, ask):
    rows = "".join(
        f'<tr><td><a href="/boats/{n}">Boat number {n}</a></td><td>{n} tons</td></tr>' for n in range(7101, 7106)
    )
    html = f"""<title>Boats</title><nav><a href="/boats">All</a> <a href="/boats?owner=7">My boats</a></nav>
        <main><h1>Boats</h1><table><tr><th>Name</th><th>Weight</th></tr>{rows}</table></main>"""
    serve(site, ("/boats", html), ("/boats?owner=7", html))
    assert (ask("list the boats").inputs.get("owner"), ask("list my boats").inputs.get("owner")) == (None, "7")


def test_an_input_that_says_which_kind_to_list_takes_the_kind_that_is_asked_for(site, ask):
    ferries = [{"id": 7103, "name": "Isle of Mull", "type": "ferry"}, {"id": 7104, "name": "Lewis", "type": "ferry"}]
    boats = [each | {"type": "boat"} for each in BOATS]
    serve(site, ("/api/fleet?type=boat", boats), ("/api/fleet?type=ferry", ferries))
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
    serve(site, ("/api/boats", boats), ("/api/jobs", JOBS))
    result = ask(words)
    assert ([each["jobid"] for each in result.data] if result.ok else None) == expected, result.tried


def test_an_offer_has_the_conditions_that_were_understood(site, ask):
    serve(site, ("/api/jobs", JOBS))
    assert ask("urgent jobs of Ines Roe").offers[0].command.endswith("list_jobs --where 'assignee=Ines Roe'")
    assert ask("what did Oskar Lind forget").offers[0].where == ("assignee=Oskar Lind",)


def test_a_name_may_be_in_two_columns(site, ask):
    crew = [
        {"first_name": "Ines", "last_name": "Roe", "address": "ines@harbour.test"},
        {"first_name": "Ines", "last_name": "Lind", "address": "lind@harbour.test"},
    ]
    serve(site, ("/api/sailors", crew))
    assert ask("the sailor Ines Lind").data == crew[1:]


def test_the_one_workspace_of_a_visit_is_assumed_and_named(site, ask):
    lists = [(f"/api/harbours/4411/{kind}", {kind: BOATS}) for kind in ("boats", "ferries", "tugs", "barges")]
    serve(site, *lists)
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
    serve(site, ("/yards", listing), ("/yards/north", yard("north", "<p>It dries out at low water.</p>")))
    site.replies["/yards/south/cranes"] = yard("south", "<p>The old derrick lifts nine tons.</p>")
    assert "nine tons" in ask("cranes of South Quay").data
    assert not ask("broken cranes of South Quay").ok
