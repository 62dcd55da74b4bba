"""What a supervisor is asked, and what it answers: one line of JSON each way."""

from typing import Literal, Self

import msgspec
from msgspec import Raw, Struct

from trodden.capture.browser.installed import BrowserFailed
from trodden.model.errors import BadInput, Conflict, NotAllowed, NotFound, TroddenError
from trodden.model.publishing import Decision
from trodden.model.route import Route

IDLE_SECONDS = 15 * 60

type Kind = Literal["headless", "window", "proxy"]


class NoSession(NotFound):
    code = "no_session"


class SessionOptions(Struct, frozen=True, kw_only=True):
    """What a supervisor is started with."""

    kind: Kind
    sites: tuple[str, ...] = ()
    url: str = ""
    """The page to open first."""
    until_signed_in: bool = False
    """The site's sign-in page opens instead, and the session ends once a person has got past it."""
    person_only: bool = False
    """No command reads or drives its pages, so an agent cannot see what is typed."""
    account: str = ""
    """The name of the account that the session starts as, and that its secrets belong to."""
    host: str = "127.0.0.1"
    port: int = 0
    idle_seconds: float = 0
    """0 for a session that waits for ever."""
    public_only: bool = False
    """The proxy refuses private, loopback and link-local addresses."""


class Go(Struct, tag=True):
    url: str


class Click(Struct, tag=True):
    target: str


class Fill(Struct, tag=True):
    target: str
    value: str


class Submit(Struct, tag=True):
    target: str


class Read(Struct, tag=True):
    form: Literal["outline", "text", "markdown", "html"]


class Sync(Struct, tag=True):
    may_publish: bool = True


class Close(Struct, tag=True):
    may_publish: bool = True


class Describe(Struct, tag=True):
    pass


PageCommand = Go | Click | Fill | Submit | Read
Command = PageCommand | Sync | Close | Describe


class PageView(Struct, frozen=True, kw_only=True):
    url: str
    title: str
    recorded: bool
    """False if the page is on none of the session's sites."""
    status: int | None = None
    dialogs: tuple[str, ...] = ()
    """What the page asked in alerts and confirmations, all of which were accepted."""
    content: str | None = None


class SessionInfo(Struct, frozen=True, kw_only=True):
    name: str
    kind: Kind
    sites: tuple[str, ...]
    exchanges: int
    idle_seconds: int
    proxy: str
    pid: int


class LearnedRoute(Struct, frozen=True):
    id: str
    name: str
    method: str
    path: str
    seen: int

    @classmethod
    def of(cls, route: Route) -> Self:
        return cls(route.id, route.name, route.method, route.path, route.seen)


class SiteReport(Struct, frozen=True, kw_only=True):
    site: str
    routes: int
    new_routes: tuple[LearnedRoute, ...]
    """Since the session's last checkpoint."""
    login_kept: bool = False
    refusal: str | None = None
    decision: Decision | None = None
    """What the gates made of it, at a checkpoint."""
    publish_error: str | None = None


class Checkpoint(Struct, frozen=True, kw_only=True):
    exchanges: int
    left_out: dict[str, int]
    sites: tuple[SiteReport, ...]


class Reply(Struct, frozen=True, omit_defaults=True):
    value: Raw = Raw(b"null")
    code: str = ""
    message: str = ""


def reply_line(outcome: object) -> bytes:
    if isinstance(outcome, TroddenError):
        return msgspec.json.encode(Reply(code=outcome.code, message=str(outcome))) + b"\n"
    return msgspec.json.encode(Reply(Raw(msgspec.json.encode(outcome)))) + b"\n"


def read_reply[Value](line: bytes, kind: type[Value]) -> Value:
    if not line.endswith(b"\n"):
        raise TroddenError("The session ended without answering. What it had recorded is indexed at the next start.")
    reply = msgspec.json.decode(line, type=Reply)
    if reply.code:
        known = {error.code: error for error in (BadInput, NotFound, NoSession, NotAllowed, Conflict, BrowserFailed)}
        raise known.get(reply.code, TroddenError)(reply.message)
    return msgspec.json.decode(reply.value, type=kind)


def as_trodden_error(error: Exception) -> TroddenError:
    """The error to report. An unforeseen one gives only its type, since its text may quote traffic."""
    if isinstance(error, TroddenError):
        return error
    return TroddenError(f"The session met an unexpected {type(error).__name__}. Close it, and open another.")
