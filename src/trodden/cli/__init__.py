"""The command line. A command's module is imported only when it runs, so that each starts as fast as it can."""

import atexit
import gc
import importlib
import os
import sys
from typing import NamedTuple

import click

from trodden.model.errors import TroddenError


class Listing(NamedTuple):
    module: str
    summary: str


SECTIONS = {
    "Learn": {
        "learn": Listing("learning", "Learn a site's API from HAR files or flow dumps."),
        "discover": Listing("discovering", "Explore a page in a browser, and learn its calls."),
        "reindex": Listing("jobs", "Learn again from the captures that were kept."),
        "jobs": Listing("jobs", "List, explain and retry jobs."),
        "forget": Listing("editing", "Remove a site, with its captures and logins."),
    },
    "Look": {
        "sites": Listing("looking", "List the sites that were learned."),
        "routes": Listing("looking", "List a site's routes."),
        "show": Listing("looking", "Show a route's parameters, schema, evidence and edges."),
        "graph": Listing("looking", "Show how a site's routes depend on each other."),
        "edit": Listing("editing", "Correct a route."),
        "search": Listing("resolving", "Find routes for an intent, here and in the registry."),
        "export": Listing("exporting", "Write a site as OpenAPI, a client, a skill and more."),
    },
    "Call": {
        "get": Listing("getting", "Answer a task with data. The word 'get' may be left out."),
        "fetch": Listing("getting", "Get a URL as JSON or Markdown."),
        "resolve": Listing("resolving", "Rank the routes for an intent, and send nothing."),
        "execute": Listing("executing", "Call one route."),
        "watch": Listing("watching", "Report a list's new, changed and removed rows."),
        "watches": Listing("watching", "List the watches, and show what they found."),
        "verify": Listing("executing", "Replay a site's reads, and report drift."),
        "feedback": Listing("executing", "Say whether a route gave the right answer."),
        "receipts": Listing("executing", "List or verify the receipts of calls."),
        "stats": Listing("stats", "Show calls, reliability and savings."),
    },
    "Record": {
        "record": Listing("recording", "Open a browser window, and learn from what you do."),
        "proxy": Listing("recording", "Record sites through a proxy, with any browser."),
        "go": Listing("browsing", "Open a page in a headless session."),
        "snap": Listing("browsing", "Outline the page, with element references."),
        "click": Listing("browsing", "Click an element."),
        "fill": Listing("browsing", "Type into a field."),
        "submit": Listing("browsing", "Submit a form."),
        "text": Listing("browsing", "Print the page's text."),
        "markdown": Listing("browsing", "Print the page as Markdown."),
        "sync": Listing("browsing", "Index what the session has recorded: a checkpoint."),
        "close": Listing("browsing", "End the session: a checkpoint."),
        "sessions": Listing("browsing", "List the sessions."),
    },
    "Sign in": {
        "auth": Listing("signing_in", "Sign in to a site in a window, and keep the session."),
        "cookies": Listing("signing_in", "Import a site's cookies from your own browser."),
        "accounts": Listing("accounts", "List your accounts on each site, and choose one."),
        "vault": Listing("vault", "List the kept secrets by pointer, and their use."),
    },
    "Share": {
        "review": Listing("sharing", "Show exactly what publishing a site would send."),
        "publish": Listing("sharing", "Publish a site to the registry."),
        "unpublish": Listing("sharing", "Withdraw a site from the registry."),
        "registry": Listing("registry", "List the registry's sites, or look after your own registry."),
        "pull": Listing("registry", "Take a site from the registry."),
        "trust": Listing("registry", "Let a pulled site's routes use your logins."),
        "report": Listing("reporting", "Tell the registry that one of its routes is broken."),
        "reports": Listing("reporting", "List what was reported of a registry's site."),
        "credits": Listing("reporting", "Show who first published each route, and its reuse."),
        "mode": Listing("sharing", "Show or choose how much is shared."),
        "config": Listing("config", "Read and change settings."),
    },
    "Run": {
        "serve": Listing("serving", "Start the daemon: REST, MCP and the dashboard."),
        "worker": Listing("worker", "Start a Celery worker."),
        "beat": Listing("worker", "Start the Celery beat, which has the workers sweep."),
        "mcp": Listing("mcp", "Serve MCP on standard input and output."),
        "keys": Listing("keys", "Create, list and revoke the daemon's keys."),
        "setup": Listing("setup", "Check this machine, and install the Agent Skill."),
        "upgrade": Listing("upgrading", "Upgrade trodden with the tool that installed it."),
        "health": Listing("health", "Say what is broken, and how to mend it."),
        "demo": Listing("demo", "Learn a sample shop, and call it."),
        "backup": Listing("safekeeping", "Write the whole store to one file, still sealed."),
        "restore": Listing("safekeeping", "Fill an empty store from a backup."),
        "rekey": Listing("safekeeping", "Replace the wallet key, and seal everything again."),
    },
}
COMMANDS = {name: listing for section in SECTIONS.values() for name, listing in section.items()}
ALIASES = {"skills": "sites"}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        name = ALIASES.get(cmd_name, cmd_name)
        if name not in COMMANDS:
            return None
        command: click.Command = getattr(importlib.import_module(f"trodden.cli.{COMMANDS[name].module}"), name)
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        return super().parse_args(ctx, ["get", *args] if _is_task(args) else args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, section in SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(10), listing.summary) for name, listing in section.items()])

    def invoke(self, ctx: click.Context) -> object:
        wants_json = "--json" in ctx.args or "--pretty" in ctx.args
        try:
            return super().invoke(ctx)
        except TroddenError as error:
            _report(error.code, str(error), wants_json=wants_json)
            ctx.exit(error.exit_code)
        except MemoryError:
            _report("out_of_memory", "Out of memory. Free some, or give less at a time.", wants_json=wants_json)
            ctx.exit(1)
        except click.UsageError as error:
            if not wants_json:
                raise
            _report("usage", error.format_message(), wants_json=True)
            ctx.exit(error.exit_code)


def _is_task(args: list[str]) -> bool:
    """A single unknown word is more likely a mistyped command than a task, unless a URL comes with it."""
    if not args or args[0].startswith("-") or args[0] in COMMANDS or args[0] in ALIASES:
        return False
    return " " in args[0] or any(arg.startswith("--url") for arg in args)


def _report(code: str, message: str, *, wants_json: bool) -> None:
    from trodden.cli import output  # Here, because `--help` has no need of it.

    output.note(f"Error: {message}")
    if wants_json:
        output.print_json({"error": {"code": code, "message": message}})


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="trodden")
def cli() -> None:
    """Watch one visit to a website, learn its API, and call it directly from then on.

    \b
      trodden learn visit.har
      trodden "open orders" --url https://shop.example
    """


def main() -> None:
    os.umask(0o077)  # Whatever trodden keeps is its user's alone.
    # Imports and learning make many objects that stay. Searching them for garbage took a tenth of a command's time.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    cli(sys.argv[1:], prog_name="trodden")
