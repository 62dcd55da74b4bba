"""The MCP SDK's own client, on either transport."""

import json
import os
from contextlib import asynccontextmanager

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from testbed.cli import COMMAND


def over_stdio(*arguments, **options):
    command = StdioServerParameters(command=COMMAND[0], args=[*COMMAND[1:], "mcp", *arguments], env=dict(os.environ))
    return Client(command, **options)


@asynccontextmanager
async def over_http(daemon, path="/mcp", *, key=None, **options):
    headers = {"authorization": f"Bearer {key or daemon.key}"}
    async with (
        httpx2.AsyncClient(headers=headers, timeout=120, trust_env=False) as http,
        Client(streamable_http_client(daemon.url + path, http_client=http), **options) as client,
    ):
        yield client


async def call(client, tool, /, *, fails=False, **arguments):
    """The tool's answer, which must be the same as text and as structure."""
    result = await client.call_tool(tool, arguments)
    assert json.loads(result.content[0].text) == result.structured_content
    assert result.is_error == fails, result.structured_content
    return result.structured_content


async def tools_of(client):
    tools, cursor = {}, None
    while True:
        page = await client.list_tools(cursor=cursor)
        tools |= {tool.name: tool for tool in page.tools}
        if not (cursor := page.next_cursor):
            return tools
