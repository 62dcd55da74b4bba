"""Tools that call sites. Each call is a run, so it passes the same access rules, quota and approval as over REST."""

from typing import Annotated, get_args

from msgspec import Meta
from msgspec.structs import replace

from trodden.engine.formats import Format
from trodden.engine.jsonpath import Json
from trodden.mcp.search_tools import Intent, RouteName, Url, route_named
from trodden.mcp.tools import MAX_CHARACTERS, Reply, Resumption, Start, hints, tool
from trodden.replay.receipts import give_feedback
from trodden.service.principals import Principal
from trodden.service.runs.lifecycle import cancel_run
from trodden.service.runs.requests import RunRequest
from trodden.service.runs.views import Requirement, Run, Status

RESULT_CHARACTERS = MAX_CHARACTERS * 3 // 4

_CUT = "This is not the whole result. Narrow it with `select`, `where` or `limit`."
_NEXT_STEPS = {
    "working": "It is still at work. Call `resume` with the run_id to wait for it.",
    "input_required": "Call `resume` with the run_id, and an answer under the name of each question.",
}

_TRIMMED = "Less telling fields were left out. `full` keeps them."
_TEXT, _TEXTS = {"type": "string"}, {"type": "array", "items": {"type": "string"}}
_REPORT: dict[str, Json] = {
    "type": "object",
    "properties": {
        "status": {"enum": list(get_args(Status.__value__))},
        "result": {"type": ["object", "null"], "description": "The site's data. A list is under `items`."},
        "complete": {"type": "boolean", "description": "Whether a list is whole."},
        "error": {"type": "object", "properties": {"code": _TEXT, "message": _TEXT}},
        "questions": {"type": "array", "items": {"type": "object", "required": ["name"]}},
        **dict.fromkeys(("next", "run_id", "route", "command", "trimmed", "truncated"), _TEXT),
        **dict.fromkeys(("how", "warnings", "select_missing"), _TEXTS),
        "assumed": {"type": "object"},
    },
}
"""The JSON Schema of what `report` makes."""

_Inputs = Annotated[dict[str, Json], Meta(description="By name. A thing's name can often stand for its id.")]
Select = Annotated[tuple[str, ...], Meta(description='Keep only these paths of the result: ["items[].{id,name}"].')]
_Where = Annotated[
    tuple[str, ...],
    Meta(description='Keep the rows of the whole list that fit: ["hours>8", "title~bug", "state!=done"].'),
]
_Sort = Annotated[tuple[str, ...], Meta(description='Order the rows by fields. "-hours" is descending.')]
_Limit = Annotated[Annotated[int, Meta(ge=0)] | None, Meta(description="Keep the first rows.")]
_Count = Annotated[bool, Meta(description="Give the number of rows.")]
_Format = Annotated[Format | None, Meta(description="Give the rows as text. csv is the shortest.")]
Approve = Annotated[
    bool, Meta(description="Lets a write run, once the user has agreed. If they can be asked directly, they are.")
]


@tool(hints(open_world=True), gives=_REPORT)  # Not read-only: it may learn the site, and learning may publish it.
def get(
    principal: Principal,
    task: Intent,
    url: Url = "",
    inputs: _Inputs = {},  # noqa: B006
    select: Select = (),
    fresh: Annotated[bool, Meta(description="Do not answer from the cache.")] = False,
    browser: Annotated[bool, Meta(description="False keeps it from opening one.")] = True,
    full: Annotated[bool, Meta(description="Keep every field of a long answer.")] = False,
    where: _Where = (),
    sort: _Sort = (),
    limit: _Limit = None,
    count: _Count = False,
    format: _Format = None,
) -> Reply:
    """Start here. Answer a task with a site's data: by its known routes, or by one visit in a browser, which learns
    the site for next time. When unsure it declines, and suggests calls for `execute`. A write is not sent: it pauses
    for approval."""
    request = RunRequest(
        task=task, target_url=url or None, input=inputs, select=select, max_characters=RESULT_CHARACTERS
    )
    request = replace(request, fresh=fresh, browser=browser, trim=not full)
    return Start(replace(request, where=where, sort=sort, limit=limit, count=count, format=format), may_write=False)


@tool(hints(destructive=True, open_world=True), gives=_REPORT)
def execute(
    principal: Principal,
    route: RouteName,
    inputs: _Inputs = {},  # noqa: B006
    select: Select = (),
    all_pages: Annotated[bool, Meta(description="Follow a list to its end.")] = False,
    approve: Approve = False,
    idempotency_key: Annotated[str, Meta(description="The same call with the same key runs only once.")] = "",
    where: _Where = (),
    sort: _Sort = (),
    limit: _Limit = None,
    count: _Count = False,
    format: _Format = None,
) -> Reply:
    """Call one route, with the user's saved login. If an input, a login or an approval is missing, the call pauses
    with questions for `resume`. A write that is not approved shows its request, and sends nothing."""
    request = RunRequest(
        capability=route,
        input=inputs,
        select=select,
        all_pages=all_pages,
        approve=approve,
        idempotency_key=idempotency_key or None,
        max_characters=RESULT_CHARACTERS,
    )
    request = replace(request, where=where, sort=sort, limit=limit, count=count, format=format)
    return Start(request, route_named(principal.workspace, route))


@tool(hints(destructive=True, open_world=True), gives=_REPORT)
def resume(
    principal: Principal,
    run_id: Annotated[str, Meta(max_length=100)],
    answers: Annotated[dict[str, Json], Meta(description="By the names of the questions.")] = {},  # noqa: B006
    cancel: Annotated[bool, Meta(description="End the run instead.")] = False,
) -> Reply:
    """Answer the questions of a paused call or, without answers, wait for one that is still at work.
    Answer `approval` with true only once the user has agreed, and `login` with true once they have signed in."""
    return report(cancel_run(principal, run_id)) if cancel else Resumption(run_id, answers)


@tool(hints())
def feedback(principal: Principal, route: RouteName, good: bool) -> dict[str, Json]:
    """Say whether a route gave the right answer. `get` stops choosing one that keeps being wrong."""
    stats = give_feedback(principal.workspace, route_named(principal.workspace, route).route, good=good)
    return {"reliability": stats.reliability, "usable": stats.usable}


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
        "command": run.command,
        "how": run.routing_explanation,
        "trimmed": run.trimmed and _TRIMMED,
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
