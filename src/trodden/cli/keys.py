"""trodden keys"""

import click
from msgspec.structs import asdict

from trodden.cli.output import json_option, note, print_json, print_table, say
from trodden.model.errors import BadInput, NotFound
from trodden.sites.formatting import local_time
from trodden.store import runs
from trodden.store.keys import RIGHTS, Right, create_key, enrol_wallet, find_key, list_keys, revoke_key
from trodden.store.workspace import DEFAULT_WORKSPACE, open_store, open_workspace

_workspace_option = click.option("--workspace", default=DEFAULT_WORKSPACE, show_default=True)
_label_option = click.option("--label", default="", help="Whose it is, or what for.")
_rights_option = click.option(
    "--may",
    "rights",
    type=click.Choice(RIGHTS),
    multiple=True,
    help="credentials: be handed the vault's values in client egress. "
    "logins: read with stored logins through the Exa, Tavily and Firecrawl routes. "
    "urls: set registry_url and searxng_url.",
)


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def keys(context: click.Context, as_json: bool) -> None:
    """Create, list and revoke the daemon's keys. A key decides its caller's workspace."""
    if context.invoked_subcommand is None:
        context.invoke(list_, as_json=as_json)


@keys.command()
@_workspace_option
@_label_option
@_rights_option
@json_option
def create(workspace: str, label: str, rights: tuple[Right, ...], as_json: bool) -> None:
    """Print a new bearer key. A workspace begins with its first key; commands use the one called default."""
    store = open_store()
    key = create_key(store.workspace(workspace), label=label, rights=rights)
    created = find_key(store, key)
    assert created
    if as_json:
        print_json({"key": key} | asdict(created))
    else:
        say(key)
        note(f"That is {created.id}, for the workspace {workspace}. Only its hash is kept, so copy it now.")


@keys.command()
@click.argument("public_key")
@_workspace_option
@_label_option
@_rights_option
@json_option
def enrol(public_key: str, workspace: str, label: str, rights: tuple[Right, ...], as_json: bool) -> None:
    """Let requests that a wallet has signed count as a key. PUBLIC_KEY is its Ed25519 key, in hex."""
    key = enrol_wallet(open_workspace(workspace), public_key, label=label, rights=rights)
    return print_json(key) if as_json else say(f"Enrolled as {key.id}, in the workspace {workspace}.")


@keys.command("list")
@json_option
def list_(as_json: bool) -> None:
    """List every workspace's keys, wallets and OAuth clients."""
    found = list_keys(open_store())
    if as_json:
        print_json(found)
    elif found:
        rows = [(k.id, k.workspace, k.kind, " ".join(k.rights), local_time(k.created_at), k.label) for k in found]
        print_table(["Id", "Workspace", "Kind", "May", "Created", "Label"], rows)
    else:
        note("There is no key yet. `trodden keys create` makes one.")


@keys.command()
@click.argument("key")
@json_option
def revoke(key: str, as_json: bool) -> None:
    """Revoke KEY, given by its id or as itself. Its workspace keeps all that it has."""
    revoked = revoke_key(open_store(), key.strip())
    return print_json(revoked) if as_json else say(f"Revoked {revoked.id}, of the workspace {revoked.workspace}.")


@keys.command()
@click.argument("calls", required=False)
@_workspace_option
@json_option
def quota(calls: str | None, workspace: str, as_json: bool) -> None:
    """Show a workspace's usage, or set its quota: a number of verified CALLS a month, or 'off'."""
    owner = open_workspace(workspace)
    if workspace not in {DEFAULT_WORKSPACE, *(key.workspace for key in list_keys(owner.store))}:
        raise NotFound("No key has that workspace. `trodden keys list` shows them.")
    if calls is not None:
        if calls != "off" and not (calls.isdecimal() and len(calls) < 10):
            raise BadInput("A quota is a number of calls a month, under a billion, or 'off'.")
        runs.set_quota(owner, None if calls == "off" else int(calls))
    usage = runs.usage_of(owner)
    limit = "with no quota" if usage.quota is None else f"of {usage.quota:,}"
    return print_json(usage) if as_json else say(f"Verified calls in {usage.month}: {usage.verified_calls:,} {limit}.")
