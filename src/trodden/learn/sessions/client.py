"""Driving a session from another process. A target is a reference from `snap`, or a CSS selector."""

import pickle
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import replace

import msgspec

from trodden.capture.browser.installed import require_browser
from trodden.learn.sessions import protocol
from trodden.learn.sessions.address import SessionAddress
from trodden.learn.sessions.protocol import IDLE_SECONDS, Checkpoint, NoSession, PageView, SessionInfo, SessionOptions
from trodden.model.errors import BadInput, Conflict, TroddenError
from trodden.model.urls import host_of, site_of

DEFAULT_NAME = "default"
_START_SECONDS = 120
_ANSWER_SECONDS = 600


def go(session: SessionAddress, url: str, *, idle_seconds: float = IDLE_SECONDS, public_only: bool = False) -> PageView:
    """Open the page, and record its site from now on. The options count only if this starts the session."""
    command = protocol.Go(page_url(url))
    session = replace(session, name=session.name or DEFAULT_NAME)
    deadline = time.monotonic() + _START_SECONDS
    while True:
        with suppress(NoSession):
            return _ask(session, command, PageView)
        try:
            _start(session, SessionOptions(kind="headless", idle_seconds=idle_seconds, public_only=public_only))
        except Conflict:  # Another caller is starting it, or it is closing.
            if time.monotonic() > deadline:
                raise
            time.sleep(0.5)
        else:
            return _ask(session, command, PageView)


def open_sign_in(session: SessionAddress, url: str, *, account: str = "", public_only: bool = False) -> None:
    """Open a window in which a person signs in, and leave it to them. It ends by itself."""
    url = page_url(url)
    options = SessionOptions(
        kind="window",
        sites=(site_of(url),),
        url=url,
        until_signed_in=True,
        person_only=True,
        account=account,
        idle_seconds=IDLE_SECONDS,
        public_only=public_only,
    )
    _start(session, options)


def snap(session: SessionAddress) -> PageView:
    return _ask(session, protocol.Read("outline"), PageView)


def text(session: SessionAddress) -> PageView:
    return _ask(session, protocol.Read("text"), PageView)


def markdown(session: SessionAddress) -> PageView:
    return _ask(session, protocol.Read("markdown"), PageView)


def html(session: SessionAddress) -> PageView:
    return _ask(session, protocol.Read("html"), PageView)


def click(session: SessionAddress, target: str) -> PageView:
    return _ask(session, protocol.Click(target), PageView)


def fill(session: SessionAddress, target: str, value: str) -> PageView:
    """Fill a field. A value that starts with `vault://` is looked up by the supervisor, so no caller holds it."""
    return _ask(session, protocol.Fill(target, value), PageView)


def submit(session: SessionAddress, target: str = "") -> PageView:
    return _ask(session, protocol.Submit(target), PageView)


def sync(session: SessionAddress, *, may_publish: bool = True) -> Checkpoint:
    return _ask(session, protocol.Sync(may_publish), Checkpoint)


def close(session: SessionAddress, *, may_publish: bool = True) -> Checkpoint:
    return _ask(session, protocol.Close(may_publish), Checkpoint)


def sessions(address: SessionAddress) -> list[SessionInfo]:
    """The sessions that are open in the address's workspace."""
    found = []
    for session in address.siblings():
        with suppress(TroddenError):
            found.append(_ask(session, protocol.Describe(), SessionInfo))
    return found


def page_url(typed: str) -> str:
    """A web URL. One without a scheme gets HTTPS, or HTTP on this machine, as in a browser's address bar."""
    url = typed.strip()
    site = site_of(url)
    if "://" in url:
        return url
    return f"{'http' if host_of(site) in ('localhost', '127.0.0.1', '::1') else 'https'}://{url}"


def _ask[Value](session: SessionAddress, command: protocol.Command, kind: type[Value]) -> Value:
    session = session if session.name else _only(session)
    try:
        request = msgspec.json.encode(command) + b"\n"
    except UnicodeEncodeError:
        raise BadInput("That text is not valid UTF-8. Check the terminal's encoding.") from None
    with socket.socket(socket.AF_UNIX) as connection:
        path = session.socket_path()
        if path is None or connection.connect_ex(str(path)):
            raise NoSession(f"The session '{session.name}' is not open. Start one with `trodden go URL`.")
        connection.settimeout(_ANSWER_SECONDS)
        line = b""
        with suppress(OSError), connection.makefile("rb") as replies:
            connection.sendall(request)
            line = replies.readline()
    return protocol.read_reply(line, kind)


def _only(session: SessionAddress) -> SessionAddress:
    names = [info.name for info in sessions(session)]
    if DEFAULT_NAME in names or not names:
        return replace(session, name=DEFAULT_NAME)
    if len(names) > 1:
        raise BadInput(f"Several sessions are open. Choose one with --session: {', '.join(names)}.")
    return replace(session, name=names[0])


def _start(session: SessionAddress, options: SessionOptions) -> None:
    """Start the supervisor. It is told all on standard input, since the environment may hold the wallet's key."""
    require_browser(session.environment)
    command = [sys.executable, "-P", "-m", "trodden.learn.sessions.detached"]
    pipe = subprocess.PIPE
    supervisor = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, start_new_session=True)
    threading.Thread(target=supervisor.wait, daemon=True).start()  # A daemon must not collect zombies.
    assert supervisor.stdin and supervisor.stdout
    with supervisor.stdin as orders:
        orders.write(pickle.dumps((session, options)))
    with supervisor.stdout as replies:
        protocol.read_reply(replies.readline(), str)
