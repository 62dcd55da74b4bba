"""What a site's graph says of one route."""

from dataclasses import dataclass
from functools import cached_property

from trodden.model.edges import Binding, Edge, Paging, Source
from trodden.model.jsonpath import WILDCARDS, JsonPath
from trodden.model.route import Credential, Route, Slot
from trodden.model.schema import Schema
from trodden.model.site import SiteMap
from trodden.replay.asking.fields import whole

_WRAPPERS_ROUND_A_LIST = 3


@dataclass(frozen=True, slots=True)
class Supply:
    """A route whose answer fills some of another's slots."""

    giver: Route
    bindings: tuple[Binding, ...]


class Ties:
    def __init__(self, site: SiteMap, route: Route, *, same_origin_only: bool = False) -> None:
        self.route = route
        self._site = site
        self._same_origin_only = same_origin_only
        self._own_id = route.folded_into or route.id
        self._secret_slots = {credential.slot for credential in route.credentials}
        self._incoming = [edge for edge in site.graph.edges if edge.taker == self._own_id]

    @cached_property
    def paging(self) -> Paging | None:
        return next((edge.paging for edge in self._incoming if edge.paging), None)

    @cached_property
    def items(self) -> JsonPath | None:
        """Where the answer's list is, if the answer is one."""
        if self.paging and self.paging.items is not None:
            return self.paging.items
        return _list_in(self.route.success.schema, _WRAPPERS_ROUND_A_LIST) if self.route.success else None

    @property
    def lists(self) -> bool:
        return self.paging is not None or self.items is not None

    @cached_property
    def logins(self) -> list[Route]:
        """The routes that hand out this one's login. One that takes a password comes last."""
        supplies = [supply for edge, supply in self._supplies if edge.type == "auth" and supply.giver.role == "sign_in"]
        givers = {supply.giver.id: supply.giver for supply in supplies}
        return sorted(
            givers.values(),
            key=lambda giver: ("password" in secret_kinds(giver), "refresh_token" not in secret_kinds(giver)),
        )

    @cached_property
    def mirrored(self) -> dict[Slot, str]:
        """Slots that repeat a cookie, each with that cookie's name."""
        return {
            binding.slot: binding.source.path[0]
            for _, supply in self._supplies
            for binding in supply.bindings
            if binding.source.place == "cookie" and binding.slot.place != "cookie"
        }

    @cached_property
    def fresh(self) -> list[Supply]:
        """Reads that hand out a value for one use or one session: a CSRF token, a nonce, a hidden field."""
        return self._narrowed(lists=False)

    @cached_property
    def fetched(self) -> set[Slot]:
        return {whole(binding.slot) for supply in self.fresh for binding in supply.bindings}

    @cached_property
    def listings(self) -> list[Supply]:
        """Reads that list the objects which this route can be called for."""
        return self._narrowed(lists=True)

    @cached_property
    def listed(self) -> set[Slot]:
        return {whole(binding.slot) for supply in self.listings for binding in supply.bindings}

    @cached_property
    def handed_out(self) -> list[tuple[Source, Route, Credential]]:
        """The reverse view: where this route's answer holds a secret, and a route that carries it."""
        edges = [edge for edge in self._site.graph.edges if edge.giver == self._own_id]
        found = {
            (binding.source, credential.pointer): (binding.source, taker, credential)
            for edge in edges
            if (taker := self.related(edge.taker))
            for binding in edge.bindings
            for credential in taker.credentials
            if credential.slot == binding.slot
        }
        return list(found.values())

    @property
    def may_need_login(self) -> bool:
        return bool(secret_kinds(self.route) - {"csrf"})

    @property
    def surely_needs_login(self) -> bool:
        """A browser sends its session to public routes too, so for a read a cookie alone shows nothing."""
        was_refused = not self.route.answers.keys().isdisjoint((401, 403))
        by_cookie = bool(self.logins) and (self.route.role == "write" or was_refused)
        return by_cookie or bool(secret_kinds(self.route) - {"cookie", "csrf"})

    def _narrowed(self, *, lists: bool) -> list[Supply]:
        supplies = []
        for edge, supply in self._supplies:
            bindings = tuple(binding for binding in supply.bindings if self._is_listed(edge, binding) == lists)
            if bindings and supply.giver.only_reads:
                supplies.append(Supply(supply.giver, bindings))
        return supplies

    def _is_listed(self, edge: Edge, binding: Binding) -> bool:
        if edge.type == "auth" or binding.slot in self._secret_slots:
            return False
        source = binding.source
        return edge.type == "list_detail" or source.place == "link" or bool(WILDCARDS.intersection(source.path))

    @cached_property
    def _supplies(self) -> list[tuple[Edge, Supply]]:
        edges = [edge for edge in self._incoming if edge.giver != self._own_id]
        return [(edge, Supply(giver, edge.bindings)) for edge in edges if (giver := self.related(edge.giver))]

    def related(self, route_id: str) -> Route | None:
        other = self._routes.get(route_id)
        if other is None or other.disabled or (self._same_origin_only and other.origin != self.route.origin):
            return None
        return other

    @cached_property
    def _routes(self) -> dict[str, Route]:
        return {route.id: route for route in self._site.routes}


def secret_kinds(route: Route) -> set[str]:
    return {credential.kind for credential in route.credentials}


def _list_in(schema: Schema, depth: int) -> JsonPath | None:
    """The one list of a wrapper such as `{"data": {"items": […], "total": 3}}`. A record with an id is no wrapper."""
    if "array" in schema.types:
        return ()
    if not depth or "id" in schema.properties:
        return None
    found = [
        (key, *path) for key, child in schema.properties.items() if (path := _list_in(child, depth - 1)) is not None
    ]
    return found[0] if len(found) == 1 else None
