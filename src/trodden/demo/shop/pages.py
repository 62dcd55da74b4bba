"""The HTML: the login, pages that the server renders with their forms, and the shell that the script fills."""

from typing import Annotated

from fastapi import APIRouter, Form, Query, Response, UploadFile
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, PackageLoader

from trodden.demo.shop.data import ACCOUNT, PASSWORD, USERNAME
from trodden.demo.shop.guards import AnySession, ShopData, ShopLogins, SignedIn, check_csrf, found
from trodden.demo.shop.logins import SESSION_COOKIE, Session
from trodden.demo.shop.paging import numbered

router = APIRouter()

Field = Annotated[str, Form()]

_TEMPLATES = Environment(loader=PackageLoader("trodden.demo.shop"), autoescape=True, trim_blocks=True)


def _render(template: str, session: Session | None, **values: object) -> Response:
    return HTMLResponse(_TEMPLATES.get_template(template).render(session=session, **values))


def _with_cookie(response: Response, session: Session) -> Response:
    response.set_cookie(SESSION_COOKIE, session.id, httponly=True)
    return response


@router.get("/")
@router.get("/products/{slug}")
@router.get("/stores")
@router.get("/help")
async def public_shell(session: AnySession) -> Response:
    return _render("shell.html", session)


@router.get("/orders")
@router.get("/customers")
@router.get("/cart")
async def private_shell(session: SignedIn) -> Response:
    return _render("shell.html", session)


@router.get("/login")
async def login_form(logins: ShopLogins, session: AnySession) -> Response:
    session = session or logins.open_session(signed_in=False)
    return _with_cookie(_render("login.html", session), session)


@router.post("/login")
async def log_in(
    logins: ShopLogins, session: AnySession, username: Field, password: Field, csrf_token: Field = ""
) -> Response:
    check_csrf(session, csrf_token)
    if (username, password) != (USERNAME, PASSWORD):
        return _render("login.html", session, refused=True)  # With a 200, as many sites do.
    return _with_cookie(RedirectResponse("/account", 303), logins.open_session(signed_in=True))


@router.get("/logout")
async def log_out(logins: ShopLogins, session: SignedIn) -> Response:
    del logins.sessions[session.id]
    return RedirectResponse("/", 303)


@router.get("/account")
async def account(data: ShopData, session: SignedIn) -> Response:
    return _render("account.html", session, account=ACCOUNT, avatar=data.avatar)


@router.post("/account/avatar")
async def upload_avatar(data: ShopData, session: SignedIn, picture: UploadFile, csrf_token: Field = "") -> Response:
    check_csrf(session, csrf_token)
    data.avatar = await picture.read()
    return RedirectResponse("/account", 303)


@router.get("/guides")
async def list_guides(data: ShopData, session: AnySession, page: Annotated[int, Query(ge=1)] = 1) -> Response:
    guides, pages = numbered(list(data.guides.values()), page, 3)
    return _render("guides.html", session, guides=guides, page=page, pages=pages)


@router.get("/guides/{slug}")
async def get_guide(data: ShopData, session: AnySession, slug: str) -> Response:
    return _render("guide.html", session, guide=found(data.guides, slug))


@router.post("/guides/{slug}/comments")
async def comment(data: ShopData, session: SignedIn, slug: str, text: Field, csrf_token: Field = "") -> Response:
    check_csrf(session, csrf_token)
    found(data.guides, slug)["comments"].append(text)
    return RedirectResponse(f"/guides/{slug}", 303)
