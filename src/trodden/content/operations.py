"""GraphQL, JSON-RPC and SOAP, where one URL serves many operations."""

import re
from typing import Literal, NamedTuple

from trodden.engine.jsonpath import Json
from trodden.engine.xmldata import XmlElement, soap_payload

_STRINGS_AND_COMMENTS = re.compile(r'"""(?s:.*?)"""|"(?:\\.|[^"\\\n])*"|#[^\n]*')
_DOCUMENT_START = re.compile(r"\s*((query|mutation|subscription|fragment)\b[^{]*)?\{\s*(\.\.\.|[_A-Za-z])")
_DEFINITION = re.compile(r"(?:^|\})\s*(query|mutation|subscription)\b\s*(\w*)\s*[({@]")
_FIRST_FIELD = re.compile(r"\{\s*(?:\w+\s*:\s*)?(\w+)")
_ARGUMENTS = re.compile(r"\([^()]*\)")
_OPERATION_NAME = re.compile(r"[\w./:$-]{1,200}")
_GRAPHQL_MEMBERS = ("query", "variables", "operationName", "extensions")
_DOCUMENT_IDS = ("documentId", "doc_id", "queryId", "id")
_MAX_BATCH = 100


class Operation(NamedTuple):
    protocol: Literal["graphql", "jsonrpc"]
    name: str
    document: str
    arguments: Json
    envelope: dict[str, Json]
    members: tuple[str, ...]
    """The message's keys that the protocol itself takes."""
    message_id: Json = None
    """What the answer to it is marked with, in a JSON-RPC batch."""


def operations_in(message: Json, path: str) -> list[Operation]:
    """The operations of a message or a batch; none if it is neither protocol."""
    batch = message[:_MAX_BATCH] if isinstance(message, list) else [message]
    found = [(_graphql(each, path) or _json_rpc(each)) if isinstance(each, dict) else None for each in batch]
    named = [operation for operation in found if operation and _OPERATION_NAME.fullmatch(operation.name)]
    return named if len(named) == len(batch) else []


def operation_types(document: str) -> set[str]:
    """Which of query, mutation and subscription the document defines."""
    code = _STRINGS_AND_COMMENTS.sub("", document)
    return {kind for kind, _ in _DEFINITION.findall(code)} or ({"query"} if code.lstrip().startswith("{") else set())


def soap_operation(root: XmlElement, action: str) -> str | None:
    """The method of a SOAP message. The body's element may be named for the message, as `GetKilnRequest` is."""
    payload = soap_payload(root)
    if payload is None:
        return None
    stated = re.split(r"[/#:]", action.strip('"'))[-1]
    if not _OPERATION_NAME.fullmatch(stated) or stated.endswith(payload.name):
        return payload.name
    return stated if payload.name.startswith(stated) else f"{stated}.{payload.name}"


def persisted_id(members: dict[str, Json]) -> str | None:
    """The hash or id by which the server knows a persisted GraphQL query."""
    match members:
        case {"extensions": {"persistedQuery": {"sha256Hash": str(digest)}}}:
            return digest
    return next((str(members[key]) for key in _DOCUMENT_IDS if type(members.get(key)) in (str, int)), None)


def _graphql(message: dict[str, Json], path: str) -> Operation | None:
    document, name = message.get("query"), message.get("operationName")
    if isinstance(document, str) and _DOCUMENT_START.match(code := _STRINGS_AND_COMMENTS.sub("", document)):
        name = name or _name_in(code)
    elif document is None and (_is_persisted(message, path) or "extensions" in message or "variables" in message):
        document, name = "", name or (persisted_id(message) if _is_persisted(message, path) else None)
    else:
        return None
    if not isinstance(name, str):
        return None
    envelope = {key: message[key] for key in ("extensions", *_DOCUMENT_IDS) if message.get(key)}
    return Operation("graphql", name, document, message.get("variables"), envelope, (*_GRAPHQL_MEMBERS, *envelope))


def _is_persisted(message: dict[str, Json], path: str) -> bool:
    """An `id` or a `documentId` may be any object's, so something else must say that this is GraphQL."""
    if not persisted_id(message) or not message.keys() <= {*_GRAPHQL_MEMBERS, *_DOCUMENT_IDS}:
        return False
    is_the_endpoint = re.search(r"(graphql|gql)/?$", path) is not None
    return is_the_endpoint or "extensions" in message or ("id" not in message and len(message) > 1)


def _name_in(code: str) -> str | None:
    """An anonymous operation goes by its first field."""
    definition = _DEFINITION.search(code)
    if definition and definition.group(2):
        return definition.group(2)
    first_field = _FIRST_FIELD.search(_ARGUMENTS.sub("", code[definition.start(1) if definition else 0 :]))
    return first_field.group(1) if first_field else None


def _json_rpc(message: dict[str, Json]) -> Operation | None:
    method = message.get("method")
    if not isinstance(method, str) or not ("jsonrpc" in message or message.keys() == {"method", "params", "id"}):
        return None
    envelope = {"jsonrpc": message["jsonrpc"]} if "jsonrpc" in message else {}
    members = ("method", "params", "id", "jsonrpc")
    return Operation("jsonrpc", method, "", message.get("params"), envelope, members, message.get("id"))
