"""Which process holds a job or an open capture. One that died on this machine need not be waited for."""

import os
import socket
from functools import cache
from pathlib import Path


def this_process() -> str:
    return f"{_this_machine()}:{os.getpid()}"


def has_died(holder: str) -> bool:
    """Whether the process has ended. False where that cannot be told, as on another machine."""
    host, _, pid = holder.rpartition(":")
    if host != _this_machine():
        return False
    try:
        os.kill(int(pid), 0)
    except OSError as error:
        return isinstance(error, ProcessLookupError)
    return False


@cache
def _this_machine() -> str:
    """The host's name and process namespace. Containers can share a name, and not see each other's processes."""
    namespace = Path("/proc/self/ns/pid")
    return f"{socket.gethostname()}/{namespace.stat().st_ino if namespace.exists() else 0}"
