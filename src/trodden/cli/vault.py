"""trodden vault"""

import click

from trodden.cli.output import json_option, note, print_json, print_table, say
from trodden.model.urls import site_of
from trodden.sites.formatting import local_time
from trodden.store import vault as secrets
from trodden.store.workspace import open_workspace


@click.command()
@click.argument("site", required=False)
@click.option("--audit", is_flag=True, help="Show what was done with the secrets, newest first.")
@click.option("--limit", type=click.IntRange(1, 100_000), default=100, show_default=True, help="Of audit entries.")
@click.option("--remove", "pointer", metavar="POINTER", help="Remove one secret.")
@json_option
def vault(site: str | None, audit: bool, limit: int, pointer: str | None, as_json: bool) -> None:
    """List the secrets kept for SITE, or for every site, by pointer. No command prints a value."""
    workspace, site = open_workspace(), site_of(site) if site else None
    if pointer:
        secrets.remove_pointer(workspace, pointer, "vault")
        return print_json({"removed": pointer}) if as_json else say(f"Removed {pointer}.")
    events = secrets.audit(workspace, site, limit) if audit else []
    entries = [] if audit else secrets.entries(workspace, site)
    if as_json:
        return print_json(events or entries)
    if events:
        rows = [(local_time(each.at), each.action, each.pointer, each.purpose) for each in events]
        return print_table(["When", "Action", "Pointer", "For"], rows)
    if entries:
        rows = [(each.ref, each.origin, local_time(each.seen_at), local_time(each.expires)) for each in entries]
        return print_table(["Pointer", "Origin", "Seen", "Expires"], rows)
    return note(f"The vault has nothing{f' for {site}' if site else ''}.")
