"""`trodden report`, `reports` and `credits`."""

from typing import get_args

import click
from msgspec import to_builtins
from msgspec.structs import asdict

from trodden.cli import output
from trodden.cli.registry import SHORT_KEY
from trodden.model.publishing import Category, ReportState
from trodden.model.urls import site_of
from trodden.sharing.registry.remote import registry_of
from trodden.sharing.reporting import draft_report
from trodden.sites.formatting import local_time
from trodden.store import route_stats
from trodden.store.route_stats import RouteStats
from trodden.store.workspace import open_workspace


@click.command()
@click.argument("route")
@click.option(
    "--category",
    type=click.Choice(get_args(Category.__value__)),
    help="By default, what the last call showed. For missing_endpoint, name the site.",
)
@click.option(
    "--state",
    type=click.Choice(get_args(ReportState.__value__)),
    default="open",
    help="resolved takes your report back. From the route's publisher, it answers everyone's.",
)
@click.option("--send", is_flag=True, help="Send it. Without this it is only shown.")
@output.json_option
def report(route: str, category: Category | None, state: ReportState, send: bool, as_json: bool) -> None:
    """Draft a signed report on a registry's ROUTE. It holds ids and a category, and no values."""
    workspace = open_workspace()
    registry = registry_of(workspace)
    signed = draft_report(workspace, registry.name, route, category, state)
    if send:
        registry.send_report(signed)
    output.print_json(asdict(signed) | {"registry": registry.name, "sent": send} if as_json else signed)
    output.note(f"Sent to {registry.name}." if send else f"Nothing was sent. --send sends this to {registry.name}.")


@click.command()
@click.argument("site")
@output.json_option
def reports(site: str, as_json: bool) -> None:
    """List the faults that were reported of SITE's routes in the registry."""
    faults = registry_of(open_workspace()).faults(site_of(site))
    rows = [
        (each.route, each.signature, each.category, each.state, each.reporters, each.publisher[:SHORT_KEY])
        for each in faults
    ]
    if as_json:
        output.print_json(faults)
    elif rows:
        output.print_table(("ROUTE", "CALL", "CATEGORY", "STATE", "REPORTERS", "PUBLISHER"), rows)
    else:
        output.note(f"The registry has no report on {site_of(site)}.")


@click.command()
@click.argument("site")
@output.json_option
def credits(site: str, as_json: bool) -> None:
    """Show who first published each of SITE's routes, and how often its pulled copy has worked for you."""
    workspace, host = open_workspace(), site_of(site)
    found = registry_of(workspace).credits(host)
    stats = route_stats.of_site(workspace, host) if workspace.store.exists else {}
    reused = [(each, stats.get(each.route, RouteStats()).reuses) for each in found]
    rows = [
        (each.signature, each.publisher[:SHORT_KEY], each.version, local_time(each.published_at), reuses)
        for each, reuses in reused
    ]
    if as_json:
        output.print_json([to_builtins(each) | {"reuses": reuses} for each, reuses in reused])
    elif rows:
        output.print_table(("CALL", "FIRST PUBLISHER", "VERSION", "PUBLISHED", "REUSES"), rows)
    else:
        output.note(f"The registry has no corroborated route of {host}. `trodden registry --shadow` lists its sites.")
