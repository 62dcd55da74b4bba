"""trodden demo"""

import click
import msgspec

from trodden.cli import output
from trodden.cli.route_table import print_routes
from trodden.demo.tour import CALLS_TIMED, Tour, take_tour


@click.command()
@output.json_option
def demo(as_json: bool) -> None:
    """Start a sample shop on this machine, learn it from a recorded visit, and call it. Nothing is kept."""
    tour = take_tour()
    if as_json:
        output.print_json(tour)
    else:
        _print_tour(tour)
    click.get_current_context().exit(0 if tour.first.ok else 1)


def _print_tour(tour: Tour) -> None:
    output.say(f"1. From one recorded visit to a sample shop, trodden learned {len(tour.routes)} routes.\n")
    print_routes(tour.routes)
    inputs = " ".join(f"-p {name}={value}" for name, value in tour.inputs.items())
    output.say("\n2. It calls one for an order that the visit never opened, and signs in by itself to do so.\n")
    output.say(f"$ trodden execute {tour.called.name} {inputs}")
    if tour.first.error:
        output.say(f"Failed: {tour.first.error.message}")
        return
    output.say(msgspec.json.encode(tour.first.data).decode())
    output.say("\n3. What that data costs.\n")
    rows = [
        ("trodden, with signing in", f"{tour.first.milliseconds:.0f} ms", tour.first.requests),
        (f"trodden, median of the next {CALLS_TIMED}", f"{tour.milliseconds:.0f} ms", 1),
    ]
    if tour.browser:
        rows.insert(0, ("Chromium, as recorded", f"{tour.browser.milliseconds} ms", tour.browser.requests))
    output.print_table(("", "Time", "Requests"), rows)
    output.say("\nNext, a site of your own: trodden learn visit.har, or trodden record URL")
