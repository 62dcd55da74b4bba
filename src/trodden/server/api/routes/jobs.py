"""The workspace's jobs."""

from typing import Annotated

from fastapi import Query
from msgspec import Struct

from trodden.server.api.authentication import Caller
from trodden.server.api.routing import Router
from trodden.store.jobs import State
from trodden.workers.queue import listing, running
from trodden.workers.queue.listing import JobView

router = Router(prefix="/api/v1/jobs", tags=["jobs"])


class Jobs(Struct, frozen=True):
    jobs: list[JobView]
    counts: dict[str, int]


@router.get("")
def list_jobs(
    principal: Caller,
    state: Annotated[State | None, Query()] = None,
    limit: Annotated[int, Query(ge=1, le=1000)] = 50,
) -> Jobs:
    """List jobs, newest first, with the number in each state."""
    return Jobs(listing.list_jobs(principal.workspace, state, limit), listing.count_jobs(principal.workspace))


@router.get("/{job_id}")
def get_job(principal: Caller, job_id: str) -> JobView:
    """Show a job, with its result or the reason why it failed."""
    return listing.explain_job(principal.workspace, job_id)


@router.post("/{job_id}/retry")
def retry_job(principal: Caller, job_id: str) -> JobView:
    """Give a parked job all its attempts again."""
    if listing.explain_job(principal.workspace, job_id).queue == "browser":
        principal.require_browser()
    return running.retry(principal.workspace, job_id)
