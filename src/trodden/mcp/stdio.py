"""MCP on standard input and output, for the user at their own machine. It needs no daemon."""

from typing import Any

import anyio
from mcp.server import Server
from mcp.server.stdio import stdio_server

from trodden.mcp.learn_tools import learn_from_files
from trodden.mcp.servers import site_server, workspace_server
from trodden.service.principals import Principal
from trodden.service.runs.attempts import wind_down
from trodden.store.workspace import Workspace
from trodden.workers.embedded import EmbeddedWorkers

_GRACE_SECONDS = 15


def serve_stdio(workspace: Workspace, site: str | None = None) -> None:
    """Serve until standard input ends. A write that is on its way is given time to finish."""
    user = Principal(workspace)
    server = site_server(lambda _: user, lambda _: site) if site else workspace_server(lambda _: user, learn_from_files)
    with EmbeddedWorkers(workspace.store):
        try:
            anyio.run(_serve, server)
        finally:
            wind_down(workspace.store, _GRACE_SECONDS)


async def _serve(server: Server[Any]) -> None:
    async with stdio_server() as (requests, answers):
        await server.run(requests, answers, server.create_initialization_options())
