"""What a problem means for the caller: the outcome's status, and the next step."""

from trodden.model.route import Route
from trodden.replay.answers.reading import Reading
from trodden.replay.asking.ties import Ties
from trodden.replay.auth.keyring import Keyring
from trodden.replay.auth.sign_in import SignIn
from trodden.replay.outcome import Problem, Status
from trodden.store.sites import StoredSite

_ASKS: dict[str, Status] = {
    "input_required": "input_required",
    "approval_required": "approval_required",
    "login_required": "sign_in_required",
}
_GATEWAY_GAVE_UP = frozenset({502, 504})


def status_for(problem: Problem, reading: Reading | None, *, dispatched: bool) -> Status:
    """A write that was sent has failed only if the site itself said so."""
    if dispatched and (
        reading is None or reading.response.status in _GATEWAY_GAVE_UP or problem.code == "schema_mismatch"
    ):
        return "outcome_unknown"
    return _ASKS.get(problem.code, "failed")


def told(problem: Problem, site: StoredSite, route: Route, keyring: Keyring, sign_in: SignIn) -> Problem:
    """The problem, with the way to a login where one is wanted. Many sites answer a stranger with a 403."""
    maybe_signed_out = problem.code == "forbidden" and Ties(site.map, route).may_need_login and not sign_in.renewed
    if problem.code != "login_required" and not maybe_signed_out:
        return problem
    if not site.trusted:
        step = f"A pulled site gets none until you run `trodden trust {route.site}`."
    elif not keyring.opened:
        return Problem("credential_required", f"{problem.message} This key may not be handed the vault's credentials.")
    elif sign_in.password_refused:
        step = f"It turned down the saved password. Sign in with `trodden auth {route.origin}`."
    else:
        step = f"Sign in with `trodden auth {route.origin}`."
    return Problem("login_required", f"{problem.message} {step}")
