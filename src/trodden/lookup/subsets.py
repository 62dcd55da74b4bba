"""The lists that hold only some things of their kind, and so do not answer "list the boats"."""

from collections import defaultdict
from collections.abc import Sequence

from trodden.lookup.index import SiteIndex
from trodden.lookup.pages import Shown
from trodden.lookup.sources import Source, kind_of
from trodden.lookup.words import is_among, nouns


def find_partial_lists(index: SiteIndex, shown: Sequence[Shown]) -> None:
    _find_by_address(index)
    _find_dashboards(index, shown)


def _find_by_address(index: SiteIndex) -> None:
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
