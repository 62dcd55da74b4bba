"""How a call ended."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from trodden.model.jsonpath import Json

type Status = Literal[
    "succeeded", "dry_run", "input_required", "approval_required", "sign_in_required", "failed", "outcome_unknown"
]
type Code = Literal[
    # What the caller can supply.
    "input_required",
    "approval_required",
    "login_required",
    "credential_required",
    # A run's own limits, which its sender enforces.
    "not_in_scope",
    "over_budget",
    "cancelled",
    # No usable answer came.
    "no_capability",
    "private_address",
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
]


class Problem(Struct, frozen=True, omit_defaults=True):
    code: Code
    message: str
    """The cause and the next step. It holds nothing that the site said; that is in the outcome's `data`."""
    retry_after: float | None = None
    """Seconds until the site wants to be asked again."""


class Choice(Struct, frozen=True):
    value: Json
    label: str


class Missing(Struct, frozen=True, omit_defaults=True):
    """An input to call again with, under `name`."""

    name: str
    schema: dict[str, Json]
    choices: tuple[Choice, ...] = ()


class Preview(Struct, frozen=True):
    """A request as it would be sent, with its secrets masked."""

    method: str
    url: str
    headers: dict[str, str]
    body: str
    curl: str


class Pages(Struct, frozen=True):
    fetched: int
    stopped: Literal["end", "bound", "loop", "error"]
    """Only `end` means that the list is whole."""


class Outcome(Struct, frozen=True, kw_only=True, omit_defaults=True):
    status: Status
    route: str
    http_status: int | None
    data: Json
    """The answer, with the vault's values masked. After a failure, what the site said of it, if anything."""
    error: Problem | None = None
    """Set unless the status is `succeeded` or `dry_run`."""
    missing: tuple[Missing, ...] = ()
    request: Preview | None = None
    """Set for `dry_run` and `approval_required`."""
    assumed: dict[str, Json] = {}
    """Inputs that were recorded or looked up, not given. Null for a recorded filter that was left out."""
    verified: bool = False
    """The answer was checked against a learned one, and fitted."""
    drift: tuple[str, ...] = ()
    pages: Pages | None = None
    select_missing: tuple[str, ...] = ()
    receipt: str | None = None
    """Set if anything was sent."""
    requests: int = 0
    milliseconds: float = 0
    transferred_bytes: int = 0

    @property
    def ok(self) -> bool:
        return self.status == "succeeded"


class Halt(Exception):
    """Ends a call early. `execute` turns it into an outcome."""

    def __init__(
        self, code: Code, message: str, *, missing: tuple[Missing, ...] = (), retry_after: float | None = None
    ) -> None:
        super().__init__(message)
        self.problem = Problem(code, message, retry_after)
        self.missing = missing


def input_required(missing: Sequence[Missing], reason: str = "") -> Halt:
    names = ", ".join(each.name for each in missing)
    return Halt("input_required", f"{reason}Call again with a value for {names}.", missing=tuple(missing))
