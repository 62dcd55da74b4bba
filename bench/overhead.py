"""What trodden adds to a request. The site is the sample shop, in a process of its own."""

import multiprocessing
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path
from statistics import median

import httpx2

from bench.timing import Row, milliseconds, serving, side_by_side
from testbed.cli import COMMAND, Trodden
from trodden.demo.recording import FIRST_VISIT, repointed
from trodden.demo.shop.server import running_shop
from trodden.replay.call import Call, CallOptions
from trodden.replay.result import Result
from trodden.service.calls import perform
from trodden.sites.catalog import find_route
from trodden.store.workspace import Workspace, open_workspace

PROCESSES, CALLS = 9, 200
ROUTE, PATH = "list_products", "/api/products"
TASKS = ("list products", "list my orders", "list the stores", "show the products", "show my orders", "all stores")
_SCRIPT = "import json, sys, httpx2; print(json.dumps(httpx2.get(sys.argv[1]).json(), indent=2))"


def rows(folder: Path) -> Iterator[Row]:
    with _shop() as url:
        (har := folder / FIRST_VISIT.name).write_bytes(repointed(FIRST_VISIT, url))
        Trodden()("learn", har)
        workspace = open_workspace()
        yield _whole_process(url + PATH)
        yield from _reads(workspace, url + PATH)
        yield from _tasks(workspace, url)


def _whole_process(url: str) -> Row:
    commands = [sys.executable, "-c", _SCRIPT, url], [*COMMAND, "execute", ROUTE]
    ways = (partial(subprocess.run, command, check=True, capture_output=True) for command in commands)
    script, own = side_by_side(*ways, rounds=PROCESSES)
    baseline, result = f"A script with httpx2: {script:.0f} ms", f"{own:.0f} ms: {own / script:.2f} times"
    return Row("A whole `trodden execute` process", baseline, result, "1.5 times", own <= 1.5 * script)


def _reads(workspace: Workspace, url: str) -> Iterator[Row]:
    with httpx2.Client(trust_env=False) as client, serving(workspace) as daemon:
        ways = {
            "A read in the process": (lambda: _execute(workspace, ROUTE, {}), 2),
            "A read through REST": (lambda: daemon.rest(ROUTE, {}), 6),
            "A read through MCP": (lambda: daemon.mcp(ROUTE, {}), 6),
        }
        for what, (way, most) in ways.items():
            bare, own = side_by_side(lambda: client.get(url).raise_for_status().json(), way, rounds=CALLS)
            baseline = f"The bare request: {bare:.1f} ms"
            yield Row(what, baseline, f"{own - bare:.1f} ms more", f"{most} ms more", own - bare <= most)


def _tasks(workspace: Workspace, url: str) -> Iterator[Row]:
    """The first task loads the ranking, and is not counted. Every task goes to the site."""

    def ask(task: str) -> Result:
        result = perform(workspace, Call(task=task, url=url, options=CallOptions(may_browse=False)))
        assert result.ok and result.route and result.requests, (task, result.error)
        return result

    ask(TASKS[0])
    times = []
    for task in TASKS[1:]:
        new, answer = milliseconds(partial(ask, task)), ask(task)
        execute = partial(_execute, workspace, answer.route, answer.inputs)
        times.append((new, *side_by_side(execute, partial(ask, task), rounds=CALLS // len(TASKS))))
    baseline = f"`execute` of the same route: {median(named for _, named, _ in times):.1f} ms"
    ratio, added = median(again / named for _, named, again in times), median(new - named for new, named, _ in times)
    yield Row("A task that was answered before", baseline, f"{ratio:.2f} times", "1.3 times", ratio <= 1.3)
    yield Row("A new task", "The same", f"{added:.0f} ms more", "50 ms more", added <= 50)


def _execute(workspace: Workspace, route: str, inputs: dict[str, object]) -> None:
    result = perform(workspace, Call(route=find_route(workspace, route), inputs=inputs))
    assert result.ok, result.error


@contextmanager
def _shop() -> Iterator[str]:
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.get_context("spawn").Process(target=_serve_shop, args=(theirs,), daemon=True)
    process.start()
    try:
        yield ours.recv()
    finally:
        process.kill()


def _serve_shop(parent: Connection) -> None:
    with running_shop() as shop:
        shop.logins.resume(FIRST_VISIT.stem)
        parent.send(shop.url)
        parent.poll(None)
