"""What the handlers ask of a request."""

from collections.abc import Mapping
from typing import Annotated

from fastapi import Depends, HTTPException, Request

from trodden.demo.shop.data import Data, Record
from trodden.demo.shop.logins import SESSION_COOKIE, Logins, Session


async def _data(request: Request) -> Data:
    data: Data = request.app.state.data
    return data


async def _logins(request: Request) -> Logins:
    logins: Logins = request.app.state.logins
    return logins


ShopData = Annotated[Data, Depends(_data)]
ShopLogins = Annotated[Logins, Depends(_logins)]


async def _session(request: Request, logins: ShopLogins) -> Session | None:
    return logins.sessions.get(request.cookies.get(SESSION_COOKIE, ""))


AnySession = Annotated[Session | None, Depends(_session)]


async def signed_in(request: Request, session: AnySession) -> Session:
    if session and session.signed_in:
        return session
    if request.url.path.startswith("/api/"):
        raise HTTPException(401, "Sign in first.")
    raise HTTPException(303, headers={"Location": "/login"})


SignedIn = Annotated[Session, Depends(signed_in)]


def check_csrf(session: Session | None, given: str | None) -> None:
    if session is None or given != session.csrf:
        raise HTTPException(403, "The CSRF token is missing or stale.")


async def csrf_header(request: Request, session: SignedIn) -> None:
    check_csrf(session, request.headers.get("x-csrf-token"))


def has_token(request: Request, logins: Logins) -> bool:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    return scheme == "Bearer" and logins.accepts(token)


async def bearer(request: Request, logins: ShopLogins) -> None:
    if not has_token(request, logins):
        raise HTTPException(401, "The access token is missing or has expired.", {"WWW-Authenticate": "Bearer"})


def found[Key](table: Mapping[Key, Record], key: Key) -> Record:
    if key not in table:
        raise HTTPException(404, "There is no such thing here.")
    return table[key]
