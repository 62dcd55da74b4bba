"""Judging a request that has not been sent by the routes that its site is known to have."""

from collections.abc import Iterable

from trodden.content.calls import Call, calls_in, encoded_path
from trodden.content.spelling import id_kind
from trodden.engine.templates import match, parameter_names
from trodden.indexer.roles.requests import SAFE_METHODS, may_change, names_a_change
from trodden.model.exchange import Exchange
from trodden.model.route import Inputs, Route


class KnownRoutes:
    def __init__(self, routes: Iterable[Route]) -> None:
        """Order the routes so that, of several that fit a call, the most specific comes first."""
        self._routes = sorted(routes, key=lambda each: (-len(each.selectors), len(parameter_names(each.path))))

    def is_write(self, exchange: Exchange) -> bool:
        """Whether it calls a write, or a route that a person disabled."""
        routes = filter(None, map(self._route_of, calls_in(exchange)))
        return any(route.role == "write" or route.disabled for route in routes)

    def is_read(self, exchange: Exchange) -> bool:
        """Whether it calls only reads, in a way in which they were seen to be called."""
        calls = calls_in(exchange)
        if any(call.message.document for call in calls):
            return not may_change(exchange)
        return all((route := self._route_of(call)) and _is_like_recorded(call, route) for call in calls)

    def _route_of(self, call: Call) -> Route | None:
        return next(filter(call.fits, self._routes), None)


def _is_like_recorded(call: Call, route: Route) -> bool:
    """Whether the call has only the read's fields, and in its URL only ids or recorded words."""
    if not route.only_reads or route.disabled or names_a_change(call):
        return False
    fixed = {each.slot.path[:2] for each in route.selectors} | {each.slot.path[:2] for each in route.credentials}
    known = {(each.place, each.name) for each in route.params}
    inputs: Inputs = {"path": dict(match(route.path, encoded_path(call.segments)) or {})}
    inputs |= {"query": call.inputs["query"], "body": call.inputs["body"]}
    for place, name, value in ((place, *item) for place, fields in inputs.items() for item in fields.items()):
        recorded = (str(example.get(place, {}).get(name)) for example in route.examples)
        is_usual = call.method not in SAFE_METHODS or id_kind(str(value)) or str(value) in recorded
        if (place, name) not in fixed and not ((place, name) in known and is_usual):
            return False
    return True
