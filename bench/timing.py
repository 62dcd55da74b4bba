"""Timing several ways to do one thing, and a row of the table that compares them."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from statistics import median
from typing import NamedTuple

import httpx2

from testbed.cli import COMMAND
from testbed.sessions import running
from trodden.engine.jsonpath import Json
from trodden.store.keys import create_key
from trodden.store.workspace import Workspace


class Row(NamedTuple):
    what: str
    baseline: str
    result: str
    target: str
    holds: bool

    def __str__(self) -> str:
        return (
            f"| {self.what} | {self.baseline} | {self.result} | {self.target}{'' if self.holds else ': **missed**'} |"
        )


def milliseconds(work: Callable[[], object], clock: Callable[[], float] = time.perf_counter) -> float:
    started = clock()
    work()
    return 1000 * (clock() - started)


def side_by_side(
    *ways: Callable[[], object], rounds: int, clock: Callable[[], float] = time.perf_counter
) -> list[float]:
    """Each way's median time, in milliseconds. They take turns, after one round that is not counted."""
    times = [[milliseconds(way, clock) for way in ways] for _ in range(1 + rounds)]
    return [median(column) for column in zip(*times[1:], strict=True)]


class Daemon(NamedTuple):
    """A daemon's two ways to call a route. Each raises unless the call succeeded."""

    api: httpx2.Client

    def rest(self, route: str, inputs: dict[str, Json]) -> None:
        run = self.api.post("/api/v1/runs", json={"capability": route, "input": inputs}).json()
        assert run.get("status") == "succeeded", run.get("error") or run.get("status")

    def mcp(self, route: str, inputs: dict[str, Json]) -> None:
        tool = {"name": "execute", "arguments": {"route": route, "inputs": inputs}}
        answer = self.api.post("/mcp", json={"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": tool}).json()
        report = answer["result"]["structuredContent"]
        assert report.get("status") == "succeeded", report.get("error") or report.get("status")


@contextmanager
def serving(workspace: Workspace) -> Iterator[Daemon]:
    """Run `trodden serve` on TRODDEN_HOME, which must be the workspace's."""
    headers = {"authorization": f"Bearer {create_key(workspace)}", "accept": "application/json"}
    with (
        running([*COMMAND, "serve", "--port", "0"], r"listening on (\S+)", quiet_afterwards=True) as daemon,
        httpx2.Client(base_url=daemon.announced[1], headers=headers, trust_env=False, timeout=60) as api,
    ):
        yield Daemon(api)
