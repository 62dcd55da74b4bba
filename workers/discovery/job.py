"""The discover job: a signed-out visit, whose capture is a checkpoint."""

from trodden.capture.browser.installed import BrowserFailed
from trodden.capture.discovery.quest import Quest
from trodden.model.errors import BadInput
from trodden.workers.discovery.expedition import explore
from trodden.workers.queue.jobs import Job


def discover_site(job: Job) -> dict[str, int | str | None]:
    try:
        expedition = explore(job.workspace, job.payload(Quest), "discovery")
    except BrowserFailed as error:
        raise BadInput(str(error)) from None  # Nobody waits for it, so it is parked and not tried again.
    found = expedition.findings
    return {"pages": found.pages, "clicks": found.clicks, "chunks": found.chunks, "index_job": expedition.index_job}
