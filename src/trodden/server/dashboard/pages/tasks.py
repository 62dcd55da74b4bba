"""Asking a task in words."""

from fastapi import Request, Response

from trodden.model.errors import BadInput
from trodden.server.dashboard.forms import Form
from trodden.server.dashboard.pages.answers import answer_of, send
from trodden.server.dashboard.rendering import page_router, render
from trodden.server.dashboard.sessions import SignedIn
from trodden.service.runs.requests import RunRequest
from trodden.sites.catalog import list_sites

_PATH = "/ui/ask"

router = page_router()


@router.get(_PATH)
def show_task(request: Request, principal: SignedIn, run: str = "") -> Response:
    sites = dict.fromkeys(each.site for each in list_sites(principal.workspace))
    answer, may_browse = answer_of(request, principal, run), principal.policy.may_browse
    return render(request, "ask", sites=list(sites), answer=answer, may_browse=may_browse)


@router.post(_PATH)
def ask_task(request: Request, principal: SignedIn, form: Form) -> Response:
    task, url = form.get("task", "").strip(), form.get("url", "").strip()
    if not task:
        raise BadInput("Say what you want, such as “open orders”.")
    return send(request, principal, RunRequest(task=task, target_url=url or None, browser="browser" in form), _PATH)
