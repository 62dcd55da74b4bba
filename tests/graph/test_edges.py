import json
from urllib.parse import quote

import pytest

from tests.support.learning import by_signature, call, edges, graphql, learned
from trodden.graph.plans import plan_for

BOATS = [{"id": number, "name": f"Boat {number}"} for number in range(1, 5)]


def test_a_small_id_needs_a_name_that_agrees():
    visit = [call("GET /api/boats", {"boats": BOATS}), call("GET /api/boats/2", BOATS[1]), call("GET /api/ports/3", {})]
    site_map = learned(visit)
    [(pair, edge)] = edges(site_map, "list_detail").items()
    assert pair == ("GET /api/boats", "GET /api/boats/{}")
    assert [(str(each.source), str(each.slot)) for each in edge.bindings] == [("body boats[].id", "path boat_id")]
    assert plan_for(site_map.recipes, edge.consumer) == [edge.producer]


@pytest.mark.parametrize(
    "detail",
    [
        lambda: graphql("Boat", "query Boat($boatId: ID) { id }", {"boatId": "bt_91c2a7"}, {}),
        lambda: call("POST /api/trips/search", [], body={"where": {"boat": ["bt_91c2a7"]}}),
        lambda: call(f"GET /api/trips?where={quote(json.dumps({'boat': 'bt_91c2a7'}))}", []),
    ],
    ids=["variable", "body", "encoded query"],
)
def test_an_id_is_followed_into_any_slot(detail):
    site_map = learned([call("GET /api/boats", [{"id": "bt_91c2a7"}, {"id": "bt_55e0b3"}]), detail()])
    assert [producer for producer, _ in edges(site_map, "list_detail")] == ["GET /api/boats"]


@pytest.mark.parametrize(
    ("visit", "style", "slot"),
    [
        (lambda: [call(f"GET /api/boats?skip={n}&take=4", BOATS) for n in (0, 4)], "offset", "query skip"),
        (
            lambda: [call("POST /api/boats/search", BOATS[n - 1 :: 2], body={"page": n}) for n in (1, 2)],
            "page",
            "body page",
        ),
        (
            lambda: [call("GET /api/boats", BOATS, answers_with={"link": '</api/boats?a=4>; rel="next"'})],
            "link",
            "None",
        ),
        (
            lambda: [
                graphql("Boats", "query Boats { id }", {"after": after}, {"boats": {"nodes": BOATS, "endCursor": end}})
                for after, end in ((None, "Y3Vyc29yOjQ"), ("Y3Vyc29yOjQ", "Y3Vyc29yOjg"))
            ],
            "cursor",
            "body after",
        ),
    ],
)
def test_each_style_of_paging(visit, style, slot):
    [edge] = edges(learned(visit()), "pagination").values()
    assert (edge.paging.style, str(edge.paging.slot)) == (style, slot)


def test_a_login_that_ends_in_a_redirect():
    cookie = "session=k3J9xQ2mV8pL5tR7wZ1n"
    headers = {"location": "/", "set-cookie": f"{cookie}; HttpOnly"}
    login = call("POST /login", body="user=ann&password=sesame", status=302, answers_with=headers)
    site_map = learned([login, call("GET /api/boats", BOATS, headers={"cookie": cookie})])
    assert list(edges(site_map, "auth")) == [("POST /login", "GET /api/boats")]
    assert {each.kind for each in by_signature(site_map)["POST /login"].credentials} == {"username", "password"}


@pytest.mark.parametrize(("server_sets_it", "source"), [(False, "body access_token"), (True, "cookie session")])
def test_a_cookie_that_the_page_copies_from_the_logins_answer(server_sets_it, source):
    token = "k3J9xQ2mV8pL5tR7wZ1n"
    headers = {"set-cookie": f"session={token}"} if server_sets_it else {}
    typed = {"user": "ann", "password": "sesame"}
    login = call("POST /login", {"access_token": token}, body=typed, answers_with=headers)
    site_map = learned([login, call("GET /api/boats", BOATS, headers={"cookie": f"session={token}"})])
    (binding,) = edges(site_map, "auth")["POST /login", "GET /api/boats"].bindings
    assert (str(binding.source), str(binding.slot)) == (source, "cookie session")
