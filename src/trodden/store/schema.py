"""Creating and migrating the tables, with SQLModel and Alembic. Import it only where that is needed: it is slow.

Run as a module, it writes `SQLITE_TABLES` anew.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import Column, Connection, MetaData, NullPool, String, Table, create_engine, exc
from sqlalchemy.dialects import sqlite
from sqlalchemy.schema import BaseDDLElement, CreateIndex, CreateTable

from trodden.store import rows, sql
from trodden.store.database import Database, lock_statement, raise_if_unavailable
from trodden.store.revisions import MIGRATIONS, SQLITE_TABLES, revisions, stored_revision
from trodden.store.tables import METADATA

VERSION_TABLE = Table("alembic_version", MetaData(), Column("version_num", String(32), primary_key=True))


def all_tables() -> list[Table]:
    return METADATA.sorted_tables


def plain(table: Table) -> rows.Table:
    return rows.Table(str(table.name), tuple(map(str, table.primary_key.columns.keys())))


@contextmanager
def transaction(database: Database, *, writes: bool = True) -> Iterator[Connection]:
    """Begin a transaction for SQLAlchemy, on a connection of its own. A reader sees the tables as of one moment."""
    if database.is_sqlite:
        url, begin = "sqlite://", "BEGIN IMMEDIATE" if writes else "BEGIN"
    else:
        url = "postgresql+psycopg://"
        begin = f"BEGIN; {lock_statement('')}" if writes else "BEGIN ISOLATION LEVEL REPEATABLE READ"
    try:
        with create_engine(url, creator=database.connect, poolclass=NullPool, hide_parameters=True).begin() as begun:
            begun.exec_driver_sql(begin)
            yield begun
    except exc.DBAPIError as error:
        raise_if_unavailable(error.orig or error)
        raise


def bring_up_to_date(database: Database) -> None:
    with transaction(database) as connection:
        driver = connection.connection.driver_connection
        revision = stored_revision(sql.Connection(driver, is_sqlite=database.is_sqlite))
        if revision is None:
            METADATA.create_all(connection, checkfirst=False)
            VERSION_TABLE.create(connection)
            connection.execute(VERSION_TABLE.insert().values(version_num=revisions()[-1]))
        elif revision != revisions()[-1]:
            migrate(connection)


def migrate(connection: Connection, revision: str = "head") -> None:
    from alembic import command, config

    configuration = config.Config(attributes={"connection": connection})
    configuration.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(configuration, revision)


def sqlite_statements() -> str:
    """The declared tables and their indexes as SQL, one statement a line."""
    tables = [*all_tables(), VERSION_TABLE]
    indexes = sorted((index for table in tables for index in table.indexes), key=lambda index: str(index.name))
    statements: tuple[BaseDDLElement, ...] = (*map(CreateTable, tables), *map(CreateIndex, indexes))
    lines = [" ".join(str(each.compile(dialect=sqlite.dialect())).split()) for each in statements]
    lines.append(f"INSERT INTO {VERSION_TABLE.name} VALUES ('{revisions()[-1]}')")
    return "-- Written by `python -m trodden.store.schema`.\n" + "".join(f"{line};\n" for line in lines)


if __name__ == "__main__":
    SQLITE_TABLES.write_text(sqlite_statements())
