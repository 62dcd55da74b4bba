"""What the daemon answers, and what the client raises. Fields that are not named here are ignored."""

from typing import Any, Literal

from msgspec import Struct


class Fault(Struct, frozen=True):
    code: str
    message: str


class Option(Struct, frozen=True):
    label: str
    value: Any


class Requirement(Struct, frozen=True, kw_only=True, rename="camel"):
    """A question, which is answered under the name in `affected_action`."""

    id: str
    revision: int
    kind: str
    affected_action: str
    reason: str
    state: str
    schema: dict[str, Any]
    options: tuple[Option, ...] = ()
    request: dict[str, Any] | None = None
    """The write that is to be approved."""


class Run(Struct, frozen=True, kw_only=True, rename="camel"):
    run_id: str
    status: Literal["working", "input_required", "succeeded", "failed", "outcome_unknown", "cancelled", "expired"]
    state_revision: int
    result: dict[str, Any] | None
    error: Fault | None
    verified: bool
    requirements: tuple[Requirement, ...]
    capability_id: str | None = None
    complete: bool | None = None
    """Of a list: whether the result is all of it."""
    truncated: bool = False
    warnings: tuple[str, ...] = ()

    @property
    def questions(self) -> dict[str, Requirement]:
        """The open ones, by the name to answer under."""
        return {each.affected_action: each for each in self.requirements if each.state == "open"}

    @property
    def data(self) -> dict[str, Any]:
        """The result, with a list under `items`. Raises NoData unless the run has succeeded."""
        if self.status != "succeeded":
            raise NoData(self)
        return self.result or {}


class Capability(Struct, frozen=True, kw_only=True, rename="camel"):
    id: str
    site: str
    description: str
    signature: str
    effect: Literal["read", "write"]
    inputs: tuple[str, ...]
    input_schema: dict[str, Any]


class Lesson(Struct, frozen=True):
    """`capability` is the one that the goal names, and `capabilities` are the others."""

    capability: Capability | None
    capabilities: tuple[Capability, ...]


class ClientError(Exception):
    """`code` is the daemon's, or `unreachable`."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


class Refused(ClientError):
    """The daemon answered with an HTTP error."""

    def __init__(self, status: int, fault: Fault) -> None:
        super().__init__(fault.code, fault.message)
        self.status = status


class NoData(ClientError):
    """The run has failed, or waits for an answer: `Client.answer` takes it on from there."""

    def __init__(self, run: Run) -> None:
        fault = run.error or Fault(run.status, " ".join(each.reason for each in run.questions.values()))
        super().__init__(fault.code, fault.message)
        self.run = run
