"""Which browsers may see the dashboard. It is all in memory, so a restart signs everyone out."""

import secrets
import time
from dataclasses import dataclass, field
from typing import Annotated
from urllib.parse import parse_qsl

from fastapi import Depends, Request, Response

from trodden.model.errors import NotAllowed, TroddenError
from trodden.service.principals import Principal, Reach
from trodden.store.keys import find_key
from trodden.store.workspace import Store

PASS_SECONDS = 3600
VISIT_SECONDS = 12 * 3600


class NotAdmitted(TroddenError):
    code = "unauthorized"
    http_status = 401


@dataclass(frozen=True)
class _Visit:
    key: str = field(repr=False)
    """Empty for one that began with a one-time link."""
    csrf: str = field(default_factory=secrets.token_urlsafe, repr=False)
    began: float = field(default_factory=time.monotonic)


class Admissions:
    def __init__(self, store: Store, reach: Reach) -> None:
        self._store, self._reach = store, reach
        self._passes: dict[str, float] = {}
        self._visits: dict[str, _Visit] = {}

    def new_pass(self) -> str:
        self._passes[pass_ := secrets.token_urlsafe()] = time.monotonic() + PASS_SECONDS
        return pass_

    def admit_by_pass(self, pass_: str, request: Request, response: Response) -> None:
        if self._passes.pop(pass_, 0) < time.monotonic():
            raise NotAdmitted("That link has been used, or is over an hour old.")
        self._begin(_Visit(""), request, response)

    def admit_by_key(self, key: str, request: Request, response: Response) -> None:
        if find_key(self._store, key) is None:
            raise NotAdmitted("That is no key of this daemon's, or it was revoked.")
        self._begin(_Visit(key), request, response)

    def dismiss(self, request: Request) -> None:
        self._visits.pop(request.cookies.get(_cookie_name(request), ""), None)

    def principal_of(self, request: Request) -> Principal:
        """Leaves the visit's form token in `request.state.csrf`."""
        visit = self._visits.get(request.cookies.get(_cookie_name(request), ""))
        key = find_key(self._store, visit.key) if visit and visit.key else None
        if visit is None or _is_over(visit) or (visit.key and key is None):
            raise NotAdmitted("")
        request.state.csrf = visit.csrf
        if key is None:
            return Principal(self._store.workspace(), reach=self._reach)
        return Principal(self._store.workspace(key.workspace), key.id, key.rights, self._reach)

    def _begin(self, visit: _Visit, request: Request, response: Response) -> None:
        self._visits = {name: each for name, each in self._visits.items() if not _is_over(each)}
        self._visits[name := secrets.token_urlsafe()] = visit
        secure = request.url.scheme == "https"
        response.set_cookie(_cookie_name(request), name, httponly=True, samesite="strict", secure=secure)


def _is_over(visit: _Visit) -> bool:
    return time.monotonic() > visit.began + VISIT_SECONDS


def _cookie_name(request: Request) -> str:
    """Browsers do not keep cookies apart by port, and two daemons may share a host."""
    return f"trodden_{request.url.port or ''}"


def _visitor(request: Request) -> Principal:
    admissions: Admissions = request.app.state.admissions
    return admissions.principal_of(request)


Visitor = Annotated[Principal, Depends(_visitor)]


async def form_fields(request: Request) -> dict[str, str]:
    return dict(parse_qsl((await request.body()).decode(errors="replace"), keep_blank_values=True))


def check_token(request: Request, token: str) -> None:
    if not secrets.compare_digest(token.encode(), request.state.csrf.encode()):
        raise NotAllowed("That form is not from this visit to the dashboard. Load its page again.")


async def _own_form(request: Request, _: Visitor) -> dict[str, str]:
    fields = await form_fields(request)
    check_token(request, fields.pop("csrf", ""))
    return fields


OwnForm = Annotated[dict[str, str], Depends(_own_form)]
"""The fields of a form that one of this visit's pages sent."""
