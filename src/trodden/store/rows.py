"""Tables and rows, as the functions that read and write them see them."""

import secrets
from typing import Any, NamedTuple

type Columns = dict[str, Any]


class Table(NamedTuple):
    """A table's name and primary key. Its columns are declared in `tables`."""

    name: str
    key: tuple[str, ...]


class Row(NamedTuple):
    """A row that is ready to be put."""

    table: Table
    columns: Columns


def new_id(prefix: str) -> str:
    return f"{prefix}_{secrets.token_hex(8)}"
