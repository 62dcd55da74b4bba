"""Where a client finds the daemon's OAuth endpoints. They follow the name by which it called the daemon."""

import re

from fastapi import Request

from trodden.server.options import is_loopback

RESOURCE_METADATA = "/.well-known/oauth-protected-resource"
SERVER_METADATA = "/.well-known/oauth-authorization-server"

_MCP_PATH = re.compile(r"(/api)?/mcp|/api/v1/sites/[\w.:-]+/mcp", re.ASCII)


def public_origin(request: Request) -> str:
    """OAuth allows plain HTTP only on loopback. Beyond it, a reverse proxy is taken to speak TLS."""
    scheme = request.url.scheme if is_loopback(request.url.hostname or "") else "https"
    return f"{scheme}://{request.url.netloc.lower()}"


def resource_path(path: str) -> str:
    """Each MCP endpoint is a resource, and all of REST is one."""
    return path if _MCP_PATH.fullmatch(path) else ""


def resource_metadata_url(request: Request) -> str:
    return public_origin(request) + RESOURCE_METADATA + resource_path(request.scope["path"])
