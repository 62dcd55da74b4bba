"""The recording addon for a browser that explores by itself: it stays on the site, and changes nothing there."""

from typing import Literal

from mitmproxy import http
from msgspec.structs import replace

from trodden.capture.flows import exchange_from_flow
from trodden.capture.proxy.addon import RecordingAddon, is_navigation
from trodden.capture.proxy.server import HELD
from trodden.capture.recorder import Recorder
from trodden.indexer.roles.requests import may_change

type Phase = Literal["first page", "later page", "acting"]

_CODE = (".js", ".mjs", ".css")


class ReadOnlyAddon(RecordingAddon):
    """It sits in the proxy because only there does every redirect, frame, worker and socket pass."""

    def __init__(self, recorder: Recorder) -> None:
        super().__init__(lambda _: recorder)
        self.phase: Phase = "first page"
        self.refused = 0
        self.way_out = ""
        """The latest address on another site to which the browser was not let go."""
        self._recorder = recorder

    def requestheaders(self, flow: http.HTTPFlow) -> None:
        flow.metadata[HELD] = True  # Only its body tells a GraphQL query from a mutation.

    def request(self, flow: http.HTTPFlow) -> None:
        request = flow.request
        # Refused first, since mitmproxy lets a flow pass if its hook fails. After a 204, a tab keeps its page.
        flow.response = http.Response.make(204 if is_navigation(request) else 405)
        if is_navigation(request) and not self._recorder.covers(request.pretty_url):
            self.way_out = request.pretty_url
        elif not self._passes(flow):
            self.refused += 1
        else:
            flow.response = None
            super().requestheaders(flow)
            if callable(tee := request.stream):
                tee(request.raw_content or b"")

    def websocket_message(self, flow: http.HTTPFlow) -> None:
        if self.phase == "acting" and flow.websocket and flow.websocket.messages[-1].from_client:
            flow.websocket.messages[-1].drop()

    def _passes(self, flow: http.HTTPFlow) -> bool:
        method, path = flow.request.method, flow.request.path.partition("?")[0]
        # A chunk is named for what its code does: `DeleteDialog.js`.
        if self.phase == "first page" or method == "OPTIONS" or (method == "GET" and path.endswith(_CODE)):
            return True
        exchange = exchange_from_flow(flow, flow.request.raw_content or b"", b"")
        if self.phase == "later page" and method == "POST":
            # A page may need one to load, as for its token. Judged as a safe method, it fails only on a sign of change.
            exchange = replace(exchange, method="QUERY")
        return not may_change(exchange)
