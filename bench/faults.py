"""Kill -9 and restart things at random moments, and check that nothing acknowledged is lost and nothing hangs.

python -m bench.faults [learn] [serve] [proxy] [fleet] [--rounds N] [--seed N]
"""

import argparse
import multiprocessing
import os
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from random import Random

import httpx2

from testbed.cli import COMMAND, Trodden
from testbed.fleet import Fleet
from testbed.services import PostgreSQL, Redis, wait_until
from testbed.sessions import running, running_proxy
from testbed.visits import browsing, har, har_file
from trodden.demo.shop.server import running_shop
from trodden.sites.catalog import list_routes
from trodden.store.keys import create_key
from trodden.store.workspace import Workspace, open_workspace
from trodden.workers.maintenance import catch_up
from trodden.workers.queue.listing import count_jobs

PROXY_MAY_LOSE_SECONDS = 2
"""It stores what it has twice a second, and answers the browser without waiting for that."""

_numbers = count()


def learn(folder: Path, chance: Random, rounds: int) -> bool:
    """Each run has two files, for two new sites. It is forked, so that no kill is wasted on the imports."""

    def start() -> tuple[multiprocessing.process.BaseProcess, list[str]]:
        sites = [_new_site(), _new_site()]
        files = [har_file(folder / f"{site}.har", browsing(site, "orders")) for site in sites]
        process = multiprocessing.get_context("fork").Process(target=Trodden(), args=("learn", *files))
        process.start()
        return process, sites

    workspace, outcomes = open_workspace(), Counter[str]()
    Trodden()("learn", har_file(folder / "first.har", browsing(_new_site(), "orders")))
    started = time.monotonic()
    start()[0].join()
    whole_run = time.monotonic() - started
    for _ in range(10 * rounds):
        workspace.store.close()
        process, sites = start()
        process.join(chance.uniform(0, whole_run))
        process.kill()
        process.join()
        catch_up(workspace)
        missing = len(_missing(workspace, sites))
        outcomes["as after" if not missing else "as before" if missing == 2 and process.exitcode else "BROKEN"] += 1
    print(f"learn: {outcomes.total()} runs left the store {dict(outcomes)}")
    return "BROKEN" not in outcomes and count_jobs(workspace).keys() == {"done"}


def serve(_: Path, chance: Random, rounds: int) -> bool:
    workspace, acknowledged = open_workspace(), list[str]()
    headers = {"authorization": f"Bearer {create_key(workspace)}"}
    for rounds_left in reversed(range(rounds + 1)):
        with (
            running([*COMMAND, "serve", "--port", "0"], r"listening on (\S+)") as daemon,
            httpx2.Client(base_url=f"{daemon.announced[1]}/api/v1", headers=headers, timeout=60) as api,
        ):
            if not rounds_left:
                wait_until(lambda: count_jobs(workspace).keys() <= {"done", "parked"}, 300)
                break
            with _uploading(api, acknowledged):
                time.sleep(chance.uniform(0, 2))
                daemon.kill()
    return _report(f"serve: killed {rounds} times", workspace, acknowledged)


def proxy(_: Path, chance: Random, rounds: int) -> bool:
    workspace, kept, lost_seconds = open_workspace(), 0, []
    with running_shop() as shop:
        for _round in range(rounds):
            answered = []
            with running_proxy(shop.site) as process, httpx2.Client(proxy=process.url, timeout=60) as browser:
                killed_at = time.monotonic() + PROXY_MAY_LOSE_SECONDS + chance.uniform(1, 3)
                while time.monotonic() < killed_at:
                    browser.get(f"{shop.url}/api/products", params={"q": next(_numbers)})
                    answered.append(time.monotonic())
                    time.sleep(0.02)
            wait_until(lambda: catch_up(workspace) or count_jobs(workspace).keys() <= {"done"})
            earlier, kept = kept, sum(route.seen for route in list_routes(workspace))
            lost_seconds.append(answered[-1] - min(answered[kept - earlier :], default=answered[-1]))
    print(
        f"proxy: killed {rounds} times; {kept} calls were learned, all but the last {max(lost_seconds):.1f} s or less"
    )
    return max(lost_seconds) <= PROXY_MAY_LOSE_SECONDS


def fleet(folder: Path, chance: Random, rounds: int) -> bool:
    """In each round a worker is killed, and PostgreSQL and Redis are restarted, in any order."""
    acknowledged: list[str] = []
    with (
        PostgreSQL() as postgresql,
        Redis() as redis,
        Fleet(folder / "fleet", postgresql.new_database(), redis) as started,
    ):

        def restart(server: PostgreSQL | Redis) -> None:
            server.stop()
            time.sleep(chance.uniform(0, 2))
            server.start()

        def replace_worker() -> None:
            started.kill(started.workers.pop(0))
            started.add_worker()
            started.wait_for_workers()

        started.start(workers=2)
        faults: list[Callable[[], None]] = [replace_worker, lambda: restart(postgresql), lambda: restart(redis)]
        for fault in chance.sample(faults * rounds, 3 * rounds):
            with _uploading(started.api, acknowledged):
                time.sleep(chance.uniform(0, 1))
                fault()
        started.wait_for_jobs()
        survived = all(worker.poll() is None for worker in started.workers)
        return _report(f"fleet: {3 * rounds} faults", started.workspace, acknowledged) and survived


@contextmanager
def _uploading(api: httpx2.Client, acknowledged: list[str]) -> Iterator[None]:
    """Two clients upload for as long as it lasts. It begins when one more upload was acknowledged."""
    stopped, before = threading.Event(), len(acknowledged)

    def upload() -> None:
        while not stopped.wait(0.2):
            site = _new_site()
            with suppress(httpx2.NetworkError, httpx2.RemoteProtocolError):
                status = api.post("/learn?wait=false", json={"har": har(browsing(site, "orders"))}).status_code
                assert status in (202, 503), status
                if status == 202:
                    acknowledged.append(site)

    with ThreadPoolExecutor(2) as pool:
        clients = [pool.submit(upload) for _ in range(2)]
        try:
            wait_until(lambda: len(acknowledged) > before)
            yield
        finally:
            stopped.set()
    for client in clients:
        client.result()


def _new_site() -> str:
    return f"shop{next(_numbers)}.test"


def _missing(workspace: Workspace, sites: list[str]) -> list[str]:
    routes = Counter(route.site for route in list_routes(workspace))
    return [site for site in sites if routes[site] != 2]


def _report(trial: str, workspace: Workspace, acknowledged: list[str]) -> bool:
    lost, jobs = _missing(workspace, acknowledged), count_jobs(workspace)
    print(f"{trial}; {len(acknowledged)} uploads were acknowledged, and {len(lost)} lost; jobs: {jobs}")
    return not lost and jobs.keys() == {"done"}


def main() -> None:
    trials = {trial.__name__: trial for trial in (learn, serve, proxy, fleet)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("trials", nargs="*", choices=trials)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seed", type=int, default=0)
    arguments, held = parser.parse_args(), []
    for name in [name for name in os.environ if name.startswith("TRODDEN_")]:
        del os.environ[name]
    for name in arguments.trials or trials:
        with tempfile.TemporaryDirectory() as folder:
            os.environ["TRODDEN_HOME"] = str(Path(folder, "home"))
            held.append(trials[name](Path(folder), Random(arguments.seed), arguments.rounds))
    sys.exit(not all(held))


if __name__ == "__main__":
    main()
