"""Read or write? A call is a read only on evidence. When in doubt it is a write."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from trodden.content.calls import calls_in
from trodden.content.names import secret_kind
from trodden.content.operations import operation_types
from trodden.model.exchange import Exchange
from trodden.model.jsonpath import Json
from trodden.model.route import Answer, Effect, Role, Route
from trodden.model.schema import Schema
from trodden.model.templates import PLACEHOLDER
from trodden.model.words import split_words, word_set

_SAFE_METHODS = frozenset({"GET", "HEAD", "PROPFIND", "QUERY", "REPORT", "SEARCH"})
_ALWAYS_CHANGES = word_set("""
    delete destroy disconnect logoff logout purge remove revoke signoff signout toggle unsubscribe
""")
_CHANGES = _ALWAYS_CHANGES | word_set("""
    accept acknowledge activate add approve assign ban buy cancel clear close confirm create deactivate decline
    disable dismiss downvote enable flush follow insert invite join kill leave like lock mark move pause pay pin
    publish reboot reject rename reset restart restore resume retry save send set shutdown star stop submit subscribe
    switch terminate trigger unarchive unblock unfollow unlike unlock unpin unpublish unstar unwatch update upsert
    upvote vote watch
""")
_ASKS = word_set("""
    aggregate autocomplete browse count describe exists fetch filter find get list lookup paginate preview query
    search select show suggest suggestions typeahead validate
""")
_QUERY_FIELDS = word_set("""
    cursor facets filter filters keyword keywords limit offset order page pagination q query search skip sort term
    where
""")
_COMMAND_PARAMS = ("action", "act", "do", "cmd", "command", "op", "_method")
_TWO_WORD_COMMANDS = {("log", "out"): "logout", ("sign", "out"): "signout", ("log", "off"): "logoff"}


class Judgement(NamedTuple):
    role: Role
    reason: str


class _Request(NamedTuple):
    method: str
    literals: list[str]
    operation: str | None
    document: str
    queries: list[Mapping[str, Json]]
    body_fields: list[str]
    answers: Mapping[int, Answer]


def judge(exchange: Exchange) -> Effect:
    """The effect of a request that has not been sent yet."""
    requests = (
        _Request(
            call.method,
            list(call.segments),
            call.operation,
            call.message.document,
            [call.inputs["query"]],
            list(call.inputs["body"]),
            {},
        )
        for call in calls_in(exchange)
    )
    return "read" if all(_judge(request).role == "read" for request in requests) else "write"


def is_proven(route: Route) -> bool:
    """Whether anything but its method says that it reads."""
    return bool(route.document) or route.provenance == "spec" or (route.seen > 0 and route.success is not None)


def signs_in(route: Route, *, issues_token: bool) -> bool:
    """Whether it trades a password, a refresh token or nothing at all for the login that other routes carry."""
    kinds = {credential.kind for credential in route.credentials}
    if "password" in kinds:
        return True
    fields = route.success.schema.properties if route.success else {}
    if "refresh_token" in kinds:
        return issues_token or any(secret_kind(name) in ("token", "refresh_token") for name in fields)
    takes_data = any(param.place != "header" and param.default is None for param in route.params)
    return issues_token and route.role == "write" and not takes_data and "id" not in fields


def judge_route(route: Route) -> Judgement:
    return _judge(
        _Request(
            route.method,
            [segment for segment in route.path.split("/") if segment and not PLACEHOLDER.fullmatch(segment)],
            route.operation,
            route.document,
            [example.get("query", {}) for example in route.examples],
            [param.name for param in route.params if param.place == "body"],
            route.answers,
        )
    )


def _judge(request: _Request) -> Judgement:
    if request.document:
        types = operation_types(request.document)
        if types and "mutation" not in types:
            return Judgement("read", "It is a GraphQL query.")
        return Judgement("write", "It is a GraphQL mutation.")
    commands = [
        query[name] for query in request.queries for name in _COMMAND_PARAMS if isinstance(query.get(name), str)
    ]
    names = [request.operation] if request.operation else [*request.literals[-2:], *commands]
    if verb := _changing_verb(names):
        return Judgement("write", f"It is called '{verb}'.")
    if request.method in _SAFE_METHODS:
        return Judgement("read", f"It is a {request.method} with no sign of a change.")
    if request.method == "POST" and (sign := _sign_of_search(request, names)):
        return Judgement("read", f"It is a POST that searches: {sign}.")
    return Judgement("write", "Nothing shows that it only reads.")


def _changing_verb(names: Iterable[str]) -> str | None:
    for words in filter(None, map(split_words, names)):
        if verb := _TWO_WORD_COMMANDS.get((words[0], words[-1])):
            return verb
        # A command leads with its verb; further on, `set` or `lock` is more often a noun.
        if words[0] in _CHANGES:
            return words[0]
        if verb := next((word for word in words if word in _ALWAYS_CHANGES), None):
            return verb
    return None


def _sign_of_search(request: _Request, names: list[str]) -> str | None:
    if any(200 < status < 400 for status in request.answers) or not names:
        return None
    words = split_words(names[-1])
    if request.operation and not _CHANGES.isdisjoint(words):
        return None
    asks = _ASKS.intersection(words if request.operation else words[:1] + words[-1:])
    answer = request.answers.get(200)
    if asks and _CHANGES.isdisjoint(words) and not (answer and _is_made_object(answer.schema)):
        return f"it is called '{min(asks)}'"
    fields = _QUERY_FIELDS.intersection(word for name in request.body_fields for word in split_words(name)[:1])
    if fields - {"order", "page"} and answer and _holds_list(answer.schema):
        return f"it takes '{min(fields)}' and answers with a list"
    return None


def _is_made_object(schema: Schema) -> bool:
    """`POST /filter` that answers with one new id has saved a filter."""
    return "id" in schema.properties and not _holds_list(schema) and "jsonrpc" not in schema.properties


def _holds_list(schema: Schema) -> bool:
    is_envelope = "id" not in schema.properties
    return "array" in schema.types or (
        is_envelope and any("array" in each.types for each in schema.properties.values())
    )
