"""Learning sites again from their kept captures, with one job for each."""

from collections.abc import Callable, Sequence

from msgspec import Struct

from trodden.model.errors import BadInput
from trodden.sites.catalog import find_site
from trodden.store.jobs import unfinished_jobs
from trodden.store.sites import site_names
from trodden.store.workspace import Workspace
from trodden.workers.indexing.queueing import SiteChange
from trodden.workers.queue.jobs import enqueue
from trodden.workers.queue.running import JobFailed, result_of


class Reindexed(Struct, frozen=True):
    sites: list[SiteChange]
    failures: dict[str, str]
    """By site."""


def queue_reindex(workspace: Workspace, names: Sequence[str] = ()) -> dict[str, str]:
    """Queue a job for each site. Without names: those that an interrupted run has left, or else all."""
    if not workspace.store.exists and not names:
        return {}
    learned = site_names(workspace, "learned")
    sites = [find_site(workspace, name).map.site for name in names]
    if pulled := sorted(set(sites) - set(learned)):
        raise BadInput(f"{pulled[0]} was pulled from a registry, so it has no captures here. Pull it again instead.")
    with workspace.transaction():
        if not sites and (left := unfinished_jobs(workspace, "reindex")):
            return left
        return {site: enqueue(workspace, "reindex", site) for site in sites or learned}


def await_reindex(workspace: Workspace, jobs: dict[str, str], progress: Callable[[str], None]) -> Reindexed:
    """Wait for each site's job. One that fails does not keep the others from being done."""
    reindexed = Reindexed([], {})
    for number, (site, job) in enumerate(jobs.items(), 1):
        progress(f"Re-indexing {site}: {number} of {len(jobs)}")
        try:
            reindexed.sites.append(result_of(workspace, job, SiteChange))
        except JobFailed as error:
            reindexed.failures[site] = str(error)
    return reindexed
