"""Several ways to an answer, at once and under one deadline."""

import queue
import threading
import time
from collections.abc import Callable, Iterator, Sequence

from trodden.replay.result import Result

type Runner = Callable[[], Result | None]


def race(runners: Sequence[Runner], seconds: float) -> Iterator[Result]:
    """The answers as they come. Runners only read, so one that is left behind may finish unheard."""
    deadline = time.monotonic() + seconds
    finished: queue.SimpleQueue[Result | Exception | None] = queue.SimpleQueue()

    def run(runner: Runner) -> None:
        try:
            finished.put(runner())
        except Exception as error:
            finished.put(error)

    for runner in runners:
        threading.Thread(target=run, args=(runner,), name="race", daemon=True).start()
    for _ in runners:
        try:
            result = finished.get(timeout=max(deadline - time.monotonic(), 0))
        except queue.Empty:
            return
        if isinstance(result, Exception):
            raise result
        if result:
            yield result
