"""Who carries a run's requests: the caller, or this process, and either only within the run's bounds."""

import threading
import time
from dataclasses import dataclass, field

from trodden.model.urls import site_of
from trodden.replay.wire.messages import AnswerLost, NotSent, Request, Response, Sender
from trodden.store.rows import new_id

CLIENT_SECONDS = 120
"""For each request."""
CANCELLED = "The run was cancelled."


@dataclass
class Bounded:
    sender: Sender
    scopes: list[frozenset[str]]
    """A request must go to a site of each."""
    requests_left: int | None
    stopped: threading.Event

    @property
    def may_use_vault(self) -> bool:
        return self.sender.may_use_vault

    def send(self, request: Request, deadline: float) -> Response:
        if self.stopped.is_set():
            raise NotSent("cancelled", CANCELLED)
        if any(site_of(request.url) not in scope for scope in self.scopes):
            raise NotSent("not_in_scope", "The request leads outside allowedDestinations, or the daemon's --only.")
        if self.requests_left is not None:
            self.requests_left -= 1
            if self.requests_left < 0:
                raise NotSent("over_budget", "The run needs more requests than its budget.maxOperations.")
        return self.sender.send(request, deadline)


@dataclass
class Errand:
    """A request that waits for the caller to send it."""

    request: Request
    id: str = field(default_factory=lambda: new_id("e"))
    handed_out: bool = False
    ending: Response | AnswerLost | None = None


@dataclass
class ClientSender:
    """Errands live in memory alone, since they may hold credentials in clear."""

    may_use_vault: bool
    news: threading.Condition
    stopped: threading.Event
    errands: dict[str, Errand] = field(default_factory=dict)

    def send(self, request: Request, deadline: float) -> Response:
        errand = Errand(request)
        with self.news:
            self.errands[errand.id] = errand
            self.news.notify_all()
            seconds = min(CLIENT_SECONDS, deadline - time.monotonic())
            self.news.wait_for(lambda: errand.ending is not None or self.stopped.is_set(), seconds)
            self.errands.pop(errand.id, None)
        if isinstance(errand.ending, Response):
            return errand.ending
        if errand.ending:
            raise errand.ending
        lost = AnswerLost if errand.handed_out else NotSent
        if self.stopped.is_set():
            raise lost("cancelled", CANCELLED)
        raise lost("timeout", f"The caller did not post a response within {CLIENT_SECONDS} s.")
