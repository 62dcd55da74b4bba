"""Errors that come with a 200: those of GraphQL and JSON-RPC, and a plain `{"ok": false}`."""

import re

from trodden.model.jsonpath import EACH_VALUE, Json, values_at
from trodden.model.route import Route
from trodden.model.schema import UNKNOWN, Schema
from trodden.replay.outcome import Code, Problem

NO_SUCH_THING = Problem("not_found", "The site answered that it has no such thing. Check the inputs.")

_SIGNED_OUT = re.compile(
    r"unauthenticated|unauthori[sz]ed|not.?(?:authenticated|logged.?in|signed.?in)|(?:login|authentication).?required"
    r"|(?:token|session|jwt).?(?:has.|is.)?expired|invalid.?(?:token|auth|session)|must be (?:logged|signed) in",
    re.IGNORECASE,
)
_LONGEST_COMPLAINT = 2000


def complaint(route: Route, data: Json) -> Problem | None:
    if not isinstance(data, dict):
        return None
    learned = route.success.schema if route.success else UNKNOWN
    if route.encoding == "graphql":
        return _graphql(data)
    if route.encoding == "jsonrpc" and data.get("error"):
        return _problem(data["error"], "rpc_error", "The site answered with a JSON-RPC error.")
    if _says_it_failed(data, learned):
        return _problem(data, "rejected", "The site answered with an error, although its status says otherwise.")
    return None


def is_hollow(data: Json, learned: Schema) -> bool:
    """`{"data": {"order": null}}`, where there was always an order."""
    if data is None:
        return bool(learned.types & {"object", "array"}) and "null" not in learned.types
    if not isinstance(data, dict) or "id" in data:
        return False
    parts = [(data[key], child) for key, child in learned.properties.items() if key in data and "object" in child.types]
    return bool(parts) and len(data) <= len(parts) + 2 and all(is_hollow(*part) for part in parts)


def _graphql(data: dict[str, Json]) -> Problem | None:
    if data.get("errors"):
        return _problem(data["errors"], "graphql_error", "The site answered with GraphQL errors.")
    # A schema may make errors members of a union: {"run": {"__typename": "RunNotFoundError"}}.
    names = [str(name) for name in values_at(data, ("data", EACH_VALUE, "__typename"))]
    if any("NotFound" in name for name in names):
        return NO_SUCH_THING
    errors = [name for name in names if name.endswith("Error")]
    return _problem(errors, "graphql_error", "The site answered with a GraphQL error type.") if errors else None


def _says_it_failed(data: dict[str, Json], learned: Schema) -> bool:
    """A job's record may have an `error` or a `success` too, so the rest of the usual answer must be gone."""
    flagged = data.get("ok") is False or data.get("success") is False or data.get("status") in ("error", "fail")
    usual = learned.required - {"ok", "success", "status", "error", "errors", "message", "code"}
    has_the_rest = any(data.get(key) not in (None, [], {}) for key in usual) or "id" in data
    return bool(flagged or data.get("error") or data.get("errors")) and not has_the_rest


def _problem(said: Json, code: Code, message: str) -> Problem:
    text = str(said)[:_LONGEST_COMPLAINT]
    if _SIGNED_OUT.search(text):
        return Problem("login_required", f"{message} It wants a login.")
    return Problem(code, f"{message} What it said is in the data.")
