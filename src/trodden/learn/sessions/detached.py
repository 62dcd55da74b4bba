"""The process behind `trodden go`. It says on standard output that it is ready, or why not, and then falls silent."""

import os
import pickle
import sys
from contextlib import suppress

from trodden.learn.sessions.protocol import as_trodden_error, reply_line
from trodden.learn.sessions.supervisor import Supervisor


def main() -> None:
    os.umask(0o077)
    address, options = pickle.load(sys.stdin.buffer)
    try:
        Supervisor(address, options).run(on_ready=_tell)
    except Exception as error:
        _tell(as_trodden_error(error))


def _tell(outcome: object) -> None:
    with suppress(BrokenPipeError):
        os.write(sys.stdout.fileno(), reply_line(outcome))


if __name__ == "__main__":
    main()
