import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from tests.support.signatures import route
from trodden.indexer.describe import describe

ITEM = {"id": 7, "price": 4.5, "stock": 3, "image_url": "/7.png"}
ITEMS = {"items": [ITEM], "total": 1, "next_cursor": "x"}


@pytest.mark.parametrize(
    ("given_route", "name", "description"),
    [
        (route("GET /api/v1/items/{item_id}", {"data": ITEM}), "get_item", "One item, with its price and stock."),
        (
            route("GET /api/items", ITEMS, query=["limit", "cursor", "category"]),
            "list_items",
            "The items, each with its price and stock. Filter by category.",
        ),
        (route("GET /dags/{dag_id}/dagRuns"), "list_dag_runs", "The runs of a dag."),
        (route("GET /{owner}/{repo}/issues/{number}"), "get_repo_issue", "One issue of a repo."),
        (route("GET /calendar/{room_id}"), "get_room_calendar", "The calendar of a room."),
        (route("GET /users/by-name/{name}"), "get_user_by_name", "One user by name."),
        (route("GET /orders/new", kind="page"), "get_new_order_form", "The new order form."),
        (route("GET /users/me"), "get_current_user", "The current user."),
        (route("GET /status.json"), "get_status", "The status."),
        (route("GET /", kind="page"), "get_home_page", "The home page."),
        (route("GET /events", kind="socket"), "watch_events", "A live stream of events."),
        (
            route("POST /products/search", body=["q"], role="read"),
            "search_products",
            "Search products. Filter by keyword.",
        ),
        (route("POST /orders/count", role="read"), "count_orders", "The number of orders."),
        (route("POST /order_items", body=["quantity"]), "create_order_item", "Create an order item. Takes quantity."),
        (route("POST /orders/{id}/cancel"), "cancel_order", "Cancel an order."),
        (route("GET /items/{id}/delete", role="write"), "delete_item", "Delete an item."),
        (route("PATCH /addresses/{id}"), "update_address", "Update an address."),
        (route("POST /session", body=["user", "password"]), "sign_in", "Sign in."),
        (route("GET /logout", role="write"), "sign_out", "Sign out."),
        (route("POST /graphql#ProductReviewsQuery", role="read"), "list_product_reviews", "The product reviews."),
        (route("POST /rpc#host.delete"), "delete_host", "Delete the host."),
    ],
    ids=lambda value: getattr(value, "signature", ""),
)
def test_names_and_descriptions(given_route, name, description):
    [described] = describe([given_route])
    assert (described.name, described.description) == (name, description)


def names(*routes):
    return [described.name for described in describe(routes)]


def test_a_seen_route_gets_the_plain_name():
    assert names(route("GET /v1/items", seen=0), route("GET /api/v2/items"), route("GET /items", kind="page")) == [
        "list_items_v1",
        "list_items",
        "list_items_page",
    ]


def test_a_name_is_kept_unless_it_is_taken():
    routes = route("GET /goods", name="listItems"), route("GET /items"), route("GET /wares", name="list_items", seen=0)
    assert names(*routes) == ["list_items", "list_items_2", "list_wares"]


def test_private_fields_make_no_difference():
    plain = route("GET /items/{id}", ITEM)
    used = replace(
        plain, examples=({"path": {"id": "ann"}},), page_words=("ann",), page_urls=("https://a.example/ann",)
    )
    assert describe([used])[0].description == describe([plain])[0].description
    assert names(used) == names(plain)


SEGMENTS = st.sampled_from(
    ["api", "items", "new", "{id}", "{item_id}", "{}", "search", "7", "é", "商品", "x" * 90, "by", ""]
)
SIGNATURES = st.tuples(
    st.sampled_from(["GET", "POST", "PUT", "*"]), st.lists(SEGMENTS, max_size=4), st.sampled_from(["", "#Query", "#_"])
).map(lambda parts: f"{parts[0]} /{'/'.join(parts[1])}{parts[2]}")


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(st.lists(SIGNATURES.map(route), max_size=12, unique_by=lambda each: each.id))
def test_names_are_unique_identifiers_in_any_order_and_stay(routes):
    described = describe(routes)
    assert len({each.name for each in described}) == len(routes)
    assert all(re.fullmatch(r"[a-z][a-z0-9_]{0,63}", each.name) and each.description for each in described)
    assert describe(routes[::-1]) == described[::-1]
    assert describe(described) == described
