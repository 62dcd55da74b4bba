"""The dashboard's sessions. They are kept in memory, so a restart signs everyone out.

A session has two secrets, and every page and form wants both. One is a cookie. Browsers send that to every port of a
host, so another local server may get it. The other is a token in `localStorage`, which only this origin can read, and
which the pages' script sends as a header. That also keeps other sites from posting forms.
"""

import secrets
import time
from dataclasses import dataclass, field
from typing import Annotated, NamedTuple

from fastapi import Depends, Request, Response

from trodden.learn.recordings import Submission
from trodden.model.errors import TroddenError
from trodden.service.principals import AccessPolicy, Principal
from trodden.service.runs.requests import RunRequest
from trodden.store.keys import find_key
from trodden.store.workspace import Store

LINK_SECONDS = 3600
SESSION_SECONDS = 12 * 3600
TOKEN_HEADER = "x-dashboard-token"
_RUNS_REMEMBERED = 200


class NotSignedIn(TroddenError):
    code = "unauthorized"
    http_status = 401


class Asked(NamedTuple):
    request: RunRequest
    page: str
    """The path of the page that shows its answer."""


@dataclass(frozen=True)
class Session:
    key: str = field(repr=False)
    """Empty for one that began with a one-time link."""
    cookie: str = field(default_factory=secrets.token_urlsafe, repr=False)
    token: str = field(default_factory=secrets.token_urlsafe, repr=False)
    began: float = field(default_factory=time.monotonic)
    uploads: list[Submission | str] = field(default_factory=list)
    """For each file that was sent, its jobs, or else why it was not taken."""
    asked: dict[str, Asked] = field(default_factory=dict, repr=False)
    """By run. The store drops a run's inputs when it ends, and they are needed to repeat it."""

    @property
    def is_over(self) -> bool:
        return time.monotonic() > self.began + SESSION_SECONDS

    def remember(self, run_id: str, asked: Asked) -> None:
        self.asked[run_id] = asked
        for oldest in list(self.asked)[:-_RUNS_REMEMBERED]:
            self.asked.pop(oldest, None)

    def set_cookie(self, request: Request, response: Response) -> None:
        secure = request.url.scheme == "https"
        response.set_cookie(_cookie_name(request), self.cookie, httponly=True, samesite="strict", secure=secure)


class Sessions:
    def __init__(self, store: Store, policy: AccessPolicy) -> None:
        self._store, self._policy = store, policy
        self._passes: dict[str, float] = {}
        self._sessions: dict[str, Session] = {}

    def new_pass(self) -> str:
        """The secret of a one-time link."""
        self._passes[pass_ := secrets.token_urlsafe()] = time.monotonic() + LINK_SECONDS
        return pass_

    def begin_by_pass(self, pass_: str) -> Session:
        if self._passes.pop(pass_, 0) < time.monotonic():
            raise NotSignedIn("That link has been used, or is over an hour old.")
        return self._begin(Session(""))

    def begin_by_key(self, key: str) -> Session:
        if find_key(self._store, key) is None:
            raise NotSignedIn("That is no key of this daemon's, or it was revoked.")
        return self._begin(Session(key))

    def end(self, session: Session) -> None:
        self._sessions.pop(session.cookie, None)

    def authenticate(self, request: Request) -> Principal:
        """The caller, who is also left in `request.state.principal`, beside `request.state.session`."""
        session = self._sessions.get(request.cookies.get(_cookie_name(request), ""))
        key = find_key(self._store, session.key) if session and session.key else None
        if session is None or session.is_over or (session.key and key is None):
            raise NotSignedIn("")
        if not secrets.compare_digest(request.headers.get(TOKEN_HEADER, "").encode(), session.token.encode()):
            raise NotSignedIn("")
        principal = (
            Principal(self._store.workspace(key.workspace), key.id, key.rights, self._policy)
            if key
            else Principal(self._store.workspace(), policy=self._policy)
        )
        request.state.session, request.state.principal = session, principal
        return principal

    def _begin(self, session: Session) -> Session:
        self._sessions = {cookie: each for cookie, each in self._sessions.items() if not each.is_over}
        self._sessions[session.cookie] = session
        return session


def sessions_of(request: Request) -> Sessions:
    sessions: Sessions = request.app.state.dashboard_sessions
    return sessions


def _cookie_name(request: Request) -> str:
    """A name for each port, since two daemons may share a host."""
    return f"trodden_{request.url.port or ''}"


def _signed_in(request: Request) -> Principal:
    return sessions_of(request).authenticate(request)


SignedIn = Annotated[Principal, Depends(_signed_in)]
