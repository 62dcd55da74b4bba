"""Reading scripts in processes of their own: on every core, and without holding this process's lock or memory.

They are plain subprocesses, since `multiprocessing` cannot start from a Celery worker and would import the caller's
main module again. Run as a module, this is one of them.
"""

import gc
import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack
from queue import SimpleQueue

from trodden.indexer.scripts import read_script
from trodden.model.errors import TroddenError
from trodden.model.scripts import ScriptFindings

MOST_READERS = 4
"""Each may take a gigabyte."""


def read_in_parallel(digests: Sequence[str], load: Callable[[str], bytes]) -> Iterator[tuple[str, ScriptFindings]]:
    """Yield each script's findings when they are ready. The scripts are begun in the order given."""
    count = min(MOST_READERS, os.cpu_count() or 1, len(digests))
    idle: SimpleQueue[_Reader] = SimpleQueue()

    def read(digest: str) -> tuple[str, ScriptFindings]:
        reader = idle.get()
        try:
            return digest, reader.read(load(digest))
        finally:
            idle.put(reader)

    with ThreadPoolExecutor(count) as threads, ExitStack() as running:
        for _ in range(count):
            idle.put(reader := _Reader())
            running.callback(reader.stop)
        for done in as_completed([threads.submit(read, digest) for digest in digests]):
            yield done.result()


class _Reader:
    def __init__(self) -> None:
        command, pipe = [sys.executable, "-P", "-m", __name__], subprocess.PIPE
        self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)

    def read(self, source: bytes) -> ScriptFindings:
        assert self._process.stdin and self._process.stdout
        try:
            pickle.dump(source, self._process.stdin)
            self._process.stdin.flush()
            findings: ScriptFindings = pickle.load(self._process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            raise TroddenError("The process that read a script ended early, perhaps for lack of memory.") from None
        return findings

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()


def _serve() -> None:
    """Read scripts until standard input ends. A script's objects all live as long as its tree, so they go together."""
    gc.disable()
    while sys.stdin.buffer.peek():  # type: ignore[union-attr]
        pickle.dump(read_script(pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
        sys.stdout.buffer.flush()
        gc.collect(0)


if __name__ == "__main__":
    _serve()
