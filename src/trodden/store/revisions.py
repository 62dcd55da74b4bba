"""Which version of the tables a database has, and making SQLite's. Neither needs SQLModel or Alembic."""

from pathlib import Path

from trodden.store.errors import StoreUnavailable
from trodden.store.sql import Connection

MIGRATIONS = Path(__file__).with_name("migrations")
SQLITE_TABLES = MIGRATIONS / "sqlite.sql"
"""The statements that make a new store. Importing SQLModel to work them out would take over a second."""


def revisions() -> list[str]:
    """The migrations' numbers, oldest first."""
    return sorted(file.name.partition("_")[0] for file in (MIGRATIONS / "versions").glob("[0-9]*.py"))


def stored_revision(db: Connection) -> str | None:
    in_sqlite = "SELECT name FROM sqlite_master WHERE name = 'alembic_version'"
    if not any(db.values(in_sqlite if db.is_sqlite else "SELECT to_regclass('alembic_version')::text")):
        return None
    revision: str | None = next(iter(db.values("SELECT version_num FROM alembic_version")), None)
    if revision not in revisions():
        raise StoreUnavailable("This store was written by a newer trodden. Upgrade trodden; nothing was changed.")
    return revision


def create_sqlite_tables(db: Connection) -> None:
    """Make the tables, in the connection's transaction, unless another process has just done so."""
    if stored_revision(db) is None:
        for statement in SQLITE_TABLES.read_text().split(";")[:-1]:
            db.run(statement)
