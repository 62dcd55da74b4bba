"""The re-index job: one site, from what today's indexer finds in the captures that were kept."""

from trodden.model.errors import NotFound
from trodden.model.evidence import Evidence
from trodden.store import captures, evidence
from trodden.store.workspace import Workspace
from trodden.workers.indexing.extracting import extract_capture
from trodden.workers.indexing.merging import Draft, commit_drafts, draft_site
from trodden.workers.indexing.queueing import SiteChange
from trodden.workers.queue.jobs import Job


def reindex_site(job: Job) -> SiteChange:
    """Learn the site again from its captures. The vault is left alone, so a removed secret stays removed."""
    workspace, site = job.workspace, job.subject
    found = {
        capture_id: extracted
        for capture_id in evidence.captures_with_evidence(workspace, site)
        if (extracted := _extract_again(workspace, site, capture_id)) is not None
    }

    def conclude(drafts: list[Draft]) -> SiteChange:
        job.finish(drafts[0].change)
        return drafts[0].change

    return commit_drafts(workspace, lambda: [draft_site(workspace, site, found=found)], conclude)


def _extract_again(workspace: Workspace, site: str, capture_id: str) -> Evidence | None:
    """The capture's evidence by today's rules. None if its traffic is gone, or a session is still adding to it."""
    try:
        capture = captures.load_capture(workspace, capture_id)
        return extract_capture(workspace, capture).sites.get(site) if capture.state == "closed" else None
    except NotFound:
        return None
