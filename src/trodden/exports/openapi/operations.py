"""One route as an OpenAPI operation."""

import re
from http import HTTPStatus

from trodden.content.operations import persisted_id
from trodden.engine.jsonpath import Json
from trodden.engine.xmldata import Layout, local_name, write_xml
from trodden.exports.openapi.positions import Position
from trodden.model.route import ANY_METHOD, WHOLE_BODY, Answer, Param, Route
from trodden.model.schema import STRING, UNKNOWN, Schema, json_schema

INPUTS_MEMBER = {"graphql": "variables", "jsonrpc": "params"}
"""The member of a message that holds the route's body parameters."""

_MEDIA_TYPES = {"form": "application/x-www-form-urlencoded", "multipart": "multipart/form-data", "text": "text/plain"}
_DESCRIBED_ELSEWHERE = frozenset({"accept", "authorization", "content-type"})
_PREFIX = re.compile(r"api|rest|v\d.*|\{.*\}|")
_PHRASES = {status.value: status.phrase for status in HTTPStatus}


def operation_of(position: Position, links: dict[str, Json]) -> dict[str, Json]:
    route = position.route
    operation = {
        "operationId": route.name,
        "summary": route.name.replace("_", " ").capitalize(),
        "description": _description(route),
        "tags": [segment for segment in route.path.split("/") if not _PREFIX.fullmatch(segment)][:1],
        "parameters": _parameters(position),
        "requestBody": None if _sends_message_in_query(route) else _request_body(route),
        "responses": _responses(route, links),
        "x-trodden-id": route.id,
        "x-trodden-operation": route.operation,
        "x-trodden-kind": route.kind,
        "x-trodden-effect": route.effect,
    }
    return {key: value for key, value in operation.items() if value} | {"x-trodden-observed": route.seen > 0}


def _description(route: Route) -> str:
    unseen = "" if route.seen else "The site's own code names this call, but no visit made it."
    return " ".join(filter(None, [route.description, unseen, "Its method is unknown." * (route.method == ANY_METHOD)]))


def _parameters(position: Position) -> list[dict[str, Json]]:
    route = position.route
    in_path = {param.name: param.schema for param in route.params if param.place == "path"}
    parameters = [
        {"name": name, "in": "path", "required": True, "schema": json_schema(in_path.get(own, STRING))}
        | ({"description": "It may hold slashes.", "x-trodden-spans": True} if f"{{{own}+}}" in route.path else {})
        for own, name in position.names.items()
    ]
    parameters += [
        _parameter(param.place, param.name, _as_sent(param), param.required, as_json=param.json_encoded)
        for param in route.params
        if param.place in ("query", "cookie") or (param.place == "header" and param.name not in _DESCRIBED_ELSEWHERE)
    ]
    parameters += [
        _parameter(each.slot.place, each.slot.name, _selected(each.value), True, as_json=False)
        for each in route.selectors
        if each.slot.place != "body"
    ]
    if route.encoding == "trpc" and route.method == "GET":
        if schema := _body_schema(route):
            parameters.append(_parameter("query", "input", schema, True, as_json=True))
    elif _sends_message_in_query(route):
        message = _body_schema(route) or {}
        parameters += [
            _parameter("query", name, schema, name in message["required"], as_json=schema.get("type") == "object")
            for name, schema in message["properties"].items()
        ]
    return list({(each["in"], each["name"]): each for each in parameters}.values())


def _parameter(place: str, name: str, schema: Json, required: bool, *, as_json: bool) -> dict[str, Json]:
    described = {"content": {"application/json": {"schema": schema}}} if as_json else {"schema": schema}
    return {"name": name, "in": place, "required": required, **described}


def _sends_message_in_query(route: Route) -> bool:
    return route.method == "GET" and route.encoding in (*INPUTS_MEMBER, "trpc")


def _request_body(route: Route) -> dict[str, Json] | None:
    schema = _body_schema(route)
    if schema is None:
        return None
    media_type = route.content_type or _MEDIA_TYPES.get(route.encoding or "", "application/json")
    if route.encoding == "xml":
        layout = route.envelope["layout"]
        example = write_xml(layout, dict.fromkeys(schema["properties"], ""))
        return {"required": True, "content": {media_type: {"schema": _xml_schema(layout, schema), "example": example}}}
    if route.encoding not in _MEDIA_TYPES and not media_type.endswith("json"):
        # `fetch` labels JSON as text unless it is told otherwise, and no generator would write JSON under that label.
        said = {"description": f"The site's own pages label it {media_type}."}
        return said | {"required": True, "content": {"application/json": {"schema": schema}}}
    return {"required": True, "content": {media_type: {"schema": schema}}}


def _body_schema(route: Route) -> dict[str, Json] | None:
    params = [param for param in route.params if param.place == "body"]
    whole = next((param for param in params if param.name == WHOLE_BODY), None)
    inputs = json_schema(whole.schema) if whole else _inputs_schema(route, params)
    member = INPUTS_MEMBER.get(route.encoding or "")
    if member is None:
        if not (whole or inputs["properties"] or route.encoding in ("json", "xml")):
            return None
        return _wrapped(inputs, "json") if route.envelope.get("json") else inputs
    fixed = {name: _fixed(value) for name, value in _message_members(route).items() if value}
    required = [*fixed, *([member] if whole or "required" in inputs else [])]
    return {"type": "object", "properties": fixed | {member: inputs}, "required": required}


def _wrapped(schema: Json, *keys: str) -> dict[str, Json]:
    for key in reversed(keys):
        schema = {"type": "object", "properties": {key: schema}, "required": [key]}
    return dict(schema)


def _xml_schema(layout: Layout, fields: dict[str, Json]) -> dict[str, Json]:
    """The fields within the elements that hold them. The example beside it has the namespaces."""
    tag, _, children = layout
    parts = {local_name(child[0]): child[2] for child in children} if local_name(tag) == "Envelope" else {}
    if parts.get("Body"):
        in_header = {local_name(child[0]) for child in parts.get("Header", ())}
        properties = dict(fields["properties"])
        header = {name: properties.pop(name) for name in sorted(in_header & properties.keys())}
        fields = _wrapped({"type": "object", "properties": properties}, "Body", local_name(parts["Body"][0][0]))
        if header:
            fields["properties"]["Header"] = {"type": "object", "properties": header}
    return fields | {"xml": {"name": local_name(tag)}}


def _selected(value: str) -> dict[str, Json]:
    return {"type": "string", "enum": [value], "default": value}


def _message_members(route: Route) -> dict[str, Json]:
    if route.encoding == "jsonrpc":
        return {**route.envelope, "method": route.operation, "id": 1}
    is_named = not route.document or re.search(rf"\w\s+{re.escape(route.operation or '')}\s*[({{@]", route.document)
    has_a_name = is_named and route.operation != persisted_id(route.envelope)
    return {**route.envelope, "operationName": route.operation if has_a_name else None, "query": route.document}


def _fixed(value: Json) -> dict[str, Json]:
    """A default, and not a `const`, so that generated clients fill it in."""
    if isinstance(value, dict):
        return {"type": "object", "properties": {k: _fixed(v) for k, v in value.items()}, "required": list(value)}
    return {"type": "string" if isinstance(value, str) else "integer", "default": value}


def _inputs_schema(route: Route, params: list[Param]) -> dict[str, Json]:
    schema: dict[str, Json] = {"type": "object", "properties": {param.name: _field(param) for param in params}}
    selectors = {each.slot.name: _selected(each.value) for each in route.selectors if each.slot.place == "body"}
    schema["properties"] |= selectors
    if required := [*selectors, *(param.name for param in params if param.required)]:
        schema["required"] = required
    for credential in route.credentials:
        if credential.slot.place == "body" and credential.slot.name != WHOLE_BODY:
            _add_secret(schema, (credential.slot.name, *credential.slot.inner), credential.kind)
    return schema


def _as_sent(param: Param) -> dict[str, Json]:
    """OpenAPI has no style for Rison, so such a value is text."""
    schema = json_schema(param.schema)
    return {"type": "string", "description": "In Rison.", "contentSchema": schema} if param.rison_encoded else schema


def _field(param: Param) -> dict[str, Json]:
    schema = _as_sent(param)
    if param.json_encoded:
        return {"type": "string", "contentMediaType": "application/json", "contentSchema": schema}
    return schema


def _add_secret(schema: dict[str, Json], path: tuple[str, ...], kind: str) -> None:
    for step in path:
        holder = schema
        schema.setdefault("type", "array" if step == "[]" else "object")
        schema = (
            schema.setdefault("items", {}) if step == "[]" else schema.setdefault("properties", {}).setdefault(step, {})
        )
    schema |= {"type": "string", "description": f"A credential: {kind.replace('_', ' ')}."}
    if kind == "password":
        schema["format"] = "password"
    if path[-1] not in ("[]", *holder.get("required", [])):
        holder.setdefault("required", []).append(path[-1])


def _responses(route: Route, links: dict[str, Json]) -> dict[str, Json]:
    answers = {status: answer for status, answer in sorted(route.answers.items()) if 100 <= status <= 599}
    if route.encoding == "trpc":
        answers = {status: _as_trpc_sends(route, status, answer) for status, answer in answers.items()}
    responses = {str(status): _response(status, answer) for status, answer in answers.items()}
    worked = next((str(status) for status in answers if route.answers[status] is route.success), "default")
    if links or not responses:
        responses.setdefault(worked, {"description": "No answer was recorded."})
    if links:
        responses[worked]["links"] = links
    return responses


def _as_trpc_sends(route: Route, status: int, answer: Answer) -> Answer:
    """A route's schema is that of the procedure's data, which is wrapped on the wire."""
    schema = answer.schema if status < 400 else UNKNOWN
    for key in reversed(("result", "data", *["json"] * bool(route.envelope.get("json"))) if status < 400 else ()):
        schema = Schema(types=frozenset({"object"}), properties={key: schema}, required=frozenset({key}))
    return Answer(answer.media_type, schema)


def _response(status: int, answer: Answer) -> dict[str, Json]:
    response: dict[str, Json] = {"description": _PHRASES.get(status, f"Status {status}")}
    if media_type := answer.media_type or ("application/json" if answer.schema.types else ""):
        response["content"] = {media_type: _content(media_type, answer)}
    return response


def _content(media_type: str, answer: Answer) -> dict[str, Json]:
    """The body of a page is text. What trodden reads from it is described beside that."""
    if media_type.endswith(("/json", "+json")):
        return {"schema": json_schema(answer.schema)}
    return {"schema": {"type": "string"}} | (
        {"x-trodden-data": json_schema(answer.schema)} if answer.schema.types else {}
    )
