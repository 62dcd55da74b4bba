"""Working a site's index out from its routes and the excerpts of their answers."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence

from msgspec.structs import replace

from trodden.content.names import singular
from trodden.engine.jsonpath import Json
from trodden.lookup.collections import Collection, collections_of
from trodden.lookup.index import SiteIndex
from trodden.lookup.inputs import Call, Input, inputs_of, scope_key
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
from trodden.lookup.things import Thing, kind_in, things_in
from trodden.lookup.ties import find_the_home, tie_inputs
from trodden.lookup.words import is_a_doer, is_among, nouns
from trodden.model.route import Route
from trodden.model.site import SiteMap
from trodden.model.words import split_words, word_set

_EMPTY_NOUNS = word_set("definition document entry event instance item object page record")
_FEWEST_ACTIONS = 4
_GLANCES = word_set("brief overview status stub summary")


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
    _unname_the_mount(index, routes)
    _name_by_their_subject(index)
    _find_borrowed_names(index)
    _find_references(index)
    recorded = [(page, call) for id_, page in index.pages.items() for call in calls[id_] if call.answer]
    shown = _read_pages(index, routes, recorded)
    things = _things_in_data(index, calls)
    if _name_by_their_ids(index, things):
        things = _things_in_data(index, calls)
    for (page, call), seen in zip(recorded, shown, strict=True):
        things += index.unlinked(page.route, call.answer, seen.rows)
    index.add(things)
    linked = {id(each): each for named in index.things.values() for each in named if each.route and not each.is_label}
    tie_inputs(index, routes, [*things, *linked.values()])
    find_the_home(index, routes)
    _name_the_homes_page(index, shown)
    _find_partial_lists(index)
    _find_dashboards(index, shown)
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


def _unname_the_mount(index: SiteIndex, routes: Sequence[Route]) -> None:
    """The folder that a whole application is served from, such as `/tracker`, is no kind. Nor is its one script."""
    paths = [route.path.split("/")[1:3] for route in routes if route.seen]
    if len({path[0] for path in paths}) == 1 and len({path[-1] for path in paths if "{" not in path[-1]}) > 2:
        mount = tuple(split_words(paths[0][0]))
        for source in (each for each in index.sources if each.kind == mount):
            source.kind = ()
    actions = Counter(route.path for route in routes if route.seen and route.selectors and route.only_reads)
    for source in (each for each in index.sources if actions[each.route.path] >= _FEWEST_ACTIONS):
        if source.kind == kind_of(replace(source.route, operation=None)):
            source.kind = ()


def _name_by_their_subject(index: SiteIndex) -> None:
    """Name search results after the rows that they are like. "Logins" may mean login events."""
    shared = {each.shared.id for each in index.collections.values()}
    unnamed = (each for each in index.sources if not (each.kind or each.is_item or each.route.id in shared))
    for source in (each for each in unnamed if len(each.columns) > 1):
        alike = (each for each in index.sources if each.kind and set(source.columns) <= set(each.columns))
        source.kind = next((each.kind for each in alike), ())
    kinds = {source.kind[-1:] for source in index.sources if source.route.seen}
    for source in index.sources:
        if len(source.kind) > 1 and source.kind[-1] in _EMPTY_NOUNS and source.kind[-2:-1] not in kinds:
            source.other_kinds.add(source.kind[-2])


def _name_by_their_ids(index: SiteIndex, things: Sequence[Thing]) -> bool:
    """The rows of `/jobs/statuses` are jobs, if they have the ids of jobs. Returns whether any source was renamed."""
    ids: dict[str, set[str]] = defaultdict(set)
    for key, value in (pair for thing in things for pair in thing.ids.items() if isinstance(pair[1], str)):
        ids[kind_in(key)].add(value)
    glances = (each for each in index.sources if each.is_list and _GLANCES.intersection(each.kind[-1:]))
    renamed = [
        (source, word)
        for source in glances
        for word in sorted(source.words - _GLANCES)
        if "{" not in source.route.path and ids[word] & ids[source.kind[-1]]
    ]
    for source, word in renamed:
        source.other_kinds.add(source.kind[-1])
        source.kind = (word,)
    return bool(renamed)


def _find_borrowed_names(index: SiteIndex) -> None:
    """A list's names may be under another word for its kind, as a dataset's are under `table_name`."""
    for source in (each for each in index.sources if each.is_list and each.size > 1):
        naming = {key: words[:-1] for key in source.columns if (words := nouns(key))[-1:] in (("name",), ("title",))}
        if not any(source.is_own(key) for key in naming):
            others = index.kinds | {word for key in source.columns if key.endswith("id") for word in nouns(key)}
            fitting = [
                about
                for key, about in naming.items()
                if len(source.cells.get(key, ())) >= source.size and not (about[-1] in others or is_a_doer(about[-1]))
            ]
            source.alias = fitting[0][-1] if len(fitting) == 1 else ""


def _find_references(index: SiteIndex) -> None:
    kinds = {source.kind[-1] for source in index.sources if source.kind and source.route.seen}
    for source in index.sources:
        source.references = tuple(key for key in source.columns if key in kinds and key not in source.kind)


def _find_partial_lists(index: SiteIndex) -> None:
    """Neither `/shared_boats` nor a list within `/roles` is all that `/boats` has, and nor is one thing's own list."""
    lists = [each for each in index.sources if each.may_list and each.route.seen and each.route.only_reads]
    filled = (each for each in lists if each.size or not each.is_page)
    unbound = (each for each in filled if all(i.is_home for i in index.inputs[each.route.id] if i.in_path))
    listed = {each.kind or (*each.other_kinds,) for each in unbound if each.kind == kind_of(each.route)}
    wholes = (each for each in index.sources if not (each.path or is_among("me", each.kinds)))
    of_a_thing = {each.route.id for each in wholes if ("id",) in map(nouns, each.columns)}
    for source in (each for each in lists if not each.route.document):
        own = kind_of(source.route)
        if source.is_list and set(own).isdisjoint(source.kind):
            source.only_of = own if source.kind in listed or source.route.id in of_a_thing else ()
        elif source.kind[-1:] in listed:
            source.only_of = source.kind[:-1]


def _find_dashboards(index: SiteIndex, shown: Sequence[Shown]) -> None:
    """A home page with no pager has only some things of a kind, if other lists showed ones that it lacks."""
    listed: dict[Source, set[tuple[str, str]]] = defaultdict(set)
    for each in shown:
        listed[each.page].update((target.route.id, target.link.url) for target in each.targets if target.link.listing)
    for page in (each for each in listed if each.route.path == "/" and not each.route.selectors):
        routes = {route.id for route in page.row_routes.values()}
        elsewhere = {link for other in listed if other.row_kinds & page.row_kinds for link in listed[other]}
        is_paged = any(each.use == "paging" for each in index.inputs[page.route.id])
        if not is_paged and any(route in routes for route, _ in elsewhere - listed[page]):
            page.only_of = ("home",)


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


def _name_the_homes_page(index: SiteIndex, shown: Sequence[Shown]) -> None:
    """The page of the one workspace is a list like any other, and is called what the menu calls it."""
    for page in (each for each in index.pages.values() if each.is_item and not each.kinds):
        if all(each.is_home for each in index.inputs[page.route.id] if each.in_path):
            links = (target.link for each in shown for target in each.targets if target.route is page.route)
            labels = (label_of(link.text).lower() for link in links if link.navigation)
            page.other_kinds = {singular(each) for each in labels if each.isalpha() and singular(each) != each}
            page.is_item = not page.other_kinds


def _scope(index: SiteIndex, route: Route, value_of: Callable[[Input], Json]) -> dict[str, Json]:
    """What a call was about, which its things are within: a repository, or a folder."""
    outer = (each for each in index.inputs[route.id] if each.in_path or each.is_a_place)
    return {scope_key(each.key): value for each in outer if (value := value_of(each))}


def _calls(site: SiteMap, route: Route) -> list[Call]:
    excerpts = [Call(each.inputs, each.answer, each.size) for each in site.excerpts.get(route.id, ())]
    return excerpts or [Call(example) for example in route.examples]
