"""Crawling in a child process. The proxy needs one to itself, and a page that hangs must not hang the caller."""

import pickle
import subprocess
import sys

from msgspec import Struct

from trodden.capture.browser.installed import BrowserFailed, require_browser
from trodden.capture.discovery.crawl import MOST_PAGES, MOST_SECONDS, START_SECONDS, Crawl, CrawlReport
from trodden.content.intents import read_intent
from trodden.model.errors import BadInput, TroddenError
from trodden.model.triggers import Trigger
from trodden.model.urls import site_of
from trodden.store.workspace import Workspace


class CrawlResult(Struct, frozen=True):
    report: CrawlReport
    index_job: str | None
    """None if nothing was recorded."""


def check(crawl: Crawl) -> None:
    site_of(crawl.url)
    if not crawl.url.lower().startswith(("http://", "https://")):
        raise BadInput("That is not a web address. Give a URL that starts with http:// or https://.")
    if not (0 < crawl.seconds <= MOST_SECONDS and 0 < crawl.pages <= MOST_PAGES):
        raise BadInput(f"Discovery takes 1 to {MOST_SECONDS} seconds, and 1 to {MOST_PAGES} pages.")
    if crawl.intent.strip():
        read_intent(crawl.intent)


def run_crawl(workspace: Workspace, crawl: Crawl, trigger: Trigger) -> CrawlResult:
    """Crawl in a child process. It is told all on standard input, since the environment may hold the wallet's key."""
    check(crawl)
    require_browser(workspace.environment)
    workspace.store.open()
    try:
        said = subprocess.run(
            [sys.executable, "-P", "-m", "trodden.workers.discovery.child"],
            input=pickle.dumps((workspace.environment, workspace.name, crawl, trigger)),
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            timeout=2 * START_SECONDS + crawl.seconds,
            check=True,
        )
    except subprocess.SubprocessError:
        raise BrowserFailed("The browser's process ended early. Run `trodden health`, and try again.") from None
    outcome: CrawlResult | TroddenError = pickle.loads(said.stdout)
    if isinstance(outcome, TroddenError):
        raise outcome
    return outcome
