"""Which version of the tables a database has. Telling that needs neither SQLModel nor Alembic."""

from pathlib import Path

from trodden.store.errors import StoreUnavailable
from trodden.store.sql import Connection

MIGRATIONS = Path(__file__).with_name("migrations")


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
