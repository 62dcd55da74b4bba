import pytest
from graphql import build_schema, get_introspection_query, introspection_from_schema, parse, validate
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.learning import ORIGIN, by_signature, call, graphql, learned
from trodden.indexer.specs import declared_by_document

BOAT = {
    "type": "object",
    "required": ["name"],
    "properties": {"name": {"type": "string"}, "tender": {"$ref": "#/components/schemas/Boat"}},
}
AS_JSON = {"content": {"application/json": {"schema": {"$ref": "#/components/schemas/Boat"}}}}
OPENAPI = {
    "openapi": "3.1.0",
    "servers": [{"url": "https://elsewhere.test/v2"}],
    "components": {"schemas": {"Boat": BOAT}},
    "paths": {
        "/boats": {"post": {"operationId": "launchBoat", "summary": "Launch a boat.", "requestBody": AS_JSON}},
        "/boats/{name}": {"parameters": [{"in": "query", "name": "units"}], "get": {"responses": {"200": AS_JSON}}},
    },
}
SWAGGER = {
    "swagger": "2.0",
    "basePath": "/v2",
    "paths": {
        "/boats": {
            "post": {
                "operationId": "launchBoat",
                "summary": "Launch a boat.",
                "parameters": [{"in": "body", "schema": BOAT}],
            }
        },
        "/boats/{name}": {"get": {"parameters": [{"in": "query", "name": "units", "type": "string"}]}},
    },
}
SCHEMA = build_schema("""
    type Boat { id: ID!, name: String, crew(first: Int!): [String], tender: Boat }
    type Page { nodes: [Boat], total: Int }
    type Query { boats(first: Int = 5): Page, boat(id: ID!): Boat, count: Int }
    type Mutation { sink(id: ID!): Boolean }
""")


@pytest.mark.parametrize("document", [OPENAPI, SWAGGER])
def test_an_openapi_document_corrects_seen_calls_and_adds_the_others(document):
    routes = by_signature(learned([call("GET /openapi.json", document), call("GET /v2/boats/gull", {"name": "Gull"})]))
    seen, unseen = routes["GET /v2/boats/{}"], routes["POST /v2/boats"]
    assert (seen.seen, [param.name for param in seen.params]) == (1, ["boat_name", "units"])
    assert (unseen.name, unseen.description, unseen.origin) == ("launch_boat", "Launch a boat.", ORIGIN)
    assert [(param.name, param.required) for param in unseen.params] == [("name", True), ("tender", False)]


def documented(*traffic, **parts):
    document = {"openapi": "3.1.0", "paths": {"/orders": {"get": {}}}} | parts
    return [route for route in learned([call("GET /openapi.json", document), *traffic]).routes if not route.seen]


def test_a_servers_variables_take_their_defaults():
    variables = {"scheme": {"default": "https"}, "host": {"default": "harbour.test"}, "v": {"default": "v2"}}
    [route] = documented(servers=[{"url": "{scheme}://{host}/api/{v}", "variables": variables}])
    assert route.origin + route.path == f"{ORIGIN}/api/v2/orders"


def test_a_server_on_another_host_counts_only_if_the_site_was_seen_to_call_it():
    servers = [{"url": "https://api.harbour.test/v1"}]
    assert documented(servers=servers) == []
    [route] = documented(call("GET https://api.harbour.test/v1/me", {"id": 1}), servers=servers)
    assert route.origin + route.path == "https://api.harbour.test/v1/orders"


def test_parameters_inside_segments_and_required_headers_are_kept():
    headers = [{"in": "header", "name": name, "required": True} for name in ("X-Tenant", "Authorization")]
    paths = {"/orders/{order}.json": {"get": {"parameters": headers}}, "/jobs/{job}:cancel": {"post": {}}}
    assert {
        route.path: [f"{each.place} {each.name}" for each in route.params] for route in documented(paths=paths)
    } == {
        "/orders/{order}.json": ["path order", "header x-tenant"],
        "/jobs/{job}:cancel": ["path job"],
    }


def test_a_graphql_schema_gives_operations_that_it_accepts():
    answer = graphql("IntrospectionQuery", get_introspection_query(), {}, introspection_from_schema(SCHEMA))
    routes = {route.operation: route for route in learned([answer]).routes if not route.seen}
    assert {name: route.effect for name, route in routes.items()} == {
        "boats": "read",
        "boat": "read",
        "count": "read",
        "sink": "write",
    }
    assert [validate(SCHEMA, parse(route.document)) for route in routes.values()] == [[]] * 4
    assert "nodes { id name }" in routes["boats"].document


KEYS = st.sampled_from(
    [
        "/a",
        "get",
        "parameters",
        "$ref",
        "#/paths",
        "schema",
        "in",
        "query",
        "type",
        "items",
        "allOf",
        "responses",
        "200",
    ]
)
JUNK = st.recursive(
    st.none() | KEYS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4)
)


@settings(derandomize=True, deadline=None)
@given(JUNK)
def test_a_broken_document_costs_only_its_broken_parts(junk):
    broken = OPENAPI | {
        "servers": junk,
        "paths": OPENAPI["paths"] | {"/x": junk, "/y": {"get": {"parameters": [junk], "responses": junk}}},
    }
    assert len(declared_by_document(f"{ORIGIN}/openapi.json", broken)) >= 3
    assert declared_by_document(ORIGIN, {"data": {"__schema": {"types": [junk]}}}) == []
