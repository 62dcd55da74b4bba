import json

import pytest


def test_a_task_prints_its_data_and_says_how_it_was_answered(trodden, learned_shop):
    result = trodden("order 5002", "--url", learned_shop.site, "--select", "id,status")
    assert json.loads(result.stdout) == {"id": 5002, "status": "shipped"}
    assert "[local, " in result.stderr and "get_order -p order_id=5002" in result.stderr
    assert "total" in trodden.json("order 5002", "--url", learned_shop.site)["data"]  # The cache has it whole.


def test_a_write_is_shown_with_the_command_that_runs_it(trodden, learned_shop):
    said = trodden("clear my cart", "--url", learned_shop.url, exits=2).stderr
    assert f"trodden execute {learned_shop.site}/clear_cart --approve" in said


def test_the_details_of_a_list_are_prefetched(trodden, learned_shop):
    answer = trodden.json("list customers", "--url", learned_shop.url, "--prefetch", 2)
    assert [each["outcome"]["data"]["id"] for each in answer["details"]] == [row["id"] for row in answer["data"][:2]]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["get", "?!"], "no words"),
        (["get", "tides", "--url", "ftp://tides.test"], "not a site"),
        (["get", "tides", "--force-capture"], "takes --url"),
        (["fetch", "file:///notes.txt"], "not a site"),
    ],
)
def test_a_mistake_is_explained(trodden, arguments, cause):
    assert cause in trodden(*arguments, exits=2).stderr


def test_fetch_gives_json_as_it_is_and_a_page_as_markdown(trodden, shop):
    assert json.loads(trodden("fetch", f"{shop.url}/api/products/alder-tent").stdout)["name"] == "Alder Tent"
    page = trodden("fetch", f"{shop.url}/guides/mending-a-torn-tarp").stdout
    assert "round the corners" in page and "<" not in page
    assert trodden.json("fetch", f"{shop.url}/account", exits=1)["error"]["code"] == "login_required"


def test_stats_count_calls_and_savings(trodden, learned_shop):
    assert trodden.json("stats")["sites"] == {}
    trodden("execute", "list_products")
    trodden("execute", "get_product", "-p", "slug=no-such-thing-9", exits=1)
    total = trodden.json("stats")["total"]
    assert (total["calls"], total["succeeded"], total["compared"], total["reliability"]) == (2, 1, 1, 1)
    assert total["saved_bytes"] > 0
    assert learned_shop.site in trodden("stats").stdout
