"""A site as others may see it. Each route is built anew from its structure; nothing is deleted from a private one."""

from collections.abc import Iterable, Sequence

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from trodden.indexer.describe import describe
from trodden.model.privacy import Vocabulary
from trodden.model.route import Route, route_id
from trodden.model.secrets import Secret
from trodden.model.site import SiteMap
from trodden.sharing.screening.documents import SharedDocument, shared_document
from trodden.sharing.screening.edges import shared_graph
from trodden.sharing.screening.own_names import own_names
from trodden.sharing.screening.parts import Parts
from trodden.sharing.screening.screen import Screen
from trodden.sharing.validity import fault_in, protocol_members


class Notice(Struct, frozen=True):
    """Something that the check changed. It is for the user, and is not shared."""

    route: str
    """The route's id in the workspace."""
    change: str


class Shareable(Struct, frozen=True, kw_only=True):
    site_map: SiteMap
    """Live routes only, with nothing private in them. `seen` is 1 for a route that was ever called."""
    notices: tuple[Notice, ...]


class _Withheld(Exception):
    """No form of the route can be shared."""


def shareable(site_map: SiteMap, vocabulary: Vocabulary, secrets: Sequence[Secret]) -> Shareable:
    routes = [route for route in site_map.live_routes if not route.disabled and not route.withdrawn]
    screen = Screen(vocabulary, secrets, site_map)
    screen.vouch_for(own_names(routes, screen))
    parts = {route.id: Parts(route, screen) for route in routes}
    for edge in site_map.graph.edges:
        if edge.paging and edge.paging.size and edge.taker in parts:
            parts[edge.taker].page_sizes.add(edge.paging.size)
    copies = _copies(parts)
    shared = {route.id: route for route in describe(sorted(_distinct(copies), key=_position))}
    title = "" if screen.hits_prose(site_map.title) else site_map.title
    ids = {local: copy.id for local, copy in copies.items() if shared[copy.id].path == copy.path}
    for local, shared_id in ids.items():
        if parts[local].route.description not in ("", shared[shared_id].description) and not parts[local].changes:
            parts[local].changes.append("A description that held your data was dropped.")
    return Shareable(
        site_map=SiteMap(
            site=site_map.site,
            title=title,
            routes=tuple(shared.values()),
            graph=shared_graph(site_map.graph, ids, parts),
        ),
        notices=tuple(Notice(local, change) for local, each in parts.items() for change in each.changes),
    )


def _copies(parts: dict[str, Parts]) -> dict[str, Route]:
    copies = {}
    for local, each in parts.items():
        try:
            copies[local] = _copy(each)
        except _Withheld as why:
            each.changes = [f"The route was withheld: {why}."]
    return copies


def _copy(parts: Parts) -> Route:
    route, screen = parts.route, parts.screen
    if parts.has_private_origin():
        raise _Withheld("the name of its host is your data")
    path, document = parts.path(), _document(parts)
    structure = Route(
        id=route_id(route.site, route.method, route.origin, path, route.operation),
        site=route.site,
        kind=route.kind,
        method=route.method,
        origin=route.origin,
        path=path,
        operation=route.operation,
        role=route.role,
        proven=route.proven,
        params=(*parts.params(path), *document.lifted),
        encoding=route.encoding,
        content_type=parts.media_type(route.content_type),
        document=document.text,
        envelope=protocol_members(route.envelope),
        credentials=tuple(parts.credentials()),
        answers=parts.answers(),
        provenance=route.provenance,
        seen=min(route.seen, 1),
    )
    if screen.holds_secret(_recorded_text(structure)):
        raise _Withheld("it holds a value that is sealed in the vault")
    copy = replace(structure, name=_cleared(route.name, parts), description=_cleared(route.description, parts))
    if fault := fault_in(copy):
        raise _Withheld(fault)
    return copy


def _recorded_text(route: Route) -> str:
    """What is copied as it was recorded, since it has no general form."""
    media_types = [route.content_type, *(answer.media_type for answer in route.answers.values())]
    texts = [route.method, route.path, route.operation or "", route.document, *media_types]
    return "\n".join([*texts, msgspec.json.encode(route.envelope).decode()])


def _document(parts: Parts) -> SharedDocument:
    route = parts.route
    if not route.document:
        return SharedDocument()
    document = shared_document(route.document, parts.screen, from_script=route.provenance == "script")
    if document is None:
        raise _Withheld("its GraphQL document cannot be told from your data")
    if document.lifted:
        parts.changes.append("Values inside the GraphQL document became variables.")
    return document


def _cleared(prose: str, parts: Parts) -> str:
    """A name or description that goes is written anew, from what is shared."""
    return "" if parts.echoes(prose) or parts.screen.hits_prose(prose) else prose


def _distinct(copies: dict[str, Route]) -> Iterable[Route]:
    """Routes that became one in generalising are shared once; one that was general already comes first."""
    distinct = {copy.id: copy for local, copy in copies.items() if copy.id == local}
    for _, copy in sorted(copies.items()):
        distinct.setdefault(copy.id, copy)
    return distinct.values()


def _position(route: Route) -> tuple[str, ...]:
    return route.origin, route.path, route.method, route.operation or ""
