"""trodden discover"""

import sys

import click

from trodden.capture.discovery.crawl import PAGES, SECONDS
from trodden.cli import output
from trodden.cli.checkpoints import route_lines
from trodden.cli.progress import progress
from trodden.learn import discovery
from trodden.learn.sessions.client import page_url
from trodden.sites.formatting import counted
from trodden.store.workspace import open_workspace
from trodden.workers.discovery.queueing import Queued, queue_discovery


@click.command()
@click.argument("url")
@click.option("--intent", default="", metavar="TEXT", help="Head for this, and stop once a response fits it.")
@click.option(
    "--background", is_flag=True, help="Return at once. The visit is signed out, obeys robots.txt, and is a checkpoint."
)
@click.option("--seconds", type=int, default=SECONDS, show_default=True, help="How long to explore at most.")
@click.option("--pages", type=int, default=PAGES, show_default=True, help="How many pages to open at most.")
@output.json_option
def discover(url: str, intent: str, background: bool, seconds: int, pages: int, as_json: bool) -> None:
    """Explore URL in a headless browser, and learn its site's calls. Only navigation is followed.

    \b
      trodden discover https://shop.example --intent "open orders"
    """
    workspace, url = open_workspace(), page_url(url)
    if background:
        _report_queued(queue_discovery(workspace, url, intent, seconds=seconds, pages=pages, again=True), as_json)
        return
    with progress() as status:
        status("Exploring, then indexing")
        found = discovery.discover(workspace, url, intent, seconds=seconds, pages=pages)
    if as_json:
        output.print_json(found)
    else:
        _print_discovery(found, intent)
    sys.exit(1 if found.problem or not found.routes else 0)


def _report_queued(queued: Queued, as_json: bool) -> None:
    if as_json:
        output.print_json(queued)
    else:
        output.say(queued.skipped or f"Exploring in the background. Follow it with `trodden jobs {queued.job}`.")
    sys.exit(0 if queued.job else 1)


def _print_discovery(found: discovery.Discovery, intent: str) -> None:
    work = f"{counted(found.pages, 'page')}, {counted(found.clicks, 'click')} and {counted(found.chunks, 'lazy chunk')}"
    output.say(f"{found.site}: {counted(found.routes, 'route')}, {len(found.new_routes)} new, from {work}.")
    for line in route_lines(found.new_routes):
        output.say(line)
    if found.refused:
        output.say(f"Held back {counted(found.refused, 'request')} that might have changed something.")
    if found.unopened:
        output.say(f"Left {counted(found.unopened, 'link')} unopened, since only navigation is followed.")
    if found.answer:
        output.say(f"Fits the intent: {found.answer.method} {found.answer.url}")
    elif found.problem:
        step = f" Sign in with `trodden auth {found.site}`." if found.problem.code == "login_required" else ""
        output.say(found.problem.message + step)
    elif intent:
        output.say("No response fitted the intent.")
