"""Headless browser sessions: the REST form of `trodden go`, `snap`, `click` and the rest."""

from typing import Annotated

from fastapi import Depends
from msgspec import Meta, Struct

from trodden.learn.sessions import client
from trodden.learn.sessions.address import SessionAddress
from trodden.learn.sessions.protocol import Checkpoint, PageView, SessionInfo
from trodden.server.api.authentication import Caller
from trodden.server.api.routing import Router

router = Router(prefix="/api/v1/sessions", tags=["sessions"])


class Destination(Struct, frozen=True, forbid_unknown_fields=True):
    url: Annotated[str, Meta(max_length=8000)]


class Target(Struct, frozen=True, forbid_unknown_fields=True):
    """A reference from `snap`, or a CSS selector."""

    target: str


class FormTarget(Struct, frozen=True, forbid_unknown_fields=True):
    """The form to submit. Without a target, the one that was last filled."""

    target: str = ""


class Entry(Target, frozen=True):
    """A field and the value to fill it with, which may be a `vault://` pointer."""

    value: str


class Sessions(Struct, frozen=True):
    sessions: list[SessionInfo]


async def _address(principal: Caller, name: str) -> SessionAddress:
    principal.require_browser()
    return SessionAddress(principal.workspace.environment, principal.workspace.name, name)


_Session = Annotated[SessionAddress, Depends(_address)]


@router.get("")
def list_sessions(principal: Caller) -> Sessions:
    """List the workspace's open browser sessions."""
    return Sessions(client.sessions(SessionAddress(principal.workspace.environment, principal.workspace.name)))


@router.post("/{name}/go")
def go(principal: Caller, session: _Session, body: Destination) -> PageView:
    """Open a page, and record its site.

    The first call starts the session.
    """
    return client.go(session, body.url, public_only=principal.policy.public_only)


@router.get("/{name}/snap")
def snap(session: _Session) -> PageView:
    """Outline the page, with references to its elements."""
    return client.snap(session)


@router.get("/{name}/text")
def text(session: _Session) -> PageView:
    """Read the page as plain text."""
    return client.text(session)


@router.get("/{name}/markdown")
def markdown(session: _Session) -> PageView:
    """Read the page as Markdown."""
    return client.markdown(session)


@router.post("/{name}/click")
def click(session: _Session, body: Target) -> PageView:
    """Click an element."""
    return client.click(session, body.target)


@router.post("/{name}/fill")
def fill(session: _Session, body: Entry) -> PageView:
    """Fill a field, with text or from a `vault://` pointer."""
    return client.fill(session, body.target, body.value)


@router.post("/{name}/submit")
def submit(session: _Session, body: FormTarget) -> PageView:
    """Submit a form."""
    return client.submit(session, body.target)


@router.post("/{name}/sync")
def sync(session: _Session) -> Checkpoint:
    """Index what was recorded, and take it to the publish gates."""
    return client.sync(session)


@router.post("/{name}/close")
def close(session: _Session) -> Checkpoint:
    """Sync the session, and end it."""
    return client.close(session)
