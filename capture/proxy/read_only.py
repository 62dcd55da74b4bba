"""The recording addon for a browser that explores by itself: it stays on the site, and changes nothing there."""

from collections.abc import Callable
from typing import Literal

from mitmproxy import http
from msgspec.structs import replace

from trodden.capture.flows import exchange_from_flow
from trodden.capture.proxy.addon import RecordingAddon, is_navigation
from trodden.capture.proxy.server import HELD
from trodden.capture.recorder import Recorder
from trodden.content.calls import calls_in
from trodden.indexer.roles.known import KnownRoutes
from trodden.indexer.roles.requests import has_an_id, may_change

type Phase = Literal["robots", "first page", "later page", "navigating", "pressing"]
"""The last two follow a click: on a control that is shown to be navigation, and on any other."""

_CODE = (".js", ".mjs", ".css")


class ReadOnlyAddon(RecordingAddon):
    """Refuses requests that may change something. Every redirect, frame, worker and socket passes the proxy."""

    def __init__(self, recorder: Recorder, known: KnownRoutes) -> None:
        super().__init__(lambda _: recorder)
        self.phase: Phase = "first page"
        self.refused = 0
        self.off_site_url = ""
        """The latest address on another site to which the browser was not let go."""
        self.allows: Callable[[str], bool] = lambda _: True
        """Whether robots.txt lets one of the site's addresses be asked for."""
        self._recorder, self._known = recorder, known

    def requestheaders(self, flow: http.HTTPFlow) -> None:
        flow.metadata[HELD] = True  # Only its body tells a GraphQL query from a mutation.

    def request(self, flow: http.HTTPFlow) -> None:
        request = flow.request
        # Refused first, since mitmproxy lets a flow pass if its hook fails. After a 204, a tab keeps its page.
        flow.response = http.Response.make(204 if is_navigation(request) else 405)
        if is_navigation(request) and not self._recorder.covers(request.pretty_url):
            self.off_site_url = request.pretty_url
        elif self.phase == "robots":
            flow.response = None
        elif (self._recorder.covers(request.pretty_url) and not self.allows(request.pretty_url)) or not self._passes(
            flow
        ):
            self.refused += 1
        else:
            flow.response = None
            super().requestheaders(flow)
            if callable(tee := request.stream):
                tee(request.raw_content or b"")

    def websocket_message(self, flow: http.HTTPFlow) -> None:
        if self.phase in ("navigating", "pressing") and flow.websocket and flow.websocket.messages[-1].from_client:
            flow.websocket.messages[-1].drop()

    def _passes(self, flow: http.HTTPFlow) -> bool:
        method, path = flow.request.method, flow.request.path.partition("?")[0]
        # A chunk is named for what its code does: `DeleteDialog.js`.
        if self.phase == "first page" or method == "OPTIONS" or (method == "GET" and path.endswith(_CODE)):
            return True
        exchange = exchange_from_flow(flow, flow.request.raw_content or b"", b"")
        if self._known.is_read(exchange):
            return True
        if self._known.is_write(exchange):
            return False
        if self.phase == "pressing" and (is_navigation(flow.request) or any(map(has_an_id, calls_in(exchange)))):
            return False
        if self.phase == "later page" and method == "POST":
            # A page may need one to load, as for its token. Judged as a safe method, it fails only on a sign of change.
            exchange = replace(exchange, method="QUERY")
        return not may_change(exchange)
