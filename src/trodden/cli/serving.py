"""trodden serve"""

import click

from trodden.cli.output import json_option, note, print_json
from trodden.config import logs
from trodden.server.daemon import Daemon
from trodden.server.options import Options
from trodden.store.keys import list_keys
from trodden.store.workspace import open_store


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=click.IntRange(0, 65535), default=6969, show_default=True, help="0 picks a free one.")
@click.option(
    "--allow-host",
    "names",
    multiple=True,
    metavar="NAME",
    envvar="TRODDEN_ALLOWED_HOSTS",
    callback=lambda _, __, given: tuple(name for each in given for name in each.replace(",", " ").split()),
    help="A name by which others reach the daemon. With one, it counts as listening beyond loopback.",
)
@click.option(
    "--browser/--no-browser", default=None, help="Whether callers may open one. Beyond loopback, they may not."
)
@click.option(
    "--allow-private/--no-allow-private",
    default=None,
    help="Whether callers may reach private and loopback addresses. Beyond loopback, they may not.",
)
@click.option("--only", multiple=True, metavar="SITE", help="Send callers' requests to these sites alone. No browser.")
@click.option(
    "--rate-limit",
    type=click.IntRange(1),
    default=Options.rate_limit,
    show_default=True,
    envvar="TRODDEN_RATE_LIMIT",
    help="Requests a minute, for each key.",
)
@json_option
def serve(
    host: str,
    port: int,
    names: tuple[str, ...],
    browser: bool | None,
    allow_private: bool | None,
    only: tuple[str, ...],
    rate_limit: int,
    as_json: bool,
) -> None:
    """Start the daemon. Without a broker it runs its jobs itself. Ctrl-C or SIGTERM lets calls finish, and stops it."""
    options = Options(
        host=host,
        port=port,
        names=names,
        browser=browser,
        allow_private=allow_private,
        only=only,
        rate_limit=rate_limit,
    )
    logs.start_logging()
    store = open_store()
    daemon = Daemon(store, options)
    note(f"listening on {daemon.url}")
    link = None if options.beyond_loopback else daemon.dashboard_link()  # A server's log has many readers.
    note(f"Dashboard: {link} (the link works once)" if link else "Dashboard: open / and sign in with a key.")
    if not list_keys(store):
        note("Callers need a key: trodden keys create")
    if as_json:
        print_json({"url": daemon.url, "dashboard": link})
    daemon.run_until_signalled()
