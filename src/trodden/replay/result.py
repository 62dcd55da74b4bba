"""How a call ended."""

from typing import Literal, Self

from msgspec import Struct

from trodden.engine.errors import Problem
from trodden.engine.jsonpath import Json
from trodden.engine.paging import Stop

type Status = Literal[
    "succeeded", "dry_run", "input_required", "approval_required", "sign_in_required", "failed", "outcome_unknown"
]

_ASKS: dict[str, Status] = {
    "input_required": "input_required",
    "approval_required": "approval_required",
    "login_required": "sign_in_required",
}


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
    summary: str = ""
    """For a person: the method and address, and then each value of the query and the body, without its encoding."""
    account: str = ""
    """The id of the account that it would be sent as. The summary names it where the site has several."""


class Offer(Struct, frozen=True, omit_defaults=True):
    """A call that may do what a declined task asked for."""

    route: str
    """As `site/name`."""
    inputs: dict[str, Json]
    command: str
    missing: tuple[str, ...] = ()
    """The inputs that it still needs."""
    where: tuple[str, ...] = ()
    """The conditions that its rows are to meet."""


class Pages(Struct, frozen=True):
    fetched: int
    stopped: Stop


class Result(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What came of a route, a task or a URL. The vault's values are masked throughout."""

    status: Status
    route: str | None
    """Its id, if a route was called."""
    http_status: int | None
    data: Json
    """The answer. After a failure, what the site said of it, or the part of a list that did come."""
    error: Problem | None = None
    """Set unless the status is `succeeded` or `dry_run`."""
    site: str = ""
    name: str = ""
    missing: tuple[Missing, ...] = ()
    request: Preview | None = None
    """Set for `dry_run` and `approval_required`."""
    assumed: dict[str, Json] = {}
    """Inputs that were recorded, looked up or kept, and not given. Null for a recorded filter that was left out."""
    verified: bool = False
    """The answer was compared with the recorded successes, and is like them."""
    complete: bool | None = None
    """Of a list: whether it is whole."""
    pages: Pages | None = None
    drift: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    select_missing: tuple[str, ...] = ()
    receipt: str | None = None
    requests: int = 0
    milliseconds: float = 0
    transferred_bytes: int = 0
    url: str = ""
    """Of a fetch, after any redirects."""
    media_type: str = ""
    rung: str | None = None
    """Of a task: the way in which it was answered."""
    inputs: dict[str, Json] = {}
    """What a task's route was called with."""
    command: str = ""
    """Of a task: its plan, as the command that repeats it."""
    trimmed: bool = False
    """A task left parts of the answer out. Its command says which were kept."""
    age_seconds: float | None = None
    """Of an answer from the result cache."""
    tried: tuple[str, ...] = ()
    """What a task tried before, and why it did not answer."""
    offers: tuple[Offer, ...] = ()
    """Where a task is declined, the calls that come nearest."""

    @property
    def ok(self) -> bool:
        return self.status == "succeeded"

    @classmethod
    def of(cls, data: Json = None, problem: Problem | None = None, **fields: Json) -> Self:
        """Make one whose status follows from the problem."""
        status = _ASKS.get(problem.code, "failed") if problem else "succeeded"
        fields = {"route": None, "http_status": None, **fields}
        return cls(status=status, **fields, data=data, error=problem)
