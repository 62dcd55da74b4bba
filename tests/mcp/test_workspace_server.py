import json
from dataclasses import replace

import pytest
from fastapi.responses import JSONResponse
from jsonschema import Draft202012Validator
from mcp import MCPError

from testbed.browser import FOR_TESTS
from testbed.daemon import running_daemon
from tests.support.agents import call, over_http, over_stdio, tools_of
from tests.support.sharing import route, site_map
from tests.support.shop import recording_of
from tests.support.shop_truth import SECRETS
from trodden.mcp.tools import MAX_CHARACTERS
from trodden.store.keys import create_key
from trodden.store.preferences import change_settings, load_settings
from trodden.store.sites import save_site

pytestmark = pytest.mark.anyio


async def goes_from_learn_to_execute(client, shop, **recording):
    learned = await call(client, "learn", **recording, goal="put an item in my cart")
    assert (learned["sites"][0]["site"], learned["goal"]) == (shop.site, f"{shop.site}/create_cart_item")

    best = (await call(client, "resolve", intent="one product", url=shop.url))["routes"][0]
    assert (best["route"], best["reach"]) == (f"{shop.site}/get_product", "lookup")
    [name] = best["input_schema"]["required"]
    paused = await call(client, "execute", route=best["route"], select=["name"])
    [question] = paused["questions"]
    assert (paused["status"], question["name"]) == ("input_required", name)
    choice = question["choices"][2]
    done = await call(client, "resume", run_id=paused["run_id"], answers={name: choice["value"]})
    assert (done["status"], done["result"]) == ("succeeded", {"name": choice["label"]})

    async def cart():
        return (await call(client, "execute", route=f"{shop.site}/get_cart"))["result"]

    before = await cart()
    write = await call(client, "execute", route=learned["goal"], inputs={name: choice["value"], "quantity": 2})
    assert "/api/cart/items" in write["questions"][0]["request"]
    assert not any(secret in json.dumps(write) for secret in SECRETS.values())
    assert await cart() == before
    assert (await call(client, "resume", run_id=write["run_id"], answers={"approval": True}))["status"] == "succeeded"
    assert await cart() != before


async def test_an_agent_goes_from_learn_to_execute_over_stdio(shop, tmp_path):
    async with over_stdio() as client:
        missing = await call(client, "learn", files=[str(tmp_path / "absent.har")], fails=True)
        assert "No such file" in missing["error"]["message"]
        await goes_from_learn_to_execute(client, shop, files=[str(recording_of(shop, tmp_path))])


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_an_agent_goes_from_learn_to_execute_over_http(daemon, shop, tmp_path, mode):
    har = recording_of(shop, tmp_path)
    async with over_http(daemon, mode=mode) as client:
        assert (
            "unknown field `files`" in (await call(client, "learn", files=[str(har)], fails=True))["error"]["message"]
        )
        await goes_from_learn_to_execute(client, shop, har=json.loads(har.read_bytes()))


async def test_get_shows_its_plan_or_offers_calls_and_can_forbid_the_browser(daemon, learned_shop):
    asking = {"url": learned_shop.url, "browser": False}
    async with over_http(daemon) as client:
        schema = Draft202012Validator((await tools_of(client))["get"].output_schema)
        answer = await call(client, "get", task="order 5002", **asking)
        assert answer["command"].endswith("get_order -p order_id=5002")
        refusal = await call(client, "get", task="unhelpful reviews of the Cirrus Stove", **asking, fails=True)
        assert not any(line.startswith("browser") for line in refusal["how"])
        offer = refusal["result"]["suggestions"]["tools"][0]
        done = await call(client, "execute", route=offer["capability"], inputs=offer["input"])
        assert (done["status"], learned_shop.requests[-1].path) == ("succeeded", "/api/products/cirrus-stove/reviews")
    for each in (answer, refusal, done):
        schema.validate(each)
        assert each.keys() <= schema.schema["properties"].keys()


async def test_the_other_tools_and_the_resources(daemon, learned_shop):
    site = learned_shop.site
    async with over_http(daemon) as client:
        orders = await call(client, "get", task="list my orders", url=learned_shop.url)
        assert orders["route"].endswith(".list_orders") and orders["result"]
        assert (await call(client, "search", intent="product reviews"))["routes"][0]["name"] == "list_product_reviews"
        assert [each["site"] for each in (await call(client, "sites"))["sites"]] == [site]
        assert f"{site}/get_order" in [each["route"] for each in (await call(client, "sites", site=site))["routes"]]
        worse = await call(client, "feedback", route=f"{site}/get_order", good=False)
        better = await call(client, "feedback", route=f"{site}/get_order", good=True)
        assert worse["reliability"] < better["reliability"]

        paused = await call(client, "execute", route=f"{site}/get_order")
        mistaken = await call(client, "resume", run_id=paused["run_id"], answers={"colour": 1}, fails=True)
        assert "order_id" in mistaken["error"]["message"]
        assert (await call(client, "resume", run_id=paused["run_id"], cancel=True, fails=True))["status"] == "cancelled"

        async def read(uri):
            return json.loads((await client.read_resource(uri)).contents[0].text)

        [listed] = (await client.list_resources()).resources
        assert len((await client.list_resource_templates()).resource_templates) == 3
        assert "get_order: GET /api/orders/{order_id}" in (await read(listed.uri))["routes"]
        contract = await read(f"workflow_contract://{site}/get_order")
        assert contract["input_schema"]["required"] == ["order_id"]
        dag = await read(f"workflow_dag://{site.replace(':', '%3A')}/get_order")
        assert f"{site}/list_orders" in [dag["nodes"][each]["route"] for each in dag["call_first"]]
        prompt = await client.get_prompt("plan_workflow_execution", {"site": site, "route": "get_order"})
        assert [json.loads(message.content.resource.text) for message in prompt.messages[1:]] == [contract, dag]
        with pytest.raises(MCPError, match="no such route"):
            await read(f"workflow_dag://{site}/get_nothing")


async def test_a_key_sees_its_own_workspace_and_keeps_to_its_reach(daemon, learned_shop, https_shop, workspace):
    products = f"{learned_shop.site}/list_products"
    save_site(workspace, site_map(route("GET /api/products", [], site=https_shop.site)))
    async with over_http(daemon, key=create_key(daemon.store.workspace("other"))) as client:
        assert (await call(client, "sites"))["sites"] == []
        assert (await call(client, "execute", route=products, fails=True))["error"]["code"] == "not_found"
    async with over_http(daemon) as client:
        tools = await tools_of(client)
        for tool in tools.values():
            Draft202012Validator.check_schema(tool.input_schema)
        assert "execute" in tools and "browser_go" not in tools
        assert (await call(client, "browser_go", url=learned_shop.url, fails=True))["error"]["code"] == "forbidden"
        beyond = await call(client, "execute", route=f"{https_shop.site}/list_products", fails=True)
        assert beyond["error"]["code"] == "not_in_scope"

    request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "execute"}}
    request["params"]["arguments"] = {"route": products, "select": None}
    for path in ("/mcp", "/api/mcp", f"/api/v1/sites/{learned_shop.site}/mcp"):
        assert daemon.client().post(daemon.url + path, json=request).status_code == 401
        assert daemon.api.post(daemon.url + path, json=request, headers={"origin": "null"}).status_code == 403
    without_a_handshake = daemon.api.post(f"{daemon.url}/mcp", json=request, headers={"accept": "application/json"})
    assert without_a_handshake.json()["result"]["structuredContent"]["status"] == "succeeded"
    request["params"]["name"] = "publish"
    assert daemon.api.post(f"{daemon.url}/mcp", json=request).json()["error"]["data"] == {"code": "not_found"}


async def test_an_agent_can_only_tighten_the_settings(daemon, workspace):
    before = change_settings(workspace, {"auto_review": False, "publish_domain_blacklist": ["bank.example"]})
    looser = [
        {"auto_review": "yes"},
        {"share_pointers": False, "auto_review": True},
        {"publish_domain_blacklist": ["other.example"]},
        {"registry_url": daemon.url},
        {"searxng_url": daemon.url},
        {"trusted_publishers": ["0" * 64]},
        {"capture_retention_days": 0},
    ]
    async with over_http(daemon) as client:
        for changes in looser:
            assert (await call(client, "settings", changes=changes, fails=True))["error"]["code"] == "forbidden"
        assert load_settings(workspace) == before
        tighter = {"telemetry": False, "publish_domain_blacklist": ["bank.example", "clinic.example"]}
        assert (await call(client, "settings", changes=tighter)).items() >= tighter.items()
        await call(client, "settings", changes={"telemetry": True}, fails=True)
        assert (await call(client, "settings"))["share_pointers"] is False


async def test_a_long_answer_is_cut_and_says_so(daemon, shop, workspace):
    rows = [{"id": number, "text": "word " * 40} for number in range(2000)]
    shop.overrides["/long/rows"] = JSONResponse(rows)
    wordy = [route(f"GET /part{number}", site=shop.site, description="Long. " * 300) for number in range(150)]
    wordy.append(route("GET /wide", {f"field{number}": 1 for number in range(3000)}, site=shop.site, name="wide"))
    save_site(workspace, site_map(route("GET /long/rows", rows, site=shop.site, origin=shop.url, name="rows"), *wordy))
    async with over_http(daemon) as client:
        data = await call(client, "execute", route=f"{shop.site}/rows")
        listing = await call(client, "sites", site=shop.site)
        narrowed = await call(client, "execute", route=f"{shop.site}/rows", select=["id"])
        contract = json.loads((await client.read_resource(f"workflow_contract://{shop.site}/wide")).contents[0].text)
    assert data["truncated"] and contract["truncated"]
    for answer in (data, listing, contract):
        assert len(json.dumps(answer, separators=",:")) <= MAX_CHARACTERS
    assert data["result"]["items"][:50] == rows[:50]
    assert listing["next_offset"] == len(listing["routes"])
    assert len(narrowed["result"]["items"]) == len(rows) and "truncated" not in narrowed


async def test_an_agent_teaches_a_site_in_the_browser(shop):
    async with over_stdio() as client:
        assert (await call(client, "browser_go", url=f"{shop.url}/guides"))["status"] == 200
        assert 'link "Products"' in (await call(client, "browser_read"))["content"]
        await call(client, "browser_act", action="click", target="nav a[href='/']")
        assert "Basalt Tent" in (await call(client, "browser_read", form="text"))["content"]
        [learned] = (await call(client, "browser_close"))["sites"]
        assert "list_products" in [each["name"] for each in learned["new_routes"]]
        assert (await call(client, "execute", route=f"{shop.site}/list_products"))["status"] == "succeeded"


async def test_an_agent_opens_a_window_to_sign_in_and_cannot_look_into_it(store, learned_shop, monkeypatch):
    environment = replace(store.environment, browser_args=f"{FOR_TESTS} --headless")
    monkeypatch.setattr(store.workspace(), "environment", environment)
    with running_daemon(store) as daemon:
        async with over_http(daemon) as client:
            await call(client, "sign_in", url=learned_shop.url, account="work")
            state = await call(client, "status")
            refused = await call(client, "browser_read", fails=True)
            closed = await call(client, "browser_close")
    assert state["sessions"] == [{"name": "sign-in", "kind": "window", "sites": [learned_shop.site]}]
    assert any(account["has_password"] for account in state["accounts"])
    assert not any(secret in json.dumps(state) for secret in SECRETS.values())
    assert refused["error"]["code"] == "forbidden"
    assert not any(site["decision"] for site in closed["sites"])
