"""Getting a new login through the auth edges. Concurrent calls take turns, and the later ones use the first one's."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from trodden.model.route import Route
from trodden.replay.answers.reading import Reading
from trodden.replay.asking.ties import secret_kinds
from trodden.replay.courier import Courier
from trodden.replay.outcome import Halt
from trodden.store import sign_ins
from trodden.store.sign_ins import Turn
from trodden.store.workspace import Workspace

REST_SECONDS = 300
"""How long a password that was turned down is left alone, so that repeated calls do not lock the account."""

_POLL_SECONDS = 0.05
_TYPED = frozenset({"username", "password", "refresh_token"})
_TURNED_DOWN = frozenset({"login_required", "forbidden", "rejected", "graphql_error", "rpc_error", "schema_mismatch"})


class SignIn:
    def __init__(self, workspace: Workspace, courier: Courier, send: Callable[[Route], Reading]) -> None:
        self.renewed = False
        self.password_refused = False
        self._workspace = workspace
        self._courier = courier
        self._keyring = courier.keyring
        self._send = send
        self._tried: set[str] = set()
        self._turn: Turn | None = None

    def is_possible(self, route: Route) -> bool:
        return bool(self._untried(route))

    def renew(self, route: Route) -> bool:
        """Whether the keyring now holds a newer login. Each way to sign in is tried once in a call."""
        if self._turn:
            return self._sign_in(route, self._turn)
        if not self.is_possible(route):
            return False
        with self._taking_turn() as turn:
            if turn.renewed_at <= self._keyring.loaded_at:  # Otherwise another call has signed in meanwhile.
                if not self._sign_in(route, turn):
                    return False
                self._keyring.save("sign-in", as_of=time.time())
                turn.renewed_at = time.time()
            self._keyring.load()
        self.renewed = True
        return True

    def _sign_in(self, route: Route, turn: Turn) -> bool:
        return any(login.id not in self._tried and self._try(login, turn) for login in self._untried(route))

    def _try(self, login: Route, turn: Turn) -> bool:
        self._tried.add(login.id)
        takes_password = "password" in secret_kinds(login)
        if takes_password and self._is_resting(login, turn):
            self.password_refused = True
            return False
        problem = self._send(login).problem
        # A token may be handed out only to a session, which needs its own sign-in first.
        if problem and problem.code in _TURNED_DOWN and secret_kinds(login).isdisjoint(_TYPED) and self.renew(login):
            problem = self._send(login).problem
        if problem and problem.code in {"challenge", "rate_limited"}:
            raise Halt(problem.code, f"Signing in failed. {problem.message}")
        if takes_password and problem and problem.code in _TURNED_DOWN:
            self.password_refused, turn.refused_at = True, time.time()
        return problem is None

    def _untried(self, route: Route) -> list[Route]:
        logins = self._courier.ties(route).logins if self._keyring.opened else []
        return [login for login in logins if login.id not in self._tried and self._has_what_it_takes(login)]

    def _has_what_it_takes(self, login: Route) -> bool:
        return all(self._keyring.secret_for(login, each) for each in login.credentials if each.kind in _TYPED)

    def _is_resting(self, login: Route, turn: Turn) -> bool:
        secrets = (self._keyring.secret_for(login, each) for each in login.credentials if each.kind == "password")
        saved_at = max(secret.seen_at for secret in secrets if secret)
        return saved_at < turn.refused_at > time.time() - REST_SECONDS

    @contextmanager
    def _taking_turn(self) -> Iterator[Turn]:
        line, site = self._courier.line, self._courier.site.site
        while (turn := sign_ins.take_turn(self._workspace, site, self._keyring.account, line.seconds_left)) is None:
            if line.seconds_left <= 0:
                raise Halt("timeout", "The call ran out of time while another was signing in. Try again.")
            time.sleep(_POLL_SECONDS)
        self._turn = turn
        try:
            yield turn
        finally:
            self._turn = None
            sign_ins.end_turn(self._workspace, turn)
