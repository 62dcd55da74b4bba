"""`trodden pull`, `trust` and `registry`."""

import click

from trodden.cli import output
from trodden.model.urls import site_of
from trodden.sharing.registry import pulling
from trodden.sharing.registry.listings import Listing
from trodden.sharing.registry.remote import registry_of
from trodden.store.workspace import open_workspace

SHORT_KEY = 12

shadow_option = click.option("--shadow", is_flag=True, help="Include what nothing has corroborated.")
publisher_option = click.option("--publisher", metavar="KEY", help="This publisher's version. The key's start will do.")


@click.command()
@click.argument("site")
@publisher_option
@shadow_option
@output.json_option
def pull(site: str, publisher: str | None, shadow: bool, as_json: bool) -> None:
    """Take SITE's routes from the registry. What was learned here stays as it is."""
    pulled = pulling.pull(open_workspace(), site, publisher=publisher, shadow=shadow)
    if as_json:
        output.print_json(pulled)
        return
    version = f"version {pulled.version} by {pulled.publisher[:SHORT_KEY]}"
    output.say(f"Pulled {pulled.routes} routes of {pulled.site} from {pulled.registry}: {version}.")
    if pulled.left_in_shadow:
        output.say(f"{pulled.left_in_shadow} more are in shadow. --shadow takes them too.")
    if pulled.also_learned:
        output.say("What you learned of it yourself is untouched, and comes first.")
    if pulled.trust_ended:
        output.say("It has another publisher or a new origin, so it is no longer trusted.")
    if not pulled.trusted:
        output.say(f"Its routes get no logins and no private addresses until: trodden trust {pulled.site}")


@click.command()
@click.argument("site")
@click.option("--revoke", is_flag=True, help="Make it a stranger's word again.")
@output.json_option
def trust(site: str, revoke: bool, as_json: bool) -> None:
    """Let the routes that were pulled for SITE use your logins, and reach private addresses."""
    now = pulling.trust(open_workspace(), site, trusted=not revoke)
    if as_json:
        output.print_json(now)
    elif now.trusted:
        output.say(f"{now.site} is trusted. Its routes call {', '.join(now.origins)}.")
    else:
        output.say(f"{now.site} is no longer trusted.")


@click.command()
@click.argument("site", required=False)
@shadow_option
@publisher_option
@click.option("--corroborate", is_flag=True, help="Replay SITE's reads in shadow, and list those that answer as said.")
@click.option("--allow-private", is_flag=True, help="Let --corroborate reach private and loopback addresses.")
@click.option("--remove", is_flag=True, help="Take SITE out of this machine's registry.")
@output.json_option
def registry(
    site: str | None,
    shadow: bool,
    publisher: str | None,
    corroborate: bool,
    allow_private: bool,
    remove: bool,
    as_json: bool,
) -> None:
    """List the registry's sites. With --corroborate or --remove, look after this machine's own registry."""
    if (corroborate or remove) and (site is None or corroborate == remove):
        raise click.UsageError("Name a site, and give either --corroborate or --remove.")
    workspace, host = open_workspace(), site and site_of(site)
    if host and corroborate:
        from trodden.sharing.registry.moderation import (
            corroborate as replay_shadow,  # Here, because replay is slow to import.
        )

        tally = replay_shadow(workspace.store, host, publisher=publisher, allow_private=allow_private)
        said = f"Of {tally.in_shadow} routes in shadow, {tally.tried} could be tried and {tally.corroborated} answered."
        _print(tally, said, as_json)
    elif host and remove:
        from trodden.sharing.registry.moderation import remove as take_down

        versions = take_down(workspace.store, host, publisher=publisher)
        _print({"removed": versions}, f"Removed {versions} versions of {host}.", as_json)
    else:
        found = registry_of(workspace).listings(host, shadow=shadow)
        _print_listings([each for each in found if each.publisher.startswith(publisher or "")], as_json)


def _print(value: object, text: str, as_json: bool) -> None:
    if as_json:
        output.print_json(value)
    else:
        output.say(text)


def _print_listings(listings: list[Listing], as_json: bool) -> None:
    if as_json or not listings:
        _print(listings, "The registry lists no site. --shadow also shows what nothing has corroborated.", as_json)
        return
    output.print_table(
        ("SITE", "VERSION", "ROUTES", "IN SHADOW", "REVIEWED", "PUBLISHER"),
        (
            (
                each.site,
                each.version,
                each.routes,
                len(each.shadow_routes),
                "yes" if each.reviewed_at else "no",
                each.publisher,
            )
            for each in listings
        ),
    )
