"""A site as others may see it. Each route is built anew from its structure; nothing is deleted from a private one."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from trodden.graph.recipes import with_recipes
from trodden.indexer.describe import describe
from trodden.model.declared import Declared
from trodden.model.evidence import Evidence
from trodden.model.route import Route, route_id
from trodden.model.secrets import Secret
from trodden.model.site import Edits, RouteEdit, SiteMap
from trodden.model.words import split_words
from trodden.sharing.screening.copying import RouteCopier
from trodden.sharing.screening.documents import SharedDocument, shared_document
from trodden.sharing.screening.edges import shared_graph
from trodden.sharing.screening.names import learn_code_names, protocol_names
from trodden.sharing.screening.screen import Screen
from trodden.sharing.screening.wrappers import shared_wrapper
from trodden.sharing.validity import fault_in, protocol_members

_CODE_HASH = re.compile(r"(?:\w+[:_])?(?:[0-9a-f]{8,64}|\d+)")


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


def shareable(
    site_map: SiteMap,
    evidence: Evidence,
    secrets: Sequence[Secret],
    *,
    edits: Edits | None = None,
    reviewed: Iterable[str] = (),
) -> Shareable:
    """The site with only the words that are shown to be its own, or that a person `reviewed`."""
    routes = [route for route in site_map.live_routes if not route.disabled and not route.withdrawn]
    screen = Screen(site_map, evidence, secrets, reviewed)
    learn_code_names(screen, routes, evidence.documented)
    copiers = {route.id: RouteCopier(route, screen) for route in routes}
    for edge in site_map.graph.edges:
        if edge.paging and edge.paging.size and edge.consumer in copiers:
            copiers[edge.consumer].page_sizes.add(edge.paging.size)
    authors: list[Declared | RouteEdit] = [*evidence.documented, *(edits.routes.values() if edits else ())]
    copies = _copies(copiers, {text for each in authors for text in (each.name, each.description) if text})
    shared = {route.id: route for route in describe(sorted(_distinct(copies), key=_position))}
    title = "" if screen.hits_prose(site_map.title) else site_map.title
    ids = {local: copy.id for local, copy in copies.items() if shared[copy.id].path == copy.path}
    for local, shared_id in ids.items():
        copier = copiers[local]
        if copier.route.description not in ("", shared[shared_id].description) and not copier.changes:
            copier.changes.append("A description that may have held your data was written anew.")
    return Shareable(
        site_map=with_recipes(
            SiteMap(
                site=site_map.site,
                title=title,
                routes=tuple(shared.values()),
                graph=shared_graph(site_map.graph, ids, copiers),
            )
        ),
        notices=tuple(Notice(local, change) for local, each in copiers.items() for change in each.changes),
    )


def _copies(copiers: dict[str, RouteCopier], authored: set[str]) -> dict[str, Route]:
    """Each route's copy, by its id in the workspace. `authored` is what a person or the site's document wrote."""
    copies = {}
    origins = Counter(copier.route.origin for copier in copiers.values())
    for local, copier in copiers.items():
        try:
            if not copier.may_share_origin(serves_the_site=2 * origins[copier.route.origin] > len(copiers)):
                raise _Withheld("the name of its host may be your data")
            copies[local] = _copy(copier, authored)
        except _Withheld as why:
            copier.changes = [f"The route was withheld: {why}."]
    return copies


def _copy(copier: RouteCopier, authored: set[str]) -> Route:
    route, screen = copier.route, copier.screen
    if route.operation and not _may_share_operation(route.operation, screen):
        raise _Withheld("the name of its operation may be your data")
    if not all(map(copier.may_share_name, protocol_names(route))):
        raise _Withheld("the name of a field that it must send may be your data")
    path, document = copier.path(), _document(copier)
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
        selectors=route.selectors,
        params=(*copier.params(path), *document.lifted),
        former_inputs=route.former_inputs,  # In no export, but they decide which of two inputs has a name.
        encoding=route.encoding,
        content_type=copier.media_type(route.content_type),
        charset=route.charset,
        document=document.text,
        envelope=protocol_members(route.envelope),
        credentials=tuple(copier.credentials()),
        automatic=tuple(copier.automatic()),
        wrapper=shared_wrapper(copier),  # Before the answers, which withhold names that its classes may have.
        answers=copier.answers(),
        provenance=route.provenance,
        seen=min(route.seen, 1),
    )
    if screen.holds_secret(_recorded_text(structure)):
        raise _Withheld("it holds a value that is sealed in the vault")
    [described] = describe([structure])
    words = set(split_words(f"{described.name} {described.description}"))

    def cleared(prose: str) -> str:
        """The name or description, or else nothing, so that it is written anew from what is shared."""
        is_known = prose in authored or screen.knows_words_of(prose, words)
        return prose if is_known and not copier.echoes(prose) and not screen.hits_prose(prose) else ""

    copy = replace(structure, name=cleared(route.name), description=cleared(route.description))
    if fault := fault_in(copy):
        raise _Withheld(fault)
    return copy


def _recorded_text(route: Route) -> str:
    """What is copied as it was recorded, since it has no general form."""
    media_types = [route.content_type, *(answer.media_type for answer in route.answers.values())]
    texts = [route.method, route.path, route.operation or "", route.document, *media_types]
    return "\n".join([*texts, msgspec.json.encode((route.envelope, route.selectors)).decode()])


def _document(copier: RouteCopier) -> SharedDocument:
    route = copier.route
    if not route.document:
        return SharedDocument()
    document = shared_document(route.document, copier.screen, from_script=route.provenance == "script")
    if document is None:
        raise _Withheld("its GraphQL document cannot be told from your data")
    if document.lifted:
        copier.changes.append("Values inside the GraphQL document became variables.")
    return document


def _may_share_operation(operation: str, screen: Screen) -> bool:
    """Whether an operation's name is the site's own, or is the hash of its code."""
    return screen.may_share(operation) or (
        _CODE_HASH.fullmatch(operation) is not None and not screen.holds_secret(operation)
    )


def _distinct(copies: dict[str, Route]) -> Iterable[Route]:
    """The copies, once each where several became one in generalising. One that was general already comes first."""
    distinct = {copy.id: copy for local, copy in copies.items() if copy.id == local}
    for _, copy in sorted(copies.items()):
        distinct.setdefault(copy.id, copy)
    return distinct.values()


def _position(route: Route) -> tuple[str, ...]:
    return route.origin, route.path, route.method, route.operation or ""
