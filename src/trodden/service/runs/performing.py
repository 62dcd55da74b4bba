"""Making the call that a run stands for, and entering its result."""

from dataclasses import replace

from msgspec import structs

from trodden.auth.accounts import account_for
from trodden.engine.jsonpath import Json, JsonPath
from trodden.learn.sessions.client import page_url
from trodden.replay.call import Call, CallOptions
from trodden.replay.listing import list_path
from trodden.replay.result import Offer, Result
from trodden.service.calls import perform
from trodden.service.capabilities import title_of
from trodden.service.runs import questions
from trodden.service.runs.records import Record
from trodden.service.runs.results import as_object, bounded, set_result
from trodden.service.runs.views import EffectState, KnownEffect, Run, RunError
from trodden.service.tools import locate
from trodden.sites.catalog import Located, capability_id, find_route
from trodden.store.rows import new_id
from trodden.store.workspace import Workspace

_PAUSES = ("input_required", "approval_required", "sign_in_required")
_EFFECTS: dict[str, EffectState] = {"succeeded": "confirmed", "outcome_unknown": "uncertain"}


def perform_run(workspace: Workspace, record: Record, located: Located | None, options: CallOptions) -> Result:
    """Make the run's call. Once a task has chosen a route, the run keeps to it."""
    if located is None and not record.route_id:
        return _answer_task(workspace, record, options)
    call = Call(
        route=located or locate(workspace, record.route_id, site=record.site), inputs=record.inputs, options=options
    )
    # An approval is of the account and the object that were shown. If either is now another, it is asked for again.
    if record.approved and record.shown_account:
        record.approved = record.shown_account == account_for(workspace, record.site, options.account)
    if record.approved and record.shown:
        trial = perform(workspace, call)
        if trial.status != "approval_required" or trial.assumed != record.shown:
            return trial
        _account(record.run, trial)
    return perform(workspace, replace(call, options=replace(options, approve=record.approved)))


def enter_result(workspace: Workspace, record: Record, result: Result, located: Located | None) -> None:
    """End the run with the result, or pause it for what the result lacks. `located` saves looking up its route."""
    run, problem = record.run, result.error
    _account(run, result)
    if record.route_id and result.status in _PAUSES:
        if result.status == "approval_required":
            _unstarted_effect(run)
        return questions.ask(record, locate(workspace, record.route_id, site=record.site).route, result)
    run.complete, run.warnings = result.complete, list(result.warnings) or None
    if problem and not result.pages:
        run.result = bounded(as_object(result.data), record.request.max_characters)
    else:
        set_result(run, result.data, record.request)
    if run.truncated and run.complete:
        run.complete = False
    run.truncated = run.truncated or (result.pages is not None and not result.complete) or None
    if problem is None:
        run.verified, run.items_at = result.verified, _items_at(workspace, record, result, located)
        if run.verified:
            run.note("OutcomeVerified", drift=list(result.drift))
        return run.finish("succeeded")
    error = RunError(problem.code, problem.message)
    if result.status == "outcome_unknown":
        return run.finish("outcome_unknown", error)
    return run.finish("cancelled" if problem.code == "cancelled" else "failed", error)


def note_dispatch(record: Record) -> None:
    """Note that the write is about to be sent, which spends its approval."""
    effect = _unstarted_effect(record.run)
    effect.state, record.approved = "dispatched", False
    record.run.note("DispatchStarted", intentId=effect.intent_id)


def _answer_task(workspace: Workspace, record: Record, options: CallOptions) -> Result:
    request, run = record.request, record.run
    url = page_url(request.target_url) if request.target_url else ""
    result = perform(workspace, Call(task=request.task or "", url=url, inputs=record.inputs, options=options))
    age = "" if result.age_seconds is None else f", {result.age_seconds:.0f} s old"
    served = [f"{result.rung}: answered in {result.milliseconds:.0f} ms{age}."] if result.rung else []
    run.routing_explanation = [*result.tried, *served]
    run.command, run.trimmed = result.command or None, result.trimmed or None
    if result.rung in ("browser", "session"):
        run.via, run.cost.browser_ms = "rendered", round(result.milliseconds)
    if result.route:
        record.pin(find_route(workspace, f"{result.site}/{result.route}"))
        record.inputs = result.inputs
    return result if result.rung else structs.replace(result, data=_suggestions(workspace, result, request.target_url))


def _items_at(workspace: Workspace, record: Record, result: Result, located: Located | None) -> JsonPath | None:
    data = record.run.result or {}
    if isinstance(result.data, list):
        return ("items",) if "items" in data else None
    if not (record.route_id and isinstance(result.data, dict)):
        return None
    located = located or locate(workspace, record.route_id, site=record.site)
    return list_path(located.site.map.recipes[located.route.id], data) or None


def _suggestions(workspace: Workspace, result: Result, url: str | None) -> dict[str, Json]:
    def suggestion(offer: Offer) -> dict[str, Json]:
        located = find_route(workspace, offer.route)
        call = {"capability": capability_id(located), "title": title_of(located.route), "input": offer.inputs}
        return call | ({"missing": list(offer.missing)} if offer.missing else {})

    tools = [suggestion(each) for each in result.offers]
    return {"next": {"tool": "learn"} | ({"url": url} if url else {}), "suggestions": {"tools": tools}}


def _unstarted_effect(run: Run) -> KnownEffect:
    if not run.known_effects or run.known_effects[-1].state != "unstarted":
        run.known_effects.append(KnownEffect(run.capability_id or "", new_id("i"), "unstarted"))
        run.note("OperationIntentRecorded", intentId=run.known_effects[-1].intent_id)
    return run.known_effects[-1]


def _account(run: Run, result: Result) -> None:
    run.cost.calls += result.requests
    run.assumed = result.assumed or None
    if result.receipt:
        run.via = run.via or "http"
        run.evidence_refs.append(result.receipt)
        run.note("ObservationRecorded", receipt=result.receipt, httpStatus=result.http_status)
    if effect := run.effect_in_flight:
        effect.state = _EFFECTS.get(result.status, "rejected" if result.http_status else "unstarted")
