import pytest

from tests.support.learning import by_signature, call, edges, graphql, learned, page, script, signatures
from trodden.engine.templates import fill

BOAT = {"berth": "A4", "length": 12, "flag": "NO"}
MANY_WORDS = ",".join(f'"word{number}"' for number in range(200))


@pytest.mark.parametrize("id_", ["7", "3f2b8c1e-9d4a-4b6f-8a1c-2e5d7f9b0c3a", "9f86d081884c", "2026-03-02"])
def test_plain_ids_are_parameters_by_their_spelling(id_):
    assert signatures(call(f"GET /api/v2/boats/{id_}/crew", [])) == {"GET /api/v2/boats/{}/crew"}


def test_one_sample_is_enough_for_a_name_that_was_handed_out():
    listing = call("GET /api/boats", [{"boat_name": "gull"}, {"boat_name": "tern"}])
    route = by_signature(learned([listing, call("GET /api/boats/gull", BOAT)]))["GET /api/boats/{}"]
    assert route.path == "/api/boats/{boat_name}"
    assert "earlier answer" in route.reasons[0]


def test_siblings_fold_only_if_they_answer_alike():
    visit = [call(f"GET /api/boats/{name}", BOAT) for name in ("gull", "tern")]
    visit += [call("GET /api/boats/stats", {"afloat": 3, "sunk": 0, "laid_up": 1})]
    visit += [call(f"POST /api/engine/{command}", {"ok": True}) for command in ("start", "stop")]
    assert signatures(*visit) == {
        "GET /api/boats/{}",
        "GET /api/boats/stats",
        "POST /api/engine/start",
        "POST /api/engine/stop",
    }


def test_what_follows_an_id_stays_literal():
    visit = [call(f"GET /api/boats/7/{part}", []) for part in ("crew", "trips", "repairs")]
    assert len(signatures(*visit)) == 3


@pytest.mark.parametrize(("sent", "template"), [("charts/north/skaw.txt", "{+}"), ("charts%2Fnorth%2Fskaw.txt", "{}")])
def test_a_value_with_slashes_is_one_parameter(sent, template):
    listing = call("GET /api/files", [{"path": "charts/north/skaw.txt"}, {"path": "notes.txt"}])
    assert f"GET /api/files/{template}" in signatures(listing, call(f"GET /api/files/{sent}", {"size": 3}))


def test_each_operation_on_one_url_is_a_route():
    rpc = [
        call("POST /rpc", {"result": 1}, body={"jsonrpc": "2.0", "id": 1, "method": name})
        for name in ("a.get", "a.set")
    ]
    queries = [graphql(name, f"query {name} {{ id }}", {}, {"id": 1}) for name in ("Boats", "Ports")]
    assert signatures(*rpc, *queries) == {
        "POST /rpc#a.get",
        "POST /rpc#a.set",
        "POST /graphql#Boats",
        "POST /graphql#Ports",
    }


def test_a_scripts_template_corrects_a_call_but_a_generic_one_folds_nothing():
    source = "fetch(`/api/ports/${port}/tides`); fetch(`/api/${resource}/${id}`)"
    visit = [
        call("GET /api/ports/skagen/tides", []),
        call("GET /api/boats/7", BOAT),
        call("GET /api/crews/8", {"a": 1}),
    ]
    assert signatures(script(source), *visit) == {"GET /api/ports/{}/tides", "GET /api/boats/{}", "GET /api/crews/{}"}


def test_a_script_that_names_one_object_makes_no_route_of_it():
    ids = ["@dock/crane:speed", "@dock/gate:hours"]
    source = ";".join(f'fetch("/api/settings/{id_}")' for id_ in ids)
    visit = [
        call("GET /api/settings", [{"id": id_} for id_ in ids]),
        call(f"GET /api/settings/{ids[0]}", {"id": ids[0]}),
    ]
    assert signatures(script(source), *visit) == {"GET /api/settings", "GET /api/settings/{+}"}


def listing_of(*paths):
    rows = "".join(f'<li><a href="/{path}">{path}</a><p>About it.</p></li>' for path in paths)
    return f"<title>Explore</title><main><ul>{rows}</ul></main>"


def test_pages_get_their_templates_from_links_though_inline_scripts_repeat_the_data():
    repository = "<title>ann/charts</title><script>page = {owner: 'ann', name: 'charts'}</script>" + listing_of(
        "ann/charts/issues/1", "ann/charts/issues/2", "ann/charts/issues/3"
    )
    visit = [
        script(f"words = [{MANY_WORDS}]; fetch(`${{repo.link}}/branches/list`)"),
        page("/explore", listing_of("ann/charts", "bob/tides", "cy/logs")),
        page("/ann/charts", repository),
        call("GET /ann/charts/branches/list", {"branches": ["main"]}),
    ]
    assert signatures(*visit) == {"GET /explore", "GET /{}/{}", "GET /{}/{}/branches/list"}


def test_a_word_in_a_titles_prose_is_no_value():
    assert signatures(page("/guides", listing_of("a-1", "b-2", "c-3").replace("Explore", "Sailing guides"))) == {
        "GET /guides"
    }


def test_a_menu_in_every_pages_state_lists_no_data():
    state = (
        '<script type="application/json" id="menu">{"items": [{"name": "site-history"}, {"name": "aging"}]}</script>'
    )
    paths = ("/boats", "/ports", "/crews", "/reports/site-history")
    assert "GET /reports/site-history" in signatures(
        *(page(path, f"{state}<h1>{path[1:3]}</h1><p>Hi.") for path in paths)
    )


@pytest.mark.parametrize("path", ["users/edit/{}", "users/{}/edit"])
def test_a_row_that_links_to_a_form_names_and_feeds_it(path):
    rows = "".join(f'<tr><td><a href="/{path.format(n)}">User {n}</a></td><td>Staff</td></tr>' for n in (4, 5, 6))
    form = "<form method=post><input type=hidden name=revision_id value=5><input name=email></form>"
    visit = [page("/users", f"<table><tr><th>Name</th><th>Role</th></tr>{rows}</table>")]
    site_map = learned([*visit, *(page(f"/{path.format(n)}?next=/users", form) for n in (4, 5))])
    assert by_signature(site_map)[f"GET /{path}"].path == "/" + path.format("{user_id}")
    assert ("GET /users", f"GET /{path}") in edges(site_map, "list_detail")
    assert edges(site_map, "pagination") == {}


@pytest.mark.parametrize(
    ("sent", "template", "values"),
    [
        ("Boats(71)/Trips", "Boats({boat_id})/Trips", {"boat_id": 71}),
        ("Crew('o''hara')", "Crew('{crew_key}')", {"crew_key": "o'hara"}),
        ("Berths(pier='A',place=4)", "Berths(pier='{pier}',place={place})", {"pier": "A", "place": 4}),
        ("boats/71.json", "boats/{boat_id}.json", {"boat_id": 71}),
        ("boats/71:launch", "boats/{boat_id}:launch", {"boat_id": 71}),
        ("boats;flag=NO;year=2020", "boats;flag={flag};year={year}", {"flag": "NO", "year": 2020}),
        ("boats;jsessionid=9F86D081884C", "boats", None),
        ("boats/stats.json", "boats/stats.json", None),
        ("wiki/Mercury(planet)", "wiki/Mercury(planet)", None),
    ],
)
def test_a_parameter_may_be_a_part_of_a_segment(sent, template, values):
    [route] = learned([call(f"GET /api/{sent}", BOAT)]).routes
    assert (route.path, route.examples[0].get("path")) == (f"/api/{template}", values)
    assert values is None or fill(route.path, {name: str(value) for name, value in values.items()}) == f"/api/{sent}"


def test_a_value_cannot_leave_its_part_of_a_segment():
    assert fill("/Boats({id})", {"id": "1,x=2);y"}) == "/Boats(1%2Cx%3D2%29%3By)"


def test_a_name_before_an_extension_comes_from_its_list():
    site = learned(
        [call("GET /api/boats", [{"slug": "gull"}, {"slug": "tern"}]), call("GET /api/boats/gull.json", BOAT)]
    )
    [binding] = edges(site, "list_detail")["GET /api/boats", "GET /api/boats/{}.json"].bindings
    assert binding.slot.name == "slug"


def test_a_number_after_a_collections_name_is_an_id():
    crew = {"name": "Ann", "rank": "mate", "born": 1980}
    visit = [call("GET /port/boat", [BOAT]), call("GET /port/crew", [crew])]
    visit += [call(f"GET /port/{name}{n}", answer) for name, answer in (("boat", BOAT), ("crew", crew)) for n in (1, 3)]
    paths = {route.path for route in learned(visit).live_routes}
    assert paths == {"/port/boat", "/port/boat{boat_id}", "/port/crew", "/port/crew{crew_id}"}


def test_a_name_that_ends_in_a_number_stays_whole():
    assert signatures(*(call(f"GET /api/boats/{name}", BOAT) for name in ("gull", "gull1", "gull2"))) == {
        "GET /api/boats/{}"
    }


def test_a_value_in_one_view_of_an_object_is_one_in_its_others():
    visit = [
        call("GET /api/boats/7/read/log/deck", {"name": "deck", "entries": 4}),
        call("GET /api/boats/7/print/log/deck", {"pages": 2, "paper": "A4"}),
    ]
    assert signatures(*visit) == {"GET /api/boats/{}/read/log/{}", "GET /api/boats/{}/print/log/{}"}


def test_a_files_name_stays_whole():
    listing = call("GET /api/files", [{"name": "2020.json"}, {"name": "notes.txt"}])
    assert "GET /api/files/{}" in signatures(listing, call("GET /api/files/2020.json", BOAT))


@pytest.mark.parametrize("word", ["_info", "$count", "newest"])
def test_a_fixed_word_beside_ids_is_its_own_route_though_it_is_answered_alike(word):
    visit = [call(f"GET /api/boats/{each}", BOAT) for each in (71, 72, word)]
    assert signatures(*visit) == {"GET /api/boats/{}", f"GET /api/boats/{word}"}


def screen(title, layout, menu=""):
    blocks = "".join(f'<div class="{layout}-{part}"><p>Some words about {title}.</p></div>' for part in "abcdefghij")
    return f"<title>{title}</title><nav>{menu}</nav><main><h1>{title}</h1>{blocks}</main>"


def test_articles_of_one_layout_are_one_route_though_the_menu_has_them():
    menu = '<a href="/about">About</a><a href="/contact">Contact</a><a href="/tides">Tides</a>'
    layouts = {"about": "text", "contact": "text", "tides": "chart"}
    visit = [page(f"/{name}", screen(name.title(), layout, menu)) for name, layout in layouts.items()]
    assert {route.path for route in learned(visit).routes} == {"/{slug}", "/tides"}


def test_screens_that_differ_are_not_folded_though_a_list_links_to_them():
    names = ("crew", "fuel", "tides")
    cards = "".join(f'<li><a href="/admin/{name}">Look after the {name}</a> <b>Daily</b></li>' for name in names)
    visit = [page("/admin", f"<main><ul>{cards}</ul></main>")]
    visit += [page(f"/admin/{name}", screen("Harbour office", name)) for name in names]
    assert signatures(*visit) == {"GET /admin", *(f"GET /admin/{name}" for name in names)}


def test_parameters_are_named_for_what_they_are():
    visit = [call("GET /api/repos", [{"full_name": "ann/notes"}, {"full_name": "bob/charts"}])]
    visit += [call(f"GET {path}", BOAT) for path in ("/repo/ann/notes", "/2024/06/28", "/page/2", "/cells/41/52")]
    assert {route.path for route in learned(visit).routes} == {
        "/api/repos",
        "/repo/{owner}/{repo}",
        "/{year}/{month}/{day}",
        "/page/{page}",
        "/cells/{cell_id}/{id}",
    }


def test_a_user_who_is_called_like_the_applications_folder_makes_it_no_parameter():
    visit = [page("/admin/", "<title>Home</title><main><h1>admin</h1><p>Welcome back to the harbour.</p></main>")]
    visit += [call(f"GET /admin/{kind}", {kind: [BOAT]}) for kind in ("boats", "piers", "crews")]
    assert "GET /admin/boats" in signatures(*visit)


def test_numbered_slugs_are_values_in_a_menu_too_and_the_word_between_two_is_fixed():
    menu = '<a href="/fleet/tugs-1">Tugs</a><a href="/fleet/ferries-2">Ferries</a>'
    boats = ("Old gull 4", "Red tern 5", "Big skua 6")
    links = (f'<a href="/fleet/tugs-1/boat/{each.lower().replace(" ", "-")}">{each[:-2]}</a>' for each in boats)
    listing = f"<ul>{''.join(f'<li>{link}<p>About it.</p>' for link in links)}</ul></main>"
    fleet = screen("Fleet", "text", menu).replace("</main>", listing)
    visit = [page("/fleet/tugs-1", fleet), page("/fleet/ferries-2", fleet)]
    assert signatures(*visit, page("/fleet/tugs-1/boat/old-gull-4", screen("Old gull", "boat", menu))) == {
        "GET /fleet/{}",
        "GET /fleet/{}/boat/{}",
    }


def test_an_id_does_not_begin_a_path_though_no_script_knows_the_word_after_it():
    source = f"words = [{MANY_WORDS}]; fetch(`/api/boats/${{id}}`)"
    assert signatures(script(source), call("GET /api/boats/7/sail-types", [])) == {
        "GET /api/boats/{}",
        "GET /api/boats/{}/sail-types",
    }
