from trodden.indexer.costs import page_cost
from trodden.model.exchange import Exchange
from trodden.model.route import PageCost


def request(at, milliseconds, size=100):
    return Exchange(
        started=1e9 + at, method="GET", url="https://shop.example/", duration_ms=milliseconds, transferred_bytes=size
    )


def test_requests_that_overlap_count_once_in_time():
    assert page_cost([request(0.1, 300), request(0, 100, 1000), request(0.1, 200)]) == PageCost(400, 3, 1200)


def test_polling_and_streams_are_no_part_of_loading():
    assert page_cost([request(0, 100), request(0.05, 3_600_000), request(5, 100)]) == PageCost(100, 1, 100)


def test_no_request_costs_nothing():
    assert page_cost([]) == PageCost(0, 0, 0)
