"""Reading OpenAPI 3 and Swagger 2. A part that is malformed costs that part only."""

import re
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import unquote, urljoin, urlsplit

from trodden.content import schemas
from trodden.engine.jsonpath import Json
from trodden.engine.templates import PLACEHOLDER, encode_segment
from trodden.model.declared import Declared
from trodden.model.route import WHOLE_BODY, Answer, Encoding, Param
from trodden.model.schema import UNKNOWN, Schema
from trodden.model.urls import host_of, origin_of
from trodden.model.words import split_words

_METHODS = ("get", "post", "put", "patch", "delete")
_TYPES = frozenset({"null", "boolean", "integer", "number", "string", "array", "object"})
_ENCODINGS: dict[str, Encoding] = {"json": "json", "x-www-form-urlencoded": "form", "form-data": "multipart"}
_LONGEST_DESCRIPTION = 200
_NOT_PARAMETERS = frozenset({"accept", "content-type", "authorization"})
"""Headers whose definition OpenAPI says to ignore."""
_HEADER_NAME = re.compile(r"[a-z0-9_-]+")
_OWN_MACHINE = frozenset({"localhost", "127.0.0.1", "0.0.0.0"})
_MOST_REFERENCES = 8
_NODES_FOR_A_SCHEMA = 300


def declared_by_openapi(url: str, document: dict[str, Json]) -> list[Declared]:
    reader = _Reader(document)
    origin, base = _server(url, document)
    return [
        reader.operation(origin, base + path, method, item)
        for written, item in document["paths"].items()
        if (path := _template(written)) is not None
        for method in _METHODS
        if isinstance(reader.resolved(item).get(method), dict)
    ]


def _server(url: str, document: dict[str, Json]) -> tuple[str, str]:
    """The origin and base path of the API. Of several servers, the one that served the document comes first."""
    written = [_with_defaults(_dict(server)) for server in _list(document.get("servers"))]
    if not written:
        host = _text(document.get("host"))
        written = [f"//{host}" * bool(host) + (_text(document.get("basePath")) or "/")]
    servers = []
    for server in written:
        with suppress(ValueError):
            address = urljoin(url, server)
            origin = origin_of(url if host_of(address) in _OWN_MACHINE - {host_of(url)} else address)
            servers.append((origin, (_template(urlsplit(address).path) or "").rstrip("/")))
    return min(servers, key=lambda server: server[0] != origin_of(url), default=(origin_of(url), ""))


def _with_defaults(server: dict[str, Json]) -> str:
    """The server's URL, with each variable's default in its place."""
    defaults = {name: _dict(each).get("default") for name, each in _dict(server.get("variables")).items()}
    return PLACEHOLDER.sub(lambda found: str(defaults.get(found[1]) or found[0]), _text(server.get("url")) or "/")


def _template(path: str) -> str | None:
    """None for a path that is relative, climbs, or has a stray brace. A parameter may be part of a segment."""
    pieces = re.split(r"(/|\{[^{}/+]*\+?\})", path)
    template = "".join(each if index % 2 else encode_segment(unquote(each)) for index, each in enumerate(pieces))
    is_plain = "%7B" not in template and {".", ".."}.isdisjoint(template.split("/"))
    return template if path.startswith("/") and is_plain else None


class _Reader:
    def __init__(self, document: dict[str, Json]) -> None:
        self._document = document
        self._nodes_left = 0

    def operation(self, origin: str, path: str, method: str, item: Json) -> Declared:
        item = self.resolved(item)
        operation = item[method]
        listed = [*_list(item.get("parameters")), *_list(operation.get("parameters"))]
        parameters = [self.resolved(each) for each in listed]
        encoding, body = self._body(operation, parameters)
        return Declared(
            provenance="spec",
            method=method.upper(),
            origin=origin,
            path=path,
            params=(*self._params(parameters, "query"), *self._required_headers(parameters), *body),
            encoding=encoding,
            answer=self._answer(_dict(operation.get("responses"))),
            name="_".join(split_words(_text(operation.get("operationId")))),
            description=" ".join(_text(operation.get("summary")).split())[:_LONGEST_DESCRIPTION],
        )

    def resolved(self, node: Json) -> dict[str, Json]:
        """Follows references within the document."""
        for _ in range(_MOST_REFERENCES):
            reference = _text(_dict(node).get("$ref"))
            if not reference.startswith("#/"):
                break
            node = self._document
            for step in reference.split("/")[1:]:
                node = _dict(node).get(unquote(step).replace("~1", "/").replace("~0", "~"))
        return _dict(node)

    def _params(self, parameters: list[dict[str, Json]], where: str) -> Iterator[Param]:
        named = {name: each for each in parameters if each.get("in") == where and (name := _text(each.get("name")))}
        for name, each in named.items():
            schema, required = self._schema(each.get("schema", each)), each.get("required") is True
            yield Param(place="query" if where == "query" else "body", name=name, schema=schema, required=required)

    def _required_headers(self, parameters: list[dict[str, Json]]) -> Iterator[Param]:
        headers = {_text(each.get("name")).lower(): each for each in parameters if each.get("in") == "header"}
        for name, each in headers.items():
            if each.get("required") is True and name not in _NOT_PARAMETERS and _HEADER_NAME.fullmatch(name):
                yield Param(place="header", name=name, schema=self._schema(each.get("schema", each)), required=True)

    def _body(
        self, operation: dict[str, Json], parameters: list[dict[str, Json]]
    ) -> tuple[Encoding | None, list[Param]]:
        if form := list(self._params(parameters, "formData")):
            return "form", form
        in_body = next((each for each in parameters if each.get("in") == "body"), None)
        offered = {"application/json": in_body} if in_body else {}
        offered |= _dict(self.resolved(operation.get("requestBody")).get("content"))
        for ending, encoding in _ENCODINGS.items():
            for media_type, content in offered.items():
                if media_type.endswith(ending):
                    return encoding, _fields(self._schema(_dict(content).get("schema")))
        return None, []

    def _answer(self, responses: dict[str, Json]) -> Answer | None:
        response = self.resolved(next((responses[code] for code in sorted(responses) if code.startswith("2")), None))
        as_json = (_dict(each) for media_type, each in _dict(response.get("content")).items() if "json" in media_type)
        schema = self._schema(next(as_json, response).get("schema"))
        return Answer("application/json", schema) if schema.types else None

    def _schema(self, node: Json) -> Schema:
        self._nodes_left = _NODES_FOR_A_SCHEMA  # Schemas refer to each other in circles.
        return self._read(node, schemas.MAX_DEPTH // 2)

    def _read(self, written: Json, depth: int) -> Schema:
        self._nodes_left -= 1
        if not depth or self._nodes_left < 0:
            return UNKNOWN
        node = self.resolved(written)
        properties = {key: self._read(child, depth - 1) for key, child in _dict(node.get("properties")).items()}
        types = _TYPES.intersection(map(_text, [node.get("type"), *_list(node.get("type"))]))
        schema = Schema(
            types=types | {name for name, holds in (("object", properties), ("null", node.get("nullable"))) if holds},
            properties=properties,
            required=frozenset(properties.keys() & map(_text, _list(node.get("required")))),
            items=self._read(node["items"], depth - 1) if "items" in node else None,
        )
        for part in (part for keyword in ("allOf", "anyOf", "oneOf") for part in _list(node.get(keyword))):
            schema = schemas.join(schema, self._read(part, depth - 1))
        return schema


def _fields(body: Schema) -> list[Param]:
    if not body.properties:
        return [Param(place="body", name=WHOLE_BODY, schema=body)]
    fields = body.properties.items()
    return [Param(place="body", name=name, schema=schema, required=name in body.required) for name, schema in fields]


def _dict(node: Json) -> dict[str, Json]:
    return node if isinstance(node, dict) else {}


def _list(node: Json) -> list[Json]:
    return node if isinstance(node, list) else []


def _text(node: Json) -> str:
    return node if isinstance(node, str) else ""
