"""Sessions and jobs."""

from fastapi import Request, Response

from trodden.learn.sessions import client
from trodden.learn.sessions.address import SessionAddress
from trodden.server.dashboard.rendering import page_router, render, see
from trodden.server.dashboard.sessions import SignedIn
from trodden.workers.queue import listing, running

router = page_router()


@router.get("/ui/activity")
def show_activity(request: Request, principal: SignedIn) -> Response:
    workspace = principal.workspace
    sessions = client.sessions(SessionAddress(workspace.environment, workspace.name))
    jobs, counts = listing.list_jobs(workspace), listing.count_jobs(workspace)
    return render(request, "activity", sessions=sessions, jobs=jobs, counts=counts)


@router.post("/ui/jobs/{job_id}/retry")
def retry(principal: SignedIn, job_id: str) -> Response:
    if listing.explain_job(principal.workspace, job_id).queue == "browser":
        principal.require_browser()
    running.retry(principal.workspace, job_id)
    return see("/ui/activity")
