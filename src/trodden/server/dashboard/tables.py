"""Rows as a table to show."""

from collections.abc import Sequence
from typing import NamedTuple

from trodden.engine.exact import as_text
from trodden.engine.formats import flatten
from trodden.engine.jsonpath import Json
from trodden.service.watches.changes import ChangedRow

ROWS_SHOWN = 200


class Table(NamedTuple):
    columns: list[str]
    cells: list[list[str]]
    """Of the first rows only."""
    total: int


def table_of(rows: Sequence[Json]) -> Table:
    """Give each nested field a column, unless no row that is shown has a value in it."""
    flat = [flatten(row) for row in rows[:ROWS_SHOWN]]
    named = dict.fromkeys(name for row in flat for name in row)
    columns = [name for name in named if any(row.get(name) is not None for row in flat)]
    cells = [["" if row.get(name) is None else as_text(row[name]) for name in columns] for row in flat]
    return Table(columns, cells, len(rows))


def differences(changed: Sequence[ChangedRow]) -> list[Json]:
    """A row for each field that changed."""
    return [
        {"row": ", ".join(f"{name}={as_text(value)}" for name, value in each.key.items()), "field": field}
        | {"before": as_text(difference.before), "after": as_text(difference.after)}
        for each in changed
        for field, difference in each.fields.items()
    ]
