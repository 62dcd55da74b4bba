import json

import pytest
import yaml
from openapi_spec_validator import validate

from tests.support.sharing import SITE, evidence, route, shape, site_map
from trodden.exports.openapi import openapi_document
from trodden.model.edges import Binding, Edge, Graph, Paging, Source
from trodden.model.route import WHOLE_BODY, Answer, Credential, Param, Selector, Slot
from trodden.model.schema import STRING
from trodden.sharing.screening.shareable import shareable
from trodden.store.sites import save_site


def document(*routes, edges=()):
    screened = shareable(site_map(*routes, graph=Graph(edges=tuple(edges))), evidence(), [])
    assert len(screened.site_map.routes) == len(routes)
    written = openapi_document(screened.site_map)
    validate(written)
    return written


def body_of(operation):
    [content] = operation["requestBody"]["content"].values()
    return content["schema"]


def graphql(name, method="POST", **fields):
    text = f"query {name}($id: ID) {{ port(id: $id) {{ id }} }}"
    params = [Param(place="body", name="id", schema=STRING, required=True)]
    return route(f"{method} /graphql#{name}", {"data": {}}, encoding="graphql", document=text, params=params, **fields)


def test_graphql_operations_on_one_url_each_keep_their_document():
    written = document(graphql("Ports"), graphql("Port"), graphql("Cached", "GET"))
    [(path, item)] = written["paths"].items()
    assert path == "/graphql"
    port, ports = item["post"]["x-trodden-operations"]
    assert body_of(item["post"]) == {"anyOf": [body_of(port), body_of(ports)]}
    message = written["components"]["schemas"][body_of(port)["$ref"].rpartition("/")[2]]["properties"]
    assert message["query"]["default"].startswith("query Port(")
    assert message["variables"]["required"] == ["id"]
    assert {each["name"] for each in item["get"]["parameters"]} == set(message)


def test_the_actions_of_a_path_are_the_values_of_a_required_parameter():
    actions = [
        route(f"GET /index.php#{name}", selectors=(Selector(Slot("query", "do"), name),)) for name in ("list", "show")
    ]
    [parameter] = document(*actions)["paths"]["/index.php"]["get"]["parameters"]
    assert parameter == {
        "name": "do",
        "in": "query",
        "required": True,
        "schema": {"type": "string", "enum": ["list", "show"]},
    }


def test_a_json_rpc_method_names_itself():
    call = route(
        "POST /rpc#ports.list", encoding="jsonrpc", params=[Param(place="body", name=WHOLE_BODY, schema=shape([1]))]
    )
    message = body_of(document(call)["paths"]["/rpc"]["post"])["properties"]
    assert (message["method"]["default"], message["params"]["type"]) == ("ports.list", "array")


def test_templates_that_differ_only_in_names_or_slashes_share_a_path():
    paths = document(route("GET /files/{id}"), route("PUT /files/{name}"), route("GET /files/{path+}"))["paths"]
    [plain] = paths
    assert (plain, set(paths[plain])) == ("/files/{id}", {"get", "put"})
    assert paths[plain]["get"]["x-trodden-operations"][1]["parameters"][0]["x-trodden-spans"]


def test_one_path_on_two_origins_names_both_servers():
    written = document(route("GET /a"), route("GET /b"), route("GET /a", origin="https://api.ferries.example"))
    servers = {each["url"] for each in written["paths"]["/a"]["get"]["servers"]}
    assert servers == {"https://api.ferries.example", f"https://{SITE}"}


def test_methods_without_a_slot_are_kept_and_not_linked_to():
    ports, odd = route("GET /ports", [{"id": 1}]), route("PROPFIND /ports", answers={0: Answer(), 999: Answer()})
    item = document(
        ports, odd, route("* /ports", seen=0), edges=[Edge(type="feeds", producer=ports.id, consumer=odd.id)]
    )
    assert set(item["paths"]["/ports"]["x-oai-additionalOperations"]) == {"PROPFIND", "*"}
    assert "links" not in item["paths"]["/ports"]["get"]["responses"]["200"]


@pytest.mark.parametrize("name", ["$ref", "$id", "default", "properties", "a/b~c", "<b>"])
def test_a_field_may_have_any_name(name):
    assert json.dumps(name) in json.dumps(document(route("GET /ports", {name: "x", "nested": {name: {"id": 1}}})))


def test_credentials_become_schemes_or_fields():
    credentials = (
        Credential(Slot("header", "authorization"), "token", "", "Bearer "),
        Credential(Slot("cookie", "session"), "cookie", ""),
        Credential(Slot("query", "key"), "api_key", ""),
        Credential(Slot("body", "user", ("password",)), "password", ""),
    )
    other = route("GET /old", credentials=(Credential(Slot("header", "authorization"), "token", "", "Token "),))
    written = document(route("POST /login", encoding="json", credentials=credentials), other)
    login, schemes = written["paths"]["/login"]["post"], written["components"]["securitySchemes"]
    assert login["security"] == [{"bearer": [], "session_cookie": [], "key_query": []}]
    assert schemes["bearer"] == {"type": "http", "scheme": "bearer"}
    assert "`Token `" in schemes["authorization_header"]["description"]
    assert body_of(login)["properties"]["user"]["properties"]["password"]["format"] == "password"


def test_edges_become_links():
    ports = route("GET /ports", {"items": [{"id": 1}], "next": "x"}, params=[Param(place="query", name="after")])
    port, renamed, query = route("GET /ports/{port_id}"), route("DELETE /ports/{id}"), graphql("Port")
    ids = Source("body", ("items", "[]", "id"))
    paging = Paging(style="cursor", slot=Slot("query", "after"), next=Source("body", ("next",)))
    edges = [
        Edge(
            type="list_detail", producer=ports.id, consumer=port.id, bindings=(Binding(ids, Slot("path", "port_id")),)
        ),
        Edge(type="feeds", producer=ports.id, consumer=query.id, bindings=(Binding(ids, Slot("body", "id")),)),
        Edge(type="pagination", producer=ports.id, consumer=ports.id, paging=paging),
    ]
    written = document(ports, port, renamed, query, edges=edges)
    detail, feeds, following = written["paths"]["/ports"]["get"]["responses"]["200"]["links"].values()
    assert detail["operationId"] == written["paths"]["/ports/{id}"]["get"]["operationId"]
    assert detail["parameters"] == {"path.id": "$response.body#/items/0/id"}
    assert feeds["requestBody"] == {"variables": {"id": "$response.body#/items/0/id"}}
    assert following["parameters"] == {"query.after": "$response.body#/next"}


def test_json_that_was_labelled_as_text_is_json():
    written = document(route("POST /ports", encoding="json", content_type="text/plain"))
    assert list(written["paths"]["/ports"]["post"]["requestBody"]["content"]) == ["application/json"]


def test_a_page_answers_with_text():
    page = route("GET /ports", kind="page", answers={200: Answer("text/html", shape({"title": "x"}))})
    content = document(page)["paths"]["/ports"]["get"]["responses"]["200"]["content"]["text/html"]
    assert (content["schema"], list(content["x-trodden-data"]["properties"])) == ({"type": "string"}, ["title"])


def test_the_command_writes_json_or_yaml(workspace, trodden, tmp_path):
    save_site(workspace, site_map(route("GET /ports", {"on": "x", "höhe": 1}), route("GET /users/a@b.example")))
    printed = trodden("export", f"https://www.{SITE}/any/page")
    assert "became a parameter" in printed.stderr
    assert trodden.json("export", SITE, "-o", tmp_path / "api.yml")["routes"] == 2
    assert yaml.safe_load((tmp_path / "api.yml").read_bytes()) == json.loads(printed.stdout)
    assert yaml.safe_load(trodden.json("export", SITE, "--format", "openapi-yaml")["text"])["openapi"] == "3.1.0"
    assert "cannot be written" in trodden("export", SITE, "-o", tmp_path / "no" / "api.json", exits=2).stderr
    assert "Nothing is known" in trodden("export", "other.example", exits=2).stderr
