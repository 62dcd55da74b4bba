"""Indexing in a process of its own, where it cannot take the interpreter from the proxy while a page loads."""

import os
import pickle
import subprocess
import sys

from trodden.config.settings import Environment
from trodden.store.workspace import Store
from trodden.workers.embedded import EmbeddedWorkers


class BackgroundWorker:
    """The indexing process. It ends when its standard input does, and so with this process."""

    def __init__(self, environment: Environment) -> None:
        self._environment = environment
        self._process: subprocess.Popen[bytes] | None = None

    def ensure_running(self) -> None:
        if self._environment.broker_url or (self._process and self._process.poll() is None):
            return
        command = [sys.executable, "-P", "-m", __name__]
        quiet = subprocess.DEVNULL
        self._process = subprocess.Popen(
            command, bufsize=0, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, start_new_session=True
        )
        assert self._process.stdin
        self._process.stdin.write(pickle.dumps(self._environment))

    def stop(self) -> None:
        if self._process:
            self._process.communicate()


def main() -> None:
    os.nice(5)
    with EmbeddedWorkers(Store(pickle.load(sys.stdin.buffer)), ["default"]):
        sys.stdin.buffer.read()


if __name__ == "__main__":
    main()
