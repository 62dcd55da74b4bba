"""What earlier tasks left behind: their answers, and the routes that gave them."""

from contextlib import suppress
from typing import NamedTuple

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from trodden.auth.accounts import account_for
from trodden.model.encoding import decode_json, encode_json
from trodden.model.errors import NotFound
from trodden.replay.call import Call
from trodden.replay.result import Result
from trodden.sites.catalog import Located, find_route
from trodden.store.cache import DAY, Cache
from trodden.store.preferences import load_settings
from trodden.store.workspace import Workspace
from trodden.tasks.routes import Choice, choice_of, is_usable

ROUTE_SECONDS = DAY
"""For so long a task's route is called without a second thought. After that it has to race."""

RESULTS = Cache[bytes]("result", bytes, DAY)
"""As JSON, so that numbers keep their digits. A write, a new capture or a new login empties it for the site."""


class _Remembered(Struct, frozen=True):
    route: str


_ROUTES = Cache[_Remembered]("recipe", _Remembered, 30 * DAY)


class Recalled(NamedTuple):
    choice: Choice
    is_recent: bool


def recall_result(workspace: Workspace, call: Call, site: str) -> Result | None:
    """The task's last answer, if the caller or the setting allows one of its age."""
    allowed = load_settings(workspace).result_max_age if call.options.max_age is None else call.options.max_age
    hit = RESULTS.get(workspace, site, _result_key(workspace, call, site)) if allowed else None
    if hit is None or hit.age_seconds > allowed:
        return None
    result: Result = decode_json(hit.value, Result)
    if result.route and not _usable(workspace, site, result.route):
        return None
    age = round(hit.age_seconds, 1)
    return replace(result, rung="result_cache", age_seconds=age, receipt=None, requests=0, transferred_bytes=0)


def recall_route(workspace: Workspace, call: Call, site: str) -> Recalled | None:
    hit = _ROUTES.get(workspace, site, _question(call))
    located = hit and _usable(workspace, site, hit.value.route)
    return Recalled(choice_of(located, call), hit.age_seconds < ROUTE_SECONDS) if hit and located else None


def remember(workspace: Workspace, call: Call, result: Result) -> None:
    site = call.site or result.site
    if not site or result.rung in ("session", "result_cache") or not result.ok:
        return
    with workspace.transaction():
        RESULTS.put(workspace, site, _result_key(workspace, call, site), encode_json(result))
        if result.route and result.rung != "route_cache":
            _ROUTES.put(workspace, site, _question(call), _Remembered(result.route))


def _usable(workspace: Workspace, site: str, route_id: str) -> Located | None:
    with suppress(NotFound):
        located = find_route(workspace, f"{site}/{route_id}")
        return located if is_usable(workspace, located) else None
    return None


def _question(call: Call) -> str:
    return msgspec.json.encode([call.task.split(), call.url, call.inputs], order="sorted").decode()


def _result_key(workspace: Workspace, call: Call, site: str) -> str:
    options = call.options
    account = account_for(workspace, site, options.account) if options.transport.may_use_vault else None
    return repr((_question(call), options.all_pages and options.max_pages, account))
