"""The supervisor's socket. Commands wait in a queue for the one thread that may touch the browser."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from socketserver import StreamRequestHandler, ThreadingUnixStreamServer
from typing import NamedTuple

import msgspec

from trodden.learn.sessions.protocol import Command, Describe, NoSession, SessionInfo, reply_line

_LONGEST_COMMAND = 2**20


class PendingCommand(NamedTuple):
    command: Command
    outcome: Future[object]


class CommandQueue:
    def __init__(self) -> None:
        self._pending: SimpleQueue[PendingCommand] = SimpleQueue()
        self._closed = threading.Event()

    def ask(self, command: Command) -> object:
        pending = PendingCommand(command, Future())
        self._pending.put(pending)
        while not (self._closed.is_set() or pending.outcome.done()):
            with suppress(TimeoutError):
                pending.outcome.result(timeout=0.1)
        if pending.outcome.done():
            return pending.outcome.result()
        return NoSession("The session has just ended. Start another with `trodden go URL`.")

    def next(self, timeout: float) -> PendingCommand | None:
        try:
            return self._pending.get(timeout=timeout)
        except Empty:
            return None

    def close(self) -> None:
        self._closed.set()


@contextmanager
def listening(path: Path, commands: CommandQueue, describe: Callable[[], SessionInfo]) -> Iterator[None]:
    class Handler(StreamRequestHandler):
        timeout = 10

        def handle(self) -> None:
            with suppress(OSError, msgspec.DecodeError):
                command = msgspec.json.decode(self.rfile.readline(_LONGEST_COMMAND), type=Command)
                self.wfile.write(reply_line(describe() if isinstance(command, Describe) else commands.ask(command)))

    with ThreadingUnixStreamServer(str(path), Handler) as server:
        path.chmod(0o600)
        threading.Thread(target=server.serve_forever, args=(0.1,), name="control", daemon=True).start()
        try:
            yield
        finally:
            commands.close()
            server.shutdown()
