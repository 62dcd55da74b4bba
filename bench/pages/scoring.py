"""Compares answers with the records that an API gives for the same objects."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from trodden.engine.jsonpath import Json, leaves

type Record = dict[str, Json]

_DAY = re.compile(r"(\d{4})[-/](\d\d)[-/](\d\d)")


@dataclass(frozen=True)
class Case:
    """A page, and what the API says of the things that it shows."""

    kind: str
    target: str
    rows: list[Record] | None = None
    fields: Record | None = None
    prose: list[str] = field(default_factory=list)
    """Running text, which may be anywhere in the answer."""


class Counts(NamedTuple):
    right: int = 0
    wrong: int = 0
    missed: int = 0

    @property
    def f1(self) -> float:
        return 2 * self.right / (2 * self.right + self.wrong + self.missed or 1)


def total(counts: Sequence[Counts]) -> Counts:
    return Counts(*map(sum, zip(*counts, strict=True)))


def score(cases: Sequence[Case], answers: Sequence[Json]) -> dict[str, tuple[str, Counts]]:
    """For each field of one kind of page: the one column that holds it best on all those pages, and how well."""
    pairs = [pair for case, answer in zip(cases, answers, strict=True) for pair in _paired(case, answer)]
    columns = list(dict.fromkeys(name for _, found in pairs for name in found))
    scores = {}
    for name in dict.fromkeys(name for wanted, _ in pairs for name in wanted):
        counts = {column: _count(pairs, name, column) for column in ("", *columns)}
        best = max(counts, key=lambda column: counts[column].f1)
        scores[name] = best, counts[best]
        columns = [column for column in columns if column != best]
    said = [_holds(answer, text) for case, answer in zip(cases, answers, strict=True) for text in case.prose]
    return scores | ({"prose": ("", Counts(right=sum(said), missed=said.count(False)))} if said else {})


def _paired(case: Case, answer: Json) -> Iterator[tuple[Record, Record]]:
    """Rows pair up in order, so one too many or too few counts against all that follow."""
    if case.fields is not None:
        yield case.fields, (answer or {}).get("fields", {})
    if case.rows is not None:
        telling = [str(value) for row in case.rows for value in row.values()]
        found = max(_lists(answer), key=lambda rows: sum(_holds(rows, text) for text in telling), default=[])
        for index in range(max(len(case.rows), len(found))):
            yield next(iter(case.rows[index:]), {}), next(iter(found[index:]), {})


def _lists(answer: Json) -> Iterator[list[Record]]:
    for name, value in answer.items() if isinstance(answer, dict) else ():
        if isinstance(value, list) and all(isinstance(row, dict) for row in value):
            yield value
        elif name != "state":
            yield from _lists(value)


def _count(pairs: list[tuple[Record, Record]], name: str, column: str) -> Counts:
    cells = [(_plain(wanted.get(name)), _plain(found.get(column))) for wanted, found in pairs]
    return Counts(
        right=sum(1 for wanted, found in cells if wanted and wanted == found),
        wrong=sum(1 for wanted, found in cells if found and wanted != found),
        missed=sum(1 for wanted, found in cells if wanted and wanted != found),
    )


def _plain(value: Json) -> str:
    """Times count by their day. Case, punctuation and the order of a list's members do not count."""
    text = ", ".join(map(str, value)) if isinstance(value, list) else "" if value is None else str(value)
    if "://" not in text and (day := _DAY.search(text)):
        return "-".join(day.groups())
    return ",".join(sorted(" ".join(re.findall(r"\w+", part.casefold())) for part in text.split(", ")))


def _holds(answer: Json, text: str) -> bool:
    return any(text in value for _, value in leaves(answer) if isinstance(value, str))
