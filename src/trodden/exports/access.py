"""How a caller without the vault gets in: the site's login, and where each value that a route needs is handed out."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Literal, NamedTuple

from trodden.model.edges import Source
from trodden.model.route import Credential, Route, Slot
from trodden.model.secrets import SecretKind
from trodden.model.site import SiteMap
from trodden.model.templates import parameter_names
from trodden.model.words import split_words, word_set
from trodden.replay.asking.ties import secret_kinds

_TYPED_BY_A_PERSON = frozenset({"username", "password", "other"})
_CALL_ID = word_set("correlation idempotency request trace")


class Handout(NamedTuple):
    giver: str
    """A route's id."""
    source: Source


class Need(NamedTuple):
    """With no handout, the caller has to bring the value."""

    slot: Slot
    kind: SecretKind | Literal["hidden", "own_id"]
    prefix: str = ""
    handout: Handout | None = None


class Access:
    def __init__(self, site: SiteMap) -> None:
        self.routes = routes = {route.id: route for route in site.routes}
        self._handouts: defaultdict[Slot, list[tuple[Route, Handout]]] = defaultdict(list)
        for edge in site.graph.edges:
            if edge.type in ("auth", "feeds"):
                for binding in edge.bindings:
                    handout = Handout(edge.giver, binding.source)
                    self._handouts[binding.slot].append((routes[edge.taker], handout))
        self._csrf_slots = {each.slot for route in site.routes for each in route.credentials if each.kind == "csrf"}
        self._served = Counter(edge.giver for edge in site.graph.edges if edge.type == "auth")
        givers = (routes[giver] for giver, _ in self._served.most_common())
        self.login = next((giver for giver in givers if "password" in secret_kinds(giver)), None)

    def needs(self, route: Route) -> list[Need]:
        """All but what a person types for this call, and the cookies that a jar keeps by itself."""
        secrets = (self._secret(route, each) for each in route.credentials if each not in self.typed(route))
        return [need for need in (*secrets, *self._form_values(route), *_call_ids(route)) if not _is_the_jars(need)]

    def typed(self, route: Route) -> list[Credential]:
        """Secrets that are the call's own data, such as a password to be stored."""
        return [each for each in route.credentials if each.kind in _TYPED_BY_A_PERSON and route != self.login]

    def _secret(self, route: Route, credential: Credential) -> Need:
        handout = self._best_handout(route, credential.slot)
        # What a client sends to be given a CSRF token, and that nothing gave it, is a name that it chose for itself.
        is_own = credential.kind == "csrf" and not handout and route.id in self._served and route.role != "write"
        return Need(credential.slot, "own_id" if is_own else credential.kind, credential.prefix, handout)

    def _form_values(self, route: Route) -> Iterator[Need]:
        """A form that was never sent has no credentials, but its CSRF field is the one that the others have."""
        for slot in (Slot("body", param.name) for param in route.params if param.place == "body"):
            handout = self._best_handout(route, slot)
            if handout and slot in self._csrf_slots:
                yield Need(slot, "csrf", handout=handout)
            elif handout and handout.source.path == ("hidden", slot.name) and (route, handout) in self._handouts[slot]:
                yield Need(slot, "hidden", handout=handout)

    def _best_handout(self, route: Route, slot: Slot) -> Handout | None:
        """What serves another route's slot will do too, since a token is seldom for one route alone."""
        offers = [
            (self._trouble(handout, route), taker.id != route.id, len(self.routes[handout.giver].path), handout)
            for taker, handout in self._handouts[slot]
            if taker.origin == route.origin and self._can_ask(self.routes[handout.giver], route)
        ]
        return min(offers)[-1] if offers else None

    def _trouble(self, handout: Handout, taker: Route) -> tuple[bool, ...]:
        """A refresh token must be got first, a script's values are hard to pick out, and a form's own page is best."""
        giver = self.routes[handout.giver]
        return "refresh_token" in secret_kinds(giver), handout.source.path[:1] == ("state",), giver.path != taker.path

    def _can_ask(self, giver: Route, taker: Route) -> bool:
        """Asking must need no input that the taker lacks, and change nothing but who is signed in."""
        grants = giver == self.login or not (self.typed(giver) or parameter_names(giver.path))
        in_reach = set(parameter_names(giver.path)) <= set(parameter_names(taker.path))
        if giver.id == taker.id or giver.kind == "socket" or not in_reach:
            return False
        return giver.role != "write" or (grants and taker != self.login)


def _call_ids(route: Route) -> Iterator[Need]:
    for param in route.params:
        if param.place == "header" and param.schema.format == "uuid" and _CALL_ID.intersection(split_words(param.name)):
            yield Need(Slot("header", param.name), "own_id")


def _is_the_jars(need: Need) -> bool:
    return need.slot.place == "cookie" and (need.handout is None or need.handout.source.place == "cookie")
