"""What Chromium recorded of the shop, against what the shop really is."""

import msgspec
import pytest

from tests.support import shop_truth as truth
from tests.support.learning import by_signature, edges, learned
from tests.support.shop import FIRST_VISIT, SECOND_VISIT
from trodden.learn.recordings import Recording


def visit(file):
    return list(Recording.from_file(file).exchanges)


@pytest.fixture(scope="module")
def both_visits():
    return learned(visit(FIRST_VISIT), visit(SECOND_VISIT), site=truth.RECORDED_SITE)


def having(site_map, test):
    return {signature for signature, route in by_signature(site_map).items() if test(route)}


def test_one_visit_gives_its_routes():
    site_map = learned(visit(FIRST_VISIT), site=truth.RECORDED_SITE)
    assert having(site_map, lambda route: route.seen and route.kind == "api") == truth.FIRST_VISIT_API


def test_routes_of_each_kind(both_visits):
    assert having(both_visits, lambda route: route.seen and route.kind == "api") == truth.SEEN_API
    assert having(both_visits, lambda route: route.kind == "page") == truth.PAGES
    assert having(both_visits, lambda route: route.kind == "socket") == truth.SOCKETS
    assert having(both_visits, lambda route: not route.seen) == truth.ONLY_IN_THE_SCRIPT
    sign_ins = having(both_visits, lambda route: route.role == "sign_in")
    assert {"POST /api/token", "POST /api/token/refresh"} < sign_ins
    assert having(both_visits, lambda route: route.role == "write") == truth.WRITES - sign_ins
    assert [url.rpartition("/")[2] for url in both_visits.lazy_chunks] == ["reports.js"]


def test_edges_of_each_kind(both_visits):
    assert edges(both_visits, "list_detail").keys() >= truth.LIST_DETAIL
    assert edges(both_visits, "auth").keys() >= truth.AUTH
    styles = {producer: edge.paging.style for (producer, _), edge in edges(both_visits, "pagination").items()}
    assert {producer: style in truth.PAGING[producer] for producer, style in styles.items()} == dict.fromkeys(
        truth.PAGING, True
    )


def test_no_route_holds_a_secret(both_visits):
    text = msgspec.json.encode(both_visits).decode()
    assert [name for name, secret in truth.SECRETS.items() if secret in text] == []
