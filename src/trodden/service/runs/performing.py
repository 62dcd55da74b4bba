"""Making the call that a run stands for, and entering what came of it."""

from dataclasses import dataclass, replace
from typing import Self

from msgspec import structs

from trodden.replay.execute import execute
from trodden.replay.outcome import Outcome
from trodden.replay.terms import Terms
from trodden.service.principals import Principal
from trodden.service.runs import questions
from trodden.service.runs.records import Record
from trodden.service.runs.results import as_object, bounded, set_result
from trodden.service.runs.tasks import climb, suggestions
from trodden.service.runs.views import EffectState, KnownEffect, Run, RunError
from trodden.service.tools import locate
from trodden.sites.catalog import Located
from trodden.store.rows import new_id
from trodden.store.workspace import Workspace

_PAUSES = ("input_required", "approval_required", "sign_in_required")
_EFFECTS: dict[str, EffectState] = {"succeeded": "confirmed", "outcome_unknown": "uncertain"}


@dataclass(frozen=True)
class Performance:
    located: Located | None
    """None for an answer that no route gave."""
    outcome: Outcome

    @classmethod
    def of(cls, principal: Principal, record: Record, located: Located | None, terms: Terms) -> Self:
        workspace = principal.workspace
        if located is None and not record.route_id:
            answer = climb(principal, record, terms)
            if answer.rung is None:
                return cls(None, structs.replace(answer.outcome, data=suggestions(principal, record, answer)))
            return cls(
                locate(workspace, record.route_id, site=record.site) if record.route_id else None, answer.outcome
            )
        located = located or locate(workspace, record.route_id, site=record.site)
        return cls(located, _call(workspace, record, located, terms))

    def enter_into(self, record: Record) -> None:
        _account(record.run, self.outcome)
        if self.located and self.outcome.status in _PAUSES:
            _intend(record, self.outcome)
            return questions.ask(record, self.located.route, self.outcome)
        return _conclude(record, self.outcome)


def _call(workspace: Workspace, record: Record, located: Located, terms: Terms) -> Outcome:
    """An approval is of the object that was shown. If a name has come to mean another, it is asked for again."""
    if record.approved and record.shown:
        trial = execute(workspace, located, record.inputs, terms)
        if trial.status != "approval_required" or trial.assumed != record.shown:
            return trial
        _account(record.run, trial)
    return execute(workspace, located, record.inputs, replace(terms, approve=record.approved))


def note_dispatch(record: Record) -> None:
    """An approval is spent by one sending."""
    effect = _unstarted_effect(record.run)
    effect.state, record.approved = "dispatched", False
    record.run.note("DispatchStarted", intentId=effect.intent_id)


def _unstarted_effect(run: Run) -> KnownEffect:
    if not run.known_effects or run.known_effects[-1].state != "unstarted":
        run.known_effects.append(KnownEffect(run.capability_id or "", new_id("i"), "unstarted"))
        run.note("OperationIntentRecorded", intentId=run.known_effects[-1].intent_id)
    return run.known_effects[-1]


def _intend(record: Record, outcome: Outcome) -> None:
    if outcome.status == "approval_required":
        _unstarted_effect(record.run)


def _account(run: Run, outcome: Outcome) -> None:
    run.cost.calls += outcome.requests
    run.assumed = outcome.assumed or None
    if outcome.receipt:
        run.via = run.via or "http"
        run.evidence_refs.append(outcome.receipt)
        run.note("ObservationRecorded", receipt=outcome.receipt, httpStatus=outcome.http_status)
    if effect := run.effect_in_flight:
        effect.state = _EFFECTS.get(outcome.status, "rejected" if outcome.http_status else "unstarted")


def _conclude(record: Record, outcome: Outcome) -> None:
    run, problem = record.run, outcome.error
    if problem is None:
        set_result(run, outcome.data, record.order)
        run.verified = outcome.verified
        if outcome.pages and outcome.pages.stopped != "end":
            run.truncated = True
        if run.verified:
            run.note("OutcomeVerified", drift=list(outcome.drift))
        return run.finish("succeeded")
    run.result = bounded(as_object(outcome.data), record.order.max_characters)
    error = RunError(problem.code, problem.message)
    if outcome.status == "outcome_unknown":
        return run.finish("outcome_unknown", error)
    return run.finish("cancelled" if problem.code == "cancelled" else "failed", error)
