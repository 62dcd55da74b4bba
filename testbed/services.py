"""Real Redis and PostgreSQL servers on loopback, each in a folder of its own."""

import itertools
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_until(condition, seconds=90):
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return value


class Server:
    def __enter__(self):
        self.port = free_port()
        self.folder = Path(tempfile.mkdtemp(prefix="trodden-test-"))
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)

    def stop(self):
        self.process.send_signal(signal.SIGINT)
        self.process.wait(60)

    def _spawn(self, command, **options):
        self.process = subprocess.Popen(command, cwd=self.folder, stdout=subprocess.DEVNULL, **options)
        wait_until(lambda: self.process.poll() is not None or self._answers())
        assert self.process.poll() is None, f"{command[0]} did not start"


class Redis(Server):
    @property
    def url(self):
        return f"redis://127.0.0.1:{self.port}/0"

    def start(self):
        self._spawn(["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""])

    def client(self):
        import redis

        return redis.Redis.from_url(self.url)

    def _answers(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


class PostgreSQL(Server):
    _numbers = itertools.count()

    def start(self):
        # PostgreSQL refuses to run as root.
        account = {"user": "nobody", "extra_groups": []} if os.getuid() == 0 else {}
        if not (self.folder / "data").exists():
            if account:
                shutil.chown(self.folder, "nobody")
            initdb = [self.program("initdb"), "-D", "data", "-U", "trodden", "-A", "trust", "-E", "UTF8", "--no-sync"]
            subprocess.run([*initdb, "--no-locale"], cwd=self.folder, check=True, stdout=subprocess.DEVNULL, **account)
        command = [self.program("postgres"), "-D", "data", "-F", "-h", "127.0.0.1", "-p", str(self.port), "-k", ""]
        self._spawn(command, stderr=subprocess.DEVNULL, **account)

    def new_database(self):
        """The URL of an empty one."""
        name = f"test_{next(self._numbers)}"
        subprocess.run([self.program("createdb"), *self._address, name], check=True)
        return f"postgresql://trodden@127.0.0.1:{self.port}/{name}"

    @staticmethod
    def program(name):
        """Debian keeps the server's programs off the search path."""
        folders = sorted(map(str, Path("/usr/lib/postgresql").glob("*/bin")), reverse=True)
        found = shutil.which(name, path=os.pathsep.join([*folders, os.environ["PATH"]]))
        assert found, f"{name} is missing: install PostgreSQL"
        return found

    @property
    def _address(self):
        return ["-h", "127.0.0.1", "-p", str(self.port), "-U", "trodden"]

    def _answers(self):
        return subprocess.run([self.program("pg_isready"), "-q", *self._address]).returncode == 0
