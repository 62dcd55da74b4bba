"""Working a site's index out from its routes and the excerpts of their answers."""

from collections.abc import Callable, Mapping, Sequence

from trodden.engine.jsonpath import Json
from trodden.lookup.collections import Collection, collections_of
from trodden.lookup.index import SiteIndex
from trodden.lookup.inputs import Call, Input, inputs_of, scope_key
from trodden.lookup.kinds import name_by_their_ids, name_the_homes_page, settle_kinds
from trodden.lookup.links import (
    Link,
    Router,
    is_harmless,
    label_of,
    row_links,
    targets_of,
)
from trodden.lookup.pages import Shown, name_pages
from trodden.lookup.sources import Source, kind_of, sources_of
from trodden.lookup.subsets import find_partial_lists
from trodden.lookup.things import Thing, things_in
from trodden.lookup.ties import find_the_home, tie_inputs
from trodden.lookup.words import nouns
from trodden.model.route import Route
from trodden.model.site import SiteMap


def survey(site: SiteMap) -> SiteIndex:
    offered = (each for each in site.listed_routes if not each.disabled and each.role != "sign_in")
    routes = [each for each in offered if each.role == "read" or each.seen or each.provenance in ("form", "registry")]
    calls = {route.id: _calls(site, route) for route in routes}
    collections = {each.route.id: each for route in routes for each in collections_of(route, calls[route.id])}
    for id_, each in collections.items():
        routes.append(each.route)
        calls[id_] = each.calls
    sources = [each for route in routes for each in _sources_of(route, calls[route.id], collections.get(route.id))]
    index = SiteIndex(sources, {}, {id_: each._replace(calls=[]) for id_, each in collections.items()})
    for route in routes:
        shared, fixed = index.as_called(route, {})
        inputs = inputs_of(route, site.recipes[shared.id], calls[route.id])
        index.inputs[route.id] = [each for each in inputs if each.name not in fixed]

    _untie_column_choices(index)
    settle_kinds(index, routes)
    recorded = [(page, call) for id_, page in index.pages.items() for call in calls[id_] if call.answer]
    shown = _read_pages(index, routes, recorded)
    things = _things_in_data(index, calls)
    if name_by_their_ids(index, things):
        things = _things_in_data(index, calls)
    for (page, call), seen in zip(recorded, shown, strict=True):
        things += index.unlinked(page.route, call.answer, seen.rows)
    index.add(things)
    linked = {id(each): each for named in index.things.values() for each in named if each.route and not each.is_label}
    tie_inputs(index, routes, [*things, *linked.values()])
    find_the_home(index, routes)
    name_the_homes_page(index, shown)
    find_partial_lists(index, shown)
    return index


def _sources_of(route: Route, calls: Sequence[Call], collection: Collection | None) -> list[Source]:
    sources = sources_of(route, [call.answer for call in calls])
    if collection:
        for source in (each for each in sources if each.kind == kind_of(route) or each.is_page):
            source.kind = collection.kind
    return sources


def _things_in_data(index: SiteIndex, calls: Mapping[str, Sequence[Call]]) -> list[Thing]:
    return [
        thing
        for source in index.sources
        if source.route.only_reads and not source.is_page
        for call in calls[source.route.id]
        for thing in things_in(source, call.answer, _scope(index, source.route, call.value_of))
    ]


def _untie_column_choices(index: SiteIndex) -> None:
    """An input that is sent the names of columns says what to show or to sort by, and picks no rows."""
    for source in index.sources:
        columns = {nouns(each) for each in source.columns}
        for each in (each for each in index.inputs[source.route.id] if each.use == "choice"):
            named = [value for value in each.values if isinstance(value, str) and nouns(value) in columns]
            if len(named) > 1 and 2 * len(named) > len(each.values):
                each.use, each.narrows = "setting", False


def _read_pages(index: SiteIndex, routes: Sequence[Route], recorded: list[tuple[Source, Call]]) -> list[Shown]:
    shown, things = [], list[Thing]()
    reads, any_route = index.router(), Router(routes)
    for page, call in recorded:
        links = [Link(*each) for each in call.answer["links"]]
        targets = targets_of(links, reads)
        rows = row_links(page.route, links, reads)
        shown.append(Shown(page, call.answer["headings"], targets, rows))
        here = call.inputs.get("query", {}) | call.inputs.get("path", {})
        things += index.linked(page.route, targets, here, rows)
        if not (rows.titles or page.is_item):  # A row's link says only "View", so its cells have to name it.
            things += index.things_of(page.route, call.answer, here)
        for link in (each for each in links if each.navigation and each.url.startswith(f"{page.route.origin}/")):
            target = any_route.target_of(link)
            if is_harmless(link) and (target is None or (target.route.role == "read" and not target.route.seen)):
                index.menu.setdefault(nouns(label_of(link.text)), set()).add(link.url)
    names = {nouns(name) for each in things if not each.is_in_query for name in each.names}
    name_pages(index.pages, shown, names.__contains__)
    index.add(things)
    picked = {key for each in things if each.route in index.pages and not each.is_label for key in each.ids}
    for page in (each for each in index.pages.values() if each.is_item):
        for each in index.inputs[page.route.id]:
            if each.always and picked.intersection(each.takes):
                each.use, each.narrows = "thing", True
    return shown


def _scope(index: SiteIndex, route: Route, value_of: Callable[[Input], Json]) -> dict[str, Json]:
    """What a call was about, which its things are within: a repository, or a folder."""
    outer = (each for each in index.inputs[route.id] if each.in_path or each.is_a_place)
    return {scope_key(each.key): value for each in outer if (value := value_of(each))}


def _calls(site: SiteMap, route: Route) -> list[Call]:
    excerpts = [Call(each.inputs, each.answer, each.size) for each in site.excerpts.get(route.id, ())]
    return excerpts or [Call(example) for example in route.examples]
