import json
import re

import pytest
from fastapi.responses import JSONResponse
from jsonschema import Draft202012Validator
from mcp import MCPError, types
from msgspec.structs import replace

from tests.support.agents import call, over_http, over_stdio, tools_of
from tests.support.hostile_site import HOSTILE_TEXTS, site_saying
from tests.support.sharing import route, site_map
from trodden.graph.recipes import with_recipes
from trodden.mcp.site_tools import site_tool
from trodden.model.route import Param
from trodden.model.schema import STRING
from trodden.store.keys import create_key
from trodden.store.sites import load_site, save_site

pytestmark = pytest.mark.anyio

PLAIN_NAME = re.compile(r"[\w.-]{1,64}", re.ASCII)


@pytest.mark.parametrize("transport", ["stdio", "http"])
async def test_each_route_is_a_typed_tool(daemon, learned_shop, transport):
    site = learned_shop.site
    server = over_stdio("--site", site) if transport == "stdio" else over_http(daemon, f"/api/v1/sites/{site}/mcp")
    async with server as client:
        tools = {name.rpartition("__")[2]: tool for name, tool in (await tools_of(client)).items()}
        found = await call(client, "trodden_find_tools", intent="add an item to the cart")
        read, write = tools["get_product"], types.Tool.model_validate(found["tools"][0])
        assert read.name == f"my__{re.sub(r'[.:]', '_', site)}__get_product"
        assert (read.annotations.read_only_hint, read.annotations.destructive_hint) == (True, False)
        assert (write.annotations.read_only_hint, write.annotations.destructive_hint) == (False, True)
        assert read.input_schema["required"] == ["slug"]

        [question] = (await call(client, read.name, fails=True))["questions"]
        choice = question["choices"][0]
        product = await call(client, read.name, slug=choice["value"], select="name")
        assert product["result"] == {"name": choice["label"]}
        item = {"product": choice["value"], "quantity": 1}
        assert (await call(client, write.name, **item, fails=True))["error"]["code"] == "approval_required"
        assert (await call(client, write.name, **item, approve="no", fails=True))["error"]["code"] == "bad_input"
        assert (await call(client, write.name, **item, approve=True))["status"] == "succeeded"


def test_what_a_site_says_stays_a_quotation(workspace):
    hostile = site_saying(HOSTILE_TEXTS)
    many = [replace(route(f"GET /{n}", site=hostile.site), name=f"{'long_' * 10}{n}") for n in range(2)]
    save_site(workspace, with_recipes(replace(hostile, routes=(*hostile.routes, *many))))
    site = load_site(workspace, hostile.site)
    tools = {(tool := site_tool(site, each.id).definition).name: tool for each in site.map.routes}
    assert len(tools) == len(HOSTILE_TEXTS) + len(many)
    for name, tool in tools.items():
        ours, _, quotation = tool.description.partition(": ")
        assert ours == "Reads from hostile.example. In words taken from the site"
        assert quotation.isprintable() and isinstance(json.loads(quotation), str)
        assert all(map(PLAIN_NAME.fullmatch, (name, *tool.input_schema["properties"])))
        Draft202012Validator.check_schema(tool.input_schema)


async def test_a_large_sites_tools_are_found_by_search(daemon, shop, workspace):
    shop.overrides["/lighthouses"] = JSONResponse({"lit": 3})
    many = [replace(route(f"GET /things{n}", site=shop.site), seen=5) for n in range(120)]
    save_site(workspace, site_map(*many, route("GET /lighthouses", {"lit": 1}, site=shop.site, origin=shop.url)))
    async with over_http(daemon, f"/api/v1/sites/{shop.site}/mcp") as client:
        tools = await tools_of(client)
        listed = json.dumps([each.model_dump(mode="json", by_alias=True, exclude_none=True) for each in tools.values()])
        assert 11_000 < len(listed) <= 12_000 and "lighthouses" not in listed
        found = (await call(client, "trodden_find_tools", intent="list the lighthouses"))["tools"][0]
        assert (await call(client, "trodden_call_tool", name=found["name"]))["result"] == {"lit": 3}


async def test_an_input_whose_name_will_not_do_is_sent_under_its_own(daemon, shop, workspace):
    shop.overrides["/echo/query"] = JSONResponse({})
    params = [Param(place="query", name=name, schema=STRING) for name in ("filter[name]", "filter_name", "select")]
    save_site(workspace, site_map(route("GET /echo/query", {}, site=shop.site, origin=shop.url, params=params)))
    async with over_http(daemon, f"/api/v1/sites/{shop.site}/mcp") as client:
        [name] = await tools_of(client)
        await call(client, name, filter_name_2="a", filter_name="b", select_2="c")
    assert shop.requests[-1].query == {"filter[name]": "a", "filter_name": "b", "select": "c"}


async def test_a_site_that_the_caller_does_not_have(daemon, workspace, trodden):
    save_site(workspace, site_map(route("GET /ports", site="ports.example")))
    stranger = create_key(daemon.store.workspace("other"))
    async with over_http(daemon, "/api/v1/sites/ports.example/mcp", key=stranger) as client:
        with pytest.raises(MCPError, match="no such site"):
            await client.list_tools()
    assert "Did you mean ports.example?" in trodden("mcp", "--site", "port.example", exits=2).stderr
