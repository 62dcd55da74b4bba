"""The calls to offer for a task that is declined: those that answer most of it."""

from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import replace

from trodden.engine.exact import as_text
from trodden.engine.rows import Condition
from trodden.lookup.words import is_among
from trodden.model.words import split_words
from trodden.replay.result import Offer
from trodden.tasks import costs
from trodden.tasks.commands import offer_of
from trodden.tasks.drafting import Drafter
from trodden.tasks.mentions import mentions_in
from trodden.tasks.plans import Plan
from trodden.tasks.question import Question, Term

_DROPPED = 0.7
"""What an offer pays for each term that it makes no use of."""
_OTHER_KIND = 1.0


def nearest_calls(
    drafter: Drafter,
    question: Question,
    plans: Sequence[Plan],
    judged: Mapping[str, Sequence[Condition]],
    refused: Container[str],
) -> list[tuple[Plan, Offer]]:
    """The nearest first. `judged` has, by call, the conditions that some of the words came to on its live rows."""
    scored = []
    for plan in (each for each in (*plans, *_looser_plans(drafter, question)) if _may_do(each, refused)):
        where = list(judged.get(plan.call, ()))
        picking = {term: found for term in plan.left if (found := _recorded_condition(plan, term))}
        unused = [term for term in plan.left if term not in picking and not _is_in(term, where)]
        where = where or list({each.column: each for each in picking.values()}.values())
        if "or" in split_words(question.text):  # They would be joined with "and".
            where = []
        cost = plan.cost - costs.WORD_LEFT * len(plan.left) + costs.ONLY_TO_OFFER * bool(plan.missing)
        cost += sum(_DROPPED * (1 + term.is_name) for term in unused) + costs.GUESS * len(picking)
        route, inputs = drafter.index.as_called(plan.source.route, plan.inputs)
        scored.append((cost, plan, offer_of(route, inputs, plan.missing, list(map(str, where)))))
    best: dict[object, tuple[Plan, Offer]] = {}
    for _, plan, offer in sorted(scored, key=lambda each: each[0]):
        # One for each route, or for each of the things that it may be about.
        best.setdefault((plan.source.route.id, as_text([each.ids for each in plan.things])), (plan, offer))
    return list({offer.command: (plan, offer) for plan, offer in best.values()}.values())


def _may_do(plan: Plan, refused: Container[str]) -> bool:
    """Not if the site has refused it, or if it sends a name to a route of which the task says nothing."""
    return plan.call not in refused and not (plan.guessed and not plan.head)


def _looser_plans(drafter: Drafter, question: Question) -> Iterator[Plan]:
    """For each source, the plans of the task as if it had asked for that kind of thing, where some word leads there."""
    mentions = mentions_in(question, drafter.index)
    known = {term for each in mentions for term in each.terms}
    for source in (each for each in drafter.index.sources if each.route.only_reads and each.route.seen):
        said = [
            term for term in question.terms if not term.is_name and is_among(term.word, source.kinds | {*source.kind})
        ]
        kept = [
            t
            for t in question.terms
            if t not in said and (t.is_name or t.sought or t in known or source.columns_with(t.words))
        ]
        heads = [Term(-2, f"{kind}s", 0) for kind in sorted(source.kind[-1:] or source.kinds)[:1] if source.may_list]
        loose = Question(" ".join((*source.kind, question.text)), [*heads, *kept])
        dropped = tuple(term for term in question.terms if term not in (*said, *kept))
        for plan in drafter.plans_of(source, loose, mentions, {}) if said or kept else ():
            is_led_to = said or plan.things or any(_recorded_condition(plan, term) for term in plan.left)
            if is_led_to and not plan.missing:
                cost = plan.cost + _OTHER_KIND * (not (said or plan.is_own)) + costs.WORD_LEFT * len(dropped)
                yield replace(plan, left=(*plan.left, *dropped), cost=cost + costs.GUESS)


def _recorded_condition(plan: Plan, term: Term) -> Condition | None:
    columns = plan.source.columns_with(term.words).items()
    return next((Condition(column, "!=" if term.negated else "=", cell) for column, cell in columns), None)


def _is_in(term: Term, where: Sequence[Condition]) -> bool:
    return any(term.word in str(each).casefold() for each in where)
