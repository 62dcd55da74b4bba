"""Each way to an answer, in order, and when the browser may not open."""

import threading
from contextlib import closing
from dataclasses import replace
from urllib.parse import parse_qs, urlsplit

import pytest
from fastapi.responses import JSONResponse

from testbed.sessions import eventually
from tests.support.scripted_site import Reply
from tests.support.shop import recording_of
from trodden.auth.logins import remove_login, save_login
from trodden.demo.shop.data import PASSWORD
from trodden.learn.recordings import Recording, learn
from trodden.replay.call import Call
from trodden.replay.receipts import give_feedback
from trodden.sharing.publishing.publisher import publish
from trodden.sharing.registry.pulling import pull, trust
from trodden.sites.catalog import find_route
from trodden.store import route_stats
from trodden.store.preferences import change_settings, load_settings
from trodden.store.sites import load_site
from trodden.store.workspace import Store
from trodden.tasks.ladder import answer_task

ROWS = "".join(f"<tr><td>Pier {number}</td><td>0{number}:15</td></tr>" for number in range(1, 6))
TIDES = f"<title>Tide tables</title><h1>Tide tables</h1><table><tr><th>Port</th><th>High tide</th></tr>{ROWS}</table>"


def test_an_open_session_answers_for_its_page(ask, trodden, shop):
    trodden("go", f"{shop.url}/guides/mending-a-torn-tarp")
    try:
        answer = ask("mending a tarp", f"{shop.url}/guides/mending-a-torn-tarp")
        assert ask("trail guides", f"{shop.url}/guides").rung == "probe"
    finally:
        trodden("close", exits=None)
    assert answer.rung == "session"
    assert "round the corners" in answer.data["markdown"]


def test_an_address_of_an_api_is_fetched(ask, shop):
    answer = ask("anything", f"{shop.url}/api/products?limit=2")
    assert (answer.rung, len(answer.data["items"])) == ("fetch", 2)


def test_an_address_of_a_known_route_gets_its_login(ask, learned_shop):
    learned_shop.logins.wipe()
    answer = ask("anything", f"{learned_shop.url}/api/orders/5007")
    assert (answer.rung, answer.data["id"]) == ("fetch", 5007)


def test_an_address_that_changes_something_is_left_alone(ask, learned_shop):
    assert not ask("anything", f"{learned_shop.url}/api/cart/clear", may_browse=False).ok
    assert learned_shop.requests == []


def test_a_plan_is_remembered_and_its_answer_only_for_who_allows_its_age(ask, learned_shop, let_days_pass):
    learned_shop.data.cart["alder-tent"] = 1  # An empty one may be a stranger's, which costs a check of the login.
    first = ask("my cart", learned_shop.url)
    assert (first.rung, [request.path for request in learned_shop.requests]) == ("local", ["/api/cart"])

    again = ask("my cart", learned_shop.url, max_age=60)
    assert (again.rung, again.data, len(learned_shop.requests)) == ("result_cache", first.data, 1)
    assert again.age_seconds is not None
    assert ask("my cart").rung == "local"
    assert ask("my cart", learned_shop.url).rung == "route_cache"
    let_days_pass(2)
    assert ask("my cart", learned_shop.url).rung == "recipe"


@pytest.mark.parametrize(
    ("words", "expected"),
    [("tug boats", ["Tern"]), ("boats that are not tugs", ["Gull"]), ("sunken boats", None), ("boats of Ann", None)],
)
def test_what_came_without_a_route_is_narrowed_too_or_declined(ask, site, words, expected):
    site.replies["/api/boats"] = [{"name": "Gull", "kind": "ferry"}, {"name": "Tern", "kind": "tug"}]
    answer = ask(words, f"{site.url}/api/boats", may_browse=False)
    assert (answer.data and [each["name"] for each in answer.data]) == expected


def test_a_first_page_is_not_narrowed_as_if_it_were_the_whole(ask, site):
    site.replies["/api/boats"] = {"total": 40, "boats": [{"kind": "ferry"}, {"kind": "tug"}]}
    assert not ask("tug boats", f"{site.url}/api/boats", may_browse=False).ok


def test_a_write_another_login_and_bad_feedback_each_drop_the_result(ask, learned_shop, trodden, workspace, store):
    changes = [
        lambda: trodden("execute", "create_cart_item", "-p", "product=alder-tent", "-p", "quantity=1", "--approve"),
        lambda: trodden("feedback", "get_cart", "bad"),
        lambda: save_login(workspace, learned_shop.url, username="someone.else", password=PASSWORD),
    ]
    for change in changes:
        assert ask("my cart", learned_shop.url).ok
        assert ask("my cart", learned_shop.url, max_age=60).rung == "result_cache"
        change()
        assert ask("my cart", learned_shop.url, max_age=60).rung != "result_cache"


def test_a_route_that_is_disabled_or_unreliable_is_not_used(ask, learned_shop, trodden, workspace):
    ask("my cart", learned_shop.url)
    trodden("edit", "get_cart", "--disable")
    orders = find_route(workspace, "list_orders").route
    while route_stats.of_route(workspace, orders.site, orders.id).usable:
        give_feedback(workspace, orders, good=False)
    learned_shop.requests.clear()
    assert not ask("my cart", learned_shop.url, may_browse=False).ok
    assert ask("list orders", learned_shop.url, may_browse=False).route != orders.id
    assert "/api/cart" not in [request.path for request in learned_shop.requests]


def test_a_task_never_writes(ask, learned_shop, browsers):
    answer = ask("clear my cart", learned_shop.url, approve=True)
    assert (answer.status, learned_shop.requests, browsers) == ("approval_required", [], [])


def test_a_page_answers_a_probe_only_if_it_fits(ask, site, shop):
    site.replies["/tides"] = TIDES
    answer = ask("tide tables", f"{site.url}/tides")
    assert answer.rung == "probe"
    assert len(next(iter(answer.data["records"].values()))) == 5
    assert ask("ferry prices", f"{site.url}/tides", may_browse=False).error.code == "no_capability"
    assert ask("products", shop.url, may_browse=False).rung is None  # It is an empty shell.


def test_the_race_ends_at_its_deadline(ask, site):
    released = threading.Event()
    site.replies["/tides"] = lambda _: released.wait(60) and TIDES
    assert not ask("tide tables", f"{site.url}/tides", race_seconds=0.2, may_browse=False).ok
    released.set()


def test_a_probe_leads_to_background_discovery(site, store):
    site.replies["/tides"] = TIDES
    with closing(Store(replace(store.environment, background_capture=True))) as allowed:
        assert answer_task(allowed.workspace(), Call(task="tide tables", url=f"{site.url}/tides")).rung == "probe"
        assert eventually(lambda: load_site(allowed.workspace(), site.name))


@pytest.fixture
def shared_shop(shop, far, other_store, workspace, tmp_path):
    """The shop, as somebody else has published it."""
    theirs, settings = other_store().workspace(), load_settings(workspace)
    change_settings(theirs, {"registry_url": settings.registry_url, "registry_key": settings.registry_key})
    change_settings(far.store.workspace(), {"trusted_publishers": [theirs.public_key]})
    learn(theirs, [Recording.from_file(recording_of(shop, tmp_path))])
    publish(theirs, shop.site, "publish", confirmed=True)
    return shop


def test_a_pulled_site_is_a_strangers_word_until_it_is_trusted(ask, shared_shop, workspace, browsers, let_days_pass):
    refused = ask("list products", shared_shop.url)
    assert (refused.rung, refused.error.code, browsers) == ("registry", "private_address", [])
    assert "/api/products" not in [request.path for request in shared_shop.requests]

    trust(workspace, shared_shop.site)
    assert ask("list products", shared_shop.url).rung == "pulled_site"
    let_days_pass(8)
    again = ask("all the products", shared_shop.url)
    assert (again.rung, again.ok) == ("registry", True)


def test_without_a_url_the_registry_is_searched(ask, shared_shop, workspace):
    assert ask("list products").rung == "registry_search"
    assert load_site(workspace, shared_shop.site, "pulled")


def test_a_recipe_brings_its_site_up_to_date_by_id(ask, shared_shop, workspace, far, let_days_pass):
    pull(workspace, shared_shop.site)
    trust(workspace, shared_shop.site)
    route = ask("list products", shared_shop.url).route
    let_days_pass(8)
    assert ask("list products", shared_shop.url).rung == "registry"
    assert f"q={route}".encode() in far.tap.heard


def test_one_web_search_and_one_hop_without_credentials(ask, site, other_site, workspace):
    change_settings(workspace, {"searxng_url": other_site.url})
    other_site.replies["/search"] = {"results": [{"url": f"{other_site.url}/away"}, {"url": f"{site.url}/tides"}]}
    site.replies |= {"/": "<p>Welcome.</p>", "/tides": TIDES}
    site.secret("cookie", "session", "4f9a8b7c6d5e")
    assert ask("tide tables", site.url).rung == "web_search"
    [search] = other_site.requests
    assert parse_qs(urlsplit(search.target).query)["q"] == ["tide tables site:127.0.0.1"]
    assert "cookie" not in site.requests[-1].headers

    site.requests.clear()
    assert not ask("tide tables").ok  # With no site named, a result may not lead to a private address.
    assert site.requests == []


def test_on_a_cold_site_the_browser_opens_once(trodden, shop, browsers):
    first, second, fresh = (
        trodden.json("list products", "--url", shop.url, *flags) for flags in ([], ["--max-age", 600], [])
    )
    assert [each["rung"] for each in (first, second, fresh)] == ["browser", "result_cache", "route_cache"]
    assert first["data"]["items"][0]["name"] == second["data"]["items"][0]["name"] == "Alder Tent"
    assert browsers == [shop.url]
    assert trodden.json("list products", "--url", shop.url, "--force-capture")["rung"] == "browser"


def test_when_nothing_fits_it_says_so(ask, learned_shop, browsers):
    answer = ask("weather forecast")
    assert (answer.rung, answer.error.code, browsers) == (None, "no_capability", [])
    assert "URL" in answer.error.message


@pytest.mark.parametrize("status", [401, 402, 403])
def test_no_browser_opens_for_a_site_that_wants_a_login_or_payment(ask, site, browsers, status):
    site.replies["/tides"] = Reply({}, status)
    assert (ask("tide tables", f"{site.url}/tides").ok, browsers) == (False, [])


def test_no_browser_opens_for_a_lost_login(ask, learned_shop, workspace, browsers):
    learned_shop.logins.wipe()
    remove_login(workspace, learned_shop.url)
    assert (ask("my cart", learned_shop.url).status, browsers) == ("sign_in_required", [])


def test_a_failing_route_is_named_when_the_browser_is_not_allowed(ask, learned_shop):
    learned_shop.overrides["/api/cart"] = JSONResponse({}, 500)
    answer = ask("my cart", learned_shop.url, may_browse=False)
    assert (answer.rung, answer.error.code) == ("local", "upstream_error")
