"""Saying what a session learned, and what the gates decided."""

import sys
from collections.abc import Iterable

from trodden.cli import output
from trodden.learn.sessions.protocol import Checkpoint, LearnedRoute, SiteReport


def report(checkpoint: Checkpoint, as_json: bool, *, list_routes: bool = True) -> None:
    if as_json:
        output.print_json(checkpoint)
    else:
        print_checkpoint(checkpoint, list_routes=list_routes)
    if not checkpoint.sites:
        sys.exit(1)


def print_checkpoint(checkpoint: Checkpoint, *, list_routes: bool = True) -> None:
    for site in checkpoint.sites:
        output.say(f"{site.site}: {site.routes} routes, {len(site.new_routes)} new.")
        for line in (*route_lines(site.new_routes if list_routes else ()), *_remarks(site)):
            output.say(line)
    if not checkpoint.exchanges:
        output.say("Nothing was recorded: no page of the session's sites was opened. A subdomain is a site of its own.")
    elif not checkpoint.sites:
        output.say(f"Nothing to learn in the {checkpoint.exchanges} requests that were recorded.")
    if checkpoint.left_out:
        output.say(f"Left out: {', '.join(f'{reason} ({count})' for reason, count in checkpoint.left_out.items())}.")


def route_lines(routes: Iterable[LearnedRoute]) -> list[str]:
    """A site's scripts can name hundreds of routes, so those that were not called are only counted."""
    lines, uncalled = [], 0
    for route in routes:
        if route.seen:
            lines.append(f"  + {route.method:6} {route.path}  {route.name}")
        else:
            uncalled += 1
    return [*lines, f"  + {uncalled} more from scripts and forms"] if uncalled else lines


def _remarks(site: SiteReport) -> list[str]:
    remarks = []
    if site.refusal:
        remarks.append(f"The site was left as it was: {site.refusal}")
    if site.login_kept:
        remarks.append("The login was sealed in the vault. To keep none: trodden config set keep_logins false")
    if site.decision or site.publish_error:
        remarks.append(str(site.decision or site.publish_error))
    return remarks
