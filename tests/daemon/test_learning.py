import gzip
import json

import pytest
import yaml

from testbed.sessions import eventually
from testbed.visits import browsing, har
from tests.support.shop import FIRST_VISIT

ORDERS, BOATS = browsing("shop.test", "orders"), browsing("shop.test", "boats")


@pytest.mark.parametrize(
    ("upload", "routes"),
    [
        ({"json": {"har": har(ORDERS)}}, 2),
        ({"json": {"har": [har(ORDERS), har(BOATS)]}}, 4),
        ({"json": {"traces": [{"origin": "https://shop.test", "actions": [], "exchanges": ORDERS}]}}, 2),
        ({"content": gzip.compress(json.dumps(har(ORDERS)).encode())}, 2),
        ({"files": [("file", json.dumps(har(each)).encode()) for each in (ORDERS, BOATS)]}, 4),
    ],
    ids=["one", "a list", "traces", "the body", "a form"],
)
def test_each_way_to_upload(api, upload, routes):
    assert api.post("/learn", **upload).status_code == 201
    assert len(api.get("/learned").json()["capabilities"]) == routes


def test_the_goal_names_the_capability(api):
    lesson = api.post("/learn", content=FIRST_VISIT.read_bytes(), params={"goal": "add an item to the cart"}).json()
    assert lesson["id"] == "learned.127_0_0_1_8321.create_cart_item"
    assert len(lesson["capabilities"]) > 20
    assert yaml.safe_load(api.get(f"/learned/{lesson['id']}/harness.yaml").text)["apiVersion"]
    assert "create_cart_item" in api.get(f"/learned/{lesson['id']}/skill.md").text
    [best, *_] = api.post("/capabilities/search", json={"query": "list customers"}).json()["capabilities"]
    assert api.get(f"/capabilities/{best['id']}").json()["signature"] == "GET /api/customers"


def test_an_upload_need_not_be_waited_for(api):
    [job] = api.post("/learn", json={"har": har(ORDERS)}, params={"wait": False}).json()["jobs"]
    eventually(lambda: api.get(f"/jobs/{job}").json()["state"] == "done")
    assert [each["site"] for each in api.get("/skills").json()["skills"]] == ["shop.test"]


@pytest.mark.parametrize(("body", "status"), [(b"", 400), (b"<html>", 400), (json.dumps(har([])).encode(), 422)])
def test_an_upload_that_will_not_do_is_explained(api, body, status):
    refused = api.post("/learn", content=body)
    assert (refused.status_code, refused.json()["error"].keys()) == (status, {"code", "message"})
