"""Accounting for a task's words with a list's rows: its conditions, bounds, fields and order."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

from trodden.content.names import names_an_id, singular
from trodden.content.terms import stem
from trodden.engine import rows as row_tools
from trodden.engine.exact import as_text
from trodden.engine.jsonpath import WILDCARDS, Json, leaves
from trodden.engine.rows import Condition, as_number, as_time
from trodden.lookup.sources import TYPE_KEYS, Source
from trodden.lookup.things import NAMING
from trodden.lookup.words import Words, is_among, is_an_email, is_done_by, is_participle, nouns
from trodden.model.words import split_words, word_set
from trodden.tasks.mentions import Mention
from trodden.tasks.narrowing import STATES, Narrower, names_column
from trodden.tasks.plans import Plan
from trodden.tasks.question import LATEST_FIRST, TIME, Bound, Order, Question, Term
from trodden.tasks.verdict import Unanswered, Verdict

_TIMES = ("created", "creation", "placed", "published", "date", "start", "timestamp", "time")
_BEGINNINGS = word_set("added created opened placed posted published received submitted uploaded")
COUNTING = word_set("count num number total")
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
    def _narrower(self) -> Narrower:
        return Narrower(self._rows, self._columns, self._mentions)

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
            if plan.source.is_page and not plan.source.size:
                raise Unanswered("the page has never been seen with rows, which a script may put in")
            return Verdict([])
        if plan.left and plan.head and plan.head.lead in ("in", "inside") and not plan.head.is_plural:
            raise Unanswered("a thing's row does not say what is in it")
        left = self._without_searched_columns(plan, verdict)
        for bound in map(self._in_years, question.bounds):
            column = self._column_for(bound)
            verdict.where.append(Condition(column, bound.operator, bound.value))
            left = [term for term in left if term.word not in bound.near or not names_column(term.word, column)]
            left = [term for term in left if not (bound.near == ("year",) and term.word in _TIMES)]
        conditions, left = self._narrower.narrow(left)
        verdict.where += conditions
        for term in plan.asked:
            columns = self._columns_for(term)
            if not (columns := [c for c in columns if not (question.asks_who and type(self._columns[c][0]) is bool)]):
                left.append(term)
            elif term.is_plural and all(map(self._is_a_counter, columns)) != question.counts:
                raise Unanswered(f"the rows {'do not' if question.counts else 'only'} count their {term.text}")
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
            if each.use in ("thing", "setting") and not each.in_path and terms and self._is_ignored(each.key, terms):
                raise Unanswered(f"the site did not keep to {terms[0].text!r}")
            value = as_text(plan.inputs[each.name])
            for column in (column for column in self._columns if nouns(column) == nouns(each.key)):
                if each.use == "choice" and len({as_text(cell) for cell in self._columns[column]} | {value}) > 1:
                    verdict.where.append(Condition(column, "=", value))
                    if names_an_id(column) and not row_tools.where(self._rows, verdict.where[-1:]):
                        verdict.where.pop()  # The rows' own ids are another thing's than the input's.
        kind = plan.head if plan.head and plan.head.word not in plan.source.kind else None
        for column in (key for key in TYPE_KEYS[1:] if kind and key in self._columns):
            cells = {cell for cell in self._columns[column] if kind and is_among(kind.word, nouns(as_text(cell)))}
            if kind and kind.word == "file":  # A notebook or a picture is a file too.
                folders = {cell for cell in self._columns[column] if is_among("folder", nouns(as_text(cell)))}
                verdict.where += [Condition(column, "!=", cell) for cell in folders]
            else:
                verdict.where += [Condition(column, "=", cell) for cell in cells if len(cells) == 1]

    def _is_ignored(self, key: str, terms: Sequence[Term]) -> bool:
        """Whether only some rows have the name in the filter's own column, as when its id is no longer known."""
        words = {word for term in terms for word in term.words}
        for column in (each for each in self._columns if nouns(each)[-1:] == nouns(key)):
            having = [words <= set(nouns(as_text(row_tools.cells(row, column)))) for row in self._rows]
            if any(having) and not all(having):
                return True
        return False

    def _loosely(self, terms: Sequence[Term], verdict: Verdict) -> list[Condition]:
        """The conditions so far and, if any row is left then, loose ones for the other words."""
        where = [*verdict.where, *self._narrower.loosely(terms)]
        return where if row_tools.where(self._rows, where) else verdict.where

    def _is_a_counter(self, column: str) -> bool:
        """Whether it says how many, as `orders` and `order_count` do and `price` does not."""
        words = split_words(column)
        is_named_so = singular(words[-1]) != words[-1] or (len(words) > 1 and not COUNTING.isdisjoint(words))
        return is_named_so and all(as_text(cell).isdecimal() for cell in self._columns[column])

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
        own = (each.column for each in verdict.where if plan.source.is_own(each.column.rpartition(".")[2]))
        is_called = any(NAMING.intersection(nouns(each)) or names_an_id(each) for each in own)
        things = (thing for each in self._mentions if set(names) & set(each.terms) for thing in each.things)
        is_of_kind = any(thing.kinds & plan.source.kinds for thing in things)
        says_kind = any(not term.is_name and is_among(term.word, plan.source.kinds) for term in question.terms)
        return bool(names) and not (is_called or is_of_kind or says_kind)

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
        fitting = next(
            filter(None, ([each for each in numeric if names_column(word, each)] for word in bound.near)), numeric
        )
        exact = [each for each in fitting if len(nouns(each)) == 1 and fitting is not numeric]
        conditions = ([Condition(each, bound.operator, bound.value)] for each in exact or fitting)
        picked = {tuple(map(id, row_tools.where(self._rows, each))) for each in conditions}
        if len(picked) != 1 or (len(fitting) > 1 and fitting is numeric):
            raise Unanswered(f"it is not clear which column {bound.value} is to be compared with")
        return (exact or fitting)[0]

    def _time_column(self, near: Words) -> str:
        times = self._times
        for word in (*near, *_TIMES):
            if fitting := [each for each in times if names_column(word, each)]:
                return min(fitting, key=len)
        if len(times) != 1:
            raise Unanswered("the rows do not say when")
        return times[0]

    def _sort_for(self, order: Order, verdict: Verdict) -> str:
        """Empty if the site has them in that order already, so that the first page is enough."""
        if is_by_time := order.by[:1] == TIME:
            column = self._time_column(order.by[1:])
            if order.by[1:] and order.by[1] not in _BEGINNINGS and not names_column(order.by[1], column):
                raise Unanswered(f"the rows do not say when they were {order.by[1]}")
        else:
            columns = sorted(self._columns, key=lambda each: (nouns(each) != order.by, len(each)))
            named = (each for word in order.by for each in columns if names_column(word, each))
            if (column := next(named, "")) == "":
                raise Unanswered("the rows have no column to put them in that order by")
        verdict.asked.append(column)
        sort = "-" * order.descending + column
        cells = self._columns[column]
        is_sorted = all(a is b for a, b in zip(row_tools.sort(self._rows, sort), self._rows, strict=True))
        return "" if is_by_time and is_sorted and any(a != b for a, b in pairwise(cells)) else sort


def _is_a_verb(left: Sequence[Term], plan: Plan) -> bool:
    """Whether all that is left joins the rows to what was sent: "which workers *serve* this pool"."""
    verb, *others = left
    head = plan.head
    if others or verb.is_name or verb.negated or not (head and head.is_plural and head.at + 1 == verb.at):
        return False
    objects = [each for each, terms in plan.applied if terms and terms[0].at == verb.at + 1]
    if is_participle(verb.text):  # "Waiting for moderation" is the state that the site calls `moderated`.
        return verb.text.endswith("ing") and any(STATES.intersection(each.words) for each in objects)
    return head.phrase == verb.phrase and any(each.in_path for each in objects)
