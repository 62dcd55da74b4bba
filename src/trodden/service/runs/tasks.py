"""A run that was given words instead of a capability."""

from trodden.learn.sessions.client import page_url
from trodden.model.jsonpath import Json
from trodden.replay.terms import Terms
from trodden.service.capabilities import title_of
from trodden.service.principals import Principal
from trodden.service.runs.records import Record
from trodden.sites.catalog import capability_id, find_route
from trodden.tasks.ladder import answer_task
from trodden.tasks.task import Answer, Task


def climb(principal: Principal, record: Record, terms: Terms) -> Answer:
    """Notes on the run how it was answered, and pins the route if one was chosen."""
    order, run = record.order, record.run
    is_direct = order.egress == "server"
    is_bounded = order.allowed_destinations is not None or order.budget.max_operations is not None
    task = Task(
        words=order.task or "",
        url=page_url(order.target_url) if order.target_url else "",
        inputs=record.inputs,
        terms=terms,
        fresh=order.fresh,
        may_race=is_direct and not is_bounded,
        may_browse=is_direct and not is_bounded and principal.reach.may_browse,
    )
    answer = answer_task(principal.workspace, task)
    run.routing_explanation = [*answer.tried, *([_served_by(answer)] if answer.rung else ())]
    if answer.rung in ("browser", "session"):
        run.via = "rendered"
        run.cost.browser_ms = round(answer.milliseconds)
    if answer.outcome.route:
        record.pin(find_route(principal.workspace, f"{answer.site}/{answer.outcome.route}"))
        record.inputs = answer.inputs
    return answer


def suggestions(principal: Principal, record: Record, answer: Answer) -> dict[str, Json]:
    near = [find_route(principal.workspace, reference) for reference in answer.nearest]
    tools = [{"capability": capability_id(each), "title": title_of(each.route)} for each in near]
    url = {"url": record.order.target_url} if record.order.target_url else {}
    return {"next": {"tool": "learn", **url}, "suggestions": {"tools": tools}}


def _served_by(answer: Answer) -> str:
    age = "" if answer.age_seconds is None else f", {answer.age_seconds:.0f} s old"
    return f"{answer.rung}: answered in {answer.milliseconds:.0f} ms{age}."
