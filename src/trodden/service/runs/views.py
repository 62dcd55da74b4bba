"""A run as its callers see it. Times are in milliseconds since 1970."""

import time
from importlib.metadata import version
from typing import Literal

from msgspec import Struct

from trodden.engine.jsonpath import Json
from trodden.replay.result import Preview

type Status = Literal["working", "input_required", "succeeded", "failed", "outcome_unknown", "cancelled", "expired"]
type EffectState = Literal["unstarted", "dispatched", "confirmed", "rejected", "uncertain"]

_BUILD = f"trodden {version('trodden')}"


class Option(Struct, frozen=True):
    id: str
    label: str
    value: Json


class Requirement(Struct, kw_only=True, omit_defaults=True, rename="camel"):
    """A question. It is answered with a value under the name in `affectedAction`."""

    id: str
    revision: int
    kind: Literal["data", "choice", "authentication", "approval"]
    affected_action: str
    reason: str
    state: Literal["open", "answered", "declined", "superseded", "expired"]
    schema: dict[str, Json]
    source_authority: list[str]
    expiration: int
    sensitivity: Literal["none", "pii", "secret"]
    options: list[Option] | None = None
    request: Preview | None = None
    """The write that is to be approved, with its secrets masked."""


class Event(Struct, frozen=True, kw_only=True, rename="camel"):
    """One step of a run. Its payload names inputs, and never holds their values."""

    event_id: str
    run_id: str
    workspace_id: str
    seq: int
    type: str
    at: int
    actor: str
    build: str
    payload: dict[str, Json]


class KnownEffect(Struct, rename="camel"):
    operation: str
    intent_id: str
    state: EffectState


class Cost(Struct, rename="camel"):
    calls: int = 0
    browser_ms: int = 0
    inference: int = 0


class RunError(Struct, frozen=True):
    code: str
    message: str


class SignIn(Struct, frozen=True, rename="camel"):
    url: str
    request_id: str
    origin: str
    message: str


class Run(Struct, kw_only=True, omit_defaults=True, rename="camel"):
    run_id: str
    workspace_id: str
    principal_id: str
    status: Status
    phase: Literal["executing", "waiting", "finished"]
    state_revision: int
    result: dict[str, Json] | None
    error: RunError | None
    verified: bool
    requirements: list[Requirement]
    known_effects: list[KnownEffect]
    cost: Cost
    evidence_refs: list[str]
    """The ids of its receipts."""
    routing_explanation: list[str]
    events: list[Event]
    capability_id: str | None = None
    via: Literal["http", "rendered"] | None = None
    assumed: dict[str, Json] | None = None
    """Inputs that were recorded or looked up, not given."""
    command: str | None = None
    """A task's plan, as the command that repeats it."""
    trimmed: bool | None = None
    """`trim` left parts of the answer out."""
    sign_in: SignIn | None = None
    items_at: tuple[str, ...] | None = None
    """The keys that lead to the result's main list."""
    complete: bool | None = None
    """Of a list: whether the result is all of it."""
    warnings: list[str] | None = None
    truncated: bool | None = None
    select_missing: list[str] | None = None

    @property
    def open_requirements(self) -> list[Requirement]:
        return [each for each in self.requirements if each.state == "open"]

    @property
    def effect_in_flight(self) -> KnownEffect | None:
        return next((effect for effect in self.known_effects if effect.state == "dispatched"), None)

    def note(self, kind: str, *, actor: str = "trodden", **payload: Json) -> None:
        seq = len(self.events) + 1
        about = {"event_id": f"{self.run_id}.{seq}", "run_id": self.run_id, "workspace_id": self.workspace_id}
        self.events.append(Event(**about, seq=seq, type=kind, at=now(), actor=actor, build=_BUILD, payload=payload))

    def finish(self, status: Status, error: RunError | None = None) -> None:
        """End the run. If its write is unaccounted for, the status is `outcome_unknown`, whatever else went wrong."""
        if effect := self.effect_in_flight:
            effect.state, status = "uncertain", "outcome_unknown"
        for requirement in self.open_requirements:
            requirement.state = "expired"
        self.status, self.phase, self.error, self.sign_in = status, "finished", error, None
        self.note("RunFinalized", status=status)


def new_run(run_id: str, workspace: str, principal: str) -> Run:
    return Run(
        run_id=run_id,
        workspace_id=workspace,
        principal_id=principal,
        status="working",
        phase="executing",
        state_revision=0,
        result=None,
        error=None,
        verified=False,
        requirements=[],
        known_effects=[],
        cost=Cost(),
        evidence_refs=[],
        routing_explanation=[],
        events=[],
    )


def now() -> int:
    return round(time.time() * 1000)
