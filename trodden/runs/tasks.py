"""From a task's words to a route."""

from typing import NamedTuple

from core.model.jsonpath import Json
from trodden.capabilities import title_of
from trodden.catalog import Located, capability_id, find_route
from trodden.principals import Principal
from trodden.ranking import rank_routes
from trodden.runs.orders import Order
from trodden.runs.views import RunError


class NoCapability(NamedTuple):
    error: RunError
    result: dict[str, Json]


def choose_route(principal: Principal, order: Order) -> Located | NoCapability:
    workspace = principal.workspace
    ranking = rank_routes(workspace, order.task or "", order.target_url, limit=5)
    near = [find_route(workspace, f"{match.route.site}/{match.route.id}") for match in ranking.matches]
    if ranking.fit != "none":
        return near[0]
    tools = [{"capability": capability_id(each), "title": title_of(each.route)} for each in near]
    error = RunError("no_capability", "Nothing that is known fits the task. Name a capability, or learn the site.")
    return NoCapability(error, {"next": {"tool": "learn"}, "suggestions": {"tools": tools}})
