"""Who carries a run's requests: the caller, or this process, and either only within the run's bounds."""

import threading
import time
from dataclasses import dataclass, field

from trodden.engine.errors import AnswerLost, NotSent
from trodden.engine.http import Request, Response
from trodden.model.urls import site_of
from trodden.replay.transport import Transport
from trodden.store.rows import new_id

CLIENT_SECONDS = 120
"""For each request."""
CANCELLED = "The run was cancelled."


@dataclass
class BoundedTransport:
    transport: Transport
    scopes: list[frozenset[str]]
    """A request must go to a site of each."""
    requests_left: int | None = None
    stopped: threading.Event = field(default_factory=threading.Event)

    @property
    def may_use_vault(self) -> bool:
        return self.transport.may_use_vault

    def send(self, request: Request, deadline: float) -> Response:
        if self.stopped.is_set():
            raise NotSent("cancelled", CANCELLED)
        if any(site_of(request.url) not in scope for scope in self.scopes):
            raise NotSent("not_in_scope", "The request leads outside allowedDestinations, or the daemon's --only.")
        if self.requests_left is not None:
            self.requests_left -= 1
            if self.requests_left < 0:
                raise NotSent("over_budget", "The run needs more requests than its budget.maxOperations.")
        return self.transport.send(request, deadline)


@dataclass
class PendingRequest:
    """A request that waits for the caller to send it."""

    request: Request
    id: str = field(default_factory=lambda: new_id("e"))
    handed_out: bool = False
    ending: Response | AnswerLost | None = None


@dataclass
class ClientTransport:
    """Hands each request to the caller. Pending ones stay in memory alone, since they may hold credentials in clear."""

    may_use_vault: bool
    changed: threading.Condition
    stopped: threading.Event
    pending: dict[str, PendingRequest] = field(default_factory=dict)

    def send(self, request: Request, deadline: float) -> Response:
        awaited = PendingRequest(request)
        with self.changed:
            self.pending[awaited.id] = awaited
            self.changed.notify_all()
            seconds = min(CLIENT_SECONDS, deadline - time.monotonic())
            self.changed.wait_for(lambda: awaited.ending is not None or self.stopped.is_set(), seconds)
            self.pending.pop(awaited.id, None)
        if isinstance(awaited.ending, Response):
            return awaited.ending
        if awaited.ending:
            raise awaited.ending
        lost = AnswerLost if awaited.handed_out else NotSent
        if self.stopped.is_set():
            raise lost("cancelled", CANCELLED)
        raise lost("timeout", f"The caller did not post a response within {CLIENT_SECONDS} s.")
