import re

import httpx2
import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from testbed.daemon import running_daemon
from testbed.stores import rows_by_table
from trodden.client import Wallet
from trodden.demo.shop.data import USERNAME
from trodden.store.keys import enrol_wallet

OPEN = re.compile(r".*/health|.*/contract/surface|/api/v1/registry/.*|/api/v1/sites(/\{host\}(/openapi.json)?)?")
SECRET = "hunter2-4f9a8b"


def test_every_route_with_no_key_and_with_another_workspaces(daemon, learned_shop):
    site, api = learned_shop.site, daemon.api
    run = api.post("/runs", json={"capability": "get_order"}).json()
    egress = api.post("/runs", json={"capability": "list_products", "egress": "client"}).json()
    theirs = {
        "run_id": run["runId"],
        "egress_id": egress["egressId"],
        "capability_id": run["capabilityId"],
        "name": "default",
        "digest": "0" * 64,
    }
    theirs |= {"host": site, "site": site, "tool": "get_cart", "job_id": api.get("/jobs").json()["jobs"][0]["id"]}
    reply = {"requirement_id": "q1", "expected_revision": 1, "action": "decline"}
    bodies = {
        "start_run": {"capability": run["capabilityId"]},
        "respond": {"expected_state_revision": run["stateRevision"], "responses": [reply]},
        "report_egress": {"requestId": egress["requests"][0]["id"], "error": "lost"},
        "search_capabilities": {"query": "orders"},
        "remove_login": {"origin": learned_shop.url},
        "change_settings": {"auto_review": False},
    }
    nobody, stranger = daemon.client(), daemon.client_of("other")

    def default_rows():
        return {
            name: [row for row in rows if "default" in row]
            for name, rows in rows_by_table(daemon.store).items()
            if name != "settings"
        }

    before, tried = default_rows(), 0
    for path, operations in nobody.get(f"{daemon.url}/openapi.json").json()["paths"].items():
        for method, operation in operations.items():
            url, body = daemon.url + path.format(**theirs), bodies.get(operation["operationId"], {})
            keyless, foreign = (each.request(method, url, json=body) for each in (nobody, stranger))
            if not (method == "get" and OPEN.fullmatch(path)):
                assert (keyless.status_code, keyless.headers["www-authenticate"][:6]) == (401, "Bearer"), path
            if "{" in path or operation["operationId"] == "start_run":
                assert foreign.status_code in (400, 403, 404), path
            assert not re.search(f"list_orders|{USERNAME}|vault://{site}", keyless.text + foreign.text), path
            tried += 1
    assert tried > 45
    assert default_rows() == before
    assert api.get("/settings").json()["auto_review"] is True
    api.delete(f"/egress/{egress['egressId']}")


@pytest.mark.parametrize("headers", [{"host": "rebound.test"}, {"origin": "http://elsewhere.test"}])
def test_another_name_or_origin_is_refused(api, headers):
    assert api.get("/me", headers=headers).status_code == 403


@pytest.mark.parametrize(
    "request_",
    [
        ("POST", "/runs", {"json": {SECRET: 1}}),
        ("POST", "/runs", {"json": {"task": "a", "egress": SECRET}}),
        ("POST", "/runs", {"content": SECRET}),
        ("POST", "/settings", {"json": {SECRET: SECRET}}),
        ("GET", f"/jobs?limit={SECRET}", {}),
        ("GET", f"/{SECRET}", {}),
        ("GET", f"/runs/{SECRET}", {}),
        ("POST", "/logins", {"content": b" " * 2**21}),
    ],
    ids=lambda request_: request_[1][:9],
)
def test_every_error_has_one_shape_and_repeats_no_input(api, request_):
    method, path, options = request_
    refused = api.request(method, path, **options)
    assert refused.is_client_error and SECRET not in refused.text
    assert refused.json()["error"].keys() == {"code", "message"}


def test_a_daemon_that_others_reach_keeps_them_from_private_addresses_and_browsers(store, learned_shop):
    with running_daemon(store, names=("trodden.test",)) as daemon:
        for order in ({"capability": "list_products"}, {"task": "tide tables", "targetUrl": learned_shop.url}):
            assert daemon.api.post("/runs", json=order).json()["error"]["code"] == "private_address"
        assert daemon.api.post("/sessions/default/go", json={"url": learned_shop.url}).status_code == 403
    assert learned_shop.requests == []


def test_an_enrolled_wallet_counts_as_a_key_and_cannot_be_replayed(daemon):
    wallet = Wallet(Ed25519PrivateKey.generate())
    with httpx2.Client(trust_env=False) as http:
        assert http.get(f"{daemon.url}/api/v1/me", auth=wallet).status_code == 401
        enrol_wallet(daemon.store.workspace("other"), wallet.public_key)
        signed = http.get(f"{daemon.url}/api/v1/me", auth=wallet)
        assert signed.json()["workspaceId"] == "other"
        assert "has been used" in http.send(signed.request).json()["error"]["message"]


def test_a_registered_account_gets_a_password_that_nobody_is_shown(api, workspace):
    login = api.post("/accounts/register", json={"origin": "https://shop.test", "email": "a@shop.test"}).json()["login"]
    assert login["fields"] == ["email", "password"]
    assert login["ref"] in [entry["pointer"] for entry in api.get("/vault").json()["entries"]]
    assert len(api.get("/contract/surface").json()["holes"]) == 5


def test_a_cookie_that_cannot_be_sent_is_skipped_and_the_vault_tells_what_it_kept(api):
    pairs = [("sid", SECRET), ("", "nameless"), ("note", "two\nlines")]
    cookies = [{"name": name, "value": value, "domain": "shop.test"} for name, value in pairs]
    kept = api.post("/cookies", json={"cookies": cookies}).json()
    assert (kept["cookies"], kept["skipped"]) == (1, 2)
    listed = api.get("/vault", params={"site": "shop.test"})
    [entry], [event] = listed.json()["entries"], listed.json()["audit"]
    assert (event["pointer"], event["action"], SECRET in listed.text) == (entry["ref"], "kept", False)
