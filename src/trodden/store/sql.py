"""One connection, and the statements that are the same for every table. SQL is written with `?` for each value."""

from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any

from trodden.store.rows import Columns, Table


class Connection:
    """Wraps a connection of sqlite3 or psycopg. Each of `equal` names a column and the value that it must have."""

    def __init__(self, driver: Any, *, is_sqlite: bool) -> None:
        self.driver = driver
        self.is_sqlite = is_sqlite
        self.locks: set[str] = set()
        """Those that its transaction holds. It has one for as long as it is in a transaction."""
        self.after_commit: list[Callable[[], None]] = []
        self.is_durable = True

    def run(self, sql: str, *values: Any) -> int:
        """Run a statement, and return how many rows it changed."""
        changed: int = self._execute(sql, values).rowcount
        return changed

    def rows(self, sql: str, *values: Any) -> list[Columns]:
        cursor = self._execute(sql, values)
        names = [column[0] for column in cursor.description]
        return [dict(zip(names, row, strict=True)) for row in cursor.fetchall()]

    def values(self, sql: str, *values: Any) -> list[Any]:
        """Run a query, and return its first column."""
        return [row[0] for row in self._execute(sql, values).fetchall()]

    def select(self, table: Table, columns: str = "*", /, **equal: Any) -> list[Columns]:
        """The matching rows, in the order of the primary key."""
        return self.rows(_select(table, columns, tuple(equal)), *equal.values())

    def newest(self, table: Table, by: str, limit: int, /, **equal: Any) -> list[Columns]:
        sql = f"SELECT * FROM {table.name} WHERE {where(equal)} ORDER BY {by} DESC LIMIT ?"
        return self.rows(sql, *equal.values(), limit)

    def insert(self, table: Table, row: Columns) -> None:
        self.run(_insert(table, tuple(row)), *row.values())

    def put(self, table: Table, row: Columns) -> None:
        """Insert the row, or update the one with its key."""
        self.run(_upsert(table, tuple(row)), *row.values())

    def update(self, table: Table, changes: Columns, /, **equal: Any) -> int:
        assignments = ", ".join(f"{name} = ?" for name in changes)
        return self.run(
            f"UPDATE {table.name} SET {assignments} WHERE {where(equal)}", *changes.values(), *equal.values()
        )

    def delete(self, table: Table, /, **equal: Any) -> int:
        return self.run(f"DELETE FROM {table.name} WHERE {where(equal)}", *equal.values())

    def _execute(self, sql: str, values: tuple[Any, ...]) -> Any:
        if self.is_sqlite:
            return self.driver.execute(sql, values)
        return self.driver.execute(sql.replace("?", "%s"), values or None)


def where(columns: Iterable[str]) -> str:
    return " AND ".join(f"{name} = ?" for name in columns) or "1 = 1"


def given(**equal: Any) -> Columns:
    """Those of the conditions that have a value."""
    return {name: value for name, value in equal.items() if value}


@lru_cache(maxsize=256)
def _select(table: Table, columns: str, equal: tuple[str, ...]) -> str:
    return f"SELECT {columns} FROM {table.name} WHERE {where(equal)} ORDER BY {', '.join(table.key)}"


@lru_cache(maxsize=256)
def _insert(table: Table, columns: tuple[str, ...]) -> str:
    return f"INSERT INTO {table.name} ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"


@lru_cache(maxsize=256)
def _upsert(table: Table, columns: tuple[str, ...]) -> str:
    changes = ", ".join(f"{name} = excluded.{name}" for name in columns if name not in table.key)
    action = f"UPDATE SET {changes}" if changes else "NOTHING"
    return f"{_insert(table, columns)} ON CONFLICT ({', '.join(table.key)}) DO {action}"
