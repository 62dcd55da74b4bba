"""The thread that works on a run until it ends or pauses."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from trodden.config import logs
from trodden.model.errors import BadInput, TroddenError
from trodden.model.urls import site_of
from trodden.replay.call import CallOptions
from trodden.replay.transport import DirectTransport
from trodden.service.principals import Principal
from trodden.service.runs import questions
from trodden.service.runs.performing import enter_result, note_dispatch, perform_run
from trodden.service.runs.records import Record, StaleRevision, save
from trodden.service.runs.threads import in_a_thread
from trodden.service.runs.transports import BoundedTransport, ClientTransport
from trodden.service.runs.views import Requirement, RunError
from trodden.sites.catalog import Located
from trodden.store.holders import this_process
from trodden.store.workspace import Store, Workspace

SECONDS = {"server": 300, "client": 900}
"""By egress: how long a run may work between two pauses."""
_SLACK_SECONDS = 120

_live: dict[tuple[Workspace, str], "Attempt"] = {}


class Attempt:
    """Works on one run. `changed` guards the record and the pending requests, and is notified when either changes."""

    def __init__(self, principal: Principal, record: Record, *, answered: Sequence[Requirement] = ()) -> None:
        self.principal, self.record = principal, record
        self.changed, self._stopped = threading.Condition(), threading.Event()
        self.client = ClientTransport("credentials" in principal.rights, self.changed, self._stopped)
        self.ended = self.was_saved = False
        self.refusal: Exception | None = None
        """Why the run could not be made or kept, for whoever still waits for it."""
        self._answered = list(answered)
        self._released = self._sent = False
        record.holder = this_process()
        record.due_at = time.time() + SECONDS[record.request.egress] + _SLACK_SECONDS

    def start(self, located: Located | None = None) -> None:
        _live[self._address] = self
        in_a_thread(partial(self._work, located))

    def wait(self, seconds: float, until: Callable[[], object] = bool) -> None:
        """Wait for the run to end or pause. One that outlasts the wait is saved now, so that it can be asked for."""
        with self.changed:
            self.changed.wait_for(lambda: self.ended or self._released or until(), seconds)
            if not self.ended and not self.record.is_stored:
                save(self.principal.workspace, self.record)

    def stop(self) -> None:
        """Keep any further request from being sent."""
        with self.changed:
            self._stopped.set()
            self.changed.notify_all()

    def release(self) -> None:
        """Wake all who wait for the run, which goes on."""
        with self.changed:
            self._released = True
            self.changed.notify_all()

    @property
    def _address(self) -> tuple[Workspace, str]:
        return self.principal.workspace, self.record.run.run_id

    def _work(self, located: Located | None) -> None:
        try:
            self._perform(located)
            self.was_saved = True
        except StaleRevision:
            logs.event("run was taken over", run=self.record.run.run_id)
        except Exception as error:
            logs.failure("run was not saved", error, run=self.record.run.run_id)
            if self._sent and self.record.run.phase == "finished":
                self.was_saved = True  # What became of a write is told, even if it cannot be kept.
            else:
                self.refusal = error
        finally:
            with self.changed:
                self.ended = True
                if _live.get(self._address) is self:
                    del _live[self._address]
                self.changed.notify_all()

    def _perform(self, located: Located | None) -> None:
        try:
            result = perform_run(self.principal.workspace, self.record, located, self._options())
        except StaleRevision:
            raise
        except Exception as error:
            with self._saving() as record:
                self._fail(record, error)
        else:
            with self._saving() as record:
                enter_result(self.principal.workspace, record, result, located)

    def _fail(self, record: Record, error: Exception) -> None:
        if isinstance(error, BadInput) and self._answered and not record.run.effect_in_flight:
            return questions.ask_again(record, self._answered, error)
        if not isinstance(error, TroddenError):
            logs.failure("run failed", error, run=record.run.run_id)
            error = TroddenError("trodden met a fault of its own. Its log says where.")
        if isinstance(error, BadInput) and not record.run.effect_in_flight:
            self.refusal = error
        return record.run.finish("failed", RunError(error.code, str(error)))

    def _options(self) -> CallOptions:
        request, policy = self.record.request, self.principal.policy
        # What the caller sends itself is no matter for the daemon's network rules.
        is_direct = request.egress == "server"
        scopes = [policy.only_sites] if is_direct and policy.only_sites else []
        if request.allowed_destinations is not None:
            scopes.append(frozenset(map(site_of, request.allowed_destinations)))
        most = request.budget.max_operations
        left = None if most is None else most - self.record.run.cost.calls
        is_unbounded = is_direct and most is None and request.allowed_destinations is None
        return CallOptions(
            account=request.account or next(iter(request.account_refs), ""),
            max_age=0 if request.fresh else request.max_age,
            may_race=is_unbounded,
            may_browse=is_unbounded and policy.may_browse and request.browser,
            all_pages=request.all_pages,
            trim=request.trim and not request.paths,
            rows=request.rows,
            select=request.paths if request.rows else (),
            timeout=SECONDS[request.egress],
            public_only=is_direct and policy.public_only,
            transport=BoundedTransport(DirectTransport() if is_direct else self.client, scopes, left, self._stopped),
            before_write=self._before_write,
        )

    def _before_write(self) -> None:
        with self._saving() as record:
            note_dispatch(record)
        self._sent = True

    @contextmanager
    def _saving(self) -> Iterator[Record]:
        with self.changed:
            yield self.record
            save(self.principal.workspace, self.record)


def attempt_at(workspace: Workspace, run_id: str) -> Attempt | None:
    return _live.get((workspace, run_id))


def attempts_in(store: Store) -> list[Attempt]:
    return [attempt for attempt in list(_live.values()) if attempt.principal.workspace.store is store]


def wind_down(store: Store, seconds: float) -> None:
    """Give the runs time to end before the process does. The rest are taken up by whoever next asks for them."""
    deadline, attempts = time.monotonic() + seconds, attempts_in(store)
    for attempt in attempts:
        if attempt.record.request.egress == "server":
            attempt.wait(deadline - time.monotonic())
    for attempt in attempts:
        attempt.release()
