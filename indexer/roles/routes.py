"""A route's role, from its protocol, its wording and the signs of all its recorded calls."""

from collections import defaultdict
from collections.abc import Set
from typing import NamedTuple

from msgspec.structs import replace

from trodden.content.names import secret_kind
from trodden.content.operations import operation_types
from trodden.indexer.roles import requests
from trodden.indexer.roles.answers import answer_kind, example_of
from trodden.model.evidence import CallSign, Sign
from trodden.model.route import Role, Route

_CHANGES: dict[Sign, str] = {
    "created": "Its status says that it made or started something.",
    "redirected": "It was answered with a redirect, as an action is.",
    "acknowledged": "It was answered with an acknowledgement, and no data.",
    "new_id": "It answered with an id that had not been seen before.",
    "new_row": "What it sent came back as a new row among others.",
    "echoed": "It answers with an object that holds what it sent, as a save does.",
    "code": "It sends SQL or code, which may do anything.",
}
_DOUBTS: dict[Sign, str] = {
    "posted": "It is a POST",
    "token": "Its address carries a token, as an action's does",
    "same_object": "It answers with the very object that its address acts on",
    "same_list": "It answers with the list that held the object which it names",
    "thin": "Its answer says too little to be told from an acknowledgement",
    "worded": "Its address may name an action",
}
_PROOFS: dict[Sign, str] = {
    "on_load": "was sent as a page loaded",
    "repeated": "was repeated with the same answer",
    "paged": "was paged",
    "selects": "selects by the words that were sent",
}


class Judgement(NamedTuple):
    role: Role
    reason: str
    proven: bool = True


def with_role(route: Route, judgement: Judgement) -> Route:
    return replace(route, role=judgement.role, proven=judgement.proven, reasons=(*route.reasons, judgement.reason))


def judge_route(route: Route, signs: Set[CallSign] = frozenset()) -> Judgement:
    """Decide a route's role. Without signs, as for a pulled route, only its schemas are left to go by."""
    if route.document and route.method in ("GET", "POST"):
        types = operation_types(route.document)
        if types and "mutation" not in types:
            return Judgement("read", "It is a GraphQL query.")
        return Judgement("write", "It is a GraphQL mutation.")
    opens_a_form = any(each.sign == "blank_form" for each in signs)
    kinds = {each.kind for each in signs}
    only_asks = bool(kinds) and all(CallSign(kind, "confirmation") in signs for kind in kinds)
    if (word := _changing_word(route)) and not (only_asks or (opens_a_form and word in ("add", "create"))):
        return Judgement("write", f"It is called '{word}'.")
    if route.method not in requests.SAFE_METHODS:
        if route.method == "POST" and route.encoding in ("graphql", "trpc"):
            return Judgement("write", "Its protocol sends changes this way, and no document calls it a query.")
        if route.method != "POST" or not signs:
            return Judgement("write", "Nothing shows that it only reads.")
    if route.kind == "socket":
        return Judgement("read", "It opens a stream.")
    return _by_signs(route, signs) if signs else _by_schema(route)


def judge_pulled(route: Route) -> Route:
    """A pulled route with its role decided here. It is a read only if its publisher says so too."""
    judgement = judge_route(route)
    # A harmless document does not make `POST /account/delete` a read.
    if word := requests.changing_word(_segments(route), None, ()):
        judgement = Judgement("write", f"It is called '{word}'.")
    elif route.method == "POST" and signs_in(route, issues_token=False):
        judgement = Judgement("sign_in", "It takes a login.")
    elif judgement.role == "read" and route.role != "read":
        judgement = Judgement("write", "Its publisher calls it a write.")
    return with_role(replace(route, reasons=route.reasons[:1]), judgement)


def judge_again(route: Route) -> Route:
    """A route of an older indexer with today's judgement, for lack of its evidence. A write stays one."""
    if route.method == "POST" and route.seen and signs_in(route, issues_token=False):
        judgement = Judgement("sign_in", "It takes a login.")
    elif route.role == "read":
        judgement = judge_route(route)
    else:
        return route
    return with_role(replace(route, reasons=route.reasons[:-1]), judgement)


def signs_in(route: Route, *, issues_token: bool) -> bool:
    """Whether it trades a password, a refresh token or nothing at all for the login that other routes carry."""
    kinds = {credential.kind for credential in route.credentials}
    if _changing_word(route) not in (None, "create", "generate", "submit"):
        return False
    if "password" in kinds:
        return True
    fields = route.success.schema.properties if route.success else {}
    if "refresh_token" in kinds:
        return issues_token or any(secret_kind(name) in ("token", "refresh_token") for name in fields)
    takes_data = any(param.place != "header" and param.default is None for param in route.params)
    return issues_token and route.role == "write" and not takes_data and "id" not in fields


def _changing_word(route: Route) -> str | None:
    places = ("query", "body") if route.method == "POST" and not route.operation else ("query",)
    fields = (values for example in route.examples for place, values in example.items() if place in places)
    return requests.changing_word(_segments(route), route.operation, fields)


def _segments(route: Route) -> list[str]:
    return route.path.strip("/").split("/")


def _by_signs(route: Route, signs: Set[CallSign]) -> Judgement:
    kinds: dict[int, set[Sign]] = defaultdict(set)
    for each in signs:
        kinds[each.kind].add(each.sign)
    shown = set[Sign]().union(*kinds.values())
    if reason := next((reason for sign, reason in _CHANGES.items() if sign in shown), None):
        return Judgement("write", reason)
    # Once a route is shown to list things, a call whose rows all have a value that it sent is that list, filtered.
    # So is one that asks for the same rows with fewer filters.
    enough: Set[Sign] = {*_PROOFS, "narrows", "asks_less"} if shown & _PROOFS.keys() else _PROOFS.keys()
    for kind in (kind for _, kind in sorted(kinds.items()) if kind.isdisjoint(enough)):
        if doubt := next((doubt for sign, doubt in _DOUBTS.items() if sign in kind), None):
            which = "one kind of its calls" if shown & _PROOFS.keys() else "it"
            return Judgement("write", f"{doubt}, and the visit does not show {which} to be harmless.")
    if "data" not in shown:
        return _unproven(route)
    proofs = " and ".join(proof for sign, proof in _PROOFS.items() if sign in shown)
    needed_proof = not shown.isdisjoint(_DOUBTS)
    return Judgement("read", f"It is a {route.method} that answers with data{f', and {proofs}' * needed_proof}.")


def _by_schema(route: Route) -> Judgement:
    segments, answer = _segments(route), route.success
    query = {name: value for example in route.examples for name, value in example.get("query", {}).items()}
    query |= {each.slot.name: "" for each in route.credentials if each.slot.place == "query"}
    if route.provenance == "spec":
        return Judgement("read", f"It is a {route.method}.")
    if requests.has_form_token(query):
        return Judgement("write", f"{_DOUBTS['token']}.")
    if not route.seen or answer is None or not answer.schema.types:
        is_an_action = requests.word_for_an_action(segments, query) or 204 in route.answers
        return Judgement("write", f"{_DOUBTS['worded']}.") if is_an_action else _unproven(route)
    made_up = example_of(answer.schema)
    kind = answer_kind(made_up, frozenset())
    has_a_target = requests.acts_on_an_object(segments)
    if route.kind != "page" and (kind == "acknowledgement" or (kind in ("thin", "notice") and has_a_target)):
        return Judgement("write", _CHANGES["acknowledged"])
    if requests.word_for_an_action(segments, query) and not isinstance(made_up, list):
        return Judgement("write", f"{_DOUBTS['worded']}.")
    if kind not in ("data", "thin", "notice"):
        return _unproven(route)
    return Judgement("read", f"It is a {route.method} that answers with data.")


def _unproven(route: Route) -> Judgement:
    if route.method not in requests.SAFE_METHODS:
        return Judgement("write", "It was never seen to answer with data.")
    reason = f"It is a {route.method} that was never seen to answer with data, so it is sent only when named."
    return Judgement("read", reason, proven=False)
