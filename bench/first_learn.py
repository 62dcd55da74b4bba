"""Learning a real visit: the first time beside an earlier release, and with its scripts known beside a converter."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median
from typing import NamedTuple

from bench.timing import Row, milliseconds
from testbed.cli import COMMAND

ROUNDS = 2


class Times(NamedTuple):
    """In seconds, of whole processes."""

    released: float
    first: float
    converter: float
    again: float


def measure(har: Path, origin: str, home: Path, *, converter: Path, released: Path) -> Times:
    """Leaves the HAR learned in that home. The converter needs two passes, the second with each path switched on."""
    before = _seconds([released, "learn", har], home.with_name("released"))
    first = _seconds([*COMMAND, "learn", har], home)
    theirs, ours = [], []
    for number in range(ROUNDS):
        copy = shutil.copytree(home, home.with_name(f"round{number}"))
        ours.append(_seconds([*COMMAND, "learn", har], copy))
        command = [converter, "-i", har, "-o", spec := copy / "spec.yaml", "-p", origin, "-f", "har"]
        listing = _seconds(command, copy)
        spec.write_text(spec.read_text().replace("ignore:", ""))
        theirs.append(listing + _seconds(command, copy))
    return Times(before, first, median(theirs), median(ours))


def rows(times: dict[str, Times]) -> Iterator[Row]:
    for name, each in times.items():
        baseline, result = f"mitmproxy2swagger: {each.converter:.1f} s", _compared(each.again, each.converter)
        yield Row(f"`learn`, scripts known: {name}", baseline, result, "faster", each.again < each.converter)
    for name, each in times.items():
        baseline, result = f"The release before: {each.released:.1f} s", _compared(each.first, each.released)
        yield Row(f"The first `learn`: {name}", baseline, result, "half", each.first <= each.released / 2)


def _compared(seconds: float, baseline: float) -> str:
    return f"{seconds:.1f} s: {seconds / baseline:.2f} times"


def _seconds(command: list[str | Path], home: Path) -> float:
    environment = os.environ | {"TRODDEN_HOME": str(home)}
    return milliseconds(partial(subprocess.run, command, env=environment, check=True, capture_output=True)) / 1000
