"""Measure each row of the speed table beside its baseline, and print the table of docs/figures.md.

Run it on a machine that has nothing else to do. It exits with 1 if a target is missed.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Error

from bench import calls, first_learn, overhead
from bench.apps import apps_in
from bench.timing import Row
from testbed.browser import LOOPBACK_ONLY

PARTS = ("overhead", "calls", "learn")


def measure(arguments: argparse.Namespace) -> list[Row]:
    rows, call_times, learn_times = [], {}, {}
    if "overhead" in arguments.only:
        with _new_home("the sample shop") as home:
            rows += overhead.rows(home.parent)
    for app in apps_in(arguments.corpus, arguments.installs, arguments.apps) if arguments.only != ["overhead"] else ():
        unpack = [sys.executable, "-B", arguments.corpus / "unpack.py", app.folder]
        har = Path(subprocess.check_output(unpack, text=True).strip(), "a.har")
        with _new_home(app.name) as home:
            if "learn" in arguments.only:
                programs = {"converter": arguments.converter, "released": arguments.released}
                learn_times[app.name] = first_learn.measure(har, app.origin, home, **programs)
            if "calls" in arguments.only:
                try:
                    call_times[app.name] = calls.measure(app, har)
                except Error as error:
                    print(f"  The browser failed: {error.message}", file=sys.stderr)
                    call_times[app.name] = []
    return [*rows, *calls.rows(call_times), *first_learn.rows(learn_times)]


@contextmanager
def _new_home(title: str) -> Iterator[Path]:
    started = time.monotonic()
    print(title, file=sys.stderr)
    with tempfile.TemporaryDirectory() as folder:
        os.environ["TRODDEN_HOME"] = f"{folder}/home"
        yield Path(folder, "home")
    print(f"  in {time.monotonic() - started:.0f} s", file=sys.stderr)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("apps", nargs="*", help="By default, all.")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--converter", type=Path, help="mitmproxy2swagger, in an environment of its own.")
    parser.add_argument("--released", type=Path, help="The trodden of the release before, in one of its own.")
    parser.add_argument("--installs", type=Path, default=Path(tempfile.gettempdir(), "trodden-apps"))
    arguments = parser.parse_args()
    if "learn" in arguments.only and not (arguments.converter and arguments.released):
        parser.error("The rows of `learn` need --converter and --released.")
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # Or each process would compile what it imports.
    os.environ |= {"TRODDEN_BROWSER_ARGS": LOOPBACK_ONLY, "TRODDEN_BG_API_CAPTURE": "0"}
    rows = measure(arguments)
    print("| What | Baseline | Result | Target |", "| --- | --- | --- | --- |", *rows, sep="\n")
    sys.exit(not all(row.holds for row in rows))


if __name__ == "__main__":
    main()
