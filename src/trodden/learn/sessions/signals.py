"""How a signal ends a session: Ctrl-C is `close`, and the others index without publishing."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager

from trodden.model.triggers import Trigger

_TRIGGERS: dict[int, Trigger] = {signal.SIGINT: "close", signal.SIGTERM: "shutdown", signal.SIGHUP: "shutdown"}


@contextmanager
def first_signal() -> Iterator[list[Trigger]]:
    """Yield a list that gets the first signal. A second Ctrl-C stops at once, and the next start indexes."""
    received: list[Trigger] = []

    def note(number: int, _frame: object) -> None:
        received.append(_TRIGGERS[number])
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    before = {number: signal.signal(number, note) for number in _TRIGGERS}
    try:
        yield received
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
