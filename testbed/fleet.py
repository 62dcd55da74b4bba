"""A real fleet: the daemon, a beat and workers as processes, which share PostgreSQL and Redis but no disk."""

import contextlib
import os
import signal
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

import httpx2

from testbed.cli import COMMAND
from testbed.services import free_port, wait_until
from testbed.stores import bytes_under, rows_by_table
from testbed.visits import browsing, har, recording
from trodden.config.settings import Environment
from trodden.learn.recordings import learn
from trodden.sites.catalog import list_routes, summarize
from trodden.store.jobs import leased_jobs
from trodden.store.keys import create_key
from trodden.store.wallet import Wallet
from trodden.store.workspace import Store
from trodden.workers.queue.listing import count_jobs

PLANTED = b"c4n4ry"
"""Every upload's token begins with it."""

_SITES = ("shop.test", "garden.test", "garage.test", "school.test", "clinic.test")
_THINGS = ("orders", "plants", "cars", "lessons", "visits", "invoices", "teams")


def uploads(number):
    return [
        browsing(_SITES[n % 5], _THINGS[n % 7], number=4000 + 10 * n, token=f"{PLANTED.decode()}-{n:04}-9f8e7d6c5b4a")
        for n in range(number)
    ]


def routes_of(workspace):
    return [summarize(route) for route in list_routes(workspace)]


def quiet_run(home, visits):
    """The routes that one process learns on SQLite, with nothing going wrong."""
    workspace = Store(Environment(home=home)).workspace()
    for visit in visits:
        learn(workspace, [recording(visit)])
    return routes_of(workspace)


class Fleet:
    def __init__(self, folder, database_url, redis):
        self.folder, self.redis, self.workers = folder, redis, []
        shared = {"database_url": database_url, "broker_url": redis.url, "wallet_key": Wallet.generate().text}
        self.workspace = Store(Environment(home=folder / "operator", **shared)).workspace()
        self._variables = os.environ | {f"TRODDEN_{name.upper()}": value for name, value in shared.items()}
        self._processes, self._numbers = [], count()

    def __enter__(self):
        self.folder.mkdir()
        self._monitor = socket.create_connection(("127.0.0.1", self.redis.port))
        self._monitor.sendall(b"MONITOR\r\n")
        headers = {"authorization": f"Bearer {create_key(self.workspace)}"}
        self._port = free_port()
        self.api = httpx2.Client(base_url=f"http://127.0.0.1:{self._port}/api/v1", headers=headers, timeout=120)
        return self

    def __exit__(self, *_):
        for process in self._processes:
            self.kill(process)
        self.api.close()
        self._monitor.close()
        self.workspace.store.close()

    def start(self, workers):
        self._spawn("serve", "--port", str(self._port))
        self._spawn("beat")
        for _ in range(workers):
            self.add_worker()
        wait_until(lambda: b"listening on" in self._logs(), 180)
        self.wait_for_workers()

    def add_worker(self):
        self.workers.append(self._spawn("worker"))

    def wait_for_workers(self):
        wait_until(lambda: all(b"worker ready" in worker.log.read_bytes() for worker in self.workers), 180)

    def wait_for_jobs(self):
        wait_until(lambda: time.sleep(0.3) or count_jobs(self.workspace).keys() <= {"done", "parked"}, 600)

    def upload(self, visit, *, wait=False):
        return self.api.post("/learn", params={"wait": wait}, json={"har": har(visit)}).raise_for_status().json()

    def storm(self, visits, rounds):
        """Upload them all. Each round ends with Redis emptied and a worker killed; the last one is not replaced."""
        for number in range(rounds):
            with ThreadPoolExecutor(4) as clients:
                sent = clients.map(self.upload, visits[number::rounds])
                self._kill_a_busy_worker(unless_done=sum(len(visits[each::rounds]) for each in range(number + 1)))
                list(sent)
            self.redis.client().flushall()
            if number < rounds - 1:
                self.add_worker()
        self.wait_for_jobs()

    def kill(self, process):
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()

    def everything_visible(self):
        """By place: every command that Redis got, every row, and the logs and homes."""
        self._monitor.sendall(b"QUIT\r\n")
        return {
            "redis": self._monitor.makefile("rb").read(),
            "database": repr(
                [list(map(tuple, rows)) for rows in rows_by_table(self.workspace.store).values()]
            ).encode(),
            "disk": bytes_under(self.folder),
        }

    def _kill_a_busy_worker(self, unless_done):
        """Each time at another job, since one that keeps ending its worker is parked."""

        def victim():
            for holder in (job.holder for job in leased_jobs(self.workspace.store) if job.attempts == 1):
                with contextlib.suppress(ProcessLookupError, KeyError):
                    return {worker.pid: worker for worker in self.workers}[os.getpgid(int(holder.rpartition(":")[2]))]
            return count_jobs(self.workspace).get("done", 0) >= unless_done and self.workers[0]

        worker = wait_until(victim, 180)
        self.workers.remove(worker)
        self.kill(worker)

    def _spawn(self, *arguments):
        name = f"{arguments[0]}-{next(self._numbers)}"
        with (self.folder / f"{name}.log").open("wb") as log:
            variables = self._variables | {"TRODDEN_HOME": str(self.folder / name)}
            options = {"env": variables, "stdout": log, "stderr": log, "cwd": self.folder, "start_new_session": True}
            process = subprocess.Popen([*COMMAND, *arguments], **options)
        process.log = Path(log.name)
        self._processes.append(process)
        return process

    def _logs(self):
        return b"".join(log.read_bytes() for log in self.folder.glob("*.log"))
