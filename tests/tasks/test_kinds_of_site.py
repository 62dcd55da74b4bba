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
