"""trodden accounts"""

import click

from trodden.auth.accounts import list_accounts, remove_account, use_account
from trodden.cli.output import json_option, note, print_json, print_table, say
from trodden.model.urls import site_of
from trodden.sites.formatting import local_time
from trodden.store.workspace import open_workspace


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def accounts(context: click.Context, as_json: bool) -> None:
    """List your accounts on each site, and choose the one that calls go by."""
    if context.invoked_subcommand is None:
        context.invoke(list_, as_json=as_json)


@accounts.command("list")
@click.argument("site", required=False)
@json_option
def list_(site: str | None, as_json: bool) -> None:
    """List the accounts of SITE, or of every site."""
    found = list_accounts(open_workspace(), site_of(site) if site else None)
    if as_json:
        return print_json(found)
    if not found:
        return note("There is no account. Learn a visit in which you are signed in, or use `trodden auth`.")
    rows = [
        (each.site, each.name, "yes" * each.default, "yes" * each.has_password, local_time(each.seen_at))
        for each in found
    ]
    return print_table(["Site", "Account", "Default", "Password", "Seen"], rows)


@accounts.command()
@click.argument("site")
@click.argument("account")
@json_option
def use(site: str, account: str, as_json: bool) -> None:
    """Make ACCOUNT the default on SITE."""
    site = site_of(site)
    chosen = use_account(open_workspace(), site, account)
    return print_json({"site": site, "default": chosen}) if as_json else say(f"Calls to {site} go by {account}.")


@accounts.command()
@click.argument("site")
@click.argument("account")
@json_option
def remove(site: str, account: str, as_json: bool) -> None:
    """Remove ACCOUNT from SITE, with its session and password. No other becomes the default in its place."""
    site = site_of(site)
    removed = remove_account(open_workspace(), site, account)
    return print_json({"site": site, "removed": removed}) if as_json else say(f"Removed {account} from {site}.")
