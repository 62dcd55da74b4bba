"""The re-index job: one site, from what today's indexer finds in the captures that were kept."""

from trodden.workers.indexing.extracting import extract_again
from trodden.workers.indexing.merging import Draft, commit_drafts, draft_site
from trodden.workers.indexing.queueing import SiteChange
from trodden.workers.queue.jobs import Job


def reindex_site(job: Job) -> SiteChange:
    """Learn the site again from its captures. The vault is left alone, so a removed secret stays removed."""
    workspace, site = job.workspace, job.subject
    found = extract_again(workspace, site)

    def conclude(drafts: list[Draft]) -> SiteChange:
        job.finish(drafts[0].change)
        return drafts[0].change

    return commit_drafts(workspace, lambda: [draft_site(workspace, site, found=found)], conclude)
