"""Giving an answer its final form: the rows that were asked for, in order, and no more columns than are of use."""

from collections.abc import Iterator, Sequence

import msgspec
from msgspec.structs import replace

from trodden.engine.jsonpath import EACH_ITEM, WILDCARDS, Json, JsonPath, spell, values_at, with_value
from trodden.engine.rows import cells
from trodden.lookup.sources import Source
from trodden.lookup.words import nouns
from trodden.model.words import word_set
from trodden.replay.call import CallOptions
from trodden.replay.result import Result
from trodden.replay.select import read_paths, select
from trodden.tasks.question import Question
from trodden.tasks.verdict import Verdict

BUDGET = 2000
"""Characters. The columns that name a row and say what it says are kept whatever they cost."""

_NAMING = word_set("key name path slug subject title")
_TELLING = word_set("body content message result state status text type url value")


def shaped(
    question: Question, source: Source, verdict: Verdict, result: Result, options: CallOptions, *, is_aside: bool
) -> tuple[Result, list[str]]:
    """The result as the task wants it, and the flags with which `execute` does the same.

    `is_aside` says that its rows are not those of the answer's main list.
    """
    data, rows, path = result.data, verdict.rows, verdict.path
    flags = ["--all-pages"] * bool(result.pages) + [word for each in verdict.where for word in ("--where", str(each))]
    limit = _tied_for_first(rows, verdict.sort) if rows and verdict.sort and question.limit == 1 else question.limit
    flags += [f"--sort={verdict.sort}"] * bool(verdict.sort) + ["--limit", str(limit)] * bool(limit)
    if rows is not None and (verdict.where or verdict.sort or limit):
        rows = rows[: limit or None]
        if path[-1] == EACH_ITEM and WILDCARDS.isdisjoint(path[:-1]):
            data = with_value(data, path[:-1], rows)
        else:
            data, path = rows, (EACH_ITEM,)
    whole_list = spell(path) if is_aside and (flags or options.trim or question.counts) else ""
    if rows is not None and verdict.is_counted:
        return replace(result, data=len(rows)), [*flags, "--count", *["--select", whole_list] * is_aside]
    asked = [*verdict.asked, *(each.column for each in verdict.where)]
    kept = (_path_to_keep(source, path, data, rows, asked) if options.trim else "") or whole_list
    if rows == [] and options.trim and len(path) > 1:  # A wrapper round nothing looks like something.
        return replace(result, data=[], trimmed=True), [*flags, "--select", spell(path)]
    if kept:
        data, flags = select(data, read_paths([kept]))[0], [*flags, "--select", kept]
        if rows is not None and (len(path) > 2 or is_aside):
            data = list(values_at(data, path))
    warnings = tuple(f"The word {term.text!r} was not used." for term in verdict.unused)
    return replace(result, data=data, warnings=result.warnings + warnings, trimmed=bool(kept)), flags


def _tied_for_first(rows: Sequence[Json], sort: str) -> int:
    """Of two things at one price, neither alone is "the cheapest"."""
    values = [cells(row, sort.removeprefix("-")) for row in rows]
    return values.count(values[0])


def _path_to_keep(source: Source, path: JsonPath, data: Json, rows: Sequence[Json] | None, asked: Sequence[str]) -> str:
    """As `--select` takes it. Empty if the answer is small as it is, or has nothing to spare. Rows never go."""
    keys = [step for step in path if step != EACH_ITEM]
    is_alone = len(keys) < 2 and not (rows is not None and keys and _has_other_rows(data, keys[0]))
    if (_size(data) <= BUDGET and is_alone) or any(set(key) & set(".,{}") for key in keys):
        return ""
    if not rows or not all(isinstance(row, dict) for row in rows) or _size(rows) <= BUDGET:
        return spell(path) if keys else ""
    return f"{spell(path)}.{{{','.join(_columns(source, rows, asked))}}}"


def _has_other_rows(data: Json, key: str) -> bool:
    """Whether another list stands beside the answer, and could be taken for a part of it."""
    others = (each for name, each in data.items() if name != key) if isinstance(data, dict) else ()
    return any(isinstance(each, list) and any(isinstance(row, dict) for row in each) for each in others)


def _cells_of(source: Source, row: dict[str, Json], prefix: str = "") -> Iterator[tuple[str, Json]]:
    """A group's fields are the row's own, so each is kept or left out by itself."""
    for key, cell in ((key, cell) for key, cell in row.items() if not set(key) & set(".,{}")):
        if isinstance(cell, dict) and cell and source.is_a_group(key):
            yield from _cells_of(source, cell, f"{prefix}{key}.")
        else:
            yield prefix + key, cell


def _columns(source: Source, rows: Sequence[dict[str, Json]], asked: Sequence[str]) -> list[str]:
    rows = [dict(_cells_of(source, row)) for row in rows]
    keys = list(dict.fromkeys(key for row in rows for key in row))
    by_key = {key: [row.get(key) for row in rows] for key in keys}
    wanted = {key for key in keys if any(f"{column}.".startswith(f"{key}.") for column in asked)}

    def rank(key: str) -> tuple[int, int]:
        name = key.rpartition(".")[2]
        (*about, last), is_own = nouns(name) or ("",), source.is_own(name)
        is_plain = not any(isinstance(cell, dict | list) for cell in by_key[key])
        varies = any(cell != by_key[key][0] for cell in by_key[key])
        if key in wanted or (is_own and (last in _NAMING or last in ("id", "uuid") or (is_plain and last in _TELLING))):
            return 0, 0
        if is_plain and (last in _NAMING or _TELLING.intersection(about)):
            return 1, _size(by_key[key])
        return 2 + (not is_plain) + (not varies), _size(by_key[key])

    kept: list[str] = []
    spent = 0
    for key in sorted((key for key in keys if any(cell not in (None, "", [], {}) for cell in by_key[key])), key=rank):
        cost = _size(by_key[key]) + len(rows) * (len(key) + 5)
        is_a_copy = key not in wanted and any(by_key[key] == by_key[other] for other in kept)
        if not is_a_copy and (rank(key)[0] == 0 or len(kept) < 4 or spent + cost <= BUDGET):
            kept.append(key)
            spent += cost
    return [key for key in keys if key in kept] or keys


def _size(value: Json) -> int:
    return len(msgspec.json.encode(value))
