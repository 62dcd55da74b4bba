"""Workers as threads of a process that stays up, for when there is no broker."""

import threading
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Self

from trodden.config import logs
from trodden.store.workspace import Store
from trodden.workers.maintenance import SWEEP_SECONDS, sweep
from trodden.workers.queue.kinds import QUEUES, Queue
from trodden.workers.queue.running import run_next
from trodden.workers.queue.waking import NEWS

_LOOK_SECONDS = 1
"""Other processes queue jobs too, and cannot wake this one."""
_STOP_SECONDS = 10


class EmbeddedWorkers:
    """A context manager: one thread for each queue, and one that sweeps. With a broker it starts none."""

    def __init__(self, store: Store, queues: Sequence[Queue] = QUEUES) -> None:
        self._store = store
        self._queues = queues
        self._stopping = threading.Event()
        self._threads: list[threading.Thread] = []

    def __enter__(self) -> Self:
        if not self._store.environment.broker_url:
            self._start("sweep", self._sweep)
            for queue in self._queues:
                self._start(f"{queue} jobs", partial(self._work, queue))
        return self

    def __exit__(self, *_: object) -> None:
        """Stop the threads. A job that does not end in time is left to run again at the next start."""
        self._stopping.set()
        for queue in self._queues:
            NEWS[queue].set()
        deadline = time.monotonic() + _STOP_SECONDS
        for thread in self._threads:
            thread.join(deadline - time.monotonic())

    def _start(self, name: str, turn: Callable[[], None]) -> None:
        def repeat() -> None:
            while not self._stopping.is_set():
                try:
                    turn()
                except Exception as error:
                    logs.failure("worker paused", error, worker=name)
                    self._stopping.wait(_LOOK_SECONDS * 5)

        self._threads.append(threading.Thread(target=repeat, name=name, daemon=True))
        self._threads[-1].start()

    def _work(self, queue: Queue) -> None:
        if not run_next(self._store, queue=queue):
            NEWS[queue].wait(_LOOK_SECONDS)
            NEWS[queue].clear()

    def _sweep(self) -> None:
        sweep(self._store)
        self._stopping.wait(SWEEP_SECONDS)
