"""The tool that tells an agent what state trodden and the workspace are in."""

from trodden.auth.accounts import list_accounts
from trodden.engine.jsonpath import Json
from trodden.learn.sessions import client
from trodden.learn.sessions.address import SessionAddress
from trodden.mcp.tools import hints, tool
from trodden.service.health import check_health
from trodden.service.principals import Principal
from trodden.store.runs import usage_of


@tool(hints(read_only=True))
def status(principal: Principal) -> dict[str, Json]:
    """Show whether trodden is healthy, the month's usage, the open browser sessions, and the accounts that it has
    for each site. It shows no secret."""
    workspace = principal.workspace
    health = check_health(workspace.store, wants_browser=principal.policy.may_browse)
    sessions = client.sessions(SessionAddress(workspace.environment, workspace.name))
    return {
        "workspace": workspace.name,
        "health": health.status,
        "problems": {check.name: check.state for check in health.checks if check.state != "ok"},
        "usage": usage_of(workspace),
        "sessions": [{"name": each.name, "kind": each.kind, "sites": each.sites} for each in sessions],
        "accounts": list_accounts(workspace),
    }
