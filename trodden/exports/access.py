"""How a caller without the vault gets in: the site's login, and where each value that a route needs is handed out."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Literal, NamedTuple

from core.model.edges import Source
from core.model.route import Credential, Route, Slot
from core.model.secrets import SecretKind
from core.model.site import SiteMap
from core.model.templates import parameter_names
from trodden.replay.asking.ties import secret_kinds

TYPED_BY_A_PERSON = frozenset({"username", "password", "other"})


class Handout(NamedTuple):
    giver: Route
    source: Source


class Need(NamedTuple):
    """With no handout, the caller has to bring the value."""

    slot: Slot
    kind: SecretKind | Literal["hidden", "own_id"]
    prefix: str = ""
    handout: Handout | None = None


class Access:
    def __init__(self, site: SiteMap) -> None:
        routes = {route.id: route for route in site.routes}
        self._handouts: defaultdict[Slot, list[tuple[Route, Handout]]] = defaultdict(list)
        for edge in site.graph.edges:
            if edge.type in ("auth", "feeds"):
                for binding in edge.bindings:
                    handout = Handout(routes[edge.giver], binding.source)
                    self._handouts[binding.slot].append((routes[edge.taker], handout))
        self._served = Counter(edge.giver for edge in site.graph.edges if edge.type == "auth")
        givers = (routes[giver] for giver, _ in self._served.most_common())
        self.login = next((giver for giver in givers if "password" in secret_kinds(giver)), None)

    def needs(self, route: Route) -> list[Need]:
        """All but what a person types for this call, and the cookies that a jar keeps by itself."""
        secrets = (self._secret(route, each) for each in route.credentials if each not in self.typed(route))
        return [
            need for need in (*secrets, *self._hidden_fields(route), *self._own_ids(route)) if not _is_the_jars(need)
        ]

    def typed(self, route: Route) -> list[Credential]:
        """Secrets that are the call's own data, such as a password to be stored."""
        return [each for each in route.credentials if each.kind in TYPED_BY_A_PERSON and route != self.login]

    def _secret(self, route: Route, credential: Credential) -> Need:
        return Need(credential.slot, credential.kind, credential.prefix, self._best_handout(route, credential.slot))

    def _hidden_fields(self, route: Route) -> Iterator[Need]:
        for slot in (Slot("body", param.name) for param in route.params if param.place == "body"):
            handout = self._best_handout(route, slot)
            if handout and handout.source.path == ("hidden", slot.name) and (route, handout) in self._handouts[slot]:
                yield Need(slot, "hidden", handout=handout)

    def _own_ids(self, route: Route) -> Iterator[Need]:
        """A UUID that no answer gave, in a header or in asking for a secret, is one that the browser made up."""
        for param in route.params:
            slot = Slot(param.place, param.name)
            is_own = param.place == "header" or (param.place != "path" and route.id in self._served)
            if is_own and param.schema.format == "uuid" and not self._handouts[slot]:
                yield Need(slot, "own_id")

    def _best_handout(self, route: Route, slot: Slot) -> Handout | None:
        """What serves another route's slot will do too, since a token is seldom for one route alone."""
        offers = [
            (_trouble(handout), taker.id != route.id, len(handout.giver.path), handout)
            for taker, handout in self._handouts[slot]
            if taker.origin == route.origin and self._can_ask(handout.giver, route)
        ]
        return min(offers, key=lambda offer: offer[:-1])[-1] if offers else None

    def _can_ask(self, giver: Route, taker: Route) -> bool:
        """Asking must need no input that the taker lacks, and change nothing but who is signed in."""
        grants = giver == self.login or not (self.typed(giver) or parameter_names(giver.path))
        in_reach = set(parameter_names(giver.path)) <= set(parameter_names(taker.path))
        if giver.id == taker.id or giver.kind == "socket" or not in_reach:
            return False
        return giver.effect == "read" or (grants and taker != self.login)


def _trouble(handout: Handout) -> tuple[bool, bool]:
    """A refresh token must come from somewhere itself, and a value in a page's script is hard to pick out."""
    return "refresh_token" in secret_kinds(handout.giver), handout.source.path[:1] == ("state",)


def _is_the_jars(need: Need) -> bool:
    return need.slot.place == "cookie" and (need.handout is None or need.handout.source.place == "cookie")
