"""Where a client finds the daemon's OAuth endpoints. They follow the name by which it called the daemon."""

import re

from fastapi import Request

from trodden.server.options import is_loopback

RESOURCE_METADATA = "/.well-known/oauth-protected-resource"
SERVER_METADATA = "/.well-known/oauth-authorization-server"

_MCP_PATH = re.compile(r"(/api)?/mcp|/api/v1/sites/[\w.:-]+/mcp", re.ASCII)


def public_origin(request: Request) -> str:
    """The daemon's origin as the client sees it. Beyond loopback that is HTTPS, which OAuth requires."""
    scheme = request.url.scheme if is_loopback(request.url.hostname or "") else "https"
    return f"{scheme}://{request.url.netloc.lower()}"


def resource_path(path: str) -> str:
    """The OAuth resource that a path belongs to: an MCP endpoint's own, or the empty one for REST."""
    return path if _MCP_PATH.fullmatch(path) else ""


def resource_metadata_url(request: Request) -> str:
    return public_origin(request) + RESOURCE_METADATA + resource_path(request.scope["path"])
