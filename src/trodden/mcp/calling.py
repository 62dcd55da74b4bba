"""Tools that call sites. Each call is a run, so it passes the same walls, quota and approval as over REST."""

from collections.abc import Mapping
from typing import Annotated

from msgspec import Meta

from trodden.mcp.finding import Intent, RouteName, Url, route_named
from trodden.mcp.tooling import MAX_CHARACTERS, hints, tool
from trodden.model.errors import BadInput
from trodden.model.jsonpath import Json
from trodden.replay.receipts import give_feedback
from trodden.service.principals import Principal
from trodden.service.runs.lifecycle import cancel_run, get_run, respond, start_run
from trodden.service.runs.orders import Order, Response, Responses
from trodden.service.runs.views import Requirement, Run

RESULT_CHARACTERS = MAX_CHARACTERS * 3 // 4
WAIT_SECONDS = 45
"""Many clients give a tool a minute."""

_CUT = "This is not the whole result. Narrow it with `select` or a filter, or ask for a later page."
_NEXT_STEPS = {
    "working": "It is still at work. Call `resume` with the run_id to wait for it.",
    "input_required": "Call `resume` with the run_id, and an answer under the name of each question.",
}

_Inputs = Annotated[dict[str, Json], Meta(description="By name. A thing's name can often stand for its id.")]
Select = Annotated[tuple[str, ...], Meta(description='Keep only these paths of the result: ["items[].{id,name}"].')]
Approve = Annotated[bool, Meta(description="Lets a write run. Set it only once the user has agreed to this change.")]


@tool(hints(read_only=True, open_world=True))
def get(
    principal: Principal,
    task: Intent,
    url: Url = "",
    inputs: _Inputs = {},  # noqa: B006
    select: Select = (),
    fresh: Annotated[bool, Meta(description="Do not answer from the cache.")] = False,
) -> dict[str, Json]:
    """Start here. Answer a task with a site's data, by the cheapest way that works: a cache, a known route, or one
    visit in a browser, which learns the site for next time. It changes nothing: a write pauses for approval."""
    order = Order(
        task=task, target_url=url or None, input=inputs, select=select, fresh=fresh, max_characters=RESULT_CHARACTERS
    )
    return report(start_run(principal, order, wait=WAIT_SECONDS))


@tool(hints(destructive=True, open_world=True))
def execute(
    principal: Principal,
    route: RouteName,
    inputs: _Inputs = {},  # noqa: B006
    select: Select = (),
    all_pages: Annotated[bool, Meta(description="Follow a list to its end.")] = False,
    approve: Approve = False,
    idempotency_key: Annotated[str, Meta(description="The same call with the same key runs only once.")] = "",
) -> dict[str, Json]:
    """Call one route, with the user's saved login. If an input, a login or an approval is missing, the call pauses
    with questions for `resume`. A write that is not approved shows its request, and sends nothing."""
    order = Order(
        capability=route,
        input=inputs,
        select=select,
        all_pages=all_pages,
        approve=approve,
        idempotency_key=idempotency_key or None,
        max_characters=RESULT_CHARACTERS,
    )
    return report(start_run(principal, order, located=route_named(principal.workspace, route), wait=WAIT_SECONDS))


@tool(hints(destructive=True, open_world=True))
def resume(
    principal: Principal,
    run_id: Annotated[str, Meta(max_length=100)],
    answers: Annotated[dict[str, Json], Meta(description="By the names of the questions.")] = {},  # noqa: B006
    cancel: Annotated[bool, Meta(description="End the run instead.")] = False,
) -> dict[str, Json]:
    """Answer the questions of a paused call or, without answers, wait for one that is still at work.
    Answer `approval` with true only once the user has agreed, and `login` with true once they have signed in."""
    if cancel:
        return report(cancel_run(principal, run_id))
    run = get_run(principal, run_id, wait=WAIT_SECONDS)
    return report(respond(principal, run_id, _responses(run, answers), wait=WAIT_SECONDS) if answers else run)


@tool(hints())
def feedback(principal: Principal, route: RouteName, good: bool) -> dict[str, Json]:
    """Say whether a route gave the right answer. `get` stops choosing one that keeps being wrong."""
    standing = give_feedback(principal.workspace, route_named(principal.workspace, route).route, good=good)
    return {"reliability": standing.reliability, "usable": standing.usable}


def report(run: Run) -> dict[str, Json]:
    """What an agent needs of a run. An unattended run that failed shows what it would have asked."""
    unanswered = (each for each in run.requirements if each.state in ("open", "expired"))
    whole = {} if run.complete is None else {"complete": run.complete}
    told = {
        "status": run.status,
        "error": run.error,
        "next": _NEXT_STEPS.get(run.status),
        "questions": [_question(each) for each in unanswered],
        "run_id": run.run_id,
        "route": run.capability_id,
        "how": run.routing_explanation,
        "assumed": run.assumed,
        "warnings": run.warnings,
        "select_missing": run.select_missing,
        "truncated": run.truncated and _CUT,
    }
    return {name: value for name, value in told.items() if value} | whole | {"result": run.result}


def _question(requirement: Requirement) -> dict[str, Json]:
    asked = {
        "name": requirement.affected_action,
        "reason": requirement.reason,
        "schema": requirement.schema,
        "choices": [{"label": each.label, "value": each.value} for each in requirement.options or ()],
        "request": requirement.request and requirement.request.curl,
    }
    return {name: value for name, value in asked.items() if value}


def _responses(run: Run, answers: Mapping[str, Json]) -> Responses:
    asked = {each.affected_action: each for each in run.open_requirements}
    if not answers.keys() <= asked.keys():
        raise BadInput(f"The run does not ask that. It asks for: {', '.join(asked) or 'nothing'}.")

    def response(question: Requirement, answer: Json) -> Response:
        has_signed_in = question.kind == "authentication" and answer is True
        values = {} if has_signed_in else {question.affected_action: answer}
        return Response(requirement_id=question.id, expected_revision=question.revision, action="accept", values=values)

    responses = [response(asked[name], answer) for name, answer in answers.items()]
    return Responses(expected_state_revision=run.state_revision, responses=responses)
