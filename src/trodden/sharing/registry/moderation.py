"""What a registry's operator does: trying the routes in shadow, and taking a site down."""

import time
from dataclasses import replace

from msgspec import Struct

from trodden.engine.answers import read_reply
from trodden.engine.binding import Draft
from trodden.engine.encoding import encode
from trodden.engine.errors import CallError
from trodden.engine.judging import judge
from trodden.engine.recipe import Recipe
from trodden.engine.templates import parameter_names
from trodden.model.errors import NotFound, TroddenError
from trodden.model.route import Route
from trodden.model.urls import domain_of
from trodden.replay.transport import DirectTransport, with_user_agent
from trodden.sharing.registry.entries import Entry
from trodden.sharing.registry.local import LocalRegistry
from trodden.store import registry as registry_store
from trodden.store.workspace import DEFAULT_WORKSPACE, Store

MOST_TRIED = 200
_SECONDS_FOR_A_CALL = 10


class Tally(Struct, frozen=True):
    in_shadow: int
    tried: int
    corroborated: int


def corroborate(store: Store, site: str, *, publisher: str | None = None, allow_private: bool = False) -> Tally:
    """Call each read in shadow that needs no input, with no credentials. One that answers as it says leaves shadow."""
    in_shadow = {
        entry.fingerprints[route.id]: (route, entry.site_map.recipes[route.id])
        for entry in _entries_of(store, site, publisher)
        for route in entry.site_map.routes
        if route.id in entry.listing.shadow_routes
    }
    tried = [each for each, (route, _) in in_shadow.items() if _can_be_tried(route)][:MOST_TRIED]
    answered = [each for each in tried if _answers_as_said(in_shadow[each][1], public_only=not allow_private)]
    registry_store.corroborate(store, answered)
    return Tally(len(in_shadow), len(tried), len(answered))


def remove(store: Store, site: str, *, publisher: str | None = None) -> int:
    """Take the site's versions out of the registry, and return how many there were."""
    publishers = [entry.listing.publisher for entry in _entries_of(store, site, publisher)]
    return sum(registry_store.take_down(store, host=site, publisher=each) for each in publishers)


def _entries_of(store: Store, site: str, publisher: str | None) -> list[Entry]:
    if entries := LocalRegistry(store, DEFAULT_WORKSPACE).entries(site, publisher=publisher, shadow=True):
        return entries
    raise NotFound(f"This machine's registry has no such version of {site}. Try `trodden registry --shadow`.")


def _can_be_tried(route: Route) -> bool:
    """Whether an answer would prove anything: it is a read with no input, with a schema, on the site's own domain."""
    needs_input = parameter_names(route.path) or any(param.required for param in route.params)
    has_schema = route.success is not None and bool(route.success.schema.types)
    is_plain_read = route.effect == "read" and route.kind != "socket" and not needs_input
    return is_plain_read and has_schema and domain_of(route.origin) == domain_of(route.site)


def _answers_as_said(recipe: Recipe, *, public_only: bool) -> bool:
    try:
        request = replace(with_user_agent(encode(recipe, {})), public_only=public_only)
        reply = read_reply([DirectTransport().send(request, time.monotonic() + _SECONDS_FOR_A_CALL)])
    except (CallError, TroddenError):
        return False
    judge(Draft(recipe, {}), reply, ())
    return reply.verified and reply.problem is None
