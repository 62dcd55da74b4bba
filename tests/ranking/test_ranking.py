import pytest

from tests.support.sharing import route, site_map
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
