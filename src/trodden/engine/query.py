"""A query over a list's rows, which it reads one at a time: conditions, an order, a limit, or a count."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import chain, islice
from typing import Any

from trodden.engine.errors import InvalidInput
from trodden.engine.rows import Condition, read_condition, sort

_ROWS_SEARCHED_FOR_A_FIELD = 200
_ROWS_SORTED_AT_ONCE = 1000
_FIELDS_LISTED = 60


@dataclass(frozen=True)
class RowQuery:
    """An empty one keeps every row."""

    where: tuple[Condition, ...] = ()
    sort: tuple[str, ...] = ()
    """Fields, the deciding one first. `-` before one makes it descending."""
    limit: int | None = None
    count: bool = False
    """The number of the rows is wanted, and not the rows."""

    @property
    def fields(self) -> list[str]:
        return [*(each.column for each in self.where), *(each.removeprefix("-") for each in self.sort)]


def read_query(
    where: str | Iterable[str] = (), sort: str | Iterable[str] = (), limit: int | None = None, count: bool = False
) -> RowQuery:
    """Read a query as people write it: `read_query("hours>8", "-hours,name", 4)`. Raises InvalidInput."""
    if limit is not None and not 0 <= limit <= sys.maxsize:
        raise InvalidInput("A limit is a number of rows, such as 10.")
    try:
        conditions = tuple(map(read_condition, [where] if isinstance(where, str) else where))
    except ValueError as error:
        raise InvalidInput(str(error)) from None
    orders = (order.strip() for text in ([sort] if isinstance(sort, str) else sort) for order in text.split(","))
    return RowQuery(conditions, tuple(filter(None, orders)), limit, count)


class Selection:
    """Iterate over it once, for the rows that a query keeps. Only a sort without a limit holds them all.

    Raises InvalidInput, before it gives any row, for a field that neither the first rows nor `like` have. `like` is
    the shape that rows were learned to have, and `shown` are more fields to check.
    """

    def __init__(self, query: RowQuery, rows: Iterable[Any], like: Any = None, shown: Sequence[str] = ()) -> None:
        self.unjudged = dict.fromkeys(query.where, 0)
        """How many rows each condition dropped for lack of a number or a date to compare."""
        self._query, self._rows, self._like, self._wanted = query, iter(rows), like, [*query.fields, *shown]

    def __iter__(self) -> Iterator[Any]:
        query = self._query
        rows: Iterable[Any] = filter(self._is_kept, chain(self._first_rows(), self._rows))
        if query.sort and not query.count:
            rows = self._sorted(iter(rows))
        return islice(rows, query.limit)

    def _first_rows(self) -> list[Any]:
        """Read until every field of the query has turned up."""
        fields, rows = _Fields(), list[Any]()
        fields.add(self._like, optional_mark="?")
        while unknown := [name for name in self._wanted if name not in fields.names]:
            if len(rows) < _ROWS_SEARCHED_FOR_A_FIELD and (more := list(islice(self._rows, 1))):
                rows += more
                fields.add(more[0])
            elif fields.names and (misspelt := [name for name in unknown if not fields.may_have(name)]):
                raise fields.refusal(misspelt[0])
            else:
                break
        return rows

    def _is_kept(self, row: Any) -> bool:
        failed = [condition for condition in self._query.where if not condition.holds(row)]
        if failed and not any(condition.can_judge(row) for condition in failed):
            self.unjudged[failed[0]] += 1
        return not failed

    def _sorted(self, rows: Iterator[Any]) -> list[Any]:
        limit, kept = self._query.limit, list[Any]()
        while batch := list(islice(rows, None if limit is None else max(limit, _ROWS_SORTED_AT_ONCE))):
            kept += batch
            for order in reversed(self._query.sort):
                kept = sort(kept, order)
            kept = kept[:limit]
        return kept


class _Fields:
    """The dotted names that rows have."""

    def __init__(self) -> None:
        self.names: dict[str, bool] = {}
        """Whether each ever had a value."""

    def add(self, value: Any, name: str = "", optional_mark: str = "") -> None:
        if name:
            self.names[name] = self.names.get(name, False) or value not in (None, [], {})
        if isinstance(value, dict):
            for key, child in value.items():
                self.add(child, f"{name}.{key}".removeprefix(".").removesuffix(optional_mark), optional_mark)
        elif isinstance(value, list):
            for item in value:
                self.add(item, name, optional_mark)

    def may_have(self, name: str) -> bool:
        """Whether it lies inside a field that has always been empty, as `assignee.name` may."""
        return any(name.startswith(f"{outer}.") for outer, had_a_value in self.names.items() if not had_a_value)

    def refusal(self, name: str) -> InvalidInput:
        listed = sorted(self.names, key=lambda each: each.count("."))
        others = ", …" if len(listed) > _FIELDS_LISTED else "."
        hint = "".join(f"Did you mean {close}? " for close in get_close_matches(name.lower(), listed, n=1))
        return InvalidInput(
            f"The rows have no field {name}. {hint}They have: {', '.join(listed[:_FIELDS_LISTED])}{others}"
        )
