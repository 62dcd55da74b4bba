"""Learn visit a of Gitea and WordPress, call pages that it never opened, and compare them with each one's own API.

Each field that the API gives and the page shows must be in one column, the same on all pages of that kind.
A call that fails misses all its values. Columns that the API does not have are not judged, but add to the size.

right   cells that equal the API's value
wrong   cells of those columns that hold something else, or belong to no row of the API
missed  values of the API that are not in their cell
size    the median answer, in characters of JSON
ms      the CPU time that a warm call in this process takes beyond the bare request, for the median page
"""

import argparse
import json
import os
import sys
import tempfile
import time
from collections import defaultdict
from functools import partial
from pathlib import Path
from statistics import median
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

import httpx2
from click.testing import CliRunner

from bench.apps import App, apps_in
from bench.pages import gitea, wordpress
from bench.pages.scoring import Case, Counts, score, total
from bench.replay.cases import exchanges_in
from bench.timing import side_by_side
from trodden.cli import cli
from trodden.engine.http import Request, Response
from trodden.engine.jsonpath import Json
from trodden.engine.templates import match, parameter_names
from trodden.replay.call import CallOptions
from trodden.replay.execute import execute
from trodden.replay.transport import DirectTransport
from trodden.sites.catalog import find_route
from trodden.store.workspace import open_workspace

NEEDED_F1, ROUNDS = 0.95, 5
CASES = {"gitea": gitea.cases, "wordpress": wordpress.cases}


class Called(NamedTuple):
    answer: Json
    milliseconds: float


class Remembering(DirectTransport):
    last: Request

    def send(self, request: Request, deadline: float) -> Response:
        self.last = request
        return super().send(request, deadline)


def trodden(*words: str) -> Json:
    """The command's JSON, or None if it failed."""
    result = CliRunner().invoke(cli, [*words, "--json"], catch_exceptions=False)
    return None if result.exit_code else json.loads(result.stdout)


def call(routes: Json, target: str) -> Called:
    """Call the page route that fits the address most closely."""
    url = urlsplit(target)
    fitting = [each for each in routes if each["kind"] == "page" and match(each["path"], url.path) is not None]
    if not fitting:
        return Called(None, 0)
    route = min(fitting, key=lambda each: (len(parameter_names(each["path"])), bool(each.get("operation"))))
    inputs = (match(route["path"], url.path) or {}) | dict(parse_qsl(url.query))
    result = trodden("execute", route["id"], *(f"--param={name}={value}" for name, value in inputs.items()))
    return Called(result["data"], added_milliseconds(route["id"], inputs)) if result else Called(None, 0)


def added_milliseconds(route_id: str, inputs: Json) -> float:
    workspace, transport = open_workspace(), Remembering()
    own = partial(execute, workspace, find_route(workspace, route_id), inputs, CallOptions(transport=transport))
    own()
    with httpx2.Client(headers=list(transport.last.headers), trust_env=False) as client:
        ways = partial(client.get, transport.last.url), own
        bare, whole = side_by_side(*ways, rounds=ROUNDS, clock=time.process_time)
    return whole - bare


def login_in(har: Path) -> dict[str, str]:
    """The first form that the visit sent."""
    return dict(parse_qsl(next(each for each in exchanges_in(har) if each.method == "POST").request_body.decode()))


def examine(app: App, folder: Path) -> tuple[list[Case], list[Called]]:
    os.environ["TRODDEN_HOME"] = str(folder / "home")
    with app.running():
        har = app.record("a", folder / "a.har")
        trodden("learn", str(har))
        cases, routes = CASES[app.name](app.origin, login_in(har)), trodden("routes")
        return cases, [call(routes, case.target) for case in cases]


def report(name: str, cases: list[Case], calls: list[Called], *, explain: bool) -> Counts:
    kinds: dict[str, list[int]] = defaultdict(list)
    for index, case in enumerate(cases):
        kinds[case.kind].append(index)
    totals = []
    for kind, indexes in kinds.items():
        own = [calls[index].answer for index in indexes]
        scores = score([cases[index] for index in indexes], own)
        totals.append(total([counts for _, counts in scores.values()]))
        size = median(len(json.dumps(answer, ensure_ascii=False)) for answer in own)
        cost = median(calls[index].milliseconds for index in indexes)
        print(f"{row(f'{name} {kind}', totals[-1])}{size:8.0f}{own.count(None):8}{cost:8.1f}")
        for field, (column, counts) in scores.items() if explain else ():
            print(row(f"  {field}: {column}", counts))
    print(f"{row(name, total(totals))}{median(each.milliseconds for each in calls):24.1f}")
    return total(totals)


def row(name: str, counts: Counts) -> str:
    return f"{name:36}{counts.right:8}{counts.wrong:8}{counts.missed:8}{counts.f1:8.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("apps", nargs="*", help=f"of {' and '.join(CASES)}")
    parser.add_argument("--installs", type=Path, default=Path(tempfile.gettempdir(), "trodden-apps"))
    parser.add_argument("--explain", action="store_true", help="show each field, with the column that holds it")
    arguments = parser.parse_args()
    print(f"{'':36}" + "".join(f"{column:>8}" for column in ("right", "wrong", "missed", "F1", "size", "failed", "ms")))
    totals = []
    for app in apps_in(arguments.corpus, arguments.installs, arguments.apps or list(CASES)):
        with tempfile.TemporaryDirectory() as folder:
            totals.append(report(app.name, *examine(app, Path(folder)), explain=arguments.explain))
    print(row("all", total(totals)))
    sys.exit(total(totals).f1 < NEEDED_F1)


if __name__ == "__main__":
    main()
