"""What earlier tasks left behind: their answers, and the plans that gave them."""

from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from trodden.auth.accounts import account_for
from trodden.model.encoding import decode_json, encode_json
from trodden.replay.call import Call
from trodden.replay.result import Result
from trodden.store import route_stats
from trodden.store.cache import DAY, Cache
from trodden.store.preferences import load_settings
from trodden.store.workspace import Workspace
from trodden.tasks.planner import Hint

RESULTS = Cache[bytes]("result", bytes, DAY)
"""As JSON, so that numbers keep their digits. A write, a new capture or a new login empties it for the site."""

_PLANS = Cache[Hint]("recipe", Hint, 30 * DAY)


class Recalled(NamedTuple):
    hint: Hint
    is_recent: bool


def recall_result(workspace: Workspace, call: Call, site: str) -> Result | None:
    """The task's last answer, if the caller or the setting allows one of its age."""
    allowed = load_settings(workspace).result_max_age if call.options.max_age is None else call.options.max_age
    hit = RESULTS.get(workspace, site, _result_key(workspace, call, site)) if allowed else None
    if hit is None or hit.age_seconds > allowed:
        return None
    result: Result = decode_json(hit.value, Result)
    if result.route and not route_stats.of_route(workspace, site, result.route).usable:
        return None
    age = round(hit.age_seconds, 1)
    return replace(result, rung="result_cache", age_seconds=age, receipt=None, requests=0, transferred_bytes=0)


def recall_plan(workspace: Workspace, call: Call, site: str) -> Recalled | None:
    hit = _PLANS.get(workspace, site, _question(call))
    return Recalled(hit.value, hit.age_seconds < DAY) if hit else None


def remember(workspace: Workspace, call: Call, result: Result, hint: Hint | None) -> None:
    site = call.site or result.site
    if not site or result.rung in ("session", "result_cache") or not result.ok:
        return
    with workspace.transaction(durable=False):
        RESULTS.put(workspace, site, _result_key(workspace, call, site), encode_json(result))
        if hint and result.rung != "route_cache":
            _PLANS.put(workspace, site, _question(call), hint)


def _question(call: Call) -> str:
    return msgspec.json.encode([call.task.split(), call.url, call.inputs], order="sorted").decode()


def _result_key(workspace: Workspace, call: Call, site: str) -> str:
    options = call.options
    account = account_for(workspace, site, options.account) if options.transport.may_use_vault else None
    return repr((_question(call), options.all_pages and options.max_pages, options.trim, account))
