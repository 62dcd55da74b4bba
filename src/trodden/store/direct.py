"""Statements for what every call reads and writes. Building a query and its ORM objects takes longer than running it,
so these are built once, and deal in plain rows."""

from functools import cache
from typing import Any

from sqlalchemy import Executable, Table, bindparam, insert, select, update
from sqlmodel import Session, SQLModel

from trodden.store.rows import Columns


def table_of(kind: type[SQLModel]) -> Table:
    return SQLModel.metadata.tables[str(kind.__tablename__)]


def rows(db: Session, kind: type[SQLModel], *columns: str, **equal: Any) -> list[Columns]:
    """Those columns, or else all, in the order of the primary key."""
    return [row._asdict() for row in _run(db, _select(kind, columns, tuple(equal)), equal)]


def add(db: Session, kind: type[SQLModel], *new: Columns) -> None:
    _run(db, _insert(kind), new)


def put(db: Session, kind: type[SQLModel], row: Columns) -> None:
    """Insert or update. The caller holds the workspace's turn to write."""
    keys = table_of(kind).primary_key.columns.keys()
    if not _run(db, _update(kind), {f"its_{name}" if name in keys else name: row[name] for name in row}).rowcount:
        add(db, kind, row)


def _run(db: Session, statement: Executable, parameters: Any) -> Any:
    db.flush()  # So that it sees what the transaction did through the ORM.
    return db.connection().execute(statement, parameters)


@cache
def _select(kind: type[SQLModel], columns: tuple[str, ...], equal: tuple[str, ...]) -> Executable:
    table = table_of(kind)
    wanted = select(*(table.c[name] for name in columns or table.c.keys()))
    return wanted.where(*(table.c[name] == bindparam(name) for name in equal)).order_by(*table.primary_key)


@cache
def _insert(kind: type[SQLModel]) -> Executable:
    return insert(table_of(kind))


@cache
def _update(kind: type[SQLModel]) -> Executable:
    table = table_of(kind)
    return update(table).where(*(column == bindparam(f"its_{column.name}") for column in table.primary_key))
