import json
from email import message_from_bytes, policy
from urllib.parse import parse_qsl, unquote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.scripted_site import Reply, param
from trodden.engine.encoding import encode
from trodden.engine.errors import InvalidInput
from trodden.engine.recipe import Recipe
from trodden.model.errors import BadInput
from trodden.model.route import WHOLE_BODY, Slot
from trodden.replay.inputs import input_schema, reach


def sent_json(site):
    return json.loads(site.requests[-1].body)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.text(st.sampled_from("/?#.%\\ \r\n&=é@:;a")))
def test_no_value_changes_the_route(text):
    route = Recipe(id="r", origin="https://a.example", path="/items/{id}/notes")
    values = {"path": {"id": text}, "query": {"q": text}}
    if text in ("", ".", ".."):
        with pytest.raises(InvalidInput, match="id is part of the path"):
            encode(route, values)
        return
    path, query = encode(route, values).url.split("?")
    assert [unquote(part) for part in path.split("/")] == ["https:", "", "a.example", "items", text, "notes"]
    assert parse_qsl(query) == [("q", text)]
    assert not set(path + query) & set("#\\ \r\n")


def test_a_value_reaches_the_site_as_one_segment(site):
    site.call(site.route("GET /items/{id}"), {"id": "../admin?x=1#y"})
    assert site.requests[0].target == "/items/..%2Fadmin%3Fx=1%23y"


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ({"x-shelf": "a\r\nx-admin: 1"}, "line break"),
        ({"path": "a/../../admin"}, "cannot be empty"),
        ({"limit": "many"}, "limit takes a whole number"),
        ({"limit": [1, 2]}, "limit takes a whole number"),
        ({"limt": 5}, "Did you mean limit"),
        ({"path": "\udcff"}, "not valid UTF-8"),
    ],
)
def test_a_bad_input_is_refused_before_anything_is_sent(site, inputs, message):
    optional = param("header", "x-shelf", required=False), param("query", "limit", 5, required=False)
    with pytest.raises(BadInput, match=message):
        site.call(site.route("GET /files/{path+}", *optional), {"path": "a/b"} | inputs)
    assert site.requests == []


def test_text_is_read_as_the_type_of_its_field(site):
    like = {
        "count": 1,
        "open": True,
        "tags": ["a"],
        "code": "7",
        "price": 3,
        "filter": {"owner": {"id": 1}, "kind": "a"},
    }
    route = site.route("POST /search", *(param("body", name, value) for name, value in like.items()), encoding="json")
    inputs = {
        "count": "12",
        "open": "False",
        "tags": "x",
        "code": "007",
        "price": "9.5",
        "filter.owner.id": "4",
        "kind": "b",
    }
    site.call(route, inputs, approve=True)
    expected = {"count": 12, "open": False, "tags": ["x"], "code": "007", "price": 9.5}
    assert sent_json(site) == expected | {"filter": {"owner": {"id": 4}, "kind": "b"}}


def test_a_query_repeats_lists_encodes_json_and_keeps_leading_zeros(site):
    params = param("query", "tag", ["a"]), param("query", "where", {"a": 1}, json_encoded=True), param("path", "zip", 1)
    site.call(
        site.route("GET /towns/{zip}", *params), {"zip": "01234", "tag": ["x", "y z"], "where.a": "2", "query.new": 1}
    )
    assert site.requests[0].target == "/towns/01234?where=%7B%22a%22%3A2%7D&tag=x&tag=y%20z&new=1"


def test_a_name_in_two_places_is_told_apart(site):
    route = site.route("PUT /items/{id}", param("body", "id"), encoding="json")
    assert [each.name for each in site.call(route, {"id": "old"}).missing] == ["body.id"]
    site.call(route, {"id": "old", "body.id": "new"}, approve=True)
    assert (site.requests[0].path, sent_json(site)) == ("/items/old", {"id": "new"})


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        (
            {"encoding": "graphql", "operation": "Item", "document": "query Item($id: ID) {item(id: $id) {id}}"},
            {"operationName": "Item", "query": "query Item($id: ID) {item(id: $id) {id}}", "variables": {"id": "7"}},
        ),
        (
            {"encoding": "graphql", "operation": "item", "document": "{item {id}}"},
            {"query": "{item {id}}", "variables": {"id": "7"}},
        ),
        (
            {"encoding": "graphql", "operation": "Item", "envelope": {"extensions": {"hash": "ab"}}},
            {"operationName": "Item", "extensions": {"hash": "ab"}, "variables": {"id": "7"}},
        ),
        (
            {"encoding": "jsonrpc", "operation": "item.get", "envelope": {"jsonrpc": "2.0"}},
            {"jsonrpc": "2.0", "id": 1, "method": "item.get", "params": {"id": "7"}},
        ),
    ],
)
def test_operations_are_wrapped_in_their_protocol(site, fields, expected):
    site.call(site.route("POST /api", param("body", "id"), role="read", **fields), {"id": 7})
    assert sent_json(site) == expected


def test_a_graphql_get_carries_its_message_in_the_query(site):
    site.call(
        site.route("GET /api", param("body", "id"), encoding="graphql", operation="a", document="{a}"), {"id": "7"}
    )
    assert site.requests[0].query == {"query": "{a}", "variables": '{"id":"7"}'}


def test_a_body_that_is_a_list(site):
    site.call(
        site.route("PUT /order", param("body", WHOLE_BODY, [1]), encoding="json"), {WHOLE_BODY: "[3, 1]"}, approve=True
    )
    assert sent_json(site) == [3, 1]


def test_a_multipart_form_with_a_file(site, trodden, tmp_path):
    route = site.route("POST /upload", param("body", "title"), param("body", "picture"), encoding="multipart")
    site.replies["/upload"] = {"ok": True}
    site.save()
    (tmp_path / "me.png").write_bytes(b"\x89PNG\0\xff")
    trodden("execute", route.id, "-p", "title=Café", "--file", f"picture={tmp_path / 'me.png'}", "--approve")
    sent = site.requests[0]
    form = message_from_bytes(
        f"content-type: {sent.headers['content-type']}\r\n\r\n".encode() + sent.body, policy=policy.HTTP
    )
    parts = [(part.get_filename(), part.get_payload(decode=True)) for part in form.iter_parts()]
    assert parts == [(None, "Café".encode()), ("me.png", b"\x89PNG\0\xff")]


@pytest.fixture
def orders(site):
    params = [param("query", name) for name in ("sort", "status", "cursor", "text")]
    params += [param("query", "region", default="eu"), param("query", "owner", required=False, default="ann")]
    recorded = {"sort": "date", "status": "open", "cursor": "c2", "text": "lamp", "region": "eu", "owner": "ann"}
    examples = ({"query": recorded | {"text": ""}}, {"query": recorded})
    route = site.route("GET /orders", *params, like={"orders": [{"id": 1}]}, examples=examples)
    site.pages(route, "cursor", "cursor")
    return route


def test_a_read_takes_settings_from_the_recording_but_no_filter_or_cursor(site, orders):
    site.replies["/orders"] = {"orders": []}
    outcome = site.call(orders)
    assert site.requests[0].query == {"sort": "date", "text": "", "region": "eu"}
    assert outcome.assumed == {"region": "eu", "status": None}


def test_a_filter_that_the_site_insists_on_is_asked_for(site, orders):
    site.replies["/orders"] = Reply({"detail": "status is required"}, 422)
    [missing] = site.call(orders).missing
    assert (missing.name, [choice.value for choice in missing.choices]) == ("status", ["open"])


def test_a_filter_inside_a_body_is_left_out_with_its_wrapper(site):
    bodies = [{"filter": {"state": {"any": [state]}}, "sort": "NAME"} for state in ("failed", "done")]
    params = param("body", "filter", bodies[0]["filter"]), param("body", "sort", default="NAME")
    examples = tuple({"body": body} for body in bodies)
    site.call(site.route("POST /runs", *params, role="read", encoding="json", like=[{"id": 1}], examples=examples))
    assert sent_json(site) == {"sort": "NAME"}


@pytest.mark.parametrize("seen", [1, 2])
def test_a_write_guesses_nothing(site, seen):
    params = param("path", "id", default="7"), param("body", "currency", default="EUR"), param("body", "limit", 5)
    route = site.route("PUT /cards/{id}", *params, encoding="json", seen=seen, examples=({"body": {"limit": 5}},))
    outcome = site.call(route, approve=True)
    assert (outcome.status, [each.name for each in outcome.missing]) == ("input_required", ["id", "currency", "limit"])
    assert site.requests == []


def test_what_a_route_needs_is_told_without_sending(site):
    projects = site.route("GET /projects")
    project = site.route("GET /projects/{project}", param("query", "token", "x", required=False, default="private"))
    task = site.route("GET /tasks/{task}")
    site.flows(projects, ("[]", "id"), project, Slot("path", "project"))
    site_map = site.save().map
    assert [reach(site_map, route).state for route in (projects, project, task)] == ["ready", "lookup", "needs_input"]
    assert reach(site_map, project).via == (projects.id,)
    assert reach(site_map, task, ["task", "unrelated"]).state == "ready"
    text = {"type": "string"}
    assert input_schema(site_map, project) == {
        "type": "object",
        "properties": {"project": text, "token": text},
        "required": ["project"],
    }
