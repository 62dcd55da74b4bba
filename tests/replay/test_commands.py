import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.scripted_site import Reply, param
from trodden.model.route import Credential, Slot
from trodden.replay.execute import execute
from trodden.sites.catalog import Located
from trodden.store import receipts, route_stats
from trodden.tasks.memory import RESULTS

ITEM = {"id": 1, "name": "Lamp", "price": 3}


@pytest.fixture
def item(site):
    site.replies["/items/1"] = ITEM
    route = site.route("GET /items/{id}", like=ITEM, examples=({"path": {"id": "1"}},))
    site.save()
    return route


def test_execute_prints_data_and_a_receipt(trodden, site, item):
    answer = trodden.json("execute", f"{site.name}/{item.name}", "-p", "id=1", "--select", "name")
    assert (answer["status"], answer["http_status"], answer["data"]) == ("succeeded", 200, {"name": "Lamp"})
    assert [receipt["id"] for receipt in trodden.json("receipts")] == [answer["receipt"]]
    assert "-p id=1" in trodden("execute", item.id, exits=2).stderr
    assert trodden.json("execute", item.id, "-p", "id=2", exits=1)["error"]["code"] == "not_found"
    assert "NAME=VALUE" in trodden("execute", item.id, "-p", "id", exits=2).stderr


def test_a_write_waits_for_approval_and_then_empties_the_cache(trodden, site, item, workspace):
    key = Credential(Slot("query", "key"), "api_key", site.secret("api_key", "key", "k3y-5512"))
    site.secret("cookie", "lang", "en")
    write = site.route("POST /items", param("body", "tags", ["a"]), encoding="json", credentials=(key,))
    site.replies["/items"] = Reply(ITEM, 201)
    RESULTS.put(workspace, site.name, "a task", b"kept")
    site.call(item, {"id": "1"})
    command = ("execute", write.id, "-p", "tags=x", "-p", "tags=y")
    request = trodden.json(*command, exits=2)["request"]
    assert (request["url"], request["body"]) == (f"{site.url}/items?key=********", '{"tags":["x","y"]}')
    assert request["headers"]["cookie"] == "lang=********"
    assert trodden(*command, "--approve", "--dry-run").stdout.strip() == request["curl"]
    assert (len(site.requests), RESULTS.get(workspace, site.name, "a task").value) == (1, b"kept")
    trodden(*command, "--approve")
    assert (site.requests[-1].query, RESULTS.get(workspace, site.name, "a task")) == ({"key": "k3y-5512"}, None)


def test_verify_replays_seen_reads_only(trodden, site, item):
    site.route("DELETE /items/{id}", examples=item.examples)
    site.route("GET /from-a-script", seen=0, provenance="script")
    site.route("GET /gone")
    site.route("GET /old/{id}", like=ITEM, examples=({"path": {"id": "1"}}, {"path": {"id": "deleted"}}))
    site.replies["/old/1"] = {"id": 1, "name": "Lamp"}
    site.save()
    verdicts = [
        (each["ok"], each["http_status"], each["drift"], each["input"])
        for each in trodden.json("verify", site.name, exits=1)
    ]
    assert verdicts == [(False, 404, [], "last"), (True, 200, [], "last"), (True, 200, ["price is gone"], "earlier")]
    assert {request.method for request in site.requests} == {"GET"}


def test_reliability_falls_only_for_the_routes_own_faults(site, item, workspace):
    site.replies |= {"/items/private": Reply({}, 401), "/items/broken": Reply({}, 500)}

    def standing_after(*ids):
        for each in ids:
            site.call(item, {"id": each})
        return route_stats.of_route(workspace, site.name, item.id)

    assert standing_after("unknown", "private").reliability == 1
    assert not standing_after("broken", "broken", "broken").usable
    assert standing_after("1").usable


def test_bad_feedback_takes_a_route_out_of_use_but_leaves_it_callable(trodden, site, item):
    assert [trodden.json("feedback", item.id, "bad")["usable"] for _ in range(4)] == [True, True, True, False]
    assert site.call(item, {"id": "1"}).ok


def test_concurrent_calls_make_one_chain(either_database, site, item, workspace):
    located = Located(site.save(), item)
    with ThreadPoolExecutor(8) as pool:
        ids = set(pool.map(lambda _: execute(workspace, located, {"id": "1"}).receipt, range(24)))
    assert {receipt.id for receipt in receipts.in_order(workspace)} == ids
    assert (receipts.check_chain(workspace).ok, len(ids)) == (True, 24)
    assert route_stats.of_route(workspace, site.name, item.id).calls == 24


@pytest.mark.parametrize(
    ("tampering", "number", "reason"),
    [
        ("UPDATE receipt SET http_status = 500 WHERE number = 2", 2, "changed"),
        ("UPDATE receipt SET signature = 'xyz' WHERE number = 2", 2, "signature"),
        ("DELETE FROM receipt WHERE number = 2", 3, "missing"),
        ("DELETE FROM receipt WHERE number = 3", 3, "end is missing"),
    ],
)
def test_tampering_with_receipts_shows(trodden, site, item, workspace, tampering, number, reason):
    for _ in range(3):
        site.call(item, {"id": "1"})
    assert trodden.json("receipts", "--verify")["receipts"] == 3
    with workspace.transaction() as db:
        db.run(tampering)
    broken = trodden.json("receipts", "--verify", exits=1)["broken"]
    assert (broken["number"], reason in broken["reason"]) == (number, True)


def test_execute_imports_nothing_heavy(item):
    command = [sys.executable, "-X", "importtime", "-m", "trodden", "execute", item.id, "-p", "id=1"]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in lines}
    assert "httpx2" in imported
    heavy = {
        "mitmproxy",
        "playwright",
        "celery",
        "networkx",
        "fastapi",
        "starlette",
        "tree_sitter",
        "alembic",
    }
    assert imported & heavy == set()
