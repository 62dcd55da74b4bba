"""What callers send: a request for a run, and their responses to its questions."""

from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from trodden.engine.formats import Format
from trodden.engine.jsonpath import Json
from trodden.engine.query import RowQuery
from trodden.replay.call import row_query

USUAL_CHARACTERS = 40_000
MOST_CHARACTERS = 16_000_000

Text = Annotated[str, Meta(min_length=1, max_length=8000)]
_Texts = Annotated[tuple[Text, ...], Meta(max_length=100)]


class Budget(Struct, frozen=True, forbid_unknown_fields=True, rename="camel"):
    max_operations: Annotated[int, Meta(ge=0, le=100_000)] | None = None
    """Requests to the site, look-ups and redirects included."""


class RunRequest(Struct, frozen=True, kw_only=True, omit_defaults=True, rename="camel"):
    """A `task` in words, or a `capability` by id."""

    task: Text | None = None
    capability: Text | None = None
    target_url: Text | None = None
    input: dict[str, Json] = {}
    interaction_mode: Literal["interactive", "unattended", "external_handler"] = "interactive"
    idempotency_key: Text | None = field(default=None, name="idempotency_key")
    egress: Literal["server", "client"] = "server"
    select: _Texts | Text = ()
    allowed_destinations: _Texts | None = None
    budget: Budget = Budget()
    account_refs: _Texts = ()
    """Logins that the vault must hold. The first chooses the account."""
    account: Text | None = None
    """Which of the site's accounts, by name."""
    approve: bool = False
    """Approves a capability's write beforehand. A task's write always asks, since its route is not known yet."""
    all_pages: bool = False
    where: _Texts | Text = ()
    """Conditions such as `hours>8`. With this or any of the next four, the result is the whole list's rows."""
    sort: _Texts | Text = ()
    """Fields. `-` before one makes it descending."""
    limit: Annotated[int, Meta(ge=0, le=1_000_000_000)] | None = None
    count: bool = False
    """Makes the result `{"value": N}`."""
    format: Format | None = None
    """Any but `json` makes the result `{"value": TEXT}`."""
    fresh: bool = False
    """Keeps a task's answer from coming out of the cache."""
    max_age: Annotated[float, Meta(ge=0)] | None = None
    """How many seconds old a task's kept answer may be."""
    browser: bool = True
    """False keeps a task from opening one."""
    trim: bool = False
    """Leaves the less telling fields out of a task's long answer, unless `select` chooses."""
    max_characters: Annotated[int, Meta(ge=1000, le=MOST_CHARACTERS)] = USUAL_CHARACTERS

    @property
    def rows(self) -> RowQuery | None:
        """Raises BadInput for a condition that cannot be read."""
        return row_query(self.where, self.sort, self.limit, self.count, always=self.format is not None)

    @property
    def paths(self) -> tuple[str, ...]:
        return (self.select,) if isinstance(self.select, str) else self.select


class Response(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    requirement_id: str
    expected_revision: int
    action: Literal["accept", "decline", "clear"]
    values: dict[str, Json] = {}


class Responses(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    expected_state_revision: int
    responses: Annotated[list[Response], Meta(min_length=1, max_length=100)]
