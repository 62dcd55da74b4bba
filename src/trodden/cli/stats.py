"""trodden stats"""

import click
from msgspec.structs import asdict

from trodden.cli import output
from trodden.model.urls import site_of
from trodden.sites.formatting import counted
from trodden.sites.stats import CallTotals, Flywheel, flywheel_of, stats_of
from trodden.store.workspace import open_workspace


@click.command()
@click.argument("site", required=False)
@click.option("--flywheel", is_flag=True, help="Count what was learned, called, published and reused.")
@output.json_option
def stats(site: str | None, flywheel: bool, as_json: bool) -> None:
    """Show the calls of routes, their reliability, and what they saved against the recorded page loads."""
    found = (flywheel_of if flywheel else stats_of)(open_workspace(), site and site_of(site))
    if as_json:
        output.print_json(found)
    elif isinstance(found, Flywheel):
        output.print_table(
            ("What", "Count"), ((name.replace("_", " "), count) for name, count in asdict(found).items())
        )
    elif not found.sites:
        output.note("No route has been called yet. Try `trodden execute ROUTE`.")
    else:
        rows = {**found.sites, "all": found.total} if len(found.sites) > 1 else found.sites
        columns = ("Site", "Calls", "Succeeded", "Reliability", "Mean", "Time saved", "Traffic saved")
        output.print_table(columns, ((name, *_cells(totals)) for name, totals in rows.items()))
        output.note(f"The savings are those of {counted(found.total.compared, 'call')} whose page load was recorded.")


def _cells(totals: CallTotals) -> tuple[object, ...]:
    saved = f"{totals.saved_milliseconds / 1000:,.1f} s", f"{totals.saved_bytes / 1e6:,.2f} MB"
    return totals.calls, totals.succeeded, totals.reliability, f"{totals.milliseconds / totals.calls:.0f} ms", *saved
