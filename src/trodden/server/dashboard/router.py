"""All of the dashboard's paths, and the way in and out."""

from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.responses import FileResponse

from trodden.model.errors import NotFound
from trodden.server.dashboard.admission import OwnForm, form_fields
from trodden.server.dashboard.pages import activity, route, settings, sharing, site, sites
from trodden.server.dashboard.rendering import page_router, see

_STATIC = {file.name: file for file in Path(__file__).with_name("static").iterdir()}

_door = page_router()


def dashboard_router() -> APIRouter:
    router = APIRouter()
    for each in (_door, sites.router, site.router, route.router, sharing.router, activity.router, settings.router):
        router.include_router(each)
    return router


@_door.get("/")
def home(request: Request, pass_: Annotated[str, Query(alias="pass")] = "") -> Response:
    if not pass_:
        return sites.list_sites(request, request.app.state.admissions.principal_of(request))
    response = see("/")
    request.app.state.admissions.admit_by_pass(pass_, request, response)
    return response


@_door.post("/ui/sign-in")
def sign_in(request: Request, form: Annotated[dict[str, str], Depends(form_fields)]) -> Response:
    response = see("/")
    request.app.state.admissions.admit_by_key(form.get("key", "").strip(), request, response)
    return response


@_door.post("/ui/sign-out")
def sign_out(request: Request, _: OwnForm) -> Response:
    request.app.state.admissions.dismiss(request)
    return see("/")


@_door.get("/ui/static/{name}")
def static_file(name: str) -> Response:
    if name not in _STATIC:
        raise NotFound("There is no such file.")
    return FileResponse(_STATIC[name])
