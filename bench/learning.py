"""How `learn` scales: with a file's size, with its number of entries, and with a site's earlier captures.

  python -m bench.learning size | entries | history [--small]

On a busy machine, add --cpu to go by CPU time.
"""

import argparse
import base64
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, count, islice
from pathlib import Path
from statistics import median
from typing import NamedTuple

from testbed.cli import COMMAND
from testbed.visits import entry, recording
from trodden.config.settings import Environment
from trodden.engine.jsonpath import Json
from trodden.learn.recordings import learn
from trodden.model.route import Route
from trodden.sites.catalog import list_routes
from trodden.store.workspace import Store

MOST_GROWTH, MOST_MEGABYTES, MOST_AGEING = 12, 1000, 1.5
API = "https://depot.test/api"
KINDS = "order plant car lesson visit invoice team ticket parcel room course device album recipe route shift".split()  # noqa: SIM905
WORDS = "amber brook cedar dune ember fjord grove heath isle juniper knoll larch moor north oak pine".split()  # noqa: SIM905


class Cost(NamedTuple):
    seconds: float
    megabytes: int


class Bench(argparse.Namespace):
    small: bool
    cpu: bool
    folder: Path

    def run(self, command: list[str | Path], home: Path) -> Cost:
        """A whole process, from its start to its exit."""
        started, environment = time.perf_counter(), os.environ | {"TRODDEN_HOME": str(home)}
        with tempfile.TemporaryFile() as said:
            process = subprocess.Popen(command, env=environment, stdout=said, stderr=said)
            _, process.returncode, usage = os.wait4(process.pid, 0)
            if process.returncode:
                said.seek(0)
                sys.exit(said.read().decode()[-2000:])
        seconds = usage.ru_utime + usage.ru_stime if self.cpu else time.perf_counter() - started
        return Cost(seconds, usage.ru_maxrss // (2**20 if sys.platform == "darwin" else 2**10))

    def learn(self, har: Path, home: Path) -> Cost:
        return self.run([*COMMAND, "learn", har], home)


def size(bench: Bench) -> Iterator[bool]:
    """By bytes, a fifth is JSON that never repeats, and the rest is pictures and one script."""
    script = "".join(f"function f{n}(a){{return a.items.map(b=>b.size*{n})}}\n" for n in range(3700))

    def heavy_screen(number: int) -> list[Json]:
        picture = entry(f"https://depot.test/{number}.png", "", media_type="image/png")
        pixels = base64.b64encode(random.Random(number).randbytes(150_000)).decode()
        picture["response"]["content"] |= {"encoding": "base64", "text": pixels}
        bundle = entry("https://depot.test/app.js", script, media_type="text/javascript")
        return [bundle, picture, *screen(number, rows=440)]

    yield _scales(bench, heavy_screen, screens=100 if bench.small else 1000)


def entries(bench: Bench) -> Iterator[bool]:
    """Every entry is an API call, and no id repeats."""
    yield _scales(bench, screen, screens=2500 if bench.small else 25_000)


def history(bench: Bench) -> Iterator[bool]:
    """In one process, so that starting it hides nothing. Each capture has 200 calls, with data of its own."""
    workspace = Store(Environment(home=bench.folder / "home")).workspace()
    clock, screens, times = time.process_time if bench.cpu else time.perf_counter, map(screen, count()), []
    late = 15 if bench.small else 50
    for _ in range(late + 1):
        visit, started = list(chain.from_iterable(islice(screens, 50))), clock()
        learn(workspace, [recording(visit)])
        times.append(clock() - started)
    before, after = (median(times[number - 2 : number + 1]) for number in (5, late))
    print(f"capture 5: {before:.2f} s, capture {late}: {after:.2f} s: {after / before:.2f} times")
    yield after <= MOST_AGEING * before


def screen(number: int, rows: int = 5) -> list[Json]:
    """Four calls: a page of a list, two of its items, and the notes on one."""
    kind, chance = KINDS[number % len(KINDS)], random.Random(number)
    items = [
        {
            "id": 100_000 + number * rows + row,
            f"{kind}_code": chance.randbytes(6).hex(),
            "title": " ".join(chance.sample(WORDS, 4)),
            "owner": {"name": chance.choice(WORDS), "active": chance.random() < 0.8},
            "tags": chance.sample(WORDS, 2),
            "price": chance.randrange(10_000) / 100,
            "updated": f"2026-03-{chance.randint(1, 28):02}T10:{chance.randrange(60):02}:00Z",
        }
        for row in range(rows)
    ]
    page, url = number // len(KINDS) + 1, f"{API}/{kind}s"
    answers = {
        f"{url}?page={page}": {"items": items, "page": page},
        f"{url}/{items[0]['id']}": items[0],
        f"{url}/{items[1]['id']}": items[1],
        f"{url}/{items[1]['id']}/notes": [{"text": chance.choice(WORDS), "stars": chance.randint(1, 5)}],
    }
    calls = enumerate(answers.items(), 4 * number)
    return [entry(address, answer, at=at, token="t0k3n-4f9a8b7c6d5e") for at, (address, answer) in calls]


def _scales(bench: Bench, make: Callable[[int], list[Json]], screens: int) -> bool:
    costs = []
    for share in (screens // 10, screens):
        har, home = bench.folder / f"{share}.har", bench.folder / str(share)
        written = _write_har(har, chain.from_iterable(map(make, range(share))))
        costs.append(cost := bench.learn(har, home))
        routes = _routes(home)
        print(
            f"{written:,} entries in {har.stat().st_size / 1e6:,.0f} MB: {len(routes)} routes in {cost.seconds:.1f} s, "
            f"with {cost.megabytes} MB of memory"
        )
    tenth, whole = costs
    print(f"ten times the input takes {whole.seconds / tenth.seconds:.1f} times the time")
    return whole.seconds <= MOST_GROWTH * tenth.seconds and whole.megabytes < MOST_MEGABYTES


def _routes(home: Path) -> list[Route]:
    return list_routes(Store(Environment(home=home)).workspace())


def _write_har(file: Path, made: Iterable[Json]) -> int:
    written = 0
    with file.open("w") as stream:
        stream.write('{"log": {"entries": [')
        for written, each in enumerate(made, 1):
            stream.write(("," if written > 1 else "") + json.dumps(each))
        stream.write("]}}")
    return written


def main() -> None:
    rows = {row.__name__: row for row in (size, entries, history)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("row", choices=rows)
    parser.add_argument("--small", action="store_true")
    parser.add_argument("--cpu", action="store_true")
    with tempfile.TemporaryDirectory() as folder:
        bench = parser.parse_intermixed_args(namespace=Bench(folder=Path(folder)))
        sys.exit(not all(list(rows[bench.row](bench))))


if __name__ == "__main__":
    main()
