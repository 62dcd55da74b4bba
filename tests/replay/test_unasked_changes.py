"""What a visit changed is not changed again by a task, by `verify` or by prefetching."""

import pytest

from tests.support.learning import call
from trodden.replay.call import CallOptions
from trodden.replay.prefetch import prefetch_details
from trodden.sites.catalog import find_route

BOOKS = {"books": [{"id": 7, "title": "Emma"}, {"id": 8, "title": "Kim"}]}
BOUGHT = {"order_id": 7001, "status": "filled", "fills": [{"price": 10.5, "qty": 5}]}
ACKNOWLEDGED = ["/api/books/7/archive", "/api/books/7/wegwerfen", "/post.php?action=trash&post=7", "/?in-den-korb=7"]


@pytest.fixture
def shop(site):
    site.replies["/api/books"] = BOOKS
    site.learn(
        call("GET /api/books", BOOKS),
        call("POST /api/orders", BOUGHT, body={"symbol": "ACME", "qty": 5, "limit_price": 10.5}),
        call("POST /api/shopping-list", {"ok": True}, body={"item": "milk"}),
        *(call(f"GET {target}", {"ok": True}) for target in ACKNOWLEDGED),
    )
    return site


def sent(site):
    return {f"{request.method} {request.target}" for request in site.requests} - {"GET /"}


def test_a_task_sends_no_recorded_change(shop, trodden):
    for task in ("my orders", "archived books", "shopping list", "trash"):
        trodden("get", task, "--url", shop.url, "--no-browser", exits=None)
    trodden("get", "books", "--url", shop.url, "--no-browser", "--fresh")
    assert sent(shop) == {"GET /api/books"}


def test_a_task_does_not_open_its_url_if_that_is_a_known_write(shop, trodden):
    trodden("get", "what it says", "--url", f"{shop.url}/api/books/7/wegwerfen", exits=1)
    assert sent(shop) <= {"GET /api/books"}


def test_verify_and_prefetching_send_only_reads(shop, trodden):
    trodden("verify", shop.url)
    prefetch_details(
        shop.workspace, find_route(shop.workspace, "list_books"), BOOKS, {}, limit=2, options=CallOptions()
    )
    assert sent(shop) == {"GET /api/books"}


def test_show_gives_the_role_with_its_evidence(shop, trodden):
    [archive] = [each["id"] for each in trodden.json("routes") if each["path"].endswith("wegwerfen")]
    shown = trodden("show", archive).stdout
    assert "write" in shown
    assert "It was answered with an acknowledgement, and no data." in shown
