import json
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from testbed.daemon import running_daemon
from trodden.demo.shop.data import PASSWORD, USERNAME


@pytest.fixture(autouse=True)
def shop_is_learned(learned_shop):
    pass


def start(api, **order):
    return api.post("/runs", json=order).json()


def answer(api, run, value, action="accept"):
    question = run["requirements"][-1]
    response = {"requirement_id": question["id"], "expected_revision": question["revision"], "action": action}
    body = {
        "expected_state_revision": run["stateRevision"],
        "responses": [response | {"values": {question["affectedAction"]: value}}],
    }
    return api.post(f"/runs/{run['runId']}/responses", json=body)


def test_from_a_tasks_words_through_a_question_and_a_restart_to_data(store, shop):
    with running_daemon(store, only=(shop.site,)) as before:
        run = start(before.api, task="product reviews", targetUrl=shop.url)
    [question] = run["requirements"]
    assert (run["status"], question["kind"], question["affectedAction"]) == ("input_required", "choice", "slug")
    with running_daemon(store, only=(shop.site,)) as after:
        done = answer(after.api, run, question["options"][1]["value"]).json()
        assert answer(after.api, run, "alder-tent").json()["error"]["code"] == "stale_revision"
        events = after.api.get(f"/runs/{run['runId']}/events").json()["events"]
    assert (done["status"], done["verified"], len(done["result"]["reviews"])) == ("succeeded", True, 3)
    assert [events[0]["type"], events[-1]["type"]] == ["RunAccepted", "RunFinalized"]


def test_a_tasks_answer_is_kept_only_for_a_caller_who_allows_an_age(api, shop):
    shop.data.cart["alder-tent"] = 1  # An empty one may be a stranger's, which costs a check of the login.
    first, second = (start(api, task="my cart", targetUrl=shop.url, maxAge=60) for _ in range(2))
    assert (first["cost"]["calls"], second["cost"]["calls"], second["result"]) == (1, 0, first["result"])
    assert second["routingExplanation"][-1].startswith("result_cache")
    assert start(api, task="my cart", targetUrl=shop.url)["cost"]["calls"] == 1
    assert start(api, capability=first["capabilityId"], maxAge=60)["cost"]["calls"] == 1


def test_when_nothing_fits_it_says_what_to_do(api, shop):
    run = start(api, task="weather forecast for the orders", targetUrl=shop.url)
    assert (run["status"], run["error"]["code"], run["result"]["next"]["tool"]) == ("failed", "no_capability", "learn")
    assert run["result"]["suggestions"]["tools"]


def test_a_write_waits_for_approval_even_if_its_task_came_with_one(api, shop):
    shop.data.cart["alder-tent"] = 1
    declined, approved = (start(api, task="clear my cart", targetUrl=shop.url, approve=True) for _ in range(2))
    assert answer(api, declined, False).json()["status"] == "cancelled"
    assert shop.data.cart
    assert [each["state"] for each in answer(api, approved, True).json()["knownEffects"]] == ["confirmed"]
    assert not shop.data.cart


def test_a_run_pauses_for_a_login_unless_it_is_unattended(api, shop):
    shop.logins.wipe()
    assert api.post("/logins/remove", json={"origin": shop.url}).json() == {"removed": 1}
    assert start(api, capability="get_cart", interactionMode="unattended")["error"]["code"] == "login_required"
    run = start(api, capability="get_cart")
    done = answer(api, run, {"username": USERNAME, "password": PASSWORD})
    assert (run["signIn"]["origin"], done.json()["status"]) == (shop.url, "succeeded")
    assert PASSWORD not in done.text + api.get("/logins").text + api.get("/vault").text


def test_racing_requests_with_one_idempotency_key_make_one_run(api, shop):
    order = {"capability": "create_cart_item", "input": {"product": "alder-tent", "quantity": 1}, "approve": True}
    with ThreadPoolExecutor(8) as pool:
        runs = list(
            pool.map(lambda _: api.post("/runs", json=order, headers={"idempotency-key": "k"}).json(), range(8))
        )
    assert (len({run["runId"] for run in runs}), shop.data.cart) == (1, {"alder-tent": 1})
    assert start(api, **order, idempotency_key="k")["runId"] == runs[0]["runId"]
    assert start(api, capability="get_cart", idempotency_key="k")["error"]["code"] == "idempotency_conflict"


def test_unbrowses_spellings_name_the_same_run(api):
    first = start(api, capabilityId="get_cart", idempotencyKey="k", authorizationRef="ticket 7")
    assert (first["status"], first["events"][0]["payload"]) == ("succeeded", {"authorizationRef": "ticket 7"})
    assert start(api, capability="get_cart", idempotency_key="k")["runId"] == first["runId"]
    assert start(api, capability="get_cart", idempotencyKey="k", idempotency_key="j")["error"]["code"] == "bad_input"


def test_a_paused_run_is_cancelled(api):
    run = start(api, capability="get_order")
    assert api.post(f"/runs/{run['runId']}/cancel").json()["status"] == "cancelled"


def test_a_quota_answers_before_any_request_to_the_site(api, shop, trodden):
    trodden("keys", "quota", 1)
    shop.data.cart["alder-tent"] = 1
    assert start(api, capability="get_cart")["status"] == "succeeded"
    refused = api.post("/runs", json={"capability": "get_cart"})
    assert (refused.status_code, len(shop.requests), api.get("/usage").json()["remaining"]) == (402, 1, 0)


def test_a_client_egress_run_finishes_by_its_curl_lines(daemon, shop):
    api = daemon.client_of("default", rights=["credentials"])
    shop.logins.wipe()
    step = start(api, task="order 5002", targetUrl=shop.url, egress="client")
    sent = 0
    while step["status"] == "egress_required":
        [request] = step["requests"]
        assert len(shop.requests) == sent
        said = subprocess.run(
            f"{request['curl']} --noproxy '*' --include", shell=True, capture_output=True, text=True, check=True
        )
        head, _, body = said.stdout.partition("\n\n")
        first, *lines = head.splitlines()
        response = {"status": int(first.split()[1]), "headers": [line.split(": ", 1) for line in lines], "body": body}
        step, sent = (
            api.post(f"/egress/{step['egressId']}", json={"requestId": request["id"], "response": response}).json(),
            sent + 1,
        )
    assert (step["status"], step["result"]["id"], sent > 3) == ("succeeded", 5002, True)


def test_without_the_right_no_credential_is_handed_out(api, shop):
    assert start(api, capability="list_orders", egress="client")["error"]["code"] == "credential_required"
    step = start(api, capability="list_products", egress="client")
    assert "shop_session" not in json.dumps(step)
    assert api.delete(f"/egress/{step['egressId']}").json()["status"] == "closed"
    assert shop.requests == []


def test_a_sites_tool_is_called_with_its_inputs(api, shop):
    [tool] = [each for each in api.get(f"/sites/{shop.site}").json()["tools"] if each["name"].endswith("__get_order")]
    called = api.post(f"/sites/{shop.site}/call/{tool['name']}", json={"order_id": 5002, "select": ["id"]})
    assert (tool["readOnly"], called.json()["result"]) == (True, {"id": 5002})
    assert f"/call/{tool['name']}" in api.get(f"/sites/{shop.site}/openapi.json").json()["paths"]


def test_an_approval_and_a_watch_keep_to_the_account_that_they_began_with(api, shop):
    shop.data.cart["alder-tent"] = 1
    paused = start(api, capability=f"{shop.site}/clear_cart")
    watch = {"name": "cart", "subject": {"route": f"{shop.site}/get_cart"}, "every": "1h"}
    assert api.post("/watches", json=watch).json()["subject"]["account"] == USERNAME
    api.post("/logins", json={"origin": shop.url, "username": "bob", "password": "Another-horse-77"}).raise_for_status()

    again = answer(api, paused, True).json()
    assert (again["status"], shop.data.cart) == ("input_required", {"alder-tent": 1})
    assert "as the account bob" in again["requirements"][-1]["request"]["summary"]
