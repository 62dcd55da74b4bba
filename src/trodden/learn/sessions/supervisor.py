"""The process that is a session. It owns the proxy and the browser, which end when it does."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress

from trodden.capture.browser.launch import open_browser
from trodden.capture.browser.login import LoginWatch
from trodden.capture.proxy.addon import RecordingAddon
from trodden.capture.proxy.authority import CertificateAuthority
from trodden.capture.proxy.server import running_proxy
from trodden.learn.sessions.address import SessionAddress
from trodden.learn.sessions.browsing import SessionBrowser
from trodden.learn.sessions.control import CommandQueue, PendingCommand, listening
from trodden.learn.sessions.indexing import SessionIndexer
from trodden.learn.sessions.protocol import (
    Checkpoint,
    Close,
    Command,
    Go,
    PageCommand,
    SessionInfo,
    SessionOptions,
    Sync,
    as_trodden_error,
)
from trodden.learn.sessions.recording import OnRoutes
from trodden.learn.sessions.signals import first_signal
from trodden.model.errors import BadInput, NotAllowed, TroddenError
from trodden.model.triggers import Trigger
from trodden.store.workspace import Store

_POLL_SECONDS = 0.25


class Supervisor:
    def __init__(self, address: SessionAddress, options: SessionOptions, on_routes: OnRoutes | None = None) -> None:
        store = Store(address.environment)
        self._address = address
        self._options = options
        self._workspace = store.workspace(address.workspace)
        self._indexer = SessionIndexer(store, address.name, options.sites, on_routes)
        self._recording = self._indexer.of(address.workspace, options.account)
        self._commands = CommandQueue()
        self._browser: SessionBrowser | None = None
        self._login: LoginWatch | None = None
        self._close: PendingCommand | None = None
        self._proxy_url = ""
        self._used_at = time.monotonic()

    def run(self, on_ready: Callable[[str], None]) -> Checkpoint:
        """Serve in the main thread until the session ends. `on_ready` gets the proxy's URL."""
        with (
            first_signal() as signalled,
            self._address.claim() as socket_path,
            self._indexer,
            listening(socket_path, self._commands, self._describe),
        ):
            with self._proxy_and_browser():
                on_ready(self._proxy_url)
                trigger = self._serve(signalled)
                socket_path.unlink(missing_ok=True)
            return self._conclude(trigger)

    @contextmanager
    def _proxy_and_browser(self) -> Iterator[None]:
        options, environment, recorder = self._options, self._address.environment, self._recording.recorder
        authority = CertificateAuthority.of(environment.home)
        addons = [RecordingAddon(lambda _: recorder)]
        proxy = running_proxy(authority, addons, host=options.host, port=options.port, public_only=options.public_only)
        with ExitStack() as running:
            self._proxy_url = running.enter_context(proxy)
            if options.kind != "proxy":
                window, arguments = options.kind == "window", authority.chromium_arguments(self._proxy_url)
                context = running.enter_context(open_browser(environment, window=window, arguments=arguments))
                browser = self._browser = SessionBrowser(context, self._workspace, recorder, window=window)
                running.callback(self._browser.save)
                if options.until_signed_in:
                    self._login = LoginWatch(context, options.url)
                    self._login.open_page(lambda url: browser.perform(Go(url)).status)
                elif options.url:
                    self._browser.perform(Go(options.url))
            yield

    def _serve(self, signalled: list[Trigger]) -> Trigger:
        self._used_at = time.monotonic()
        while not signalled:
            if pending := self._commands.next(_POLL_SECONDS):
                if isinstance(pending.command, Close):
                    self._close = pending
                    return "close" if pending.command.may_publish and not self._login else "shutdown"
                pending.outcome.set_result(self._outcome(pending.command))
                self._used_at = time.monotonic()
            elif self._browser and self._browser.has_died():
                return "shutdown"
            elif self._login and self._login.is_over():
                return "shutdown"  # Signing in is no checkpoint.
            elif self._browser and self._browser.was_closed():
                return "close"
            elif 0 < self._options.idle_seconds < time.monotonic() - self._used_at:
                return "idle"
        return "shutdown" if self._login else signalled[0]

    def _outcome(self, command: Command) -> object:
        if self._options.person_only:
            return NotAllowed("That window is the user's, to sign in with. It can only be closed.")
        try:
            if isinstance(command, Sync):
                if self._browser:
                    self._browser.save()
                return self._recording.checkpoint("sync" if command.may_publish else "navigation")
            if not (self._browser and isinstance(command, PageCommand)):
                return BadInput(f"The session '{self._address.name}' has no browser. Open one with `trodden go URL`.")
            view = self._browser.perform(command)
            with suppress(TroddenError):  # The action was taken, so a full disk must not make the caller repeat it.
                self._recording.recorder.seal()
            return view
        except Exception as error:
            return as_trodden_error(error)

    def _conclude(self, trigger: Trigger) -> Checkpoint:
        try:
            checkpoint = self._indexer.finish(trigger)[self._address.workspace]
        except Exception as error:
            self._answer_close(as_trodden_error(error))
            raise
        self._answer_close(checkpoint)
        return checkpoint

    def _answer_close(self, outcome: object) -> None:
        if self._close:
            self._close.outcome.set_result(outcome)

    def _describe(self) -> SessionInfo:
        return SessionInfo(
            name=self._address.name,
            kind=self._options.kind,
            sites=tuple(sorted(self._recording.recorder.sites)),
            exchanges=self._recording.recorder.recorded,
            idle_seconds=int(time.monotonic() - max(self._used_at, self._recording.recorder.recorded_at)),
            proxy=self._proxy_url,
            pid=os.getpid(),
        )
