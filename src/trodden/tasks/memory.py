"""What earlier tasks left behind: their answers, and the routes that gave them."""

from contextlib import suppress
from typing import NamedTuple

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from trodden.model.errors import NotFound
from trodden.replay.records.results import RESULTS, Result
from trodden.sites.catalog import Located, find_route
from trodden.store import vault
from trodden.store.cache import DAY, Cache
from trodden.store.workspace import Workspace
from trodden.tasks.routes import Choice, choice_of, is_usable
from trodden.tasks.task import Answer, Task

ROUTE_SECONDS = DAY
"""For so long a task's route is called without a second thought. After that it is a recipe, and has to race."""


class _Recipe(Struct, frozen=True):
    route: str


_RECIPES = Cache[_Recipe]("recipe", _Recipe, 30 * DAY)


class Recalled(NamedTuple):
    choice: Choice
    is_recent: bool


def recall_result(workspace: Workspace, task: Task, site: str) -> Answer | None:
    hit = RESULTS.get(workspace, site, _result_key(workspace, task, site))
    if hit is None or ((route := hit.value.outcome.route) and not _usable(workspace, site, route)):
        return None
    outcome = replace(hit.value.outcome, receipt=None, requests=0, milliseconds=0, transferred_bytes=0)
    age = round(hit.age_seconds, 1)
    return Answer(outcome=outcome, rung="result_cache", site=site, inputs=hit.value.inputs, age_seconds=age)


def recall_route(workspace: Workspace, task: Task, site: str) -> Recalled | None:
    hit = _RECIPES.get(workspace, site, _question(task))
    located = hit and _usable(workspace, site, hit.value.route)
    return Recalled(choice_of(located, task), hit.age_seconds < ROUTE_SECONDS) if hit and located else None


def remember(workspace: Workspace, task: Task, answer: Answer) -> None:
    site = task.site or answer.site
    if not site or answer.rung in ("session", "result_cache") or not answer.outcome.ok:
        return
    with workspace.transaction():
        RESULTS.put(workspace, site, _result_key(workspace, task, site), Result(answer.outcome, answer.inputs))
        if answer.outcome.route and answer.rung != "route_cache":
            _RECIPES.put(workspace, site, _question(task), _Recipe(answer.outcome.route))


def _usable(workspace: Workspace, site: str, route_id: str) -> Located | None:
    with suppress(NotFound):
        located = find_route(workspace, f"{site}/{route_id}")
        return located if is_usable(workspace, located) else None
    return None


def _question(task: Task) -> str:
    return msgspec.json.encode([task.words.split(), task.url, task.inputs], order="sorted").decode()


def _result_key(workspace: Workspace, task: Task, site: str) -> str:
    """It holds the user's name, and not their session, which a site may change with every answer."""
    terms = task.terms
    secrets = vault.of_site(workspace, site) if terms.sender.may_use_vault else []
    users = [secret.value for secret in secrets if secret.kind == "username"]
    return repr((_question(task), terms.all_pages and terms.max_pages, terms.sender.may_use_vault, users))
