"""What GraphQL, JSON-RPC, tRPC and SOAP put around a call's arguments, and around its result."""

import hashlib
import re
from collections.abc import Collection
from dataclasses import replace

from trodden.engine.jsonpath import Json, values_at
from trodden.engine.recipe import Recipe

_NO_INPUT = {"json": None, "meta": {"values": ["undefined"]}}


def rpc_message(recipe: Recipe, arguments: Json) -> dict[str, Json]:
    """The GraphQL or JSON-RPC message that has those arguments."""
    if recipe.encoding == "graphql":
        return {"variables": arguments, **recipe.message}
    return recipe.message if arguments == {} else recipe.message | {"params": arguments}


def trpc_input(recipe: Recipe, arguments: Json) -> Json:
    """A procedure's input as it is sent: in superjson and as a batch of one, if the site's own client does that."""
    envelope, is_void = recipe.message, arguments == {} and recipe.message.get("void")
    sent = None if is_void else arguments
    if envelope.get("json"):
        known = envelope.get("types", {}).items()
        types = {path: kind for path, kind in known if any(values_at(arguments, tuple(path.split("."))))}
        sent = _NO_INPUT if is_void else {"json": arguments} | ({"meta": {"values": types}} if types else {})
    if envelope.get("batch"):
        return {} if sent is None else {"0": sent}
    return sent


def result_of(recipe: Recipe, data: Json) -> Json:
    """The answer to the one call that was sent, which a server may give as a batch's."""
    if recipe.encoding in ("graphql", "jsonrpc", "trpc") and isinstance(data, list) and len(data) == 1:
        data = data[0]
    return trpc_result(data) if recipe.encoding == "trpc" else data


def trpc_result(member: Json) -> Json:
    """A procedure's data, without the wrapping. A failure is `{"error": …}`."""
    match member:
        case {"result": dict(result)}:
            return _without_superjson(result.get("data"))
        case {"error": error}:
            return {"error": _without_superjson(error)}
    return member


def trpc_status(result: Json, of_response: int) -> int:
    """A procedure's own status. That of the response is its whole batch's."""
    match result:
        case {"error": {"data": {"httpStatus": int(status)}}}:
            return status
        case {"error": {"code": int(), "message": str()}}:
            return max(of_response, 400)
    return 200 if of_response == 207 else of_response


def is_superjson(value: Json) -> bool:
    """Whether it is a value with notes on its types, as tRPC's usual transformer writes one."""
    return isinstance(value, dict) and "json" in value and value.keys() <= {"json", "meta"}


def _without_superjson(value: Json) -> Json:
    return value["json"] if is_superjson(value) else value


def asks_for_document(answer: Json) -> bool:
    """Whether a GraphQL server answered that it does not know a persisted query's hash."""
    errors = answer.get("errors") if isinstance(answer, dict) else None
    return bool(errors) and re.search(r"persisted_?query_?not_?(found|supported)", str(errors).lower()) is not None


def with_document(recipe: Recipe) -> Recipe:
    """A persisted query that is sent with its text. A server refuses a hash that is not of that very text."""
    kept = recipe.message.keys() if is_hash_of(recipe.message, recipe.document) else {"operationName"}
    message = {name: value for name, value in recipe.message.items() if name in kept}
    return replace(recipe, method="POST", message=message | {"query": recipe.document}, document="")


def is_hash_of(message: dict[str, Json], document: str) -> bool:
    """Whether the message names a persisted query by the hash of that text."""
    digest = hashlib.sha256(document.encode()).hexdigest()
    return digest in values_at(message, ("extensions", "persistedQuery", "sha256Hash"))


def has_an_id(fields: Collection[str]) -> bool:
    """Whether an object with these fields is a record. The id in JSON-RPC's envelope is that of the call."""
    return "id" in fields and not ("result" in fields and {"error", "id", "jsonrpc", "result"}.issuperset(fields))
