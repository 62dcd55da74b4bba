import pytest

from tests.support.sharing import route, site_map
from trodden.model.route import Param
from trodden.ranking import RouteIndex, read_intent
from trodden.ranking.routes import rank_routes
from trodden.store.sites import save_site


@pytest.mark.parametrize(
    ("intent", "name"),
    [
        ("open orders", "list_orders"),
        ("details of one order", "get_order"),
        ("what do people say in reviews", "list_product_reviews"),
        ("customer email and phone", "get_customer"),
        ("put a tent in the cart", "create_cart_item"),
        ("order invoice", "get_order_invoice"),
    ],
)
def test_the_shops_routes_are_found_by_peoples_words(trodden, learned_shop, intent, name):
    assert trodden.json("resolve", "--intent", intent, "--url", learned_shop.url)["routes"][0]["name"] == name
    assert learned_shop.requests == []


def test_a_wish_to_look_is_never_offered_a_write(workspace, learned_shop):
    assert {match.route.effect for match in rank_routes(workspace, "show my cart", learned_shop.url).matches} == {
        "read"
    }


def test_resolve_says_what_is_within_reach(trodden, learned_shop):
    def reach(*flags):
        return trodden.json("resolve", "--intent", "product reviews", "--url", learned_shop.url, *flags)["routes"][0][
            "reach"
        ]

    assert (reach()["state"], reach()["missing"], reach("-p", "slug")["state"]) == ("lookup", ["slug"], "ready")


def test_without_a_url_every_site_is_searched_and_nonsense_fits_none(workspace):
    for site, things in (("ports.test", "tides"), ("rail.test", "departures")):
        save_site(workspace, site_map(route(f"GET /api/{things}", [{"at": ""}], site=site)))
    assert rank_routes(workspace, "list departures").matches[0].route.site == "rail.test"
    assert rank_routes(workspace, "sourdough recipes").fit == "none"


def names_for(intent, *routes):
    return [match.route.name for match in RouteIndex(site_map(*routes).routes).rank(read_intent(intent))]


@pytest.mark.parametrize(
    ("intent", "writes"),
    [
        ("escalate this ticket", {"/tickets/{id}/escalate"}),
        ("please snooze the ticket", {"/tickets/{id}/state"}),
        ("explain this ticket", set()),
        ("check the ticket", set()),
        ("snooze times of tickets", set()),
        ("tickets the team has", set()),
    ],
)
def test_a_sites_own_verb_asks_for_the_write_that_has_it(intent, writes):
    inputs = [Param(place="body", name=name) for name in ("snooze", "check")]
    site = site_map(
        route("GET /tickets/{id}", {"id": 1}),
        route("POST /tickets/{id}/escalate"),
        route("POST /tickets/{id}/state", params=inputs),
    )
    matches = RouteIndex(site.routes).rank(read_intent(intent))
    assert {match.route.path for match in matches if match.route.role == "write"} == writes


def test_a_route_is_found_by_a_name_that_it_was_called_with():
    called = route("GET /a/{name}", {"id": 1}, examples=({"path": {"name": "night-crossing"}},))
    assert len(names_for("the night crossing", called, route("GET /b/{name}", {"id": 1}))) == 1


def test_a_list_that_takes_a_text_is_a_search():
    ports = route("GET /ports", [{"id": 1}], params=[Param(place="query", name="q")])
    assert names_for("find something", ports, route("GET /ships", [{"id": 1}])) == ["list_ports"]


def test_a_wish_for_many_prefers_a_thing_with_rows_in_it():
    count = route("GET /ships/{id}", {"name": "", "cabins": 3}, seen=4)
    rows = route("GET /ferries/{id}", {"name": "", "cabins": [{"name": ""}]})
    assert names_for("list the cabins", count, rows) == ["get_ferry", "get_ship"]


@pytest.mark.parametrize(
    ("intent", "wants_list"),
    [("show this ship", False), ("in this port, which ships", True), ("crew on this ship", None)],
)
def test_a_place_does_not_say_how_many_things_are_wanted(intent, wants_list):
    assert read_intent(intent).wants_list is wants_list


@pytest.mark.parametrize(
    ("intent", "is_about_one"),
    [
        ("the crew of a ship", True),
        ("where is this ship", True),
        ("a list of ships", None),
        ("ships that sank", None),
        ("ship 42", None),
        ("where is the Endurance", None),
        ("which ships can I board", False),
    ],
)
def test_the_wording_says_whether_one_thing_is_meant(intent, is_about_one):
    assert read_intent(intent).is_about_one is is_about_one


@pytest.mark.parametrize(
    "of_one",
    [
        route("GET /ships/{id}/repairs", [{"id": 1}]),
        route("GET /ships/repairs", [{"id": 1}], params=[Param(place="query", name="ship_id", required=True)]),
    ],
    ids=["path", "query"],
)
def test_a_route_that_needs_a_thing_is_for_an_intent_about_one(of_one):
    of_all = route("GET /yard/repairs", [{"id": 1}])
    index = RouteIndex(site_map(of_one, of_all).routes)

    def best(intent):
        return index.rank(read_intent(intent))[0].route.path

    assert (best("repairs to this hull"), best("repairs to hulls")) == (of_one.path, of_all.path)


def test_a_pages_address_may_supply_the_thing():
    index, intent = RouteIndex(site_map(route("GET /ships/{id}/crew", [{"id": 1}])).routes), read_intent("the crew")
    assert index.rank(intent, "https://ports.test/ships/7")[0].score > index.rank(intent)[0].score


@pytest.mark.parametrize(("intent", "first"), [("recent crew", "/b/crew"), ("last name of the crew", "/a/crew")])
def test_a_question_of_time_prefers_an_answer_with_a_time(intent, first):
    site = site_map(route("GET /a/crew", [{"rank": ""}], seen=9), route("GET /b/crew", [{"start_date": ""}]))
    assert RouteIndex(site.routes).rank(read_intent(intent))[0].route.path == first


def test_a_route_is_found_by_the_kind_of_thing_that_it_holds(workspace):
    holds = route("GET /api/board", {"sailings": [{"id": 1, "name": ""}]})
    counts = route("GET /api/ships", [{"id": 1, "sailings": 3}], seen=9)
    site = site_map(holds, counts)
    save_site(workspace, site)
    assert RouteIndex(site.routes).rank(read_intent("sailings"))[0].route.path == counts.path
    assert rank_routes(workspace, "sailings", site.site).matches[0].route.path == holds.path


def test_the_planners_synonyms_find_a_route_without_a_model():
    assert names_for("pictures", route("GET /images", [{"id": 1}]), route("GET /ships", [{"id": 1}])) == ["list_images"]
