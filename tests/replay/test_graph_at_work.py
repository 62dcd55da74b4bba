import json

import pytest

from tests.support.scripted_site import Reply, param
from trodden.model.edges import Source
from trodden.model.errors import BadInput
from trodden.model.route import Slot
from trodden.replay.call import CallOptions
from trodden.replay.prefetch import prefetch_details
from trodden.replay.result import Pages

PEOPLE = [{"id": 1, "name": "Ann Lee"}, {"id": 2, "name": "Bob Lee"}, {"id": 3, "name": "Cy Orr"}]


def test_every_style_of_paging_reaches_the_end(call, learned_shop):
    data = learned_shop.data

    def whole(signature, inputs=None):
        outcome = call(signature, inputs, all_pages=True)
        assert outcome.pages.stopped == "end"
        return outcome.data

    assert [each["slug"] for each in whole("GET /api/products")["items"]] == list(data.products)
    assert [each["id"] for each in whole("GET /api/orders")["orders"]] == list(data.orders)
    assert [each["id"] for each in whole("GET /api/customers")] == list(data.customers)
    assert whole("GET /api/products/{}/reviews", {"slug": "cirrus-tarp"})["reviews"] == data.reviews["cirrus-tarp"]
    assert [each["id"] for each in whole("POST /graphql#Stores")["data"]["stores"]["nodes"]] == list(data.stores)
    assert sum(map(len, whole("GET /guides")["records"].values())) == len(data.guides)


@pytest.mark.parametrize(
    ("answer", "items", "pages"),
    [
        (lambda cursor: {"items": [cursor], "next": cursor + "x"}, ["", "x", "xx"], Pages(3, "bound")),
        (
            lambda cursor: {"items": [cursor, 1], "next": "" if cursor == "z" else "x"},
            ["", 1, "x", 1],
            Pages(2, "loop"),
        ),
        (lambda cursor: Reply({}, 500) if cursor else {"items": [1], "next": "x"}, [1], Pages(1, "error")),
        (
            lambda cursor: {"items": [2, 3], "next": None} if cursor else {"items": [1, 2], "next": "2"},
            [1, 2, 3],
            Pages(2, "end"),
        ),
    ],
)
def test_paging_says_why_it_stopped(site, answer, items, pages):
    site.replies["/feed"] = lambda request: answer(request.query.get("cursor", ""))
    route = site.route("GET /feed", param("query", "cursor", required=False))
    site.pages(route, "cursor", "cursor", next=Source("body", ("next",)), items=("items",))
    outcome = site.call(route, all_pages=True, max_pages=3)
    assert (outcome.data["items"], outcome.pages, outcome.ok) == (items, pages, pages.stopped == "end")


def test_a_site_that_caps_its_page_size_is_still_read_whole(site):
    site.replies["/rows"] = lambda request: list(range(5))[int(request.query["offset"]) :][:2]
    route = site.route("GET /rows", param("query", "offset", 0), param("query", "limit", 2))
    site.pages(route, "offset", "offset", size=Slot("query", "limit"), items=())
    assert site.call(route, {"limit": 100}, all_pages=True).data == [0, 1, 2, 3, 4]


def test_a_next_link_to_another_origin_is_not_followed(site, other_site):
    site.replies["/rows"] = Reply([1], headers={"link": f'<{other_site.url}/rows>; rel="next"'})
    outcome = site.call(site.route("GET /rows"), all_pages=True)
    assert (outcome.data, outcome.pages, other_site.requests) == ([1], Pages(1, "error"), [])


@pytest.fixture
def person(site):
    site.replies |= {"/people": PEOPLE} | {f"/people/{each['id']}": each for each in PEOPLE}
    people = site.route("GET /people", like=PEOPLE)

    def route(method):
        consumer = site.route(f"{method} /people/{{person_id}}", param("path", "person_id", 1))
        site.flows(people, ("[]", "id"), consumer, Slot("path", "person_id"))
        return consumer

    return route


@pytest.mark.parametrize(
    "inputs", [{"person_id": "cy orr"}, {"person_id": "Orr"}, {"person": "Cy Orr"}, {"name": "Cy Orr"}]
)
def test_a_name_stands_for_an_id(site, person, inputs):
    outcome = site.call(person("GET"), inputs)
    assert (outcome.data, outcome.assumed) == (PEOPLE[2], {"person_id": 3})


@pytest.mark.parametrize(("names", "ids"), [("Cy Orr", [3]), (["Ann Lee", "Cy Orr"], [1, 3])])
def test_names_stand_for_a_list_of_ids(site, names, ids):
    site.replies |= {"/people": PEOPLE, "/crews": {"ok": True}}
    crew = site.route("POST /crews", param("body", "members", [2]), encoding="json")
    site.flows(site.route("GET /people", like=PEOPLE), ("[]", "id"), crew, Slot("body", "members", ("[]",)))
    site.call(crew, {"members": names}, approve=True)
    assert json.loads(site.sent("POST")[0].body) == {"members": ids}


@pytest.mark.parametrize(("inputs", "ids"), [({}, [1, 2, 3]), ({"person_id": "Lee"}, [1, 2])])
def test_where_several_fit_the_caller_gets_the_choices(site, person, inputs, ids):
    [missing] = site.call(person("GET"), inputs).missing
    assert [(choice.value, choice.label) for choice in missing.choices] == [(n, PEOPLE[n - 1]["name"]) for n in ids]


def test_an_unknown_name_or_id_finds_nothing(site, person):
    route = person("GET")
    with pytest.raises(BadInput, match="goes by that name"):
        site.call(route, {"person_id": "Dee"})
    assert site.call(route, {"person_id": "99"}).error.code == "not_found"


def test_a_write_takes_a_whole_name_but_neither_a_part_nor_the_only_object(site, person):
    route = person("DELETE")
    assert site.call(route, {"person_id": "Orr"}, approve=True).status == "input_required"
    site.replies["/people"] = PEOPLE[2:]
    assert site.call(route, approve=True).status == "input_required"
    assert site.call(route, {"person_id": "Cy Orr"}, approve=True).ok
    assert [request.path for request in site.requests if request.method == "DELETE"] == ["/people/3"]


def test_names_are_found_on_later_pages_and_in_links(call):
    assert call("GET /api/products/{}", {"slug": "Juniper Jacket"}).data["slug"] == "juniper-jacket"
    assert call("POST /graphql#Store", {"id": "Greystone"}).data["data"]["store"]["town"] == "Greystone"
    assert "Mending a torn tarp" in call("GET /guides/{}", {"slug": "Mending a torn tarp"}).data["title"]
    assert call("GET /api/products/{}", {"slug": "no-such-thing"}).error.code == "not_found"


@pytest.mark.parametrize(
    ("signature", "first"), [("GET /api/products", "Alder Tent"), ("GET /guides", "Pitching in high wind")]
)
def test_the_details_of_a_list_are_prefetched(call, locate, workspace, signature, first):
    details = prefetch_details(workspace, locate(signature), call(signature).data, {}, limit=2, options=CallOptions())
    assert [detail.outcome.ok for detail in details] == [True, True]
    assert details[0].label == first
    assert first in str(details[0].outcome.data)
