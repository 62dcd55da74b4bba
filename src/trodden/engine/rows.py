"""Filtering and sorting rows. Numbers and dates compare as such, and text without regard to case."""

import operator
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any

from trodden.engine.exact import as_text

_CONDITION = re.compile(r"(?P<column>[^=!<>~]+?)\s*(?P<operator>!=|!~|<=|>=|==|[=<>~])\s*(?P<value>.*)", re.DOTALL)
_ANY_OF = re.compile(r"(?P<column>[^\s=!<>~]+) in (?P<value>\S.*)", re.DOTALL)
_QUOTED = re.compile(r"""(["'])(.*)\1""", re.DOTALL)
_NUMBER = re.compile(
    r"(?P<sign>[-+\u2212]?)[#$€£¥]?\s?(?P<late_sign>-?)"
    r"(?:(?P<whole>\d{1,3}(?:[,\s]\d{3})+|\d+)(?:\.(?P<fraction>\d+))?"  # 1,200.50
    r"|(?P<other_whole>\d{1,3}(?:[.\s]\d{3})+|\d+),(?P<other_fraction>\d+))"  # 1.200,50
    r"\s?[$€£¥%]?"
)
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_WRITTEN_DATE = re.compile(r"\d{4}/\d\d/\d\d|[A-Z][a-z]{2,8}\.? \d\d?, \d{4}|\d\d? [A-Z][a-z]{2,8} \d{4}")
_WRITTEN_FORMATS = ("%Y/%m/%d", "%B %d, %Y", "%b %d, %Y", "%d %B %Y", "%d %b %Y")
_EPOCH_SECONDS = range(10**9, 4 * 10**9)
_COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "=": operator.eq,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


@dataclass(frozen=True)
class Condition:
    """A test of one column, such as `hours>8`. Dots in the column lead into nested objects.

    `~` means "contains", and `in` takes several values with commas between them.
    """

    column: str
    operator: str
    value: str

    def __str__(self) -> str:
        return (" " if self.operator == "in" else "").join((self.column, self.operator, self.value))

    def holds(self, row: Any) -> bool:
        """Where the column holds a list, one item that fits is enough; for `!=` and `!~`, none may be equal."""
        negated = self.operator.startswith("!")
        return negated != any(_fits(cell, self.operator.lstrip("!"), self.value) for cell in cells(row, self.column))

    def can_judge(self, row: Any) -> bool:
        """False where it orders by a number or a date, and the row has something else there, such as `8 hours`."""
        if self.operator[0] not in "<>":
            return True
        read = as_number if as_number(self.value) is not None else as_time if _DAY.match(self.value) else as_text
        return all(cell in (None, "") or read(cell) is not None for cell in cells(row, self.column))


def read_condition(text: str) -> Condition:
    """Raises ValueError for text that is no condition."""
    if found := _ANY_OF.fullmatch(text.strip()):
        return Condition(found["column"], "in", found["value"])
    found = _CONDITION.fullmatch(text.strip())
    if not found:
        raise ValueError("A condition looks like status=open, hours>8, title~invoice or status in open,paid.")
    quoted = _QUOTED.fullmatch(found["value"])
    return Condition(found["column"], found["operator"].replace("==", "="), quoted[2] if quoted else found["value"])


def where(rows: Iterable[Any], conditions: Sequence[Condition]) -> list[Any]:
    """The rows that meet every condition."""
    return [row for row in rows if all(condition.holds(row) for condition in conditions)]


def sort(rows: Iterable[Any], order: str) -> list[Any]:
    """The rows by a column, descending if `-` leads it. Rows that lack a value come last either way."""
    keyed = [(_sort_key(row, order.removeprefix("-")), row) for row in rows]
    valued = sorted((pair for pair in keyed if pair[0]), key=lambda pair: pair[0], reverse=order.startswith("-"))
    return [row for _, row in valued] + [row for key, row in keyed if not key]


def cells(row: Any, column: str) -> list[Any]:
    """The plain values that a row has in a column: one, or several where lists are on the way."""
    if isinstance(row, list):
        return [cell for item in row for cell in cells(item, column)]
    if not isinstance(row, dict):
        return [] if column else [row]
    if column in row:
        return cells(row[column], "")
    key, _, rest = column.partition(".")
    return cells(row[key], rest) if key in row else []


def as_number(cell: Any) -> Decimal | None:
    """The number that a cell is, also where it is written as `$1,200.50`, `1.200,50 €` or `#12`."""
    if isinstance(cell, int | float | Decimal) and not isinstance(cell, bool):
        number = Decimal(str(cell))
        return number if number.is_finite() else None
    found = _NUMBER.fullmatch(cell.strip()) if isinstance(cell, str) else None
    if not found:
        return None
    sign = "-" if found["sign"].strip("+") or found["late_sign"] else ""
    whole = re.sub(r"\D", "", found["whole"] or found["other_whole"])
    return Decimal(f"{sign}{whole}.{found['fraction'] or found['other_fraction'] or ''}")


def as_time(cell: Any) -> datetime | None:
    """The time that a cell is: ISO 8601, a date in words, or Unix time down to nanoseconds. UTC unless it says."""
    if (number := as_number(cell)) is not None:
        scaled = (number / 1000**unit for unit in range(4))
        seconds = next((each for each in scaled if int(each) in _EPOCH_SECONDS), None)
        return None if seconds is None else datetime.fromtimestamp(float(seconds), UTC)
    if not isinstance(cell, str):
        return None
    if _DAY.match(cell):
        try:
            moment = datetime.fromisoformat(cell)
        except ValueError:
            return None
        return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    written = _WRITTEN_DATE.search(cell) if len(cell) <= 50 else None
    for form in _WRITTEN_FORMATS if written else ():
        try:
            return datetime.strptime(written[0].replace(".", "") if written else "", form).replace(tzinfo=UTC)
        except ValueError:
            continue
    return None


def _fits(cell: Any, test: str, value: str) -> bool:
    if test == "in":
        return any(_fits(cell, "=", each.strip()) for each in value.split(","))
    text, wanted = as_text(cell).casefold(), value.casefold()
    if test == "~":
        return cell is not None and wanted in text
    compare = _COMPARISONS[test]
    if (number := as_number(value)) is not None:
        return (own := as_number(cell)) is not None and compare(own, number)
    if _DAY.match(value) and (moment := as_time(value)):
        when = as_time(cell)
        return when is not None and (compare(when.date(), moment.date()) if len(value) == 10 else compare(when, moment))
    return (cell is not None or test == "=") and compare(text, wanted)


def _sort_key(row: Any, column: str) -> tuple[Any, ...]:
    cell = next((each for each in cells(row, column) if each not in (None, "")), None)
    if cell is None:
        return ()
    if (number := as_number(cell)) is not None:
        return 0, number
    return (1, moment) if (moment := as_time(cell)) else (2, as_text(cell).casefold())
