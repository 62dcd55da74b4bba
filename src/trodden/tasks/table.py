"""Accounting for a task's words with a list's rows: which column each condition is about, and which rows it picks."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain, pairwise

from trodden.content.names import names_an_id
from trodden.content.spelling import id_kind
from trodden.content.terms import stem
from trodden.engine import rows as row_tools
from trodden.engine.exact import as_text
from trodden.engine.jsonpath import WILDCARDS, Json, leaves
from trodden.engine.rows import Condition, as_number, as_time
from trodden.lookup.sources import TYPE_KEYS, Source
from trodden.lookup.things import NAMING, full_name
from trodden.lookup.words import Words, is_among, is_an_email, is_done_by, is_form_of, is_participle, nouns, says
from trodden.model.words import split_words, word_set
from trodden.tasks.mentions import Mention
from trodden.tasks.plans import Plan
from trodden.tasks.question import LATEST_FIRST, TIME, Bound, Order, Question, Term
from trodden.tasks.verdict import Unanswered, Verdict

_TIMES = ("created", "creation", "placed", "published", "date", "start", "timestamp", "time")
_BEGINNINGS = word_set("added created opened placed posted published received submitted uploaded")
_STATES = word_set("state status")
_ENDED = word_set("cancelled canceled closed complete completed done duplicate fixed rejected resolved solved")
_FLAGS = (("true", "false"), ("yes", "no"), ("1", "0"))
_NOT_SO_NOW = word_set("allowed default next old possible prev previous")
"""A column that is called so does not say what is true of its row."""
_POSTED = word_set("addressed received sent")
_OPPOSITES = {"from": "to", "to": "from"}
_DEEPEST_COLUMN = 3


class Table:
    def __init__(self, source: Source, rows: list[Json], mentions: Sequence[Mention]) -> None:
        self._source, self._rows, self._mentions = source, rows, mentions

    @cached_property
    def _columns(self) -> dict[str, list[Json]]:
        columns: dict[str, list[Json]] = defaultdict(list)
        for path, cell in (pair for row in self._rows for pair in leaves(row)):
            keys = [key for key in path if key not in WILDCARDS]
            if 0 < len(keys) <= _DEEPEST_COLUMN and cell is not None:
                columns[".".join(keys)].append(cell)
        return columns

    @cached_property
    def _stems(self) -> set[str]:
        return {stem(word) for cells in self._columns.values() for cell in cells for word in nouns(as_text(cell))}

    @cached_property
    def _times(self) -> list[str]:
        own = (each for each in self._columns if all(map(self._source.is_a_group, each.split(".")[:-1])))
        return [each for each in own if all(map(as_time, self._columns[each])) and not names_an_id(each)]

    def account_for(self, question: Question, plan: Plan) -> Verdict:
        verdict = Verdict()
        self._check_what_was_sent(plan, verdict)
        if not self._rows:
            if left := [term for term in plan.left if not term.is_slight]:
                raise Unanswered(f"no row says anything of {left[0].text!r}")
            if not plan.head and plan.source.kind and plan.source.kind != ("search",):
                raise Unanswered("it is not clear what kind of thing is meant")
            if plan.assumed:
                raise Unanswered(f"it depends on {plan.assumed[0].name}")
            if plan.source.is_page and plan.applied and not plan.source.size:
                raise Unanswered("the page has never been seen with rows")
            return Verdict([])
        if plan.left and plan.head and plan.head.lead in ("in", "inside") and not plan.head.is_plural:
            raise Unanswered("a thing's row does not say what is in it")
        left = self._without_searched_columns(plan, verdict)
        for bound in map(self._in_years, question.bounds):
            column = self._column_for(bound)
            verdict.where.append(Condition(column, bound.operator, bound.value))
            left = [term for term in left if term.word not in bound.near or not _names(term.word, column)]
            left = [term for term in left if not (bound.near == ("year",) and term.word in _TIMES)]
        while found := next(filter(None, (self._narrowing(span, left) for span in _spans(left))), None):
            span, conditions = found
            verdict.where += conditions
            left = [term for term in left if term not in span and not _describes(term, conditions[0].column, span)]
        for term in plan.asked:
            if not (columns := self._columns_for(term)):
                left.append(term)
            verdict.asked += columns
        for term in [each for each in left if each.is_verb and question.asks_who and verdict.where]:
            if doers := [each for each in self._columns if any(is_done_by(term.word, word) for word in nouns(each))]:
                verdict.asked += doers
                left.remove(term)
        if plan.asked and plan.head and not plan.head.is_plural and self._is_about_another(question, plan, verdict):
            raise Unanswered("the rows only mention that name")
        telling = [term for term in left if not (term.is_slight and plan.head)]
        if telling and not _is_a_verb(telling, plan):
            raise Unanswered(f"nothing in the rows stands for {telling[0].text!r}", self._loosely(telling, verdict))
        equal = [each.column for each in verdict.where if each.operator == "="]
        verdict.rows, verdict.unused = row_tools.where(self._rows, verdict.where), left
        if not verdict.rows and (len(set(equal)) < len(equal) or any(term.negated for term in plan.left)):
            raise Unanswered("the site may keep such rows out of this list")
        if question.order == LATEST_FIRST and not (question.limit or self._times):
            verdict.unused = [*left, Term(-1, "latest", 0)]  # They are all there, in the site's own order.
        elif question.order:
            verdict.sort = self._sort_for(question.order, verdict)
            verdict.rows = row_tools.sort(verdict.rows, verdict.sort) if verdict.sort else verdict.rows
        return verdict

    def _check_what_was_sent(self, plan: Plan, verdict: Verdict) -> None:
        """A site may ignore a filter, or know nothing of a name. The rows tell."""
        for each, terms in plan.applied:
            is_guess = any(term in plan.guessed for term in terms)
            is_told = (is_guess or each.use == "search") and self._stems >= {stem(w) for t in terms for w in t.words}
            if is_guess and not (self._rows and (each.in_path or is_told)):
                raise Unanswered(f"the answer is not about {terms[0].text!r}")
            is_literal = len(terms) == 1 and not terms[0].is_plural  # "About invoices" does not find one invoice.
            if each.use == "search" and terms and not (is_told or (each.values and (self._rows or is_literal))):
                raise Unanswered("the site's search finds nothing of the kind")
            value = as_text(plan.inputs[each.name])
            for column in (column for column in self._columns if nouns(column) == nouns(each.key)):
                if each.use == "choice" and len({as_text(cell) for cell in self._columns[column]} | {value}) > 1:
                    verdict.where.append(Condition(column, "=", value))
        kind = plan.head if plan.head and plan.head.word not in plan.source.kind else None
        for column in (key for key in TYPE_KEYS[1:] if kind and key in self._columns):
            cells = {cell for cell in self._columns[column] if kind and is_among(kind.word, nouns(as_text(cell)))}
            if kind and kind.word == "file":  # A notebook or a picture is a file too.
                folders = {cell for cell in self._columns[column] if is_among("folder", nouns(as_text(cell)))}
                verdict.where += [Condition(column, "!=", cell) for cell in folders]
            else:
                verdict.where += [Condition(column, "=", cell) for cell in cells if len(cells) == 1]

    def _loosely(self, terms: Sequence[Term], verdict: Verdict) -> list[Condition]:
        """The conditions so far, and one for each word that some rows' text has, which may be by chance."""
        found = (next(self._by_text([term._replace(sought=True)]), []) for term in terms if not term.negated)
        where = [*verdict.where, *(each for conditions in found for each in conditions)]
        return where if row_tools.where(self._rows, where) else verdict.where

    def _columns_for(self, term: Term) -> list[str]:
        if term.word == "email" and (found := [k for k, cells in self._columns.items() if is_an_email(str(cells[0]))]):
            return found
        return [each for each in self._columns if any(map(term.is_field, each.split(".")))]

    def _without_searched_columns(self, plan: Plan, verdict: Verdict) -> list[Term]:
        """The terms that are left, once "whose *title* contains" has narrowed what the site's search found."""
        left = list(plan.left)
        for sought in (terms for _, terms in plan.applied if terms and terms[0].sought):
            for term in (each for each in plan.left if each.at == sought[0].at - 1):
                if column := next((each for each in self._columns if nouns(each) == term.words), None):
                    verdict.where += [Condition(column, "~", each.text) for each in sought]
                    left.remove(term)
        return left

    def _is_about_another(self, question: Question, plan: Plan, verdict: Verdict) -> bool:
        """Whether "the phone of Ann" found rows that have her as their owner, say, and none that is called so."""
        names = [term for term in plan.left if term.is_name]
        is_called = any(NAMING.intersection(nouns(each.column)) or names_an_id(each.column) for each in verdict.where)
        things = (thing for each in self._mentions if set(names) & set(each.terms) for thing in each.things)
        is_of_kind = any(thing.kinds & plan.source.kinds for thing in things)
        says_kind = any(not term.is_name and is_among(term.word, plan.source.kinds) for term in question.terms)
        return bool(names) and not (is_called or is_of_kind or says_kind)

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
        states = [way for way in surest if way[0].column in _STATES and not span[0].is_name]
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
            for thing in things:
                for key, value in thing.ids.items():
                    is_named = about[-1:] and about[-1] in thing.kinds and nouns(key)[-1:] == (last,)
                    if is_named or (id_kind(as_text(value)) in ("uuid", "hash") and value in cells):
                        yield [Condition(column, "!=" if span[0].negated else "=", as_text(value))]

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
            if not _STATES.isdisjoint(nouns(column)) and texts:
                if word in ("open", "unresolved") and not negated:
                    yield [Condition(column, "!=", each) for each in texts if _ENDED.intersection(nouns(each))] or [
                        Condition(column, "!=", "closed")
                    ]
                elif is_participle(word) and any(word in nouns(text)[:1] for text in texts):
                    yield [Condition(column, "!~" if negated else "~", word)]
            elif lacked and _names(lacked, column) and texts and any(row.get(column, "") is None for row in self._rows):
                yield [Condition(column, "=", "null")]

    def _in_years(self, bound: Bound) -> Bound:
        """The bound as a number, if it is the start of a year and the rows give no more than their year."""
        if bound.is_time and bound.value.endswith("-01-01") and not self._times and "year" in self._columns:
            return Bound(bound.operator, bound.value[:4], ("year",))
        return bound

    def _column_for(self, bound: Bound) -> str:
        if bound.is_time:
            return self._time_column(bound.near)
        numeric = [each for each, cells in self._columns.items() if all(as_number(c) is not None for c in cells)]
        numeric = [each for each in numeric if not names_an_id(each) and not as_time(self._columns[each][0])]
        fitting = next(filter(None, ([each for each in numeric if _names(word, each)] for word in bound.near)), numeric)
        exact = [each for each in fitting if len(nouns(each)) == 1 and fitting is not numeric]
        if len(exact or fitting) != 1:
            raise Unanswered(f"it is not clear which column {bound.value} is to be compared with")
        return (exact or fitting)[0]

    def _time_column(self, near: Words) -> str:
        times = self._times
        for word in (*near, *_TIMES):
            if fitting := [each for each in times if _names(word, each)]:
                return min(fitting, key=len)
        if len(times) != 1:
            raise Unanswered("the rows do not say when")
        return times[0]

    def _sort_for(self, order: Order, verdict: Verdict) -> str:
        """Empty if the site has them in that order already, so that the first page is enough."""
        if is_by_time := order.by[:1] == TIME:
            column = self._time_column(order.by[1:])
            if order.by[1:] and order.by[1] not in _BEGINNINGS and not _names(order.by[1], column):
                raise Unanswered(f"the rows do not say when they were {order.by[1]}")
        else:
            columns = sorted(self._columns, key=lambda each: (nouns(each) != order.by, len(each)))
            named = (each for word in order.by for each in columns if _names(word, each))
            if (column := next(named, "")) == "":
                raise Unanswered("the rows have no column to put them in that order by")
        verdict.asked.append(column)
        sort = "-" * order.descending + column
        cells = self._columns[column]
        is_sorted = all(a is b for a, b in zip(row_tools.sort(self._rows, sort), self._rows, strict=True))
        return "" if is_by_time and is_sorted and any(a != b for a, b in pairwise(cells)) else sort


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
    same = [each for text in texts for each in (text, *parts[text]) if says(words, nouns(each))]
    exact = [each for each in same if nouns(each) == words]
    if not same or (span[-1].is_plural and not exact):  # A name has no synonyms.
        return None
    value = min(exact or same)
    if not any(value in parts[text] for text in texts - {value}):
        return Condition(column, "=", value)
    if any(value.casefold() in text.casefold() and value not in parts[text] for text in texts):
        raise Unanswered(f"no condition tells {' '.join(words)!r} from the longer words that hold it")
    return Condition(column, "~", value)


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


def _names(word: str, column: str) -> bool:
    return any(is_among(word, [each]) or is_form_of(word, each) for each in nouns(column))


def _describes(term: Term, column: str, span: Sequence[Term]) -> bool:
    """Whether a word beside a value says which column it is in: "status open", "assigned to Ann"."""
    is_beside = not term.is_name and term.at in (span[0].at - 1, span[-1].at + 1)
    is_deed = term.is_verb or span[0].lead in ("by", "to") or (is_participle(term.text) and term.at > span[-1].at)
    is_doer = is_deed and any(is_done_by(term.word, each) for each in nouns(column))
    is_addressed = term.word in _POSTED and split_words(column)[:1] == [span[0].lead]
    return is_beside and (is_doer or is_addressed or _names(term.word, column))


def _is_a_verb(left: Sequence[Term], plan: Plan) -> bool:
    """Whether all that is left joins the rows to what was sent: "which workers *serve* this pool"."""
    verb, *others = left
    head = plan.head
    if others or verb.is_name or verb.negated or not (head and head.is_plural and head.at + 1 == verb.at):
        return False
    objects = [each for each, terms in plan.applied if terms and terms[0].at == verb.at + 1]
    if is_participle(verb.text):  # "Waiting for moderation" is the state that the site calls `moderated`.
        return verb.text.endswith("ing") and any(_STATES.intersection(each.words) for each in objects)
    return head.phrase == verb.phrase and any(each.in_path for each in objects)
