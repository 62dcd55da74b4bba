"""Each site's index, worked out once for a revision and kept sealed."""

import dataclasses
from collections.abc import Callable
from weakref import WeakKeyDictionary

from msgspec import Struct

from trodden.lookup.collections import Collection
from trodden.lookup.index import SiteIndex
from trodden.lookup.inputs import Input
from trodden.lookup.sources import Source
from trodden.lookup.things import Thing
from trodden.lookup.words import Words
from trodden.model.route import Route
from trodden.store.cache import DAY, Cache
from trodden.store.sites import StoredSite
from trodden.store.workspace import Workspace

INDEX_VERSION = 4
"""Raised when `trodden.lookup` finds something else in the same site, so that kept indexes are not used."""


class _Kept(Struct):
    sources: list[Source]
    """Their routes have only an id, since the site's map has the rest."""
    inputs: dict[str, list[Input]]
    collections: dict[str, Collection]
    things: list[tuple[Words, tuple[Thing, ...]]]
    menu: list[tuple[Words, set[str]]]


_INDEXES = Cache[_Kept]("index", _Kept, 30 * DAY)

_opened: WeakKeyDictionary[Workspace, dict[tuple[str, str], tuple[str, SiteIndex]]] = WeakKeyDictionary()
"""By site and source, the revision that this process used last."""


def index_of(workspace: Workspace, site: StoredSite) -> SiteIndex:
    opened, key = _opened.setdefault(workspace, {}), (site.map.site, site.source)
    if key not in opened or opened[key][0] != site.revision:
        opened[key] = site.revision, _open(workspace, site)
    return opened[key][1]


def _open(workspace: Workspace, site: StoredSite) -> SiteIndex:
    key = f"{site.revision} {INDEX_VERSION}"
    if hit := _INDEXES.get(workspace, site.map.site, key):
        kept = hit.value
        routes = {each.id: each for each in (*site.map.routes, *(each.route for each in kept.collections.values()))}
        sources = [_with_routes(each, lambda route: routes[route.id]) for each in kept.sources]
        return SiteIndex(sources, kept.inputs, kept.collections, dict(kept.things), dict(kept.menu))

    from trodden.lookup.survey import survey  # Only a revision's first task gets this far.

    index = survey(site.map)
    sources = [_with_routes(each, _only_its_id) for each in index.sources]
    kept = _Kept(sources, index.inputs, index.collections, [*index.things.items()], [*index.menu.items()])
    with workspace.transaction(durable=False):
        _INDEXES.put(workspace, site.map.site, key, kept)
    return index


def _with_routes(source: Source, change: Callable[[Route], Route]) -> Source:
    rows = {kind: change(route) for kind, route in source.row_routes.items()}
    return dataclasses.replace(source, route=change(source.route), row_routes=rows)


def _only_its_id(route: Route) -> Route:
    return Route(id=route.id, site="", method="", origin="", path="")
