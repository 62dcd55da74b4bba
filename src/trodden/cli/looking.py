"""trodden sites, routes, show and graph"""

from itertools import groupby

import click

from trodden.cli.output import json_option, note, print_json, print_table, say
from trodden.cli.route_sheet import print_route
from trodden.cli.route_table import print_routes
from trodden.sites import catalog, diagrams
from trodden.sites.detail_rows import edge_rows
from trodden.sites.details import edge_details, route_details
from trodden.sites.formatting import counted, local_time
from trodden.store.workspace import Workspace, open_workspace
from trodden.workers.maintenance import catch_up

_NO_SITES = "No site is known yet. Start with: trodden learn visit.har"


@click.command()
@json_option
def sites(as_json: bool) -> None:
    """List the sites that were learned here or pulled from a registry."""
    found = catalog.list_sites(_workspace())
    if as_json:
        return print_json(found)
    if not found:
        return note(_NO_SITES)
    rows = [
        (
            s.site,
            s.routes,
            s.seen_routes,
            s.edges,
            s.source + ("" if s.trusted else ", untrusted"),
            local_time(s.updated_at),
            s.title,
        )
        for s in found
    ]
    return print_table(["Site", "Routes", "Seen", "Edges", "Source", "Updated", "Title"], rows)


@click.command()
@click.argument("site", required=False)
@click.option("--all", "with_folded", is_flag=True, help="Also the routes that were folded into more general ones.")
@json_option
def routes(site: str | None, with_folded: bool, as_json: bool) -> None:
    """List the routes of SITE, a host or any URL on it, or of every site."""
    found = [catalog.summarize(route) for route in catalog.list_routes(_workspace(), site, with_folded=with_folded)]
    if as_json:
        print_json(found)
    elif not found:
        note(_NO_SITES)
    else:
        for number, (name, group) in enumerate(groupby(found, lambda route: route.site)):
            of_site = list(group)
            say(("\n" if number else "") + f"{name}: {counted(len(of_site), 'route')}\n")
            print_routes(of_site)


@click.command()
@click.argument("route")
@click.option("--curl", is_flag=True, help="Print it as a curl line, with placeholders for secrets.")
@json_option
def show(route: str, curl: bool, as_json: bool) -> None:
    """Show a route's parameters, schema, evidence and edges. ROUTE is an id or SITE/NAME.

    \b
      trodden show shop.example/get_order
    """
    located = catalog.find_route(_workspace(), route)
    if curl:
        from trodden.exports.curl import as_curl  # Here, because it brings in an HTTP library.

        (print_json if as_json else say)(as_curl(located.site.map, located.route))
    elif as_json:
        print_json(route_details(located))
    else:
        print_route(located)


@click.command()
@click.argument("site")
@click.option("--format", "language", type=click.Choice(["mermaid", "dot"]), help="Print a diagram's source.")
@json_option
def graph(site: str, language: str | None, as_json: bool) -> None:
    """Show which of SITE's routes hand out the values that others need."""
    site_map = catalog.find_site(_workspace(), site).map
    if language:
        diagram = diagrams.mermaid(site_map) if language == "mermaid" else diagrams.dot(site_map)
        (print_json if as_json else say)(diagram)
    elif as_json:
        print_json(
            {"nodes": [route.id for route in site_map.listed_routes], "edges": edge_details(site_map.graph.edges)}
        )
    elif site_map.graph.edges:
        print_table(["Type", "From", "To", "Values"], edge_rows(site_map, site_map.graph.edges))
    else:
        note("No route of this site was seen to depend on another.")


def _workspace() -> Workspace:
    workspace = open_workspace()
    catch_up(workspace)
    return workspace
