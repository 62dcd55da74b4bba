"""Several routes of one path and method as one operation, which is all that OpenAPI has room for."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from trodden.engine.jsonpath import Json

type Operation = dict[str, Json]


def combined(operation_id: str, operations: Sequence[Operation], schemas: dict[str, Json]) -> Operation:
    """The operation that takes any of their requests. Each stays whole in `x-trodden-operations`.

    The schemas of their bodies and answers move into `schemas`, so that both places can refer to them.
    """
    for operation in operations:
        for suffix, holder in _contents(operation):
            name = f"{operation['operationId']}_{suffix}"
            schemas[name], holder["schema"] = holder["schema"], {"$ref": f"#/components/schemas/{name}"}
    bodies = [each["requestBody"] for each in operations if "requestBody" in each]
    lines = (f"- `{each['operationId']}`: {each.get('description', '')}".rstrip() for each in operations)
    whole = {
        "operationId": operation_id,
        "summary": f"One of {len(operations)} operations",
        "description": "\n".join(lines),
        "tags": operations[0].get("tags"),
        "parameters": _parameters(operations),
        "requestBody": bodies and {"required": len(bodies) == len(operations), "content": _content(bodies)},
        "responses": _responses(operations),
        "security": _distinct(each.get("security", [{}])[0] for each in operations),
        "servers": _distinct(server for each in operations for server in each.get("servers", ())),
        "x-trodden-effect": "read" if all(each["x-trodden-effect"] == "read" for each in operations) else "write",
        "x-trodden-operations": list(operations),
    }
    return {key: value for key, value in whole.items() if value and value != [{}]}


def _contents(operation: Operation) -> Iterator[tuple[str, dict[str, Json]]]:
    for suffix, part in (("request", operation.get("requestBody", {})), *operation["responses"].items()):
        yield from ((suffix, holder) for holder in part.get("content", {}).values())


def _parameters(operations: Sequence[Operation]) -> list[dict[str, Json]]:
    groups: dict[tuple[str, str], list[dict[str, Json]]] = defaultdict(list)
    for operation in operations:
        for parameter in operation.get("parameters", ()):
            groups[parameter["in"], parameter["name"]].append(parameter)
    return [_parameter(group, len(operations)) for group in groups.values()]


def _parameter(group: Sequence[dict[str, Json]], operations: int) -> dict[str, Json]:
    parameter = group[0] | {"required": sum(each["required"] for each in group) == operations}
    if all("schema" in each for each in group):
        parameter["schema"] = _any_of(each["schema"] for each in group)
    elif all("content" in each for each in group):
        parameter["content"] = _content(group)
    return parameter


def _responses(operations: Sequence[Operation]) -> dict[str, Json]:
    responses = {}
    for status in sorted({status for each in operations for status in each["responses"]}):
        group = [each["responses"][status] for each in operations if status in each["responses"]]
        responses[status] = {"description": group[0]["description"]}
        if content := _content(group):
            responses[status]["content"] = content
    return responses


def _content(parts: Iterable[dict[str, Json]]) -> dict[str, Json]:
    by_type: dict[str, list[Json]] = defaultdict(list)
    for part in parts:
        for media_type, holder in part.get("content", {}).items():
            by_type[media_type].append(holder["schema"])
    return {media_type: {"schema": _any_of(group)} for media_type, group in by_type.items()}


def _any_of(schemas: Iterable[Json]) -> Json:
    distinct = _distinct(schemas)
    if len(distinct) > 1 and all("enum" in each for each in distinct):
        return {"type": "string", "enum": [value for each in distinct for value in each["enum"]]}
    return distinct[0] if len(distinct) == 1 else {"anyOf": distinct}


def _distinct(values: Iterable[Json]) -> list[Json]:
    return list({repr(value): value for value in values}.values())
