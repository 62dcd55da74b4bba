"""The list of sites, and learning another."""

from typing import Annotated

from fastapi import Header, Query, Request, Response
from fastapi.responses import JSONResponse

from trodden.learn import recordings as learning
from trodden.model.errors import TroddenError
from trodden.server.api.streams import as_file, body_chunks
from trodden.server.dashboard.admission import Visitor, check_token
from trodden.server.dashboard.rendering import page_router, render
from trodden.service.principals import Principal
from trodden.sites import catalog
from trodden.store import history
from trodden.workers.queue.listing import explain_job

RECENT_CAPTURES = 5

router = page_router()


def list_sites(request: Request, principal: Principal) -> Response:
    workspace = principal.workspace
    recent = history.additions(workspace, limit=RECENT_CAPTURES)
    return render(request, "sites", sites=catalog.list_sites(workspace), recent=recent)


@router.post("/ui/learn")
def upload(request: Request, principal: Visitor, name: str = "", x_csrf: Annotated[str, Header()] = "") -> Response:
    """The page's script sends the file as the body, so that it is read as it arrives."""
    check_token(request, x_csrf)
    recording = learning.Recording.from_stream(name or "upload", as_file(body_chunks(request)))
    try:
        return JSONResponse({"jobs": learning.submit(principal.workspace, [recording]).jobs})
    except TroddenError as error:
        return JSONResponse({"error": {"code": error.code, "message": str(error)}})


@router.get("/ui/learning")
def watch_learning(request: Request, principal: Visitor, job: Annotated[list[str], Query()]) -> Response:
    workspace = principal.workspace
    jobs = [explain_job(workspace, each) for each in job]
    is_over = all(each.state in ("done", "parked") and each.kind == "index" for each in jobs)
    learned = learning.outcome_of(workspace, learning.Submission(job, {}, "")) if is_over else None
    return render(request, "learning", jobs=jobs, learned=learned)
