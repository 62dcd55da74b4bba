"""Connections and transactions, which behave alike on SQLite and PostgreSQL."""

import sqlite3
import threading
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import URL, Connection, Engine, create_engine, event, exc, func, make_url, select
from sqlmodel import Session

from trodden.config.settings import Environment
from trodden.model.errors import BadInput
from trodden.store.errors import StoreUnavailable

SQLITE_FILE = "trodden.db"
LOCK_WAIT_SECONDS = 60
_TOO_BUSY = "The database is too busy. Try again."


def database_url(environment: Environment) -> URL:
    if not environment.database_url:
        return URL.create("sqlite", database=str(environment.home / SQLITE_FILE))
    try:
        url = make_url(environment.database_url)
    except (exc.ArgumentError, ValueError):
        url = None
    if url and url.get_backend_name() in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg")
    if url and url.get_backend_name() == "sqlite" and url.database:
        return url
    raise BadInput("TRODDEN_DATABASE_URL must look like postgresql://user:password@host/name. Unset it for SQLite.")


class Database:
    """A transaction that is begun inside another, in the same thread, is part of that one."""

    def __init__(self, url: URL) -> None:
        self.is_sqlite = url.get_backend_name() == "sqlite"
        self.engine = _sqlite_engine(url) if self.is_sqlite else _postgresql_engine(url)
        self._thread = threading.local()
        self._writing = threading.Lock()

    @contextmanager
    def reading(self) -> Iterator[Session]:
        if writing := getattr(self._thread, "session", None):
            yield writing
            return
        with _explained(), Session(self.engine, expire_on_commit=False) as session:
            yield session

    @contextmanager
    def snapshot(self) -> Iterator[Connection]:
        """For reading many tables as of one moment."""
        with self.reading() as session:
            connection = session.connection()
            connection.exec_driver_sql("BEGIN" if self.is_sqlite else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
            yield connection

    @contextmanager
    def transaction(self, lock: str) -> Iterator[Session]:
        """Writers that name the same lock take turns, so each may read, decide and write. SQLite has only one."""
        if outer := getattr(self._thread, "session", None):
            if lock:
                self._take_turn(outer, lock)
            yield outer
            return
        with self._in_line(), self.reading() as session, session.begin():
            if self.is_sqlite:
                session.connection().exec_driver_sql("BEGIN IMMEDIATE")
            self._take_turn(session, lock)
            self._thread.session = session
            try:
                yield session
            finally:
                self._thread.session = None

    @contextmanager
    def _in_line(self) -> Iterator[None]:
        """SQLite's writers wait by sleeping, longer each time, so among many threads the earliest would starve."""
        if not self.is_sqlite:
            yield
            return
        if not self._writing.acquire(timeout=LOCK_WAIT_SECONDS):
            raise StoreUnavailable(_TOO_BUSY)
        try:
            yield
        finally:
            self._writing.release()

    def _take_turn(self, session: Session, lock: str) -> None:
        if not self.is_sqlite:
            session.connection().execute(select(func.pg_advisory_xact_lock(zlib.crc32(lock.encode()))))


def _sqlite_engine(url: URL) -> Engine:
    arguments = {"timeout": LOCK_WAIT_SECONDS, "isolation_level": None}
    engine = create_engine(url, connect_args=arguments, max_overflow=-1, hide_parameters=True)
    event.listen(engine, "connect", lambda connection, _: _prepare_sqlite(connection))
    return engine


def _prepare_sqlite(connection: sqlite3.Connection) -> None:
    connection.execute("PRAGMA secure_delete = FAST")
    deadline = time.monotonic() + LOCK_WAIT_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            # Of two first starts that both switch to WAL, SQLite fails one at once, whatever the timeout.
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.01)


def _postgresql_engine(url: URL) -> Engine:
    # A process that freezes or is cut off in a transaction must not keep the others from their turn.
    options = f"-c idle_in_transaction_session_timeout={LOCK_WAIT_SECONDS}s"
    arguments = {"connect_timeout": 10, "options": options}
    return create_engine(url, connect_args=arguments, pool_pre_ping=True, hide_parameters=True)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except exc.TimeoutError:
        raise StoreUnavailable(_TOO_BUSY) from None
    except exc.DBAPIError as error:
        if not (error.connection_invalidated or type(error) in (exc.OperationalError, exc.DatabaseError)):
            raise
        cause = str(error.orig).partition("\n")[0].rstrip(". ")
        raise StoreUnavailable(f"The database cannot be used: {cause}. {_next_step(cause)}") from None


def _next_step(cause: str) -> str:
    if "full" in cause or "space" in cause or "disk I/O" in cause:
        return "Free some disk space, and try again."
    if "malformed" in cause or "not a database" in cause:
        return "Move the file away, and use `trodden restore` if you have a backup."
    if "locked" in cause:
        return "Another process is holding it; try again."
    return "Check TRODDEN_HOME's permissions or, if it is set, TRODDEN_DATABASE_URL and that server."
