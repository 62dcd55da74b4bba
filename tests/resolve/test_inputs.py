import pytest

from tests.support.scripted_site import param


@pytest.mark.parametrize(
    ("words", "page", "request_"),
    [
        ("open orders", "", ("/api/orders", {"status": "open"})),
        ("orders with status=shipped", "", ("/api/orders", {"status": "shipped"})),
        ("orders page 2", "", ("/api/orders", {"page": "2"})),
        ("order #5002", "", ("/api/orders/5002", {})),
        ("the invoice for order 5003", "", ("/api/orders/5003/invoice", {})),
        ("customer Ilse Marrowgate", "", ("/api/customers/703", {})),
        ("reviews of the cirrus stove", "", ("/api/products/cirrus-stove/reviews", {})),
        ("reviews of a product called cirrus stove", "", ("/api/products/cirrus-stove/reviews", {})),
        ("reviews", "/products/juniper-tarp", ("/api/products/juniper-tarp/reviews", {})),
        ("reviews of basalt-stove", "/products/juniper-tarp", ("/api/products/basalt-stove/reviews", {})),
        ("who am I", "", ("/api/me", {})),
    ],
)
def test_the_words_and_the_url_give_the_inputs(ask, learned_shop, words, page, request_):
    assert ask(words, learned_shop.url + page, may_race=False, may_browse=False).ok
    path, query = request_
    assert learned_shop.requests[-1].path == path
    assert learned_shop.requests[-1].query.items() >= query.items()


@pytest.mark.parametrize("words", ['search for "kettle"', "search for kettle"])
def test_a_search_gets_what_is_sought(ask, learned_shop, words):
    assert ask(words, learned_shop.url, may_browse=False).data["count"] == 4


def test_a_word_that_the_rows_show_to_be_a_filter(ask, site):
    boats = [{"name": "Gull", "kind": "ferry"}, {"name": "Tern", "kind": "tug"}]
    site.route("GET /boats", param("query", "kind", required=False), like=boats, name="list_boats")
    site.save()
    site.replies["/boats"] = lambda request: [
        each for each in boats if request.query.get("kind") in (None, each["kind"])
    ]
    assert ask("tug boats", site.url, may_browse=False).data == boats[1:]


def test_a_given_input_comes_before_the_words(ask, learned_shop):
    assert ask("the order", learned_shop.url, inputs={"order_id": 5004}).data["id"] == 5004


@pytest.mark.parametrize("words", ["product reviews", "product reviews of an article"])
def test_a_missing_input_is_asked_for_with_choices(ask, learned_shop, browsers, words):
    outcome = ask(words, learned_shop.url)
    assert (outcome.status, outcome.missing[0].name, browsers) == ("input_required", "slug", [])
    assert "Alder Tent" in [choice.label for choice in outcome.missing[0].choices]


def test_an_answer_that_is_not_about_what_was_named_is_no_answer(ask, learned_shop):
    outcome = ask("my cart 77123", learned_shop.url, may_browse=False)
    assert (outcome.status, outcome.data) == ("failed", None)


def test_a_cached_answer_still_says_which_inputs_were_taken(ask, learned_shop):
    first, again = (ask("order #5002", learned_shop.url) for _ in range(2))
    assert (again.rung, again.inputs) == ("result_cache", first.inputs) == ("result_cache", {"order_id": "5002"})
