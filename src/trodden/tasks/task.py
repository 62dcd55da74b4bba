"""What is asked, and what comes of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from msgspec import Struct

from trodden.model.jsonpath import Json
from trodden.model.urls import site_of
from trodden.ranking import Intent, read_intent
from trodden.replay.outcome import Outcome, Problem
from trodden.replay.terms import Terms

RACE_SECONDS = 8.0

type Rung = Literal[
    "session",
    "fetch",
    "result_cache",
    "route_cache",
    "pulled_site",
    "recipe",
    "local",
    "registry",
    "probe",
    "registry_search",
    "web_search",
    "browser",
]

_NO_BROWSER_HELPS = frozenset(
    {"login_required", "credential_required", "forbidden", "payment_required", "challenge", "rate_limited"}
    | {"not_in_scope", "over_budget", "cancelled", "private_address"}
)


@dataclass(frozen=True, kw_only=True)
class Task:
    words: str
    url: str = ""
    inputs: Mapping[str, Json] = field(default_factory=dict)
    terms: Terms = field(default_factory=Terms)
    """A task approves no write, whatever they say: its caller has yet to see which route was chosen."""
    fresh: bool = False
    force_capture: bool = False
    race_seconds: float = RACE_SECONDS
    may_race: bool = True
    """False where requests must go one at a time."""
    may_browse: bool = True

    @cached_property
    def intent(self) -> Intent:
        return read_intent(self.words)

    @cached_property
    def site(self) -> str:
        """Empty without a URL."""
        return self.url and site_of(self.url)


class Answer(Struct, frozen=True, kw_only=True):
    outcome: Outcome
    """Its `route` is empty if no route gave it."""
    rung: Rung | None
    """None if nothing answered."""
    site: str = ""
    inputs: dict[str, Json] = {}
    """What the route was called with: those given, and those taken from the words and the URL."""
    age_seconds: float | None = None
    """Of an answer from the result cache."""
    milliseconds: float = 0
    tried: tuple[str, ...] = ()
    """What was tried before, and why it did not answer."""
    nearest: tuple[str, ...] = ()
    """Where nothing fits, the routes that come nearest, as `site/id`."""

    @property
    def is_final(self) -> bool:
        """Whether the caller has to act, so that no later rung could do better."""
        problem = self.outcome.error
        return self.outcome.status != "failed" or (problem is not None and problem.code in _NO_BROWSER_HELPS)


def routeless(rung: Rung | None, data: Json, problem: Problem | None = None, http_status: int | None = None) -> Answer:
    if problem and problem.code == "login_required":
        outcome = Outcome(status="sign_in_required", route="", http_status=http_status, data=None, error=problem)
    else:
        status: Literal["failed", "succeeded"] = "failed" if problem else "succeeded"
        outcome = Outcome(status=status, route="", http_status=http_status, data=data, error=problem)
    return Answer(outcome=outcome, rung=rung)
