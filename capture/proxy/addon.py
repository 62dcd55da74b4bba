"""The mitmproxy addon. Bodies stream through it, and a recorder gets a capped copy once they have."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from mitmproxy import http

from trodden.capture.flows import exchange_from_flow
from trodden.capture.recorder import Recorder
from trodden.model.exchange import MAX_BODY_BYTES

EVENT_STREAM_SECONDS = 3
"""An event stream may never end, so only its beginning is kept."""


class Tee:
    def __init__(self) -> None:
        self.chunks: list[bytes] = []
        self.size = 0
        self.limit = MAX_BODY_BYTES

    def __call__(self, chunk: bytes) -> bytes:
        if self.size < self.limit:
            self.chunks.append(chunk)
        self.size += len(chunk)
        return chunk

    def take(self) -> bytes:
        kept, self.chunks, self.limit = b"".join(self.chunks), [], 0
        return kept


@dataclass
class _Watched:
    flow: http.HTTPFlow
    recorder: Recorder
    sent: Tee = field(default_factory=Tee)
    received: Tee = field(default_factory=Tee)


class RecordingAddon:
    """Records a flow only if `recorder_for` gives it a recorder, and that one covers it."""

    def __init__(self, recorder_for: Callable[[http.HTTPFlow], Recorder | None]) -> None:
        self._recorder_for = recorder_for
        self._watched: dict[str, _Watched] = {}
        self._seen_urls: set[int] = set()

    def requestheaders(self, flow: http.HTTPFlow) -> None:
        if flow.response or not (recorder := self._recorder_for(flow)):
            return
        request = flow.request
        navigates = is_navigation(request)
        if navigates:
            recorder.note_navigation()
        named = () if navigates else (request.headers.get("referer", ""), request.headers.get("origin", ""))
        if any(map(recorder.covers, (request.pretty_url, *named))):
            self._watched[flow.id] = watched = _Watched(flow, recorder)
            request.stream = watched.sent
            self._insist_on_a_body(request, recorder)

    def responseheaders(self, flow: http.HTTPFlow) -> None:
        if flow.response and (watched := self._watched.get(flow.id)):
            flow.response.stream = watched.received
            if flow.response.headers.get("content-type", "").startswith("text/event-stream"):
                asyncio.get_running_loop().call_later(EVENT_STREAM_SECONDS, self._hand_over, flow.id)

    def response(self, flow: http.HTTPFlow) -> None:
        self._hand_over(flow.id, complete=True)

    def error(self, flow: http.HTTPFlow) -> None:
        self._hand_over(flow.id)

    def done(self) -> None:
        for flow_id in list(self._watched):
            self._hand_over(flow_id)

    def _insist_on_a_body(self, request: http.Request, recorder: Recorder) -> None:
        """Drop a request's validators until the recorder has that body, since a 304 teaches nothing."""
        key = hash((recorder, request.url))
        if request.method == "GET" and key not in self._seen_urls:
            self._seen_urls.add(key)
            request.anticache()

    def _hand_over(self, flow_id: str, *, complete: bool = False) -> None:
        if watched := self._watched.pop(flow_id, None):
            sent, received = watched.sent.take(), watched.received.take()
            truncated = watched.flow.response is not None and (not complete or watched.received.size > len(received))
            make_exchange = partial(exchange_from_flow, watched.flow, sent, received, truncated=truncated)
            watched.recorder.offer(make_exchange, len(sent) + len(received))


def is_navigation(request: http.Request) -> bool:
    """Whether it loads a whole tab. A link to another site has the page's Referer, but is none of its calls."""
    if destination := request.headers.get("sec-fetch-dest"):
        return bool(destination == "document")
    return "upgrade-insecure-requests" in request.headers
