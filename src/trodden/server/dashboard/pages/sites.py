"""The list of sites, and learning another."""

from collections import Counter
from typing import Annotated

from fastapi import Query, Request, Response
from fastapi.responses import JSONResponse

from trodden.learn import recordings as learning
from trodden.model.errors import NotFound, TroddenError
from trodden.server.api.streams import as_file, body_chunks
from trodden.server.dashboard.rendering import page_router, render
from trodden.server.dashboard.sessions import SignedIn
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
def upload(request: Request, principal: SignedIn, name: str = "") -> Response:
    """Take one file, which is the whole body, so that it is read as it arrives."""
    recording = learning.Recording.from_stream(name or "upload", as_file(body_chunks(request)))
    outcome: learning.Submission | str
    try:
        outcome = learning.submit(principal.workspace, [recording])
    except TroddenError as error:
        outcome = str(error) if str(error).startswith(recording.name) else f"{recording.name}: {error}"
    uploads = request.state.session.uploads
    uploads.append(outcome)
    return JSONResponse({"number": uploads.index(outcome), "problem": outcome if isinstance(outcome, str) else None})


@router.get("/ui/learning")
def watch_learning(
    request: Request,
    principal: SignedIn,
    upload: Annotated[tuple[int, ...], Query()] = (),
    lost: Annotated[tuple[str, ...], Query()] = (),
) -> Response:
    workspace = principal.workspace
    outcomes = [each for number, each in enumerate(request.state.session.uploads) if number in upload]
    problems = [each for each in outcomes if isinstance(each, str)] + [f"{name} did not arrive." for name in lost]
    submissions = [each for each in outcomes if not isinstance(each, str)]
    if not submissions:
        raise NotFound("That upload was made in an earlier session. The list of sites has what was learned.")
    left_out = sum((Counter(each.left_out) for each in submissions), Counter[str]())
    whole = learning.Submission([job for each in submissions for job in each.jobs], dict(left_out), "")
    jobs = [explain_job(workspace, each) for each in whole.jobs]
    if parked := next((each for each in jobs if each.state == "parked"), None):
        raise TroddenError(f"Learning failed. {parked.error} The page Activity can try it again.")
    learned = learning.outcome_of(workspace, whole) if all(each.state == "done" for each in jobs) else None
    return render(request, "learning", jobs=jobs, learned=learned, problems=problems)
