"""Posting a watch's reports to its webhook, in order and at least once."""

import base64
import time
from urllib.parse import unquote, urlsplit

from msgspec.structs import asdict, replace

from trodden.engine.errors import CallError
from trodden.engine.http import Headers, Request
from trodden.model.encoding import encode_json
from trodden.replay.call import CallOptions
from trodden.replay.transport import with_user_agent
from trodden.service.watches.keeping import keep, load
from trodden.service.watches.model import Report, Watch
from trodden.store import watches
from trodden.store.workspace import Workspace

WEBHOOK_SECONDS = 15


def deliver(workspace: Workspace, watch: Watch, options: CallOptions) -> None:
    """Post the reports that wait. One that is not taken, and those after it, wait for the next check."""
    error = ""
    for report in watches.undelivered_reports(workspace, watch.id, Report):
        if error := _post(_request(workspace, watch, report, options), options):
            break
        watches.mark_delivered(workspace, watch.id, report.number)
    with workspace.transaction():
        if (current := load(workspace, watch.id)) and current.webhook_error != error:
            keep(workspace, replace(current, webhook_error=error))


def _post(request: Request, options: CallOptions) -> str:
    """Why it was not taken, if it was not. A redirect is not followed."""
    try:
        status = options.transport.send(request, time.monotonic() + WEBHOOK_SECONDS).status
    except CallError as error:
        return f"The webhook was not reached ({error.problem.code})."
    return "" if 200 <= status < 300 else f"The webhook answered {status}."


def _request(workspace: Workspace, watch: Watch, report: Report, options: CallOptions) -> Request:
    # Chat services show `text`. It holds nothing that the site wrote, which could mention or link to anyone.
    about = {"text": f"{watch.name} on {watch.site}: {report.summary}", "name": watch.name, "site": watch.site}
    body = encode_json(about | asdict(report))
    signed = _signature(workspace, f"{watch.id}_{report.number}", body)
    headers = (("content-type", "application/json"), *signed, *_basic_login(watch.webhook))
    request = Request(
        method="POST", url=watch.webhook, headers=headers, body=body, repeatable=False, public_only=options.public_only
    )
    return with_user_agent(request)


def _signature(workspace: Workspace, message_id: str, body: bytes) -> Headers:
    """The headers of Standard Webhooks, with its Ed25519 scheme."""
    moment = str(int(time.time()))
    signature = base64.b64encode(workspace.sign(f"{message_id}.{moment}.".encode() + body)).decode()
    return ("webhook-id", message_id), ("webhook-timestamp", moment), ("webhook-signature", f"v1a,{signature}")


def _basic_login(url: str) -> Headers:
    parts = urlsplit(url)
    login = f"{unquote(parts.username or '')}:{unquote(parts.password or '')}"
    return (("authorization", f"Basic {base64.b64encode(login.encode()).decode()}"),) if parts.username else ()
