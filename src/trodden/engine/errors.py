"""How a call can fail."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from trodden.engine.jsonpath import Json, JsonPath

Code: TypeAlias = Literal[
    # What the caller can supply.
    "input_required",
    "approval_required",
    "login_required",
    "credential_required",
    # A run's own limits, which its transport enforces.
    "not_in_scope",
    "over_budget",
    "cancelled",
    # No usable answer came.
    "no_capability",
    "private_address",
    "misconfigured",
    "unreachable",
    "timeout",
    "connection_lost",
    "too_large",
    "redirect_loop",
    # The answer was not the route's data.
    "challenge",
    "login_renewed",
    "forbidden",
    "payment_required",
    "not_found",
    "rejected",
    "rate_limited",
    "upstream_error",
    "graphql_error",
    "rpc_error",
    "redirected",
    "schema_mismatch",
    "incomplete",
]


@dataclass(frozen=True)
class Problem:
    code: Code
    message: str
    """The cause and the next step."""
    retry_after: float | None = None
    """Seconds until the site wants to be asked again."""


class CallError(Exception):
    """Ends a call early."""

    def __init__(self, code: Code, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.problem = Problem(code, message, retry_after)


class NotSent(CallError):
    """The request certainly did not reach the site."""


class AnswerLost(CallError):
    """The request may have reached the site, but no whole answer came back."""


class InputRequired(CallError):
    """The caller has to give these slots. `choices` has values with their labels, for the first of them."""

    def __init__(self, slots: Sequence[JsonPath], reason: str = "", choices: Sequence[tuple[Json, str]] = ()) -> None:
        super().__init__("input_required", reason)
        self.slots, self.choices = slots, choices


class InvalidInput(ValueError):
    """A value cannot be sent where it belongs."""
