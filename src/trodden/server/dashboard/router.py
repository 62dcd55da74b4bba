"""All of the dashboard's paths, and signing in and out."""

from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import FileResponse

from trodden.model.errors import NotFound
from trodden.server.dashboard.forms import Form
from trodden.server.dashboard.pages import (
    activity,
    answers,
    columns,
    consent,
    route,
    settings,
    sharing,
    site,
    sites,
    tasks,
    watches,
)
from trodden.server.dashboard.rendering import page_router, render
from trodden.server.dashboard.sessions import Session, SignedIn, sessions_of

PAGES = tuple(
    page.router for page in (sites, site, route, columns, sharing, tasks, answers, watches, activity, consent, settings)
)

_STATIC = {file.name: file for file in Path(__file__).with_name("static").iterdir()}

_entrance = page_router()


def dashboard_router() -> APIRouter:
    router = APIRouter()
    for each in (_entrance, *PAGES):
        router.include_router(each)
    return router


@_entrance.get("/")
def home(request: Request, pass_: Annotated[str, Query(alias="pass")] = "") -> Response:
    if pass_:
        return _hand_over(request, sessions_of(request).begin_by_pass(pass_))
    return sites.list_sites(request, sessions_of(request).authenticate(request))


@_entrance.post("/ui/sign-in")
def sign_in(request: Request, form: Form) -> Response:
    return _hand_over(request, sessions_of(request).begin_by_key(form.get("key", "").strip()))


@_entrance.post("/ui/sign-out")
def sign_out(request: Request, _: SignedIn) -> Response:
    sessions_of(request).end(request.state.session)
    return render(request, "sign_in", message="", workspace=None)


@_entrance.get("/ui/static/{name}")
def static_file(name: str) -> Response:
    if name not in _STATIC:
        raise NotFound("There is no such file.")
    return FileResponse(_STATIC[name])


def _hand_over(request: Request, session: Session) -> Response:
    """Give the browser a new session's cookie and token. No other response holds the token."""
    response = render(request, "loader", token=session.token)
    session.set_cookie(request, response)
    return response
