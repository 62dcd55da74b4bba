"""Making a call. The command line, REST, MCP and the dashboard all come through `perform`."""

from msgspec.structs import replace

from trodden.replay.call import Call
from trodden.replay.execute import execute
from trodden.replay.result import Result
from trodden.store.workspace import Workspace


def perform(workspace: Workspace, call: Call) -> Result:
    """Call a route, answer a task or fetch a URL. Raises BadInput for what cannot be sent."""
    result = _once(workspace, call)
    if (
        result.status == "sign_in_required"
        and call.options.import_cookies
        and (not call.route or call.route.site.trusted)
    ):
        from trodden.auth.browser_cookies import imported_by_setting  # Here, because few calls get this far.

        if imported_by_setting(workspace, result.site) and (not call.route or call.route.route.role == "read"):
            return _once(workspace, call)
    return result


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
