"""Judging an answer: every word that its plan left over must pick rows, or be found in the thing that was asked for."""

from collections import Counter
from collections.abc import Iterator, Sequence

from trodden.content.names import singular
from trodden.content.terms import stem
from trodden.engine.exact import as_text
from trodden.engine.jsonpath import EACH_ITEM, Json, JsonPath, leaves, spell, values_at
from trodden.engine.rows import as_time
from trodden.lookup.links import Link, Router
from trodden.lookup.sources import Source, is_cut_short
from trodden.lookup.words import is_among, is_an_email, is_done_by, is_form_of, nouns, says
from trodden.model.words import split_words
from trodden.tasks.mentions import Mention
from trodden.tasks.narrowing import STATES, is_a_state, names_column
from trodden.tasks.plans import Plan
from trodden.tasks.question import LATEST_FIRST, Question, Term
from trodden.tasks.table import COUNTING, Table
from trodden.tasks.verdict import Partial, Unanswered, Verdict


def judge(question: Question, plan: Plan, mentions: Sequence[Mention], data: Json, *, complete: bool) -> Verdict:
    """Raises Unanswered."""
    path = _rows_path(plan, data)
    if path is None:
        unused = _judge_one(question, plan, data)
        _check_it_tells(question, next(values_at(data, plan.source.path), None))
        return Verdict(unused=unused, path=plan.source.path)
    is_whole = plan.is_own and not plan.source.is_page
    if question.wants_whole and not is_whole and not any(term.is_plural for term in question.terms):
        raise Unanswered("a row of a list does not have all that the thing says")
    table = Table(plan.source, list(values_at(data, path)), mentions)
    verdict = table.account_for(question, plan)
    is_one_by_name = len(verdict.rows or ()) == 1 and not any(term.is_plural for term in question.terms)
    is_narrowed = bool(verdict.where) and not is_one_by_name and any((plan.left, question.bounds))
    is_short = question.limit and len(verdict.rows or ()) < question.limit
    if not complete and (is_narrowed or verdict.sort or question.counts or is_short):
        raise Partial("the list is too long to go through")
    if verdict.rows:
        verdict.asked += _check_it_tells(question, verdict.rows)
    verdict.path, verdict.is_counted = path, question.counts and not plan.asked
    return verdict


def _check_it_tells(question: Question, answer: Json) -> list[str]:
    """The columns with the fields that were asked for, and with what settles the claim: its flag, or else a state."""
    wanted = [*question.fields, *[question.claim] * bool(question.claim)]
    cells = [(spell(path).replace(EACH_ITEM, "").strip("."), leaf) for path, leaf in leaves(answer)] if wanted else []
    columns = []
    for words in wanted:
        found = [column for column, _ in cells if all(names_column(word, column) for word in words)]
        if words is question.claim:
            found += (column for column, leaf in cells if says(words, nouns(as_text(leaf))[-1:]))
            found += (column for column, _ in cells if is_a_state(words[0]) and STATES.intersection(nouns(column)))
        if not found:
            raise Unanswered(f"the answer says nothing of {' '.join(words)!r}")
        columns += found
    return list(dict.fromkeys(columns))


def _rows_path(plan: Plan, data: Json) -> JsonPath | None:
    """None if the answer is one thing. Of the lists within a thing's page, only one that the task names counts."""
    source, head = plan.source, plan.head
    if not source.is_page:
        return source.rows_path if source.is_list else None
    lists = data.get("records") or {} if isinstance(data, dict) else {}
    longest = sorted(lists, key=lambda name: -len(lists[name] or ()))[:1]
    is_a_list = len(lists) == 1 and not (data.get("fields") or (data.get("text") and any(lists.values())))
    is_titled = all(set(term.words) <= set(nouns(str(data.get("title")))) for term in plan.guessed) if lists else False
    may_be_one = is_a_list and plan.is_own and not plan.wants_rows
    if may_be_one and ((data.get("text") and is_titled) or _as_fields(lists[longest[0]])):
        return None
    if is_a_list and source.is_item and not (plan.wants_rows or source.row_routes or _is_one_record(lists[longest[0]])):
        raise Unanswered("the thing's page could not be read")
    if is_a_list and data.get("text") and head and not (plan.wants_rows or source.size):
        return None  # A "history" that has only ever been text.
    if may_be_one and is_titled and not (plan.left or plan.asked):
        return None  # Its title says whose rows they are.
    if is_a_list or (plan.is_a_collection and not plan.is_own):
        return next((("records", name, EACH_ITEM) for name in longest), None)
    asked = (name for name in lists if plan.wants_rows and head and _holds(plan, head, name, lists[name]))
    return next((("records", name, EACH_ITEM) for name in asked), None)


def _as_fields(rows: Json) -> dict[str, Json]:
    """A table of names and values as the object that it lays out. Empty for any other."""
    pairs = [list(row.values()) for row in rows or () if isinstance(row, dict) and list(row)[1:] == ["value"]]
    return {name: value for name, value in pairs if isinstance(name, str)}


def _is_one_record(rows: Json) -> bool:
    """Whether a table has the one row of a thing, and not just a link and its id."""
    return len(rows) == 1 and sum(map(bool, rows[0].values())) > 2


def _holds(plan: Plan, head: Term, name: str, rows: Json) -> bool:
    """Whether a list within a page is named for that kind of thing, or leads to such things."""
    routes = [route for kind, route in plan.source.row_routes.items() if is_among(head.word, [kind])]
    urls = (row.get("url") or "" for row in rows or ())
    return is_among(head.word, nouns(name)) or any(Router(routes).target_of(Link("", url)) for url in urls)


def _judge_one(question: Question, plan: Plan, data: Json) -> list[Term]:
    """Returns the words that went unused."""
    source = plan.source
    thing = next(values_at(data, source.path), None)
    is_reordered = question.order and not (question.order == LATEST_FIRST and "recent" in source.kind)
    if question.bounds or is_reordered or question.limit:
        raise Unanswered("the answer is no list")
    if question.counts and not source.is_count:
        if plan.is_own and plan.head and not plan.left and _counts(thing, plan.head):
            return []
        raise Unanswered("the answer is no list")
    if _is_the_lists_page(plan) and (thing or {}).get("text"):
        return []
    if thing in (None, {}) or (source.is_page and plan.wants_rows) or (source.is_count and plan.left):
        raise Unanswered("the answer has no such thing")
    if plan.head and plan.head.is_plural and not (plan.asked or source.is_count or _is_one_object(plan, plan.head)):
        raise Unanswered("the answer is no list")
    members = [(key, value) for key, value in _members(thing) if value is not None or not source.is_page]
    keys = {nouns(key) for key, value in members if not (question.asks_who and _is_nobody(value))}
    # What one row of a list says is not said of the whole.
    has_parts = plan.is_own and not source.is_page and not (plan.head and plan.head.is_plural)
    own = (leaf for path, leaf in leaves(thing) if leaf is not None and (has_parts or EACH_ITEM not in path))
    values = [nouns(as_text(leaf)) for leaf in own]
    text = {stem(word) for each in values for word in each}
    is_prose = plan.is_own and isinstance(thing, dict) and not thing.keys().isdisjoint(("text", "markdown"))

    def is_a_field(term: Term) -> bool:
        if term.is_plural:
            return any(_has_several(source, term, key, value) for key, value in members)
        if term.word == "email" and any(is_an_email(as_text(value)) for _, value in members):
            return True
        if term.is_verb and any(is_done_by(term.word, each) for key in keys for each in key):
            return True
        return any(is_among(term.word, key) or any(is_form_of(term.word, each) for each in key) for key in keys)

    def is_told(term: Term) -> bool:
        is_value = not (term.is_plural and source.is_page) and any(says(term.words, each) for each in values)
        in_text = (plan.is_own or source.is_page) and text.issuperset(map(stem, term.words))
        return is_value or (in_text and (term.is_name or term.sought or (is_prose and not term.is_plural)))

    terms = (*plan.asked, *plan.left)
    unused = [t for t in terms if t.negated or not ((is_a_field(t) and not t.is_name) or is_told(t))]
    for term in unused:
        # In "which company does Ann work for", the verb only joins the thing to what is asked of it.
        is_deed = any(is_done_by(term.word, each.word) for each in terms)
        is_spare = term.is_slight or is_deed or (term.is_verb and not question.asks_who)
        joins = is_spare and not term.negated and plan.is_own
        if not (joins and len(unused) < len(terms)):
            raise Unanswered(f"the answer says nothing of {term.text!r}")
    for term in plan.guessed:
        if not text.issuperset(map(stem, term.words)) and not any(each.in_path for each, _ in plan.applied):
            raise Unanswered(f"the answer is not about {term.text!r}")
    return unused


def _counts(thing: Json, plural: Term) -> bool:
    """Whether the thing itself says how many of those it has."""
    numbers = (key for key, value in thing.items() if type(value) is int) if isinstance(thing, dict) else ()
    return any(tuple(word for word in nouns(key) if word not in COUNTING) == plural.words for key in numbers)


def _is_nobody(value: Json) -> bool:
    return isinstance(value, bool) or as_time(value) is not None


def _is_the_lists_page(plan: Plan) -> bool:
    """Whether the page is the site's own for just those things, though no rows could be read from it."""
    source, head = plan.source, plan.head
    is_named_so = head is not None and head.is_plural and head.text.lower() in split_words(source.route.path)[-1:]
    return source.is_page and is_named_so and not (source.is_item or plan.left or plan.asked or plan.guessed)


def _has_several(source: Source, plural: Term, key: str, value: Json) -> bool:
    """Whether a field holds those things. `max_active_runs` is not a thing's runs, and nor is a page's "3 runs"."""
    if isinstance(value, list):
        return nouns(key)[-1:] == plural.words and not is_cut_short(source.route, key)
    is_a_counter = as_text(value)[:1].isdecimal() and len(as_text(value).split()) <= 2
    return nouns(key) == plural.words and not (source.is_page and (is_a_counter or singular(key) == key))


def _is_one_object(plan: Plan, head: Term) -> bool:
    """Whether the site itself calls one object by that plural, as it may its settings."""
    plurals = (singular(word) for word in split_words(plan.source.route.signature) if singular(word) != word)
    return not plan.left and is_among(head.word, plurals)


def _members(value: Json) -> Iterator[tuple[str, Json]]:
    if isinstance(value, dict):
        for key, child in value.items():
            yield key, child
            yield from _members(child)
    elif isinstance(value, list) and len(value) > 1:
        # A page may lay a thing's fields out as the rows of a table, so that each is in one row only.
        cells = [pair for row in value if isinstance(row, dict) for pair in row.items() if pair[1] is not None]
        counts = Counter(key for key, _ in cells)
        yield from (pair for pair in cells if counts[pair[0]] == 1)
        yield from _as_fields(value).items()
