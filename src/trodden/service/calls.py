"""Making a call. The command line, REST, MCP and the dashboard all come through `perform` or `stream`."""

import dataclasses
from collections.abc import Generator
from functools import partial

from msgspec.structs import replace

from trodden.engine.jsonpath import EACH_ITEM, Json, values_at
from trodden.engine.query import RowQuery
from trodden.engine.recipe import Recipe
from trodden.replay.call import Call
from trodden.replay.execute import execute, execute_for_rows
from trodden.replay.listing import KeptRows, RowStream, list_path
from trodden.replay.result import Result
from trodden.sites.catalog import find_route
from trodden.store.workspace import Workspace

_MAY_BE_A_PART = "No learned route answered, so the list may have more pages. Learn the site to get all of it."


def perform(workspace: Workspace, call: Call) -> Result:
    """Call a route, answer a task or fetch a URL. Raises BadInput for what cannot be sent."""
    if call.options.rows:
        return RowStream(_rows(workspace, call, is_streamed=False)).gathered()
    result = _once(workspace, call)
    return _once(workspace, call) if _imported_a_login(workspace, call, result) else result


def stream(workspace: Workspace, call: Call) -> RowStream:
    """The rows of a read's or a task's whole list: all, or those that `options.rows` keeps.

    Nothing is sent until it is iterated over, which raises BadInput for what cannot be sent and for an unknown field.
    """
    options = dataclasses.replace(call.options, rows=call.options.rows or RowQuery())
    return RowStream(_rows(workspace, dataclasses.replace(call, options=options), is_streamed=True))


def _rows(workspace: Workspace, call: Call, *, is_streamed: bool) -> Generator[Json, None, Result]:
    if not call.route:
        return (yield from _rows_of_answer(workspace, call))
    fetch_rows = partial(execute_for_rows, workspace, call.route, call.inputs, call.options, is_streamed=is_streamed)
    result = yield from fetch_rows()
    return (yield from fetch_rows()) if not result.pages and _imported_a_login(workspace, call, result) else result


def _rows_of_answer(workspace: Workspace, call: Call) -> Generator[Json, None, Result]:
    """A task's answer is judged whole, so its rows come only once all of them are here."""
    options = call.options
    whole = dataclasses.replace(options, rows=None, select=(), trim=False, all_pages=True, max_pages=options.page_bound)
    result = perform(workspace, dataclasses.replace(call, options=whole))
    if not result.ok and not result.pages:
        return result
    located = find_route(workspace, f"{result.site}/{result.route}") if result.route else None
    recipe = located.site.map.recipes[located.route.id] if located else Recipe(id="", origin="", path="")
    path = list_path(recipe, result.data)
    rows = [result.data] if path is None else values_at(result.data, (*path, EACH_ITEM))
    yield from (kept := KeptRows(rows, path or (), call.options))
    doubt = (_MAY_BE_A_PART,) if result.complete is None and path is not None else ()
    return kept.told_in(replace(result, warnings=(*result.warnings, *doubt)))


def _imported_a_login(workspace: Workspace, call: Call, result: Result) -> bool:
    """Import the browser's cookies for a call that lacked a login, if allowed. Returns whether to call again."""
    if result.status != "sign_in_required" or not call.options.import_cookies or call.options.account:
        return False
    if call.route and not call.route.site.trusted:
        return False
    from trodden.auth.browser_cookies import imported_by_setting  # Here, because few calls get this far.

    return bool(imported_by_setting(workspace, result.site)) and (not call.route or call.route.route.role == "read")


def _once(workspace: Workspace, call: Call) -> Result:
    if call.route:
        return execute(workspace, call.route, call.inputs, call.options)
    # These are imported here, so that calling a route does not pay for them.
    if call.task or not call.url:
        from trodden.tasks.ladder import answer_task

        return answer_task(workspace, call)
    from trodden.replay.fetch import fetch

    result, page = fetch(workspace, call.url, call.options)
    if page is None:
        return result
    from trodden.capture.markdown import markdown_of

    return replace(result, data=markdown_of(page.html, page.url))
