"""Some sites make up an object, or a page, for any id."""

from dataclasses import replace

import pytest

from tests.support.learning import call, page


def made_up(request):
    return {"id": request.path.rpartition("/")[2], "tabs": []}


@pytest.mark.parametrize(("name", "ok"), [("empty-one", True), ("~", True), ("nonsense-7", False)])
def test_a_placeholder_is_checked_against_the_list(site, name, ok):
    spaces = {"spaces": [{"id": "main-desk"}, {"id": "empty-one"}]}
    routes = site.learn(call("GET /spaces", spaces), call("GET /spaces/main-desk", {"id": "main-desk", "tabs": ["a"]}))
    site.replies |= {"/spaces": spaces, "*": made_up}
    assert site.run(routes["GET /spaces/{}"], {"space_id": name}).ok == ok


def test_a_placeholder_is_checked_against_a_list_that_needs_no_input(site):
    spaces = {"spaces": [{"id": "main-desk"}, {"id": "side-desk"}]}
    routes = site.learn(
        call("GET /spaces", {"spaces": spaces["spaces"][:1]}),
        call("GET /spaces/main-desk", {"id": "main-desk", "tabs": ["a"]}),
        call("GET /floors/4101/spaces", spaces),
        call("GET /floors/4102/spaces", spaces),
        call("GET /spaces/side-desk", {"id": "side-desk", "tabs": ["b"]}),
    )
    recipes, id_ = routes["GET /spaces/{}"].site.map.recipes, routes["GET /spaces/{}"].route.id
    [space] = recipes[id_].inputs
    by_floor_first = sorted(space.lists, key=lambda each: recipes[each.route].path)
    assert len(by_floor_first) == 2
    recipes[id_] = replace(recipes[id_], inputs=(replace(space, lists=tuple(by_floor_first)),))
    site.replies |= {"/spaces": spaces, "*": made_up}
    assert site.run(routes["GET /spaces/{}"], {"space_id": "nonsense-7"}).error.code == "not_found"


@pytest.mark.parametrize(
    ("answer", "ok"),
    [
        (lambda id_: {"tabs": [], "about": {"id": id_}}, False),
        (lambda id_: {"tabs": [], "about": {"id": id_, "made": "today"}}, True),
        (lambda id_: {"tabs": [], "about": {"id": id_}} if id_ == "4109" else None, True),
    ],
)
def test_where_no_list_tells_an_id_that_nothing_has_is_tried(site, answer, ok):
    desk = {"id": "4101", "tabs": ["a"], "about": {"id": "4101", "made": "May"}}
    route = site.learn(call("GET /desk?id=4101", desk | {"id": None}))["GET /desk"]
    site.replies["/desk"] = lambda request: answer(request.query["id"])
    assert site.run(route, {"id": "4109"}).ok == ok


@pytest.mark.parametrize(("name", "ok"), [("side-desk", True), ("nonsense-7", False)])
def test_a_chart_with_nothing_in_it_is_checked_against_the_list(site, name, ok):
    spaces = {"spaces": [{"id": "main-desk"}, {"id": "side-desk"}]}
    visits = [{"day": "Monday", "guests": ["Ann"]}]
    route = site.learn(call("GET /spaces", spaces), call("GET /visits?space_id=main-desk", visits))["GET /visits"]
    site.replies |= {"/spaces": spaces, "/visits": [{"day": "Monday", "guests": []}]}
    assert site.run(route, {"space_id": name}).ok == ok


def topic(name, text):
    search = "<form action=/suche><input name=q></form>"
    return f"<title>{name}</title>{search}<main><h1>{name}</h1><div class=body>{text}</div></main>"


@pytest.mark.parametrize(("name", "ok"), [("beans", True), ("squash", True), ("turnips", False), ("leeks", False)])
def test_a_page_that_says_missing_with_a_200_fails_in_any_language(site, name, ok):
    texts = {"beans": "Im Mai säen.", "leeks": "Tief pflanzen."}
    route = site.learn(*(page(f"/wiki?id={each}", topic(each, text)) for each, text in texts.items()))["GET /wiki"]
    now = {"beans": texts["beans"], "squash": "Braucht Platz."}
    site.replies["/wiki"] = lambda request: topic(id_ := request.query["id"], now.get(id_, f"{id_} gibt es nicht."))
    result = site.run(route, {"id": name})
    assert (result.ok, result.requests) == (ok, 1 if name == "beans" else 2)


def test_a_blank_object_that_the_list_lacks_is_real_if_the_site_refuses_unknown_ids(site):
    spaces = {"spaces": [{"id": "main-desk"}, {"id": "side-desk"}]}
    routes = site.learn(call("GET /spaces", spaces), call("GET /spaces/main-desk", {"id": "main-desk", "tabs": ["a"]}))
    site.replies |= {"/spaces": spaces, "/spaces/old-desk": {"id": "old-desk", "tabs": []}}
    assert site.run(routes["GET /spaces/{}"], {"space_id": "old-desk"}).ok


def test_a_switch_is_not_varied_with_the_id(site):
    spaces, desk = {"spaces": [{"id": "main-desk"}, {"id": "side-desk"}]}, {"id": "main-desk", "tabs": ["a"]}
    routes = site.learn(call("GET /spaces", spaces), *(call(f"GET /spaces/main-desk?hash={n}", desk) for n in (0, 1)))
    site.replies |= {"/spaces": spaces, "/spaces/old-desk": {"id": "old-desk", "tabs": []}}
    assert site.run(routes["GET /spaces/{}"], {"space_id": "old-desk", "hash": "0"}).ok
    assert {each.query.get("hash") for each in site.requests} == {"0", None}


def test_an_object_that_is_only_its_id_fails_though_the_recorded_one_was_as_blank(site):
    route = site.learn(call("GET /desk?id=main", {"tabs": [], "pins": [], "about": {"id": "main"}}))["GET /desk"]
    site.replies["*"] = lambda request: {"tabs": [], "pins": [], "about": {"id": request.query["id"]}}
    result = site.run(route, {"id": "side"})
    assert (result.error and result.error.code, result.requests) == ("not_found", 2)


def test_a_time_that_was_never_set_is_a_blank(site):
    spaces, desk = {"spaces": [{"id": "main-desk"}]}, {"access": "private", "made": "2026-03-01T09:00:00Z", "tags": {}}
    routes = site.learn(call("GET /spaces", spaces), call("GET /spaces/main-desk", desk | {"id": "main-desk"}))
    unset = desk | {"made": "0001-01-01T00:00:00Z"}
    site.replies |= {"/spaces": spaces, "*": lambda request: unset | {"id": request.path.rpartition("/")[2]}}
    assert site.run(routes["GET /spaces/{}"], {"space_id": "nonsense-7"}).error.code == "not_found"
