"""Client egress: the caller sends a run's requests, and posts the responses. An egress goes by its run's id."""

import base64
import time
from typing import Annotated, Literal

from msgspec import Meta, Struct

from trodden.engine.errors import AnswerLost
from trodden.engine.http import Headers, Response
from trodden.model.errors import BadInput, Conflict, NotAllowed, NotFound, TooLarge
from trodden.replay.preview import curl_line
from trodden.service.principals import Principal
from trodden.service.runs.attempts import Attempt, attempt_at
from trodden.service.runs.lifecycle import cancel_run, get_run
from trodden.service.runs.records import load_record
from trodden.service.runs.transports import PendingRequest
from trodden.service.runs.views import Run

MAX_BODY_MEGABYTES = 10

_WAIT_SECONDS = 10
_REPEAT_SECONDS = 1
"""Before requests that were handed out already are listed again. A client asks again with no pause."""


class NotAwaited(Conflict):
    code = "not_awaited"


class Outbound(Struct, frozen=True, kw_only=True, omit_defaults=True, rename="camel"):
    id: str
    method: str
    url: str
    headers: dict[str, str]
    redirect: Literal["manual"]
    curl: str
    body: str | None = None
    body_encoding: Literal["text", "base64"] | None = None


class Step(Struct, frozen=True, kw_only=True, rename="camel"):
    status: Literal["egress_required", "waiting_for_client"]
    egress_id: str
    requests: list[Outbound]


class Inbound(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, rename="camel"):
    """A response that the caller got. Its body is no longer compressed, whatever the headers say."""

    status: Annotated[int, Meta(ge=100, le=999)]
    headers: list[tuple[str, str]] | dict[str, str | list[str]] = []
    body: str = ""
    body_encoding: Literal["text", "base64"] = "text"
    url: str = ""


class Report(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, rename="camel"):
    """A `response`, or the `error` that the request met."""

    request_id: str
    response: Inbound | None = None
    error: str | None = None


def step_of(principal: Principal, run: Run) -> Step | Run:
    """What its caller is to be told: the requests to send, if the run waits for any."""
    attempt = attempt_at(principal.workspace, run.run_id)
    if run.status == "working" and attempt and attempt.record.request.egress == "client":
        return _handed_out(attempt) if attempt.principal.id == principal.id else run
    return run


def next_step(principal: Principal, egress_id: str) -> Step | Run:
    """Wait for a request to hand out, or for the run to end or pause."""
    if attempt := _attempt(principal, egress_id):
        pending = attempt.client.pending
        seconds = _REPEAT_SECONDS if pending else _WAIT_SECONDS
        attempt.wait(seconds, until=lambda: any(not awaited.handed_out for awaited in pending.values()))
    if (run := get_run(principal, egress_id)).status != "working":
        return run
    if attempt is None:
        time.sleep(_REPEAT_SECONDS)
    return _handed_out(attempt) if attempt else Step(status="waiting_for_client", egress_id=egress_id, requests=[])


def take_report(principal: Principal, egress_id: str, report: Report) -> Step | Run:
    if (report.response is None) == (report.error is None):
        raise BadInput("Give a `response` or an `error`, and not both.")
    attempt = _attempt(principal, egress_id)
    if attempt is None or not _settle(attempt, report):
        raise NotAwaited("That request is no longer awaited. GET this egress for the ones that are.")
    return next_step(principal, egress_id)


def close(principal: Principal, egress_id: str) -> None:
    _attempt(principal, egress_id)
    cancel_run(principal, egress_id)


def _attempt(principal: Principal, egress_id: str) -> Attempt | None:
    if load_record(principal.workspace, egress_id).request.egress != "client":
        raise NotFound("That run has no egress. Start one with `egress` set to `client`.")
    get_run(principal, egress_id)  # It takes up one that a crash left.
    attempt = attempt_at(principal.workspace, egress_id)
    if attempt and attempt.principal.id != principal.id:
        raise NotAllowed("A run's requests are handed only to the key that set it going.")
    return attempt


def _settle(attempt: Attempt, report: Report) -> bool:
    with attempt.changed:
        awaited = attempt.client.pending.get(report.request_id)
        if awaited is None:
            return False
        lost = AnswerLost("connection_lost", "The caller could not get the site's response.")
        awaited.ending = _response(awaited, report.response) if report.response else lost
        del attempt.client.pending[awaited.id]
        attempt.changed.notify_all()
    return True


def _handed_out(attempt: Attempt) -> Step:
    with attempt.changed:
        pending = list(attempt.client.pending.values())
        for awaited in pending:
            awaited.handed_out = True
    requests, egress_id = [*map(_outbound, pending)], attempt.record.run.run_id
    return Step(status="egress_required" if pending else "waiting_for_client", egress_id=egress_id, requests=requests)


def _outbound(awaited: PendingRequest) -> Outbound:
    request = awaited.request
    text = request.body.decode(errors="replace")
    is_text = text.encode() == request.body
    return Outbound(
        id=awaited.id,
        method=request.method,
        url=request.url,
        headers=dict(request.headers),
        redirect="manual",
        curl=curl_line(request),
        body=(text if is_text else base64.b64encode(request.body).decode()) or None,
        body_encoding=("text" if is_text else "base64") if request.body else None,
    )


def _response(awaited: PendingRequest, inbound: Inbound) -> Response:
    try:
        body = base64.b64decode(inbound.body) if inbound.body_encoding == "base64" else inbound.body.encode()
    except ValueError:
        raise BadInput("The response's body is not base64. Encode it, or set `bodyEncoding` to `text`.") from None
    if len(body) > MAX_BODY_MEGABYTES * 2**20:
        raise TooLarge(f"A response's body may have {MAX_BODY_MEGABYTES} MB. Post an `error` for this request.")
    return Response(url=awaited.request.url, status=inbound.status, headers=_headers(inbound), body=body)


def _headers(inbound: Inbound) -> Headers:
    given = inbound.headers.items() if isinstance(inbound.headers, dict) else inbound.headers
    return tuple(
        (name.lower(), each) for name, value in given for each in ([value] if isinstance(value, str) else value)
    )
