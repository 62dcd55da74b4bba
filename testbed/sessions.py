"""Running proxies and sessions as processes."""

import re
import subprocess
import threading
import time
from contextlib import contextmanager

from testbed.cli import COMMAND
from trodden.store.sites import load_site

PATIENCE_SECONDS = 120


def eventually(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.1)
    return outcome


@contextmanager
def running(command, announcement, *, quiet_afterwards=False):
    """The process, once it has printed a line that fits the pattern. Its `announced` is the match."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        try:
            said = ""
            while not (found := re.search(announcement, said)):
                line = process.stdout.readline()
                assert line, said
                said += line
            process.announced = found
            if quiet_afterwards:  # Or a process that says much would wait for its pipe to be read.
                threading.Thread(target=process.stdout.read, daemon=True).start()
            yield process
        finally:
            process.kill()


@contextmanager
def running_proxy(*arguments):
    with running([*COMMAND, "proxy", *arguments, "--port", "0"], r"listening on (\S+)") as process:
        process.url = process.announced[1]
        yield process


def end(process, signal):
    """What it printed from then on."""
    process.send_signal(signal)
    printed = process.stdout.read()
    process.wait()
    return printed


def seen_routes(workspace, site):
    stored = load_site(workspace, site)
    return {route.signature for route in stored.map.live_routes if route.seen} if stored else set()


def living_processes():
    """Each one's parent, by id."""
    listing = subprocess.run(["ps", "-A", "-o", "pid=,ppid=,stat="], capture_output=True, text=True, check=True)
    rows = map(str.split, listing.stdout.splitlines())
    return {int(pid): int(parent) for pid, parent, state in rows if not state.startswith("Z")}


def family_of(pid):
    parents, family = living_processes(), {pid}
    while children := {child for child, parent in parents.items() if parent in family} - family:
        family |= children
    return family
