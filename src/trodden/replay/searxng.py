"""Asking the search engine that `searxng_url` names."""

from urllib.parse import urlencode

import msgspec
from msgspec import Struct

from trodden.engine.errors import CallError
from trodden.engine.http import Request
from trodden.model.urls import host_of
from trodden.replay.transport import DirectTransport
from trodden.store.preferences import load_settings
from trodden.store.workspace import Workspace


class WebResult(Struct, frozen=True):
    url: str
    title: str = ""
    content: str | None = None


class _Answer(Struct, frozen=True):
    results: list[WebResult]


def search_the_web(workspace: Workspace, words: str, site: str, deadline: float) -> list[WebResult] | None:
    """Search one site, or all if `site` is empty. None where there is no engine. Raises CallError."""
    engine = "" if workspace.environment.local_only else load_settings(workspace).searxng_url
    if not engine:
        return None
    query = f"{words} site:{host_of(site)}" if site else words
    request = Request(method="GET", url=f"{engine}/search?{urlencode({'q': query, 'format': 'json'})}")
    try:
        return msgspec.json.decode(DirectTransport().send(request, deadline).body, type=_Answer).results
    except (CallError, msgspec.DecodeError):
        raise CallError("unreachable", "The search engine at searxng_url gave no JSON.") from None
