"""The reads of a recording, sorted by the server's own route table rather than by what trodden learned."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from bench.apps import App
from trodden.capture.readers import read_capture
from trodden.content.calls import Call, calls_in
from trodden.content.names import names_an_id
from trodden.engine.jsonpath import Json
from trodden.engine.templates import PLACEHOLDER, match
from trodden.model.exchange import Exchange
from trodden.model.route import Route

CASES_PER_OPERATION = 3


@dataclass(frozen=True)
class Case:
    operation: str
    exchange: Exchange
    call: Call
    ids: frozenset[str]
    """The values in the request that say which object is meant."""

    @property
    def path(self) -> str:
        return urlsplit(self.exchange.url).path


def exchanges_in(har: Path) -> list[Exchange]:
    with har.open("rb") as stream:
        return list(read_capture(stream, Counter()))


def new_objects(app: App, first: list[Exchange], second: list[Exchange]) -> dict[str, list[Case]]:
    """For each read that both visits made: calls of the second, for objects that the first never asked it for."""
    known = defaultdict(set)
    for case in reads_in(app, first):
        known[case.operation] |= case.ids
    cases: dict[str, dict[frozenset[str], Case]] = defaultdict(dict)
    for case in reads_in(app, second):
        if known[case.operation] and case.ids - known[case.operation]:
            cases[case.operation].setdefault(case.ids, case)
    return {operation: list(found.values())[:CASES_PER_OPERATION] for operation, found in sorted(cases.items())}


def route_for(case: Case, routes: list[Route]) -> Route | None:
    fitting = (route for route in routes if route.seen and case.call.fits(route))
    return max(fitting, key=lambda route: (_literal_length(route.path), len(route.selectors)), default=None)


def inputs_for(case: Case, route: Route) -> dict[str, Json]:
    """What the page sent in the path, the query and the body. Headers, secrets and selectors are left to trodden."""
    own = {(each.slot.place, each.slot.name) for each in (*route.credentials, *route.selectors)}
    sent = {"path": match(route.path, case.path) or {}} | {at: case.call.inputs[at] for at in ("query", "body")}
    pairs = ((place, name, value) for place, values in sent.items() for name, value in values.items())
    return {f"{place}.{name}": value for place, name, value in pairs if (place, name) not in own}


def reads_in(app: App, exchanges: list[Exchange]) -> list[Case]:
    labels = (entry for entries in app.truth["entries"].values() for entry in entries)
    operations = {entry["op"] for entry in labels if entry["op"] and entry["kind"] != "socket"}
    cases = []
    for exchange in exchanges:
        if (
            exchange.status != 200
            or exchange.resource_type in {"script", "image"}
            or not exchange.url.startswith(app.origin)
        ):
            continue
        for call in calls_in(exchange):
            path = urlsplit(exchange.url).path
            fitting = [operation for operation in operations if _fits(operation, call, path)]
            operation = max(fitting, key=lambda each: (_literal_length(each), "+}" not in each, each), default=None)
            if operation and operation not in app.truth["writes"]:
                cases.append(Case(operation, exchange, call, _ids(operation, call, path)))
    return cases


def _fits(operation: str, call: Call, path: str) -> bool:
    method, _, rest = operation.partition(" ")
    template, _, name = rest.partition("#")
    selected = {"", *(str(each.value) for each in call.candidates())}
    is_named = name == call.operation if call.operation else selected.issuperset(name.split("."))
    return method == call.method and is_named and match(template, path) is not None


def _ids(operation: str, call: Call, path: str) -> frozenset[str]:
    in_path = match(operation.partition(" ")[2].partition("#")[0], path) or {}
    named = (
        str(value)
        for slot, value in call.slots()
        if slot.place in {"query", "body"} and value and any(map(names_an_id, (slot.name, *slot.inner)))
        if not isinstance(value, bool)
    )
    return frozenset((*in_path.values(), *named))


def _literal_length(template: str) -> int:
    return len(PLACEHOLDER.sub("", template))
