"""Turning words into conditions on a list's rows: which column they are about, and which rows they pick."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, pairwise

from trodden.content.names import names_an_id
from trodden.content.spelling import id_kind
from trodden.engine import rows as row_tools
from trodden.engine.exact import as_text
from trodden.engine.jsonpath import Json
from trodden.engine.rows import Condition
from trodden.lookup.things import full_name
from trodden.lookup.words import Words, is_among, is_done_by, is_form_of, is_participle, nouns, says
from trodden.model.words import split_words, word_set
from trodden.tasks.mentions import Mention
from trodden.tasks.question import Term
from trodden.tasks.verdict import Unanswered

STATES = word_set("state status")
_ENDED = word_set("cancelled canceled closed complete completed done duplicate fixed rejected resolved solved")
_GOING = word_set("active delivered failed finished offline online open pending running shipped stopped")
_FLAGS = (("true", "false"), ("yes", "no"), ("1", "0"))
_NOT_SO_NOW = word_set("allowed default next old possible prev previous")
"""A column that is called so does not say what is true of its row."""
_POSTED = word_set("addressed received sent")
_OPPOSITES = {"from": "to", "to": "from"}


class Narrower:
    def __init__(self, rows: list[Json], columns: dict[str, list[Json]], mentions: Sequence[Mention]) -> None:
        self._rows, self._columns, self._mentions = rows, columns, mentions

    def narrow(self, terms: Sequence[Term]) -> tuple[list[Condition], list[Term]]:
        """The conditions that the terms stand for, and the terms that stand for none."""
        where, left = list[Condition](), list(terms)
        while found := next(filter(None, (self._narrowing(span, left) for span in _spans(left))), None):
            span, conditions = found
            where += conditions
            left = [term for term in left if term not in span and not _describes(term, conditions[0].column, span)]
        alternatives = [term for term in left if term.text == "or"]
        holds_several = any(len(row_tools.cells(row, each.column)) > 1 for row in self._rows for each in where)
        joined = where if holds_several and not alternatives else _with_alternatives_joined(where)
        return joined, [term for term in left if term not in alternatives[: len(where) - len(joined)]]

    def loosely(self, terms: Sequence[Term]) -> list[Condition]:
        """A condition for each word that some rows' text has, which may be by chance."""
        found = (next(self._by_text([term._replace(sought=True)]), []) for term in terms if not term.negated)
        return [each for conditions in found for each in conditions]

    def _narrowing(self, span: Sequence[Term], left: Sequence[Term]) -> tuple[Sequence[Term], list[Condition]] | None:
        """The conditions that these terms stand for. Of several columns, the words beside them must pick one."""
        readings = (
            self._by_id(span),
            chain(self._by_value(span, left), self._by_parts(span)),
            self._by_text(span),
            self._by_state(span),
        )
        opposite, hints = _OPPOSITES.get(span[0].lead), [term for term in left if term not in span]
        found = [ways for ways in map(list, readings) if ways]
        found = [[way for way in ways if split_words(way[0].column)[:1] != [opposite]] for ways in found]
        hinted = ([way for way in ways if any(_describes(t, way[0].column, span) for t in hints)] for ways in found)
        surest = [way for way in next(iter(found), []) if _NOT_SO_NOW.isdisjoint(nouns(way[0].column))]
        led_to = [way for way in surest if span[0].lead in split_words(way[0].column)]
        states = [way for way in surest if way[0].column in STATES and not span[0].is_name]
        ways = next(filter(None, hinted), led_to or states or surest)
        shallowest = min((way[0].column.count(".") for way in ways), default=0)
        ways = [way for way in ways if way[0].column.count(".") == shallowest]
        picked = [[id(row) for row in row_tools.where(self._rows, way)] for way in ways]
        if span[0].sought and ways:
            return span, ways[picked.index(max(picked, key=len))]
        if any(each != picked[0] for each in picked):
            narrowest = ways[picked.index(min(picked, key=len))]
            raise Unanswered(f"{span[0].text!r} could mean several of the rows' columns", narrowest)
        return (span, ways[0]) if ways else None

    def _by_id(self, span: Sequence[Term]) -> Iterator[list[Condition]]:
        """A row may have only the id of the thing that the task names, as an order has its `customer_id`."""
        things = [thing for each in self._mentions if each.terms == tuple(span) for thing in each.things]
        for column, cells in self._columns.items() if things else ():
            *about, last = nouns(column) or ("",)
            of_kind = (pair for thing in things if thing.kinds.intersection(about[-1:]) for pair in thing.ids.items())
            named = {as_text(value) for key, value in of_kind if nouns(key)[-1:] == (last,)}
            ids = {as_text(value) for thing in things for value in thing.ids.values() if value in cells}
            unique = {each for each in ids if id_kind(each) in ("uuid", "hash")}
            for each in sorted(named | (unique if len(unique) == 1 else set())):  # Several are found by their name.
                yield [Condition(column, "!=" if span[0].negated else "=", each)]

    def _by_value(self, span: Sequence[Term], left: Sequence[Term]) -> Iterator[list[Condition]]:
        words, negated = tuple(word for term in span for word in term.words), span[0].negated
        is_small = len(words) == 1 and words[0].isdecimal() and len(words[0]) < 4
        for column, cells in self._columns.items() if not span[0].sought else ():
            flag = tuple(word for word in nouns(column) if word not in ("has", "flag", "status"))
            ways = ((words, flag, not negated), (_opposite(words), flag, negated), (words, _opposite(flag), negated))
            holds = next((holds for said, name, holds in ways if says(said, name)), None)
            if holds is not None and (true := _spelling_of_true(cells)):
                yield [Condition(column, "=" if holds else "!=", true)]
            elif isinstance(cells[0], bool) or (is_small and not _takes_a_number(column, span, left)):
                continue
            elif nouns(column) == words and all(type(cell) is int for cell in cells) and span[-1].is_plural:
                yield [Condition(column, "=" if negated else ">", "0")]  # "Queues with no messages"
            elif condition := _having(column, cells, span):
                yield [replace(condition, operator="!" + condition.operator) if negated else condition]

    def _by_text(self, span: Sequence[Term]) -> Iterator[list[Condition]]:
        """A name, or what is sought, may be a part of a cell. A plain word that is, may be there by chance."""
        if not all(term.sought or (term.is_name and not term.text.isdecimal()) for term in span):
            return
        words = [word for term in span for word in term.words]
        for column, cells in self._columns.items():
            texts = [cell for cell in cells if isinstance(cell, str) and not cell.startswith("http")]
            if any(set(words) <= set(nouns(text)) for text in texts):
                whole = " ".join(term.text for term in span)
                parts = [whole] if not span[0].sought else [word.removesuffix("y") for word in words]
                if not (span[0].negated and len(parts) > 1) and any(parts[0].casefold() in t.casefold() for t in texts):
                    yield [Condition(column, "!~" if span[0].negated else "~", part) for part in parts]

    def _by_parts(self, span: Sequence[Term]) -> Iterator[list[Condition]]:
        """A person's name may be in two columns, of the row or of an object within it."""
        name = " ".join(term.text for term in span).casefold()
        found: dict[str, list[Condition]] = {}
        for prefix, each in (pair for row in self._rows if not span[0].negated for pair in _objects_in(row)):
            if name in map(str.casefold, full_name(each)):
                parts = (key for key in each if nouns(key)[-1:] in [("name",), ("firstname",), ("lastname",)])
                said = (key for key in parts if f" {each[key]} ".casefold() in f" {name} ")
                found.setdefault(prefix, [Condition(prefix + key, "=", each[key]) for key in said])
        return iter(found.values())

    def _by_state(self, span: Sequence[Term]) -> Iterator[list[Condition]]:
        """A state may be told in other words: "open" by any that is no end, and "unassigned" by an empty cell."""
        if len(span) > 1 or span[0].is_name or span[0].sought:
            return
        word, negated = span[0].word, span[0].negated
        lacked = word if negated else word.removeprefix("un") if word.startswith("un") else ""
        for column, cells in self._columns.items():
            texts = sorted({cell for cell in cells if isinstance(cell, str) and cell[:1].isalpha()})
            if not STATES.isdisjoint(nouns(column)) and texts:
                if word in ("open", "unresolved") and not negated:
                    yield [Condition(column, "!=", each) for each in texts if _ENDED.intersection(nouns(each))] or [
                        Condition(column, "!=", "closed")
                    ]
                elif is_participle(word) and any(word in nouns(text)[:1] for text in texts):
                    yield [Condition(column, "!~" if negated else "~", word)]
            elif (
                lacked
                and names_column(lacked, column)
                and texts
                and any(row.get(column, "") is None for row in self._rows)
            ):
                yield [Condition(column, "=", "null")]


def _with_alternatives_joined(where: Sequence[Condition]) -> list[Condition]:
    """No row is both open and paid, so "open and paid orders" means either, as "open or paid" does."""
    values: dict[str, list[str]] = defaultdict(list)
    for each in (each for each in where if each.operator == "=" and "," not in each.value):
        values[each.column].append(each.value)
    several = {column: own for column, own in values.items() if len(own) > 1}
    others = [each for each in where if not (each.operator == "=" and each.value in several.get(each.column, ()))]
    return [*others, *(Condition(column, "in", ",".join(own)) for column, own in several.items())]


def _spans(terms: Sequence[Term]) -> Iterator[Sequence[Term]]:
    """Runs of terms that stand together, the longest first."""
    for length in range(len(terms), 0, -1):
        for span in (terms[start : start + length] for start in range(len(terms) - length + 1)):
            if all(b.at == a.at + 1 and (b.phrase == a.phrase or b.sought) for a, b in pairwise(span)):
                yield span


def _opposite(words: Words) -> Words:
    """`read` for "unread", and `enabled` for "disabled". Other words stay as they are."""
    return tuple(re.sub("^(?:un|in)", "", word).replace("disabled", "enabled") for word in words)


def _having(column: str, cells: Sequence[Json], span: Sequence[Term]) -> Condition | None:
    """The condition for the cells that say these words, alone or as one of several, as a page's "bug, urgent" does."""
    words = tuple(word for term in span for word in term.words)
    texts = {text for text in map(as_text, cells) if len(text) < 200}
    parts = {text: text.split(", ") for text in texts}
    same = [each for text in texts for each in (text, *parts[text]) if says(words, _meant(each, column))]
    exact = [each for each in same if nouns(each) == words]
    if not same or (span[-1].is_plural and not exact):  # A name has no synonyms.
        return None
    value = min(exact or same)
    if not any(value in parts[text] for text in texts - {value}):
        return Condition(column, "=", value)
    if any(value.casefold() in text.casefold() and value not in parts[text] for text in texts):
        raise Unanswered(f"no condition tells {' '.join(words)!r} from the longer words that hold it")
    return Condition(column, "~", value)


def _meant(cell: str, column: str) -> Words:
    """A cell's words. An enumeration may begin each value with its own name, as in `ORDER_STATUS_OPEN`."""
    words, name = nouns(cell), nouns(column)[-1:]
    is_prefixed = cell.isupper() and "_" in cell and set(name) & set(words[:-1])
    return words[words.index(name[0]) + 1 :] if is_prefixed else words


def _objects_in(row: Json) -> Iterator[tuple[str, dict[str, Json]]]:
    """The row and the objects that it holds, each with the start of its columns' names."""
    if isinstance(row, dict):
        yield "", row
        for key, cell in row.items():
            yield from (
                (f"{key}.", each) for each in (cell if isinstance(cell, list) else [cell]) if type(each) is dict
            )


def _takes_a_number(column: str, span: Sequence[Term], left: Sequence[Term]) -> bool:
    """A small number may be in any column by chance, so it counts as an id or where the task names the column."""
    return names_an_id(column) or any(_describes(term, column, span) for term in left)


def _spelling_of_true(cells: Sequence[Json]) -> str:
    """Empty unless the column is a flag."""
    texts = {as_text(cell).casefold(): as_text(cell) for cell in cells}
    return next((texts.get(true, true) for true, false in _FLAGS if texts.keys() <= {true, false}), "")


def is_a_state(word: str) -> bool:
    """Whether a thing's status would say so, if it were that."""
    return word in _ENDED | _GOING


def names_column(word: str, column: str) -> bool:
    return any(is_among(word, [each]) or is_form_of(word, each) for each in nouns(column))


def _describes(term: Term, column: str, span: Sequence[Term]) -> bool:
    """Whether a word beside a value says which column it is in: "status open", "assigned to Ann"."""
    reach = 2 if len(nouns(column.rpartition(".")[2])) > 1 and term.phrase == span[0].phrase else 1
    is_beside = not term.is_name and span[0].at - reach <= term.at <= span[-1].at + reach
    is_deed = term.is_verb or span[0].lead in ("by", "to") or (is_participle(term.text) and term.at > span[-1].at)
    is_doer = is_deed and any(is_done_by(term.word, each) for each in nouns(column))
    is_addressed = term.word in _POSTED and split_words(column)[:1] == [span[0].lead]
    return is_beside and (is_doer or is_addressed or names_column(term.word, column))
