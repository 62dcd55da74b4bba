"""Bringing a database up to this version's tables."""

import importlib
import pkgutil
from pathlib import Path

from sqlalchemy import Column, Connection, MetaData, String, Table, inspect, select
from sqlmodel import SQLModel

from trodden.store.errors import StoreUnavailable

MIGRATIONS = Path(__file__).with_name("migrations")

VERSION_TABLE = Table("alembic_version", MetaData(), Column("version_num", String(32), primary_key=True))


def revisions() -> list[str]:
    """Oldest first. They are read from the file names, because Alembic takes most of a second to import."""
    return sorted(file.name.partition("_")[0] for file in (MIGRATIONS / "versions").glob("[0-9]*.py"))


def all_tables() -> list[Table]:
    for module in pkgutil.iter_modules([str(Path(__file__).parent)]):
        importlib.import_module(f"{__package__}.{module.name}")
    return SQLModel.metadata.sorted_tables


def stored_revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table(VERSION_TABLE.name):
        return None
    revision: str | None = connection.scalar(select(VERSION_TABLE))
    if revision not in revisions():
        raise StoreUnavailable("This store was written by a newer trodden. Upgrade trodden; nothing was changed.")
    return revision


def bring_up_to_date(connection: Connection) -> None:
    revision = stored_revision(connection)
    if revision is None:
        SQLModel.metadata.create_all(connection, all_tables(), checkfirst=False)
        VERSION_TABLE.create(connection)
        connection.execute(VERSION_TABLE.insert().values(version_num=revisions()[-1]))
    elif revision != revisions()[-1]:
        migrate(connection)


def migrate(connection: Connection, revision: str = "head") -> None:
    from alembic import command, config

    configuration = config.Config(attributes={"connection": connection})
    configuration.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(configuration, revision)
