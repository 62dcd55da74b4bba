"""The process that is a session. It owns the proxy and the browser, which end when it does."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress

from trodden.capture.browser.launch import open_browser
from trodden.capture.browser.login import LoginWatch
from trodden.capture.proxy.addon import RecordingAddon
from trodden.capture.proxy.authority import Authority
from trodden.capture.proxy.server import running_proxy
from trodden.learn.sessions.address import SessionAddress
from trodden.learn.sessions.browsing import Browsing
from trodden.learn.sessions.control import Inbox, Order, listening
from trodden.learn.sessions.learner import Learner
from trodden.learn.sessions.learning import OnRoutes
from trodden.learn.sessions.protocol import (
    Checkpoint,
    Close,
    Command,
    Go,
    PageCommand,
    Plan,
    SessionInfo,
    Sync,
    explained,
)
from trodden.learn.sessions.signals import first_signal
from trodden.model.errors import BadInput, NotAllowed, TroddenError
from trodden.model.triggers import Trigger
from trodden.store.workspace import Store

_TURN_SECONDS = 0.25


class Supervisor:
    def __init__(self, address: SessionAddress, plan: Plan, on_routes: OnRoutes | None = None) -> None:
        store = Store(address.environment)
        self._address = address
        self._plan = plan
        self._workspace = store.workspace(address.workspace)
        self._learner = Learner(store, address.name, plan.sites, on_routes)
        self._learning = self._learner.of(address.workspace, plan.account)
        self._inbox = Inbox()
        self._browsing: Browsing | None = None
        self._login: LoginWatch | None = None
        self._close: Order | None = None
        self._proxy_url = ""
        self._used_at = time.monotonic()

    def run(self, on_ready: Callable[[str], None]) -> Checkpoint:
        """Serve in the main thread until the session ends. `on_ready` gets the proxy's URL."""
        with (
            first_signal() as signalled,
            self._address.claim() as socket_path,
            self._learner,
            listening(socket_path, self._inbox, self._describe),
        ):
            with self._proxy_and_browser():
                on_ready(self._proxy_url)
                trigger = self._serve(signalled)
                socket_path.unlink(missing_ok=True)
            return self._conclude(trigger)

    @contextmanager
    def _proxy_and_browser(self) -> Iterator[None]:
        plan, environment, recorder = self._plan, self._address.environment, self._learning.recorder
        authority = Authority.of(environment.home)
        addons = [RecordingAddon(lambda _: recorder)]
        proxy = running_proxy(authority, addons, host=plan.host, port=plan.port, public_only=plan.public_only)
        with ExitStack() as running:
            self._proxy_url = running.enter_context(proxy)
            if plan.kind != "proxy":
                window, arguments = plan.kind == "window", authority.chromium_arguments(self._proxy_url)
                context = running.enter_context(open_browser(environment, window=window, arguments=arguments))
                browsing = self._browsing = Browsing(context, self._workspace, recorder, window=window)
                running.callback(self._browsing.save)
                if plan.until_signed_in:
                    self._login = LoginWatch(context, plan.url)
                    self._login.open_page(lambda url: browsing.perform(Go(url)).status)
                elif plan.url:
                    self._browsing.perform(Go(plan.url))
            yield

    def _serve(self, signalled: list[Trigger]) -> Trigger:
        self._used_at = time.monotonic()
        while not signalled:
            if order := self._inbox.next(_TURN_SECONDS):
                if isinstance(order.command, Close):
                    self._close = order
                    return "close" if order.command.may_publish and not self._login else "shutdown"
                order.outcome.set_result(self._outcome(order.command))
                self._used_at = time.monotonic()
            elif self._browsing and self._browsing.has_died():
                return "shutdown"
            elif self._login and self._login.is_over():
                return "shutdown"  # Signing in is no checkpoint.
            elif self._browsing and self._browsing.was_closed():
                return "close"
            elif 0 < self._plan.idle_seconds < time.monotonic() - self._used_at:
                return "idle"
        return "shutdown" if self._login else signalled[0]

    def _outcome(self, command: Command) -> object:
        if self._plan.person_only:
            return NotAllowed("That window is the user's, to sign in with. It can only be closed.")
        try:
            if isinstance(command, Sync):
                if self._browsing:
                    self._browsing.save()
                return self._learning.checkpoint("sync" if command.may_publish else "navigation")
            if not (self._browsing and isinstance(command, PageCommand)):
                return BadInput(f"The session '{self._address.name}' has no browser. Open one with `trodden go URL`.")
            view = self._browsing.perform(command)
            with suppress(TroddenError):  # The action was taken, so a full disk must not make the caller repeat it.
                self._learning.recorder.seal()
            return view
        except Exception as error:
            return explained(error)

    def _conclude(self, trigger: Trigger) -> Checkpoint:
        try:
            checkpoint = self._learner.finish(trigger)[self._address.workspace]
        except Exception as error:
            self._answer_close(explained(error))
            raise
        self._answer_close(checkpoint)
        return checkpoint

    def _answer_close(self, outcome: object) -> None:
        if self._close:
            self._close.outcome.set_result(outcome)

    def _describe(self) -> SessionInfo:
        return SessionInfo(
            name=self._address.name,
            kind=self._plan.kind,
            sites=tuple(sorted(self._learning.recorder.sites)),
            exchanges=self._learning.recorder.recorded,
            idle_seconds=int(time.monotonic() - max(self._used_at, self._learning.recorder.recorded_at)),
            proxy=self._proxy_url,
            pid=os.getpid(),
        )
