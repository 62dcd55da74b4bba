"""A list of routes, laid out for a terminal."""

from collections.abc import Sequence

from trodden.cli.output import print_table
from trodden.sites.catalog import RouteSummary


def print_routes(routes: Sequence[RouteSummary]) -> None:
    """Of one site. The origin is shown only for routes that are not on the site's own host."""
    columns = ["Name", "Method", "Path", "Kind", "Role", "Seen"]
    rows: list[list[object]] = [
        [r.name, r.method, _address(r), r.kind, r.role.replace("_", "-"), r.seen or "-"] for r in routes
    ]
    if any(route.folded_into for route in routes):
        names = {route.id: route.name for route in routes}
        columns.append("Folded into")
        for row, route in zip(rows, routes, strict=True):
            row.append(names.get(route.folded_into or "", route.folded_into))
    print_table(columns, rows)


def _address(route: RouteSummary) -> str:
    host = route.origin.partition("://")[2]
    prefix = "" if host.removeprefix("www.") == route.site else host
    return prefix + route.path + (f" #{route.operation}" if route.operation else "")
