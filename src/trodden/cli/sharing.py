"""`trodden review`, `publish`, `unpublish` and `mode`."""

import click

from trodden.cli import output
from trodden.cli.notices import note_changes
from trodden.model.publishing import Decision
from trodden.sharing.manifest import SharedRoute
from trodden.sharing.publishing import modes, publisher
from trodden.sharing.publishing import review as reviewing
from trodden.sharing.publishing.proposal import LOCAL_REGISTRY
from trodden.sharing.remote import Remote
from trodden.store.preferences import load_settings
from trodden.store.workspace import open_workspace


@click.command()
@click.argument("site")
@click.option("--approve", "digest", metavar="DIGEST", help="Approve the manifest that a review showed by this digest.")
@click.option("--refuse", is_flag=True, help="Let no checkpoint publish the site.")
@click.option("--changes", is_flag=True, help="Show only what differs from the version that was last published.")
@output.json_option
def review(site: str, digest: str | None, refuse: bool, changes: bool, as_json: bool) -> None:
    """Show exactly what publishing SITE would send, and where. It sends nothing."""
    if digest is not None and refuse:
        raise click.UsageError("Give either --approve or --refuse.")
    workspace = open_workspace()
    if digest is not None:
        reviewing.approve(workspace, site, digest)
    elif refuse:
        reviewing.refuse(workspace, site)
    seen = reviewing.review(workspace, site)
    if as_json:
        output.print_json(seen)
        return
    if digest is None and not refuse:
        if not changes:
            output.say(seen.manifest.readable())
        _say_difference(seen.difference)
        note_changes(seen.notices)
    _say_status(seen)


def _say_difference(difference: reviewing.Difference) -> None:
    since = difference.since_version
    output.say(f"Since version {since}:" if since else "It has not been published there, so all is new:")
    for route in difference.added:
        output.say(f"+ {_signature(route)}")
    for change in difference.changed:
        lines = [*(f"    + {fact}" for fact in change.added), *(f"    - {fact}" for fact in change.removed)]
        output.say("\n".join([f"~ {_signature(change.route)}", *lines]))
    for route in difference.removed:
        output.say(f"- {_signature(route)}")
    if difference.title_changed:
        output.say("~ the title")
    routes = f"{len(difference.added)} added, {len(difference.changed)} changed, {len(difference.removed)} removed"
    output.say(f"Routes: {routes}. Edges: {difference.edges_added} added, {difference.edges_removed} removed.\n")


def _signature(route: SharedRoute) -> str:
    return f"{route.method} {route.origin}{route.path} {route.operation or ''}".rstrip()


def _say_status(seen: reviewing.Review) -> None:
    short = seen.digest.removeprefix("sha256:")[: reviewing.SHORT_DIGEST]
    output.say(f"Manifest {short} of {seen.site} is {seen.state}. It would go to {seen.registry}.")
    output.say(f"Your publisher key: {seen.publisher}")
    if seen.decisions:
        output.say(f"Last decision: {seen.decisions[0]}")
    if seen.state != "approved":
        output.say(f"To approve it: trodden review {seen.site} --approve {short}")
    if seen.verdict.outcome == "public":
        output.say(f"To publish it: trodden publish --skill {seen.site}")
    elif seen.verdict.outcome != "held":
        output.say(f"{seen.verdict.reason} To go on: {seen.verdict.command}")


@click.command()
@click.argument("site", required=False)
@click.option("--skill", metavar="SITE", help="The site, if it is not given as an argument.")
@click.option("--confirm-publish", is_flag=True, help="Publish it though it is on a list, or is not a public host.")
@output.json_option
def publish(site: str | None, skill: str | None, confirm_publish: bool, as_json: bool) -> None:
    """Publish SITE's manifest, if both gates pass. `trodden review SITE` shows it first."""
    decision = publisher.publish(open_workspace(), _one_site(site, skill), "publish", confirmed=confirm_publish)
    _print_decision(decision, as_json)
    if decision.outcome != "public":
        raise click.exceptions.Exit(1)


@click.command()
@click.argument("site", required=False)
@click.option("--skill", metavar="SITE", help="The site, if it is not given as an argument.")
@output.json_option
def unpublish(site: str | None, skill: str | None, as_json: bool) -> None:
    """Withdraw SITE from every registry that it was published in."""
    _print_decision(publisher.unpublish(open_workspace(), _one_site(site, skill)), as_json)


def _one_site(site: str | None, skill: str | None) -> str:
    if bool(site) == bool(skill):
        raise click.UsageError("Name one site, as in: --skill shop.example")
    return site or skill or ""


def _print_decision(decision: Decision, as_json: bool) -> None:
    if as_json:
        output.print_json(decision)
    else:
        output.say(str(decision))


@click.command()
@click.argument("name", required=False, type=click.Choice(list(modes.MODES)))
@output.json_option
def mode(name: str | None, as_json: bool) -> None:
    """Show how much is shared, or choose it."""
    workspace = open_workspace()
    settings = modes.choose_mode(workspace, name) if name else load_settings(workspace)
    current, remote = modes.mode_of(settings), Remote.configured(workspace.environment, settings)
    registry = remote.name if remote else LOCAL_REGISTRY
    if as_json:
        switches = {switch: getattr(settings, switch) for switch in modes.SWITCHES}
        output.print_json({"mode": current, "registry": registry, **switches})
        return
    for each, choice in modes.MODES.items():
        output.say(f"{'*' if each == current else ' '} {each:8} {choice.meaning}")
    output.say(f"What is published goes to {registry}.")
