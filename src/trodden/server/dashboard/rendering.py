"""Templates to responses. All text is escaped, and the pages may load nothing from elsewhere."""

import re
from collections.abc import Awaitable, Callable
from urllib.parse import quote

import jinja2
import msgspec
from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from fastapi.routing import APIRoute
from markupsafe import Markup

from trodden.engine.exact import as_text
from trodden.model.encoding import encode_json
from trodden.model.errors import TroddenError
from trodden.model.route import Route
from trodden.server.api.errors import refusal
from trodden.server.dashboard.sessions import NotSignedIn
from trodden.server.dashboard.tables import differences, table_of
from trodden.sites.formatting import counted, local_time, printable

_HEADERS = {
    "content-security-policy": "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "referrer-policy": "same-origin",
}


def site_url(site: str) -> str:
    return f"/ui/sites/{quote(site, safe=':')}"


def route_url(route: Route) -> str:
    return f"{site_url(route.site)}/routes/{quote(route.id, safe='')}"


def render(request: Request, template: str, status: int = 200, **context: object) -> Response:
    principal = getattr(request.state, "principal", None)
    page = _templates.get_template(f"{template}.html").render(
        {"workspace": principal and principal.workspace.name} | context
    )
    return HTMLResponse(page, status, _HEADERS)


def see(url: str) -> Response:
    return RedirectResponse(url, 303)


def attachment(text: str, file_name: str, media_type: str) -> Response:
    disposition = "attachment; filename=" + re.sub(r"[^\w.]", "_", file_name, flags=re.ASCII)
    return Response(text, media_type=media_type, headers={"content-disposition": disposition})


def page_router() -> APIRouter:
    return APIRouter(route_class=_PageRoute, include_in_schema=False)


class _PageRoute(APIRoute):
    """Answers a refused page with a page, and a refused form with JSON, which the script shows beside the form."""

    def get_route_handler(self) -> Callable[[Request], Awaitable[Response]]:  # type: ignore[override]
        handle = super().get_route_handler()

        async def handle_or_explain(request: Request) -> Response:
            try:
                return await handle(request)
            except TroddenError as error:
                return _refusal(request, error)

        return handle_or_explain


def _refusal(request: Request, error: TroddenError) -> Response:
    is_navigation = request.method == "GET" and "text/html" in request.headers.get("accept", "")
    if isinstance(error, NotSignedIn) and is_navigation:  # A link brings no token, and from another site no cookie.
        return render(request, "loader", token="")
    if isinstance(error, NotSignedIn):
        return render(request, "sign_in", error.http_status, message=str(error))
    return (
        render(request, "refusal", error.http_status, message=str(error)) if request.method == "GET" else refusal(error)
    )


def _plain(value: object) -> object:
    return "" if value is None else printable(value) if isinstance(value, str) and type(value) is not Markup else value


def _pretty(value: object) -> str:
    return msgspec.json.format(encode_json(value), indent=2).decode()


_templates = jinja2.Environment(
    loader=jinja2.PackageLoader("trodden.server.dashboard"),
    autoescape=True,
    finalize=_plain,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters.update(
    counted=counted,
    when=local_time,
    pretty=_pretty,
    as_text=as_text,
    site_url=site_url,
    route_url=route_url,
    table=table_of,
    differences=differences,
)
