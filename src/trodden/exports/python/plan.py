"""What a site's client consists of, before any of it is written."""

from collections import Counter

from trodden.exports.access import Access, Need
from trodden.exports.python.source import Names, snake_case
from trodden.model.jsonpath import JsonPath
from trodden.model.route import Route, Slot
from trodden.model.site import SiteMap
from trodden.replay.asking.ties import Ties


class Plan:
    def __init__(self, site: SiteMap) -> None:
        self.site = site
        self.access = Access(site)
        self.routes = [route for route in site.routes if route.kind != "socket" or is_event_stream(route)]
        origins = Counter(route.origin for route in site.routes)
        self.base_url = max(origins, key=origins.__getitem__, default=f"https://{site.site}")
        self.prefix = f"{snake_case(site.site, 'site').upper()}_"

        names = Names(["close", "sign_in"])
        self.names = {
            route.id: "sign_in" if route == self.access.login else names.snake(route.name, "call")
            for route in self.routes
        }
        self.iterators = {
            route.id: names.snake(f"iter {self.names[route.id].removeprefix('list_').removeprefix('get_')}", "")
            for route in self.routes
            if self.ties(route).paging
        }

    def ties(self, route: Route) -> Ties:
        return Ties(self.site, route)

    def items(self, route: Route) -> JsonPath | None:
        """Where a paged route's list is. None if an iterator can only give whole pages."""
        return None if answers_html(route) else self.ties(route).items

    def needs(self, route: Route) -> list[Need]:
        """The login has no arguments, so whatever else it asks for comes from the environment too."""
        needs = self.access.needs(route)
        if route != self.access.login:
            return needs
        sent = (param for param in route.params if param.required and param.place == "body" and param.default is None)
        unknown = {Slot("body", param.name) for param in sent} - {need.slot for need in needs}
        return [*needs, *(Need(slot, "other") for slot in sorted(unknown))]


def is_event_stream(route: Route) -> bool:
    return route.success is not None and route.success.media_type == "text/event-stream"


def answers_html(route: Route) -> bool:
    return route.kind == "page" or (route.success is not None and "html" in route.success.media_type)
