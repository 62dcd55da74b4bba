"""The answer to a read or a task: showing it, narrowing its rows, downloading them and watching them."""

from typing import NamedTuple

from fastapi import Request, Response
from msgspec.structs import replace

from trodden.engine.formats import Format, format_rows
from trodden.engine.jsonpath import EACH_ITEM, Json, values_at
from trodden.engine.recipe import Recipe
from trodden.model.errors import Conflict, NotFound, TooLarge
from trodden.model.route import Route
from trodden.replay.listing import list_path
from trodden.server.dashboard.forms import Form, prefixed
from trodden.server.dashboard.rendering import attachment, page_router, see
from trodden.server.dashboard.sessions import Asked, Session, SignedIn
from trodden.server.dashboard.tables import Table, table_of
from trodden.service.principals import Principal
from trodden.service.runs.attempts import SECONDS
from trodden.service.runs.lifecycle import get_run, start_run
from trodden.service.runs.requests import MOST_CHARACTERS, RunRequest
from trodden.service.runs.views import Run
from trodden.service.tools import locate
from trodden.service.watches.keeping import list_watches, save_watch
from trodden.service.watches.model import Subject
from trodden.sites.catalog import Located

_CHARACTERS_SHOWN = 1_000_000
_FIRST_WAIT_SECONDS = 3
_MEDIA_TYPES = {"csv": "text/csv", "json": "application/json"}
_TOO_LONG = "The list is too long for the dashboard. `trodden execute --format csv` streams a list of any length."

router = page_router()


class Answer(NamedTuple):
    request: RunRequest
    run: Run
    located: Located | None
    table: Table | None
    """None unless the answer is a list."""
    nearest: list[Route]
    """Of a task that was declined."""


def send(request: Request, principal: Principal, run_request: RunRequest, page: str) -> Response:
    """Start a run that approves no write, and go to the page that shows its answer."""
    run_request = replace(run_request, interaction_mode="unattended", max_characters=_CHARACTERS_SHOWN)
    run = start_run(principal, run_request, wait=_FIRST_WAIT_SECONDS)
    _session(request).remember(run.run_id, Asked(run_request, page))
    return see(f"{page}?run={run.run_id}")


def answer_of(request: Request, principal: Principal, run_id: str) -> Answer | None:
    """The answer of a run that this session started."""
    if (asked := _session(request).asked.get(run_id)) is None:
        return None
    run = get_run(principal, run_id)
    located = locate(principal.workspace, run.capability_id) if run.capability_id else None
    rows = _rows(run, located) if run.status == "succeeded" or run.truncated else None
    offered = values_at(run.result, ("suggestions", "tools", EACH_ITEM, "capability")) if not located else ()
    nearest = [locate(principal.workspace, each).route for each in offered] if run.error else []
    return Answer(asked.request, run, located, None if rows is None else table_of(rows), nearest)


@router.post("/ui/runs/{run_id}/query")
def query_rows(request: Request, principal: SignedIn, form: Form, run_id: str) -> Response:
    run_request, page = _asked(request, run_id)
    where = tuple(filter(str.strip, prefixed(form, "where.").values()))
    return send(request, principal, replace(run_request, where=where, sort=form.get("sort") or (), format="json"), page)


@router.post("/ui/runs/{run_id}/download")
def download_rows(request: Request, principal: SignedIn, form: Form, run_id: str) -> Response:
    """Fetch the whole list. A part of it is refused, since a file cannot say that it is one."""
    run_request = replace(_asked(request, run_id).request, format="json", max_characters=MOST_CHARACTERS)
    run = start_run(principal, run_request, wait=SECONDS["server"])
    if run.error:
        raise Conflict(run.error.message)
    if run.truncated or run.result is None:
        raise TooLarge(_TOO_LONG)
    name = (run.capability_id or "rows").rpartition(".")[2]
    kind: Format = "csv" if form.get("format") == "csv" else "json"
    return attachment("".join(format_rows(run.result["items"], kind)), f"{name}.{kind}", _MEDIA_TYPES[kind])


@router.post("/ui/runs/{run_id}/watch")
def watch_rows(request: Request, principal: SignedIn, form: Form, run_id: str) -> Response:
    run_request = _asked(request, run_id).request
    subject = Subject(
        route=run_request.capability or "",
        task=run_request.task or "",
        url=run_request.target_url or "",
        inputs=run_request.input,
        where=tuple(run_request.where),
    )
    name = form.get("name", "").strip()
    if name and any(each.name == name for each in list_watches(principal.workspace)):
        raise Conflict("There is a watch of that name already. Give this one another.")
    watch = save_watch(principal, name, subject, form.get("every", ""))
    return see(f"/ui/watches/{watch.id}")


def _rows(run: Run, located: Located | None) -> list[Json] | None:
    if run.result is None or run.result.keys() == {"value"}:
        return None
    if run.result.keys() == {"items"} and isinstance(run.result["items"], list):
        return run.result["items"]
    recipe = located.site.map.recipes[located.route.id] if located else Recipe(id="", origin="", path="")
    path = list_path(recipe, run.result)
    return None if path is None else list(values_at(run.result, (*path, EACH_ITEM)))


def _asked(request: Request, run_id: str) -> Asked:
    if asked := _session(request).asked.get(run_id):
        return asked
    raise NotFound("This answer is from an earlier session. Ask again.")


def _session(request: Request) -> Session:
    session: Session = request.state.session
    return session
