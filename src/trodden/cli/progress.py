"""Saying on standard error what a long command is doing. A quick one says nothing."""

import shutil
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click

from trodden.cli.output import note
from trodden.sites.formatting import printable

QUIET_SECONDS = 1.0
LINE_EVERY_SECONDS = 5.0
_REDRAW_EVERY_SECONDS = 0.2
_ERASE_LINE = "\r\x1b[K"


@contextmanager
def progress(*, on_terminal_only: bool = False) -> Iterator[Callable[[str], None]]:
    """Gives a function that sets the status. It is cheap enough to call for every item."""
    status = [""]
    started, ended, on_terminal = time.monotonic(), threading.Event(), sys.stderr.isatty()

    def show() -> None:
        ended.wait(QUIET_SECONDS if on_terminal else 0)
        while not ended.wait(_REDRAW_EVERY_SECONDS if on_terminal else LINE_EVERY_SECONDS):
            line = f"[{time.monotonic() - started:.0f} s] {status[0]}"
            if on_terminal:
                click.echo(_ERASE_LINE + printable(line)[: shutil.get_terminal_size().columns - 1], nl=False, err=True)
            elif not on_terminal_only:
                note(line)

    thread = threading.Thread(target=show, daemon=True)
    thread.start()
    try:
        yield lambda text: status.__setitem__(0, text)
    finally:
        ended.set()
        thread.join()
        if on_terminal:
            click.echo(_ERASE_LINE, nl=False, err=True)
