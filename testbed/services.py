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

    def _answers(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


class Redis(Server):
    def __init__(self, certificate=None):
        """With the file of a key and its certificate, it speaks TLS."""
        self._certificate = certificate

    @property
    def url(self):
        return f"{'rediss' if self._certificate else 'redis'}://127.0.0.1:{self.port}/0"

    def start(self):
        ports = ["--port", str(self.port)]
        if file := self._certificate:
            ports = ["--port", "0", "--tls-port", str(self.port), "--tls-auth-clients", "no"]
            ports += ["--tls-cert-file", file, "--tls-key-file", file]
        self._spawn(["redis-server", "--bind", "127.0.0.1", *ports, "--save", ""])

    def client(self):
        import redis

        return redis.Redis.from_url(self.url)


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

    def new_schema(self):
        """The URL of an empty schema, which costs far less than a database."""
        import psycopg

        name, url = f"test_{next(self._numbers)}", f"postgresql://trodden@127.0.0.1:{self.port}/postgres"
        with psycopg.connect(url, autocommit=True) as connection:
            connection.execute(f"CREATE SCHEMA {name}")
        return f"{url}?options=-csearch_path%3D{name}"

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


class PgBouncer(Server):
    """Pools by transaction, over two connections, and has its defaults otherwise."""

    def __init__(self, postgresql):
        self._postgresql = postgresql

    def start(self):
        self.folder.chmod(0o755)
        (self.folder / "pgbouncer.ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={self._postgresql.port} user=trodden\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {self.port}\nunix_socket_dir =\n"
            "auth_type = any\npool_mode = transaction\ndefault_pool_size = 2\n"
        )
        program = shutil.which("pgbouncer", path=os.pathsep.join([os.environ["PATH"], "/usr/sbin"]))
        assert program, "pgbouncer is missing"
        self._spawn([program, "-q", *(["-u", "nobody"] if os.getuid() == 0 else []), "pgbouncer.ini"])

    def new_database(self):
        return self._postgresql.new_database().replace(f":{self._postgresql.port}/", f":{self.port}/")
