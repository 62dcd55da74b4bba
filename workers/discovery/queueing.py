"""Asking for background discovery."""

import pickle
import subprocess
import sys
import threading
from urllib.parse import parse_qsl, urlencode, urlsplit

from msgspec import Struct

from trodden.capture.browser.installed import find_browser
from trodden.capture.discovery.crawl import PAGES, SECONDS, Crawl
from trodden.content.names import secret_kind
from trodden.model.urls import site_of
from trodden.store.cache import DAY, Cache
from trodden.store.jobs import due_jobs, unfinished_jobs
from trodden.store.workspace import Store, Workspace
from trodden.workers.discovery.process import check
from trodden.workers.queue.jobs import enqueue
from trodden.workers.queue.leases import end_leases_of_the_dead
from trodden.workers.queue.running import run_next

EXPLORED = Cache[bool]("explored", bool, DAY)


class Queued(Struct, frozen=True):
    job: str | None = None
    skipped: str = ""
    """Why there is no new job."""


def queue_discovery(
    workspace: Workspace,
    url: str,
    intent: str = "",
    *,
    seconds: float = SECONDS,
    pages: int = PAGES,
    public_only: bool = False,
    again: bool = False,
) -> Queued:
    """Queue a discovery, and return at once. Without `again`, a site is explored once a day at most."""
    environment, site = workspace.environment, site_of(url)
    crawl = Crawl(url=_without_credentials(url), intent=intent, seconds=seconds, pages=pages, public_only=public_only)
    check(crawl)
    if not environment.background_capture:
        return Queued(skipped="Background discovery is off. Unset TRODDEN_BG_API_CAPTURE to turn it on.")
    if not (environment.broker_url or find_browser(environment)):
        return Queued(skipped="No browser was found. Install Chromium or Chrome, or set TRODDEN_BROWSER to its path.")
    with workspace.transaction():
        if job := unfinished_jobs(workspace, "discover").get(site):
            queued = Queued(skipped=f"{site} is being explored already. Follow it with `trodden jobs {job}`.")
        elif not again and EXPLORED.get(workspace, site, ""):
            return Queued(skipped=f"{site} was explored within the last day.")
        else:
            EXPLORED.put(workspace, site, "", True)
            queued = Queued(job := enqueue(workspace, "discover", site, crawl))
    if not environment.broker_url:
        _start_runner(workspace, job)
    return queued


def _without_credentials(url: str) -> str:
    parts = urlsplit(url)
    fields = parse_qsl(parts.query, keep_blank_values=True)
    plain = [(name, value) for name, value in fields if not secret_kind(name)]
    query = parts.query if plain == fields else urlencode(plain)
    return parts._replace(netloc=parts.netloc.rpartition("@")[2], query=query).geturl()


def _start_runner(workspace: Workspace, job: str) -> None:
    """Run the job in a process that outlives the command. If a daemon's worker claims it first, that one just ends."""
    end_leases_of_the_dead(workspace.store)
    if due_jobs(workspace.store, id=job):
        command, quiet = [sys.executable, "-P", "-m", __name__], subprocess.DEVNULL
        runner = subprocess.Popen(command, 0, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, start_new_session=True)
        assert runner.stdin
        with runner.stdin:
            runner.stdin.write(pickle.dumps((workspace.environment, workspace.name, job)))
        threading.Thread(target=runner.wait, name="discovery runner", daemon=True).start()


def _run_with_what_follows() -> None:
    environment, workspace, job = pickle.load(sys.stdin.buffer)
    store = Store(environment)
    if run_next(store, id=job):
        while run_next(store, workspace=workspace, queue="default"):
            pass


if __name__ == "__main__":
    _run_with_what_follows()
