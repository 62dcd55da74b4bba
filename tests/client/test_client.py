from decimal import Decimal

import httpx2
import pytest

from testbed.daemon import running_daemon
from tests.support.learning import call
from tests.support.shop import recording_of
from trodden.client import Client, ClientError, NoData, Refused
from trodden.store.keys import create_key


@pytest.fixture
def client(daemon, shop, tmp_path):
    with Client(daemon.url, daemon.key) as client:
        client.learn(recording_of(shop, tmp_path))
        yield client


def test_one_call_gives_the_data(client, shop):
    assert client.get("order 5012", shop.url)["id"] == 5012
    assert len(client.run(capability="list_products", all_pages=True).data["items"]) == len(shop.data.products)
    assert client.search("customers")[0].signature == "GET /api/customers"


def test_a_question_is_raised_and_can_be_answered(client, shop):
    with pytest.raises(NoData) as raised:
        client.get("product reviews", shop.url)
    assert client.answer(raised.value.run, slug="basalt-stove").data["reviews"]


def test_it_serves_client_egress(client, daemon, shop, workspace):
    shop.logins.wipe()
    with (
        httpx2.Client(headers={"x-sent-by": "the caller"}, trust_env=False) as http,
        Client(daemon.url, create_key(workspace, rights=["credentials"]), egress=http) as sending,
    ):
        assert sending.get("order 5012", shop.url)["id"] == 5012
    assert {request.headers.get("x-sent-by") for request in shop.requests} == {"the caller"}


def test_refusals_are_named(daemon):
    with Client(daemon.url, "not a key") as client, pytest.raises(Refused, match="no key of this daemon"):
        client.search("orders")
    with Client(daemon.url.replace("http", "https"), daemon.key) as client, pytest.raises(ClientError, match="serve"):
        client.search("orders")


def test_rows_are_of_the_whole_list(client, shop):
    def run(**query):
        return client.run(capability="list_products", **query).data

    last = max(each["slug"] for each in run(format="json")["items"])
    assert run(count=True) == {"value": len(shop.data.products)}
    assert run(sort=["-slug"], limit=1, select=["items[].slug"], format="csv") == {"value": f"slug\r\n{last}\r\n"}
    with pytest.raises(Refused, match=r"They have: .*slug"):
        run(where=["nope=1"])


def test_numbers_keep_their_digits_both_ways_and_across_a_pause(site, store):
    [pay] = site.learn(call("POST /pay", {"id": 1, "balance": 1.5}, body={"sum": 1.5})).values()
    site.replies["/pay"] = b'{"id":2,"balance":12345678901234567.89}'
    with running_daemon(store, only=(site.name,)) as daemon, Client(daemon.url, daemon.key) as client:
        paused = client.run(capability=pay.route.name, inputs={"sum": Decimal("1.123456789012345678")})
        assert client.answer(paused, approval=True).data["balance"] == Decimal("12345678901234567.89")
    assert site.requests[-1].body == b'{"sum":1.123456789012345678}'
