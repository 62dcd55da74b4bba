"""Threads that are used again, since starting one takes longer than storing a run.

Unlike those of a `ThreadPoolExecutor`, they do not keep the process from ending.
"""

import threading
from collections.abc import Callable
from queue import SimpleQueue

KEPT_THREADS = 8

type _Inbox = SimpleQueue[Callable[[], None]]

_idle: list[_Inbox] = []


def in_a_thread(work: Callable[[], None]) -> None:
    """Begin the work at once, in an idle thread or else in a new one."""
    try:
        inbox = _idle.pop()
    except IndexError:
        inbox = SimpleQueue()
        threading.Thread(target=_serve, args=(inbox,), name="run", daemon=True).start()
    inbox.put(work)


def _serve(inbox: _Inbox) -> None:
    while True:
        inbox.get()()
        if len(_idle) >= KEPT_THREADS:
            return
        _idle.append(inbox)
