"""Connections and transactions, which behave alike on SQLite and PostgreSQL."""

import re
import select
import sqlite3
import sys
import threading
import time
import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, unquote

from trodden.config.settings import Environment
from trodden.model.errors import BadInput
from trodden.store.errors import StoreUnavailable
from trodden.store.sql import Connection

SQLITE_FILE = "trodden.db"
LOCK_WAIT_SECONDS = 60
MOST_CONNECTIONS = 15
"""Of one process to PostgreSQL. SQLite's are not limited, and this many are kept open."""

_TOO_BUSY = "The database is too busy. Try again."
_SQLITE_URL = re.compile(r"sqlite(?:\+\w+)?:///([^?]+).*")
# Not urlsplit, because a generated password often holds a slash that nobody escaped.
_POSTGRESQL_URL = re.compile(
    r"postgres(?:ql)?(?:\+\w+)?://(?:(?P<user>[^:/]*)(?::(?P<password>[^@]*))?@)?"
    r"(?:\[(?P<ipv6>[^/?]+)\]|(?P<host>[^/:?]*))(?::(?P<port>\d*))?(?:/(?P<dbname>[^?]*))?(?:\?(?P<query>.*))?"
)


class Database:
    """Lends connections. What a thread reads or writes inside a transaction is part of that transaction."""

    def __init__(self, environment: Environment) -> None:
        self.file, self._parameters = _address(environment)
        self.is_sqlite = self.file is not None
        self._idle: list[Connection] = []
        self._thread = threading.local()
        self._writing = threading.Lock()
        self._lent = threading.Semaphore(MOST_CONNECTIONS)

    def __str__(self) -> str:
        """Where it is, without a password."""
        user, host, port, name = (self._parameters.get(each, "") for each in ("user", "host", "port", "dbname"))
        server = f"{user and f'{user}@'}{host}{port and f':{port}'}"
        return f"sqlite:///{self.file}" if self.is_sqlite else f"postgresql://{server}/{name}"

    @property
    def in_transaction(self) -> bool:
        """Whether this thread is in a transaction."""
        return bool((db := getattr(self._thread, "db", None)) and db.locks)

    def reading(self) -> AbstractContextManager[Connection]:
        """Lend a connection, which is the thread's own if it has one already."""
        db: Connection | None = getattr(self._thread, "db", None)
        return nullcontext(db) if db else self._borrowed()

    def holding(self, lock: str) -> Connection | None:
        """The thread's connection, if its transaction holds that lock."""
        db: Connection | None = getattr(self._thread, "db", None)
        return db if db and lock in db.locks else None

    @contextmanager
    def _borrowed(self) -> Iterator[Connection]:
        db = None
        if not (self.is_sqlite or self._lent.acquire(timeout=LOCK_WAIT_SECONDS)):
            raise StoreUnavailable(_TOO_BUSY)
        try:
            db = self._thread.db = self._take()
            yield db
        except Exception as error:
            raise_if_unavailable(error)
            raise
        finally:
            self._thread.db = None
            self._give_back(db)

    @contextmanager
    def transaction(self, lock: str, *, durable: bool = True) -> Iterator[Connection]:
        """Begin a transaction, or join the thread's. Writers that name the same lock take turns; SQLite has one lock.

        One that is not `durable` does not wait for the disk: it outlives the process, but perhaps not a power cut.
        """
        with self.reading() as db:
            if db.locks:
                if lock and lock not in db.locks and not self.is_sqlite:
                    db.run(lock_statement(lock))
                db.locks.add(lock)
                yield db
                return
            # SQLite's writers wait by sleeping, longer each time, so among many threads the earliest would starve.
            if self.is_sqlite and not self._writing.acquire(timeout=LOCK_WAIT_SECONDS):
                raise StoreUnavailable(_TOO_BUSY)
            try:
                db.locks.add(lock)
                self._begin(db, lock, durable=durable)
                yield db
                db.driver.commit()
            except BaseException:
                with suppress(Exception):  # The connection may be what failed. Then it is not lent again.
                    db.driver.rollback()
                raise
            finally:
                callbacks, db.after_commit, db.locks = db.after_commit, [], set()
                if self.is_sqlite:
                    self._writing.release()
        for callback in callbacks:
            callback()

    def connect(self) -> Any:
        """A new connection of the driver's, on which each statement commits unless a transaction was begun."""
        if self.file:
            return _connect_to_sqlite(self.file)
        import psycopg  # Here, because most stores have no need of it.

        try:
            # PgBouncer may give each transaction another server, which would not know a prepared statement.
            return psycopg.connect(autocommit=True, prepare_threshold=None, **self._parameters)
        except psycopg.ProgrammingError:
            raise BadInput("TRODDEN_DATABASE_URL has an option that PostgreSQL does not know.") from None

    def check(self) -> None:
        """Raise StoreUnavailable unless the database answers."""
        with self.reading() as db:
            db.run("SELECT 1")

    def close(self) -> None:
        while self._idle:
            self._idle.pop().driver.close()

    def _begin(self, db: Connection, lock: str, *, durable: bool) -> None:
        if not self.is_sqlite:
            # A process that freezes or is cut off in a transaction must not keep the others from their turn.
            patience = f"SET LOCAL idle_in_transaction_session_timeout = '{LOCK_WAIT_SECONDS}s'"
            haste = "" if durable else "SET LOCAL synchronous_commit = off;"
            db.run(f"BEGIN; {patience}; {haste} {lock_statement(lock)}")
            return
        if db.is_durable != durable:
            db.run(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
            db.is_durable = durable
        db.run("BEGIN IMMEDIATE")

    def _take(self) -> Connection:
        with suppress(IndexError):
            while not self._is_usable(db := self._idle.pop()):
                db.driver.close()
            return db
        return Connection(self.connect(), is_sqlite=self.is_sqlite)

    def _give_back(self, db: Connection | None) -> None:
        if db and len(self._idle) < MOST_CONNECTIONS:
            self._idle.append(db)
        elif db:
            db.driver.close()
        if not self.is_sqlite:
            self._lent.release()

    def _is_usable(self, db: Connection) -> bool:
        if self.is_sqlite:
            return not db.driver.in_transaction
        if db.driver.closed or db.driver.info.transaction_status:
            return False
        poll = select.poll()  # An idle connection has something to read only when the server has hung up.
        poll.register(db.driver.fileno(), select.POLLIN)
        return not poll.poll(0)


def lock_statement(lock: str) -> str:
    return f"SELECT pg_advisory_xact_lock({zlib.crc32(lock.encode())})"


def raise_if_unavailable(error: BaseException) -> None:
    """Raise StoreUnavailable, with the next step, if a driver's error says that the database is at fault."""
    psycopg = sys.modules.get("psycopg")
    if type(error) in (sqlite3.OperationalError, sqlite3.DatabaseError):
        code: object = getattr(error, "sqlite_errorcode", 0) & 0xFF
    elif psycopg and isinstance(error, psycopg.OperationalError | psycopg.InternalError | psycopg.InterfaceError):
        code = error.sqlstate
    else:
        return
    cause = str(error).partition("\n")[0].rstrip(". ")
    raise StoreUnavailable(f"The database cannot be used: {cause}. {_next_step(code)}") from None


def _next_step(code: object) -> str:
    if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, "53100"):
        return "Free some disk space, and try again."
    if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
        return "Move the file away, and use `trodden restore` if you have a backup."
    if code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, "55P03", "40P01"):
        return "Another process is holding it; try again."
    return "Check TRODDEN_HOME's permissions or, if it is set, TRODDEN_DATABASE_URL and that server."


def _address(environment: Environment) -> tuple[Path | None, dict[str, Any]]:
    """SQLite's file, or else PostgreSQL's connection parameters."""
    url = environment.database_url
    if not url:
        return environment.home / SQLITE_FILE, {}
    if found := _SQLITE_URL.fullmatch(url):
        return Path(found[1]), {}
    if found := _POSTGRESQL_URL.fullmatch(url):
        parts = {name: unquote(found[name] or "") for name in ("user", "password", "host", "port", "dbname")}
        parts["host"] = found["ipv6"] or parts["host"]
        options = dict(parse_qsl(found["query"] or ""))
        return None, {"connect_timeout": 10} | {name: value for name, value in parts.items() if value} | options
    raise BadInput("TRODDEN_DATABASE_URL must look like postgresql://user:password@host/name. Unset it for SQLite.")


def _connect_to_sqlite(file: Path) -> sqlite3.Connection:
    connection = sqlite3.connect(file, LOCK_WAIT_SECONDS, isolation_level=None, check_same_thread=False)
    connection.execute("PRAGMA secure_delete = FAST")
    deadline = time.monotonic() + LOCK_WAIT_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            return connection
        except sqlite3.OperationalError as error:
            # Of two first starts that both switch to WAL, SQLite fails one at once, whatever the timeout.
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.01)
