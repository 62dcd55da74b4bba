"""Rows as text, a line at a time: JSON, lines of JSON, CSV, or a table to read."""

import csv
import io
import re
import tempfile
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from typing import Any, Literal, TypeAlias

from trodden.engine.exact import as_text, parse_exactly, to_json

Format: TypeAlias = Literal["json", "ndjson", "csv", "table"]

_SPOOLED_IN_MEMORY = 2**20
_WIDEST_CELL = 60
_STARTS_A_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@\uff1d\uff0b\uff0d\uff20]")
_SIGNED_NUMBER = re.compile(r"-[0-9]+(?:\.[0-9]+)?")


def format_rows(rows: Iterable[Any], form: Format) -> Iterator[str]:
    """The pieces of the text, in order. No more than a row is held in memory."""
    match form:
        case "json":
            return _json_pieces(rows)
        case "ndjson":
            return (f"{to_json(row)}\n" for row in rows)
        case "csv":
            return _csv_lines(rows)
        case "table":
            return _table_lines(rows)
    raise ValueError("The formats are json, ndjson, csv and table.")


def flatten(row: Any, name: str = "") -> dict[str, Any]:
    """A row's cells by their dotted names. A list stays one cell, and a row that is no object is the cell `value`."""
    if not isinstance(row, dict):
        return {name or "value": row}
    inner = (flatten(child, f"{name}.{key}" if name else key) for key, child in row.items())
    return {column: cell for cells in inner for column, cell in cells.items()}


def _json_pieces(rows: Iterable[Any]) -> Iterator[str]:
    before = "[\n"
    for row in rows:
        yield f"{before}  {to_json(row)}"
        before = ",\n"
    yield "[]\n" if before == "[\n" else "\n]\n"


def _csv_lines(rows: Iterable[Any]) -> Iterator[str]:
    with _columns_and_cells(rows) as (columns, lines):
        for cells in chain([list(columns)], lines) if columns else ():
            line = io.StringIO()
            csv.writer(line).writerow(map(_as_csv_cell, cells))
            yield line.getvalue()


def _as_csv_cell(cell: Any) -> str:
    """A spreadsheet would run text that starts like a formula. An apostrophe before it keeps it text."""
    if not isinstance(cell, str):
        return "" if cell is None else to_json(cell)
    return f"'{cell}" if _STARTS_A_FORMULA.match(cell) and not _SIGNED_NUMBER.fullmatch(cell) else cell


def _table_lines(rows: Iterable[Any]) -> Iterator[str]:
    with _columns_and_cells(rows) as (columns, lines):
        for cells in chain([list(columns)], lines) if columns else ():
            texts = zip(map(_as_table_cell, cells), columns.values(), strict=True)
            yield "  ".join(text + " " * (width - _display_width(text)) for text, width in texts).rstrip() + "\n"


def _as_table_cell(cell: Any) -> str:
    text = "" if cell is None else " ".join(as_text(cell).split())
    return text if len(text) <= _WIDEST_CELL else f"{text[: _WIDEST_CELL - 1]}…"


def _display_width(text: str) -> int:
    return len(text) + (0 if text.isascii() else sum(unicodedata.east_asian_width(each) in "WF" for each in text))


@contextmanager
def _columns_and_cells(rows: Iterable[Any]) -> Iterator[tuple[dict[str, int], Iterator[list[Any]]]]:
    """Each column's width, and each row's cells. The last row may bring a column, so they wait in a nameless file."""
    widths, filled = dict[str, int](), set[str]()
    with tempfile.SpooledTemporaryFile(_SPOOLED_IN_MEMORY) as spool:
        for cells in map(flatten, rows):
            spool.write(f"{to_json(cells)}\n".encode())
            filled.update(column for column, cell in cells.items() if cell is not None)
            for column, cell in cells.items():
                known = widths.get(column) or _display_width(_as_table_cell(column))
                widths[column] = max(known, _display_width(_as_table_cell(cell)))
        # `owner: null` needs no column beside `owner.name`.
        outer = {each for each in widths.keys() - filled if any(other.startswith(f"{each}.") for other in widths)}
        columns = {column: width for column, width in widths.items() if column not in outer}
        spool.seek(0)
        yield columns, (list(map(parse_exactly(line).get, columns)) for line in spool)
