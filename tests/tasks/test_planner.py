"""Tasks on the sample shop: each is answered rightly, or declined."""

import pytest

from trodden.lookup import indexes, survey

ORDERS = range(5001, 5019)
OPEN = [each for each in ORDERS if each % 2]
SHIPPED = [5002, 5006, 5010, 5014, 5018]
JACKETS = ["alder-jacket", "basalt-jacket", "cirrus-jacket", "juniper-jacket"]


@pytest.fixture
def ask(ask, learned_shop):
    return lambda words, page="", **given: ask(words, learned_shop.url + page, given, may_browse=False)


def listed(result, *keys):
    data = result.data
    rows = data if isinstance(data, list) else next(each for each in data.values() if isinstance(each, list))
    return [next(row[key] for key in keys if key in row) for row in rows]


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("open orders", OPEN[:5]),
        ("make a list of open orders", OPEN[:5]),
        ("send me the open orders", OPEN[:5]),
        ("which orders have been shipped?", SHIPPED),
        ("orders with status=shipped", SHIPPED),
        ("orders whose status is delivered", [5004, 5008, 5012, 5016]),
        ("orders that are not open", [each for each in ORDERS if each not in OPEN]),
        ("orders that aren't open or shipped", None),
        ("all orders except the open ones", [each for each in ORDERS if each not in OPEN]),
        ("orders over 500", [5006, 5012, 5018]),
        ("open orders with a total under $50", [5001, 5007, 5013]),
        ("orders placed before 2026-03-04", [5001, 5002]),
        ("orders from 5 March 2026", [5004]),
        ("orders from yesterday", []),
        ("last five orders", [5018, 5017, 5016, 5015, 5014]),
        ("the oldest shipped order", [5002]),
        ("orders of Ilse Marrowgate", [5003, 5010, 5017]),
        ("Perpetua Lindqvist's open orders", [5007]),
        ("orders page 2", [5006, 5007, 5008, 5009, 5010]),
        ("page 2 of orders", [5006, 5007, 5008, 5009, 5010]),
        ("the two cheapest kitchen products", ["cirrus-stove", "juniper-kettle"]),
        ("products that are not in stock", ["basalt-tent", "cirrus-tarp", "juniper-stove"]),
        ("search for kettle", ["alder-kettle", "basalt-kettle", "cirrus-kettle", "juniper-kettle"]),
        ("products out of stock", ["basalt-tent", "cirrus-tarp", "juniper-stove"]),
        ("products with stove in the name", ["alder-stove", "basalt-stove", "cirrus-stove", "juniper-stove"]),
        ("which products belong to the clothing category", JACKETS),
        ("which products leak in the clothing category", None),
        ("orders placed by Kwabena Thistlewood", [5004, 5011, 5018]),
        ("what did Tobiah Vantongeren order", [5002, 5009, 5016]),
        ("what has Tobiah Vantongeren ordered", [5002, 5009, 5016]),
        ("which orders did Ilse Marrowgate cancel", None),
        ("orders with status delivered and total above 300", [5012]),
        ("show the orders page", list(ORDERS[:5])),
        ("customers who cancelled", None),
        ("open or shipped orders", sorted(OPEN + SHIPPED)),
        ("unfulfilled orders", None),
        ("open and shipped orders", None),
        ("open or cheap orders", None),
        ("orders that are open or over 500", None),
        ("list the shipped Orders", SHIPPED),
        ("shipped orders and their totals", SHIPPED),
        ("shipped orders with their couriers", None),
        ("orders of Nobody Atall", None),
        ("orders for the moon", None),
        ("refunds of order 5003", None),
        ("reviews of the obsidian stove", None),
        ("weather forecast", None),
        ("my cart 77123", None),
    ],
)
def test_a_list_is_narrowed_by_every_word_or_declined(ask, words, expected):
    result = ask(words)
    assert (listed(result, "id", "slug") if result.ok else None) == expected, (result.command, result.tried)


@pytest.mark.parametrize(
    ("words", "page", "path"),
    [
        ("order #5002", "", "/api/orders/5002"),
        ("what is the total of order 5017", "", "/api/orders/5017"),
        ("the note of the latest order", "", "/api/orders/5018"),
        ("customer Ilse Marrowgate", "", "/api/customers/703"),
        ("what is the phone number of Perpetua Lindqvist", "", "/api/customers/707"),
        ("I'd like to see reviews of the cirrus stove", "", "/api/products/cirrus-stove/reviews"),
        ("reviews of a product called juniper jacket", "", "/api/products/juniper-jacket/reviews"),
        ("reviews", "/products/juniper-tarp", "/api/products/juniper-tarp/reviews"),
        ("reviews of basalt-stove", "/products/juniper-tarp", "/api/products/basalt-stove/reviews"),
        ("up-to-date list of products", "", "/api/products"),
        ("read the file policies/returns.txt", "", "/api/files/policies/returns.txt"),
        ("read the latest order", "", "/api/orders/5018"),
        ("when was order 5004 placed", "", "/api/orders/5004"),
        ("has order 5002 shipped", "", "/api/orders/5002"),
        ("what is Anselm Drummorie's email", "", "/api/customers/706"),
        ("what does the Alder Kettle cost", "", "/api/products/alder-kettle"),
        ("how much does the basalt tent weigh", "", "/api/products/basalt-tent"),
        ("how heavy is the Basalt Tent", "", "/api/products/basalt-tent"),
        ("is the cirrus tarp in stock", "", "/api/products/cirrus-tarp"),
        ("how do I wash a down jacket", "", "/guides/washing-a-down-jacket"),
        ("who am I", "", "/api/me"),
        ("what is in my cart", "", "/api/cart"),
    ],
)
def test_names_become_inputs(ask, learned_shop, words, page, path):
    result = ask(words, page)
    assert result.ok, result.tried
    assert [each.path for each in learned_shop.requests if each.path != "/account"][
        -1
    ] == path  # That checks the login.


def test_a_small_number_picks_rows_by_the_column_beside_it(ask):
    assert listed(ask("reviews of Alder Tent with a rating of 3"), "rating") == [3, 3]


def test_a_verb_that_only_joins_is_reported_as_unused(ask):
    result = ask("which email does Ilse Marrowgate use")
    assert (result.data["id"], result.warnings) == (703, ("The word 'use' was not used.",))


def test_rows_are_counted_over_all_pages(ask):
    assert ask("how many open orders are there").data == len(OPEN)


def test_a_given_input_comes_before_the_words(ask):
    assert ask("the order", order_id=5004).data["id"] == 5004


def test_a_missing_input_is_asked_for_with_choices(ask):
    result = ask("product reviews")
    assert (result.status, result.missing[0].name) == ("input_required", "slug")
    assert "Alder Tent" in [choice.label for choice in result.missing[0].choices]


def test_a_task_that_is_declined_offers_calls_with_their_inputs(ask):
    result = ask("unhelpful reviews of the Cirrus Stove")
    assert result.error.code == "no_capability"
    assert result.offers[0].command.endswith("list_product_reviews -p slug=cirrus-stove")


def test_a_route_that_only_a_script_shows_is_offered_and_not_sent(ask, learned_shop):
    result = ask("the invoice for order 5003")
    assert any(each.command.endswith("invoice -p order_id=5003") for each in result.offers), result
    assert not any(request.path.endswith("invoice") for request in learned_shop.requests)


def test_a_new_process_reads_the_index_that_an_earlier_one_kept(ask, monkeypatch):
    first = ask("orders of Ilse Marrowgate")
    indexes._opened.clear()
    monkeypatch.delattr(survey, "survey")
    assert listed(ask("the orders of Ilse Marrowgate"), "id") == listed(first, "id") == [5003, 5010, 5017]
    assert ask("how do I wash a down jacket").ok
