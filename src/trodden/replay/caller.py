"""Calling a route so that it works today: with fresh one-time values, and a new login where the old one has expired."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from trodden.model.route import Inputs, Route, Slot
from trodden.model.words import split_words, word_set
from trodden.replay.answers.reading import Reading
from trodden.replay.asking.fields import Given, is_within, key_of, missing_at, whole
from trodden.replay.asking.settling import holds, last_recorded, put, settle, values_in
from trodden.replay.asking.ties import Supply
from trodden.replay.auth.sign_in import SignIn
from trodden.replay.courier import Courier
from trodden.replay.outcome import Problem, input_required
from trodden.store.workspace import Workspace

TO_BE_FETCHED = "(fetched-afresh)"
"""Holds the place of a write's one-time value until the write is approved."""

_GIVERS_TRIED = 3
_OWN_WORDS = word_set("account me profile self session settings user viewer whoami")
_SIGN_IN_ROUNDS = 3
_MAYBE_SIGNED_OUT = frozenset({"login_required", "forbidden"})
_MAYBE_STALE = _MAYBE_SIGNED_OUT | {"rejected", "not_found"}
_RENEWED = Problem(
    "login_renewed",
    "The site turned the write down because the login had expired, so nothing was changed. "
    "trodden has signed in again, but never sends a write twice: call it again.",
)


class Caller:
    def __init__(self, workspace: Workspace, courier: Courier) -> None:
        self.courier = courier
        self.sign_in = SignIn(workspace, courier, self._send_login)
        self._under_way: list[str] = []

    def read(self, route: Route, values: Inputs, given: Given, *, url: str | None = None) -> Reading:
        """What the vault holds is tried first, so that a read which works costs one request."""
        with self._calling(route):
            reading = self.courier.send(route, values, url=url)
            ties = self.courier.ties(route)
            signs_in_first = _code(reading) == "login_required" and bool(ties.logins)
            if _code(reading) in _MAYBE_STALE and not signs_in_first and self._stale_slots(route, values, given):
                fresh = self.freshened(route, values, given)
                if fresh != values or _code(reading) != "not_found":
                    reading = self.courier.send(route, fresh, url=url)
            for _ in range(_SIGN_IN_ROUNDS):
                if _code(reading) not in _MAYBE_SIGNED_OUT or not self.sign_in.renew(route):
                    break
                reading = self.courier.send(route, self.freshened(route, values, given), url=url)
            return reading

    def write(self, route: Route, values: Inputs, given: Given, before_sending: Callable[[], None]) -> Reading:
        """It is sent once, so all that could be stale is seen to first."""
        with self._calling(route):
            self._check_login(route)
            values = self.freshened(route, values, given)
            if lacking := [
                slot for slot in self.courier.ties(route).fetched if TO_BE_FETCHED in values_in(values, slot)
            ]:
                raise input_required(
                    [missing_at(route, slot) for slot in lacking], "The site did not hand out a value. "
                )
            reading = self.courier.send(route, values, before_sending=before_sending)
        if _code(reading) == "login_required" and self.sign_in.renew(route):
            reading.problem = _RENEWED
        return reading

    def freshened(self, route: Route, values: Inputs, given: Given) -> Inputs:
        """The values, with those that come from an earlier answer fetched afresh. Fresh secrets go to the keyring."""
        return self.fetched(route, values, given, self._stale_slots(route, values, given))

    def fetched(self, route: Route, values: Inputs, given: Given, slots: set[Slot]) -> Inputs:
        secret_slots = {credential.slot for credential in route.credentials}
        wanted, tried = set(slots), 0
        for supply in self.courier.ties(route).fresh:
            bindings = [binding for binding in supply.bindings if whole(binding.slot) in wanted]
            if not bindings or tried == _GIVERS_TRIED:
                continue
            reading = self._ask(supply, given, for_secret=all(binding.slot in secret_slots for binding in bindings))
            tried += reading is None
            for binding in bindings if reading else ():
                value = next(reading.values(binding.source), None) if reading else None
                if value is not None and binding.slot not in secret_slots:
                    values = put(values, binding.slot, value)
                if value is not None or binding.source.place == "cookie":
                    wanted.discard(whole(binding.slot))
        return values

    def inputs_for(self, giver: Route, given: Given) -> Given:
        """Those of a route's inputs that say which object its giver is to be called for too."""
        by_key = {key_of(slot): value for slot, value in given.items()}
        ties = self.courier.ties(giver)
        settled = settle(giver, ties, {})
        open_slots = [
            *settled.missing,
            *(slot for slot in settled.assumed if slot.place == "path" or slot in ties.listed),
        ]
        return {slot: by_key[key_of(slot)] for slot in open_slots if key_of(slot) in by_key}

    def _ask(self, supply: Supply, given: Given, *, for_secret: bool) -> Reading | None:
        """Any page will do for a session's CSRF value. Other values must come from the very object at hand."""
        giver = supply.giver
        if giver.id in self._under_way:
            return None
        inherited = self.inputs_for(giver, given)
        settled = settle(giver, self.courier.ties(giver), inherited)
        if settled.missing and for_secret:
            settled = settle(giver, self.courier.ties(giver), last_recorded(giver))
        if settled.missing:
            return None
        reading = self.read(giver, settled.values, inherited)
        return reading if _code(reading) in (None, "schema_mismatch" if for_secret else None) else None

    def _stale_slots(self, route: Route, values: Inputs, given: Given) -> set[Slot]:
        secret_slots = {credential.slot for credential in route.credentials if credential.slot.place != "cookie"}
        return {
            slot
            for slot in self.courier.ties(route).fetched
            if (slot in secret_slots or holds(values, slot)) and not any(is_within(slot, outer) for outer in given)
        }

    def _check_login(self, route: Route) -> None:
        """A read that goes by the same login finds out whether it has expired, and renews it."""
        logins = {login.id for login in self.courier.ties(route).logins}
        if not self.sign_in.is_possible(route):
            return
        pointers = {credential.pointer for credential in route.credentials if credential.kind != "csrf"}
        alike = (
            other
            for other in self.courier.site.live_routes
            if other.only_reads and other.seen and other.success
            if pointers <= {credential.pointer for credential in other.credentials}
        )
        for probe in sorted(alike, key=_surest_probe_first):
            ties = self.courier.ties(probe)
            settled = settle(probe, ties, {})
            if not probe.disabled and not settled.missing and logins & {login.id for login in ties.logins}:
                self.read(probe, settled.values, {})
                return

    def _send_login(self, login: Route) -> Reading:
        values = settle(login, self.courier.ties(login), last_recorded(login)).values
        with self._calling(login):
            return self.courier.send(login, self.freshened(login, values, {}))

    @contextmanager
    def _calling(self, route: Route) -> Iterator[None]:
        self._under_way.append(route.id)
        try:
            yield
        finally:
            self._under_way.pop()


def _code(reading: Reading) -> str | None:
    return reading.problem.code if reading.problem else None


def _surest_probe_first(route: Route) -> tuple[bool, bool, int]:
    """A public route is sent the session too, and says nothing of it. One that is about the user is likelier to."""
    was_refused = any(status in route.answers for status in (401, 403))
    about_the_user = not _OWN_WORDS.isdisjoint(split_words(route.path))
    return not was_refused, not about_the_user, len(route.params)
