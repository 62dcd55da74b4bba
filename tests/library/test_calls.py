import asyncio
import datetime
import pickle
import subprocess
import sys
import threading

import pytest

import trodden
from tests.support.examples import example
from tests.support.shop import recording_of


@pytest.fixture
def web(learned_shop):
    with trodden.Trodden() as web:
        yield web


def sent_to(shop, path):
    return [request for request in shop.requests if request.path == path]


def test_the_example(shop, tmp_path, monkeypatch, capsys):
    recording_of(shop, tmp_path).rename(tmp_path / "visit.har")
    monkeypatch.chdir(tmp_path)
    exec(example("python.md", "Calls", shop), {})
    open_orders, order, *names, refusal = capsys.readouterr().out.split("\n", 2 + len(dear_products(shop)))
    assert "'status': 'open'" in open_orders and "'id': 5012" in order
    assert names == dear_products(shop) != []
    assert refusal.startswith("approval_required curl")
    assert sent_to(shop, "/api/cart/items") == []


def dear_products(shop):
    return [product["name"] for product in shop.data.products.values() if product["price"] > 30]


def test_the_async_example(learned_shop, capsys):
    exec(example("python.md", "Async code and notebooks", learned_shop), {})
    totals = [learned_shop.data.orders[number]["total"] for number in (5003, 5012)]
    assert capsys.readouterr().out == f"{totals}\n{list(range(5001, 5008))}\n"


def test_rows_come_a_page_at_a_time_and_a_partial_list_raises(web, shop):
    rows = web.rows("list_products", select="slug")
    assert next(rows) == {"slug": "alder-tent"}
    rows.close()
    assert len(sent_to(shop, "/api/products")) == 1
    assert web.execute("list_products", count=True).data == len(shop.data.products)

    came = []
    with pytest.raises(trodden.CallFailed, match="not whole") as failure:
        came.extend(web.rows("list_products", max_pages=1))
    assert came and failure.value.code == "incomplete"
    assert pickle.loads(pickle.dumps(failure.value)).result.complete is False


def test_a_write_needs_true_and_takes_python_values(web, shop):
    [update] = (route.id for route in web.routes(shop.url) if route.method == "PATCH")
    inputs = {"order_id": 5012, "note": datetime.date(2027, 1, 4)}
    with pytest.raises(trodden.CallFailed, match="approv"):
        web.execute(update, inputs, approve="no")
    assert web.execute(update, inputs, dry_run=True).request.method == "PATCH"
    assert "PATCH" not in {request.method for request in shop.requests}
    web.execute(update, inputs, approve=True)
    assert shop.data.orders[5012]["note"] == "2027-01-04"


def test_a_mistake_is_named(web, tmp_path):
    mistakes = {
        "go in a dict": lambda: web.execute("get_order", order_id=5012),
        "are a dict": lambda: web.execute("get_order", 5012),
        "JSON cannot hold": lambda: web.execute("get_order", {"order_id": object()}),
        "Did you mean get_order": lambda: web.execute("get_ordr"),
        "above 0": lambda: web.execute("list_products", timeout=0),
        "no words": lambda: web.get(" "),
        "No such file": lambda: web.learn(tmp_path / "absent.har"),
        "Nothing is known": lambda: trodden.Trodden(tmp_path / "another").routes("shop.example"),
    }
    for cause, mistake in mistakes.items():
        with pytest.raises(trodden.BadInput, match=cause):
            mistake()


def test_a_cancelled_call_fetches_no_further_page(learned_shop):
    arrived, cancelled = threading.Event(), threading.Event()

    class Held(list):
        def append(self, request):
            super().append(request)
            arrived.set()
            cancelled.wait()

    async def cancel_on_arrival():
        call = asyncio.create_task(trodden.AsyncTrodden().execute("list_products", all_pages=True))
        await asyncio.to_thread(arrived.wait)
        call.cancel()
        await asyncio.wait([call])
        cancelled.set()

    learned_shop.requests = Held()
    asyncio.run(cancel_on_arrival())  # It waits for the call's thread.
    assert [request.path for request in learned_shop.requests] == ["/api/products"]


def test_importing_the_package_imports_nothing_else():
    code = "import sys, trodden; print([name for name in sys.modules if name.startswith('trodden')])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "['trodden']\n"
    assert [getattr(trodden, name).__name__ for name in trodden.__all__] == trodden.__all__
