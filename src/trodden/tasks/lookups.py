"""The reads that may find a thing which a task names and no recording showed."""

from collections.abc import Collection, Iterator, Sequence

from trodden.lookup.index import SiteIndex
from trodden.lookup.sources import Source
from trodden.lookup.things import kind_in
from trodden.lookup.words import is_among, is_done_by, nouns
from trodden.tasks.drafting import Drafter
from trodden.tasks.mentions import mentions_in
from trodden.tasks.plans import Plan
from trodden.tasks.question import INNER, Question, Term


def lookups(drafter: Drafter, question: Question, plans: Sequence[Plan]) -> Iterator[Plan]:
    """Lists that may have a thing which the task names and the index lacks. Those of a kind that it says cost 0."""
    mentions = mentions_in(question, drafter.index)
    known = {term for each in mentions if not each.cost for term in each.terms}
    unknown = [each for each in question.terms if each not in known and each.text != INNER]
    named = [each for each in unknown if each.is_name and not each.sought and not each.text.isdecimal()]
    words = named or [each for each in unknown if each.word not in drafter.index.kinds]
    if not words or (not named and any(term.is_plural and term.phrase == words[-1].phrase for term in unknown)):
        return
    beside = [
        each.word
        for each in question.terms
        if each.phrase == words[0].phrase and each not in words and not each.is_plural
    ]
    wanted = {word for plan in plans[:6] for word in _kinds_taken(drafter.index, plan)}
    fields = {term.word for term in unknown if not term.phrase and term not in words}
    holders = (each for each in drafter.index.sources if _has_a_column_for(each, fields))
    wanted |= {kind for each in holders for kind in each.kind[-1:]}
    name = Term(1, " ".join(each.text for each in words if each.phrase == words[0].phrase), 1, is_name=True)
    found = []
    for source in (each for each in drafter.index.sources if each.is_list or each.row_kinds):
        kinds = source.kinds | source.row_kinds
        is_said = any(is_among(word, kinds) for word in beside[-1:])
        if is_said or not kinds.isdisjoint(wanted):
            asked = [Term(0, f"{each}s", 0) for each in sorted(set(source.kind[-1:]) or kinds)[:1]]
            others = [each for each in question.terms if each in known and each.is_name]
            about = Question(" ".join((*source.kind, question.text)), [*asked, name, *others])
            lists = [
                each
                for each in drafter.plans_of(source, about, mentions, {})
                if not (each.missing or each.guessed) and source.route.only_reads
            ]
            found += [(not is_said, len(set(source.kind) - set(beside)), each.cost, each) for each in lists]
    for is_a_guess, _, _, plan in sorted(found, key=lambda each: each[:3])[:3]:
        yield Plan(plan.source, (), plan.inputs, cost=is_a_guess, applied=plan.applied)
    if not found and len(name.words) > 1:
        yield from _site_searches(drafter, name.text)


def _has_a_column_for(source: Source, words: Collection[str]) -> bool:
    columns = nouns(" ".join(source.columns))
    return any(word in columns or any(is_done_by(word, each) for each in columns) for word in words)


def _site_searches(drafter: Drafter, text: str) -> Iterator[Plan]:
    """The search that is for no kind of thing in particular."""
    question = Question(text, [Term(0, text, 1, sought=True)])
    general = (each for each in drafter.index.sources if each.kind in ((), ("search",)))
    for source in (each for each in general if each.route.only_reads):
        plans = (each for each in drafter.plans_of(source, question, (), {}) if not each.missing)
        yield from (Plan(source, (), each.inputs, cost=1, applied=each.applied) for each in plans)


def _kinds_taken(index: SiteIndex, plan: Plan) -> Iterator[str]:
    """The kinds of thing that a plan's inputs take, or that its rows have the ids of."""
    for each in index.inputs[plan.source.route.id]:
        if each.use == "thing" and (each.name in plan.missing or not plan.missing):
            yield from map(kind_in, each.takes)
            yield from (kind for kind in plan.source.kinds if plan.missing)
    yield from (column[:-3].rpartition("_")[2] for column in plan.source.columns if column.endswith("_id"))
