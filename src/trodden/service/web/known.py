"""What the learned routes say about a URL: which route it is a call of, and which reads fill the page there."""

from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote, urlsplit

from trodden.engine.binding import bind
from trodden.engine.exact import as_text
from trodden.engine.jsonpath import Json, values_at
from trodden.engine.templates import match, parameter_names
from trodden.model.route import Route
from trodden.model.urls import origin_of
from trodden.replay.inputs import input_named
from trodden.sites.catalog import Located
from trodden.store.sites import StoredSite


class Known(NamedTuple):
    """A route, with the inputs that a URL gives it."""

    located: Located
    inputs: dict[str, Json]


def route_at(site: StoredSite, url: str) -> Route | None:
    """The route that a GET of the URL is a call of. The one that spells out most of the URL wins."""
    parts = urlsplit(url)
    query = set(parse_qsl(parts.query))
    fitting = (
        route
        for route in site.map.live_routes
        if (route.method, route.origin) == ("GET", origin_of(url)) and match(route.path, parts.path) is not None
        if route.selectors or not route.operation
        if query.issuperset((each.slot.name, each.value) for each in route.selectors)
    )
    return min(fitting, key=lambda route: (len(parameter_names(route.path)), -len(route.selectors)), default=None)


def read_at(site: StoredSite, url: str) -> Known | None:
    """The read that a GET of the URL is, if the route takes just that query and would add nothing to it."""
    route, parts = route_at(site, url), urlsplit(url)
    if route is None or not _may_send(route):
        return None
    selected = {each.slot.name for each in route.selectors}
    pairs = [(name, value) for name, value in parse_qsl(parts.query, keep_blank_values=True) if name not in selected]
    given = {("path", name): value for name, value in (match(route.path, parts.path) or {}).items()}
    given |= {("query", name): value for name, value in pairs}
    recipe = site.map.recipes[route.id]
    names = {each.slot: each.name for each in recipe.inputs if each.name}
    draft = bind(recipe, dict(given.items()))
    if len(dict(pairs)) < len(pairs) or given.keys() - names or draft.missing or any(draft.open_inputs("recorded")):
        return None
    return Known(Located(site, route), {names[slot]: value for slot, value in given.items()})


def reads_of_page(site: StoredSite, url: str) -> list[Known]:
    """The reads that such a page was seen to make, and for which its URL gives all that they need.

    There are none if a part of the URL would go unused, since their answers might then be another page's.
    """
    parts = urlsplit(url)
    if parts.fragment.startswith(("/", "!")):  # No recording shows which screen of such an application made a call.
        return []
    fitting = [
        (route, values)
        for route in site.map.listed_routes
        if route.kind == "api" and _may_send(route)
        for origin, template in page_templates(site, route)
        if origin == origin_of(url) and (values := match(template, parts.path)) is not None
    ]
    query, reads, unused = dict(parse_qsl(parts.query)), {}, set(dict(parse_qsl(parts.query)))
    for route, values in sorted(fitting, key=lambda each: len(each[1])):
        recipe = site.map.recipes[route.id]
        taken = {name: each for name in (*values, *query) if (each := input_named(route, recipe, name))}
        if not bind(recipe, {each.slot: None for each in taken.values()}).missing:
            reads[route.id] = Known(Located(site, route), {name: (query | values)[name] for name in taken})
            unused -= taken.keys()
    return [] if unused else list(reads.values())


def page_templates(site: StoredSite, route: Route) -> Iterator[tuple[str, str]]:
    """The origin and path of each page that called the route, with the segments that were its inputs as parameters."""
    inputs = [each for each in site.map.recipes[route.id].inputs if each.source in ("caller", "recorded")]
    names = {
        as_text(value): each.name
        for example in route.examples
        for each in inputs
        for value in values_at(example, each.slot)
        if each.name.isidentifier() and isinstance(value, str | int)
    }
    for url in route.page_urls:
        segments = urlsplit(url).path.split("/")
        template = (f"{{{names[unquote(each)]}}}" if each and unquote(each) in names else each for each in segments)
        yield origin_of(url), "/".join(template)


def _may_send(route: Route) -> bool:
    return route.only_reads and not route.disabled
