"""The discover job: a signed-out visit that obeys robots.txt, and whose capture is a checkpoint."""

from msgspec.structs import replace

from trodden.capture.browser.installed import BrowserFailed
from trodden.capture.discovery.crawl import Crawl
from trodden.model.errors import BadInput
from trodden.workers.discovery.process import run_crawl
from trodden.workers.queue.jobs import Job


def discover_site(job: Job) -> dict[str, int | str | None]:
    try:
        crawled = run_crawl(job.workspace, replace(job.payload(Crawl), obeys_robots=True), "discovery")
    except BrowserFailed as error:
        raise BadInput(str(error)) from None  # Nobody waits for it, so it is parked and not tried again.
    found = crawled.report
    return {"pages": found.pages, "clicks": found.clicks, "chunks": found.chunks, "index_job": crawled.index_job}
