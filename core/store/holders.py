"""Which process holds a job or an open capture. One that died on this machine need not be waited for."""

import os
import socket


def this_process() -> str:
    return f"{socket.gethostname()}:{os.getpid()}"


def has_died(holder: str) -> bool:
    """False where that cannot be told, as for a process on another machine."""
    host, _, pid = holder.rpartition(":")
    if host != socket.gethostname():
        return False
    try:
        os.kill(int(pid), 0)
    except OSError as error:
        return isinstance(error, ProcessLookupError)
    return False
