"""trodden learn"""

import sys
from pathlib import Path

import click

from trodden.cli.output import json_option, note, print_json, say
from trodden.cli.progress import progress
from trodden.cli.route_table import print_routes
from trodden.learn import recordings as learning
from trodden.learn.recordings import Learned, LearnedSite, Recording
from trodden.sites.formatting import counted
from trodden.store.workspace import open_workspace

_MOST_ROUTES_SHOWN = 40


@click.command()
@click.argument("files", nargs=-1, required=True)
@click.option("--goal", default="", help="What the visit was for, in words. The summary names the route that does it.")
@click.option("--title", default="", help="A title for the site.")
@click.option("--account", default="", metavar="NAME", help="Whose visit it was, where no sign-in shows that.")
@json_option
def learn(files: tuple[str, ...], goal: str, title: str, account: str, as_json: bool) -> None:
    """Learn a site's API from HAR files or mitmproxy flow dumps, plain, gzipped or zipped. '-' is standard input.

    \b
      trodden learn visit.har
    """
    recordings = [
        Recording.from_stream("standard input", sys.stdin.buffer) if file == "-" else Recording.from_file(Path(file))
        for file in dict.fromkeys(files)
    ]
    with progress() as status:
        learned = learning.learn(open_workspace(), recordings, goal=goal, title=title, account=account, progress=status)
    if as_json:
        print_json(learned)
    else:
        _print_summary(learned, goal)
    for site in learned.sites:
        for warning in site.warnings:
            note(f"Warning: {site.site}: {warning}")
        if site.login_kept:
            note(
                f"The login for {site.site} is sealed in the vault. To stop that: trodden config set keep_logins false"
            )
    if any(site.refusal for site in learned.sites):
        sys.exit(1)


def _print_summary(learned: Learned, goal: str) -> None:
    for site in learned.sites:
        _print_site(site)
        say()
    if goal:
        say(f"Goal: {learned.goal.site}/{learned.goal.name}" if learned.goal else "No route fits the goal.")
    entries = counted(learned.used + sum(learned.left_out.values()), "entry", "entries")
    left_out = f" Left out: {learning.spell_left_out(learned.left_out)}." if learned.left_out else ""
    say(f"Used {learned.used:,} of {entries}.{left_out}")
    say(f"Next: trodden routes {max(learned.sites, key=lambda site: site.routes).site}")


def _print_site(site: LearnedSite) -> None:
    folded = f", {site.folded_routes} folded into more general ones" if site.folded_routes else ""
    say(f"{site.site}: {counted(site.routes, 'route')}, {len(site.new_routes) or 'none'} new{folded}")
    if site.refusal:
        say(f"The merge was skipped, and the site is as it was. {site.refusal}")
    seen = [route for route in site.new_routes if route.seen]
    if seen:
        say()
        print_routes(seen[:_MOST_ROUTES_SHOWN])
    if len(seen) > _MOST_ROUTES_SHOWN:
        say(f"and {len(seen) - _MOST_ROUTES_SHOWN:,} more that were called")
    if unseen := len(site.new_routes) - len(seen):
        say(f"{'and ' if seen else ''}{unseen:,} that the site's scripts and forms name, but that were not called")
