"""Whether a plan gives the kind of thing that is asked for, and what its misfits cost."""

from collections.abc import Sequence
from dataclasses import replace

from trodden.lookup.sources import PLUMBING, Source, kind_of
from trodden.lookup.things import Thing
from trodden.lookup.words import SLIGHT, distance, is_a_doer, is_among, is_done_by, is_form_of, is_participle, nouns
from trodden.model.words import split_words, word_set
from trodden.tasks import costs
from trodden.tasks.mentions import Mention
from trodden.tasks.plans import Plan
from trodden.tasks.question import Question, Term

_FORMS = word_set("article list overview page profile screen section tab table view")
_SORTS = word_set("category class genre kind role tracker type")
_QUALIFIERS = word_set("active current favorite favourite last latest my new next open top")
_PERSONAL = word_set("account me mine my profile")
_DIGESTS = word_set("dashboard overview summary welcome")


def as_asked(question: Question, plan: Plan, mentions: Sequence[Mention]) -> Plan | None:
    """The plan, if its source is of the kind that is asked for."""
    source = plan.source
    spent = {term for each, terms in plan.applied if each.use != "choice" for term in terms}
    labelled = {term for term in spent if any(t.is_label and term.word in nouns(t.names[0]) for t in plan.things)}
    plain = [term for term in question.terms if not (term.is_name or term.sought or term in spent - labelled)]
    # The "page" of "the wiki page Rota" says how a thing is shown, unless the site has things of that kind.
    forms = [term for term in plain if _is_a_form(term, question, plan)]
    plain = [term for term in plain if term not in forms]
    known_names = {term for each in mentions if not each.cost and not each.is_label for term in each.terms}
    known_names -= {term for term in plain if term in labelled or term.is_plural or term.word in source.kinds}
    plain = [term for term in plain if term not in known_names]
    head, subject = (head_of([term for term in plain if term.phrase == phrase]) for phrase in (0, 1))
    deed = None if question.asks_who else _deed(plain, source)
    if not deed and _is_told_by_its_rows(question, plan, head):
        left = tuple(term for term in plan.left if not _is_any(term, source.words - source.kinds))
        cost = plan.cost + costs.NO_KIND + 0.04 / (1 + source.size / 20) + costs.UNASKED_SEGMENT * len(source.words)
        return replace(plan, left=left, cost=cost, wants_rows=True)
    head = head or deed
    wants_rows = bool(head and (head.is_plural or head is deed)) or question.counts or question.order is not None
    kinds = source.kinds | (source.row_kinds if wants_rows else set())
    of_things = {kind for thing in plan.things for kind in thing.kinds}
    asked: list[Term] = []
    # A name that is sent on the off chance needs a noun beside it, as in "the total of order 5017".
    is_known = plan.is_own and (not plan.guessed or any(is_among(term.word, kinds) for term in plain))
    if head is None:
        is_searched = any(each.use == "search" and terms for each, terms in plan.applied)
        is_named = plan.is_own and not source.is_list and not any(term.sought for term in question.terms)
        far = 0.0 if is_named else costs.GUESS * (1 + bool(source.kinds & set(source.kind))) if is_searched else None
    elif head in labelled or head is deed:
        far = 0.0
    elif (far := distance(head.word, kinds)) is not None:
        far += costs.LABEL * (head.word in source.kind[-1:]) - costs.LABEL
    elif plan.is_own and not source.is_list and not wants_rows and _is_any(head, of_things):
        far = costs.GUESS + costs.UNASKED_WORD * bool(source.kind)
    elif (is_known and not source.is_list) or _holds(question, source, head, subject, mentions):
        far, asked = costs.ATTRIBUTE, [term for term in plain if term.phrase == 0 and term in plan.left]
        asked = [term for term in asked if term is head or term.word not in source.kind]
        wants_rows = source.is_list or not (is_known or _is_my_profile(question, source))
    elif head.word in source.kind:
        far = costs.ONLY_TO_OFFER  # "Blocks" may be block documents, but flows are no flow runs.
    if far is None or (source.is_count and not question.counts):
        return None
    if source.is_list != wants_rows and not (source.is_page or source.is_count or asked):
        far += costs.OTHER_SHAPE
    if source.is_item and head and head.is_plural and not (asked or labelled or is_among(head.word, source.row_kinds)):
        far += costs.OTHER_SHAPE
    if plan.is_own and not wants_rows and source.row_kinds & source.kinds:
        far += costs.GUESS  # It lists what is beneath the thing.
    known = kinds | source.words | set(source.kind) | of_things | {w for each, _ in plan.applied for w in each.words}
    known -= source.types if source.is_list else set()  # A type has yet to pick its rows.
    named = {term.phrase + step for _, terms in plan.applied for term in terms for step in (0, -1)}

    def is_explained(term: Term) -> bool:
        if term in forms or _says_what_a_label_is(question, term, plan):
            return True
        if term.is_verb and any(is_done_by(term.word, word) for word in known):
            return True
        relates = is_participle(term.text) and term.phrase in named and _is_any(term, known - set(source.kind))
        return not (term.is_name or term.negated or term.sought) and (relates or is_among(term.word, known))

    left = tuple(term for term in plan.left if term is not head and term not in asked and not is_explained(term))
    said = {word for term in question.terms for word in term.words} | set(nouns(question.text))
    own = {*source.kind[:-1], *(set(kind_of(source.route)) - kinds)}
    unasked = [word for word in own - of_things - PLUMBING if not is_among(word, said)]
    finds_one = source.is_list and head and not head.is_plural and any(term.is_name for term in left)
    if not finds_one and any(word in _QUALIFIERS or is_participle(word) for word in set(unasked) - SLIGHT):
        far += costs.ONLY_TO_OFFER  # `/orders/archived` has orders, but not those that "orders" means.
    if head and _DIGESTS.intersection(source.kind[-1:]) - said and not is_among(head.word, source.kind):
        far += costs.ONLY_TO_OFFER  # It shows a few of many kinds of thing.
    if source.only_of and not plan.applied and not any(is_among(word, said) for word in source.only_of):
        far += costs.ONLY_TO_OFFER
    if source.is_list and source.size and not source.columns:
        far += costs.OTHER_SHAPE  # Its rows are bare words or ids.
    cost = (
        plan.cost
        + far
        + costs.WORD_LEFT * sum(not term.is_slight for term in left)
        + costs.UNASKED_WORD * len(unasked)
        + costs.LABEL * (question.is_personal and not _PERSONAL.isdisjoint(source.words))
        - 0.05 * source.is_count
    )
    has_rows = source.is_list or (source.is_page and bool(source.size))
    if any(term.is_name or term.sought for term in left) and not (has_rows or plan.is_own):
        cost += 2 * costs.OTHER_SHAPE
    cost += costs.UNASKED_SEGMENT * len(source.words - said - kinds - set(source.kind))
    cost += 0.04 / (1 + source.size / 20) + 0.02 / (1 + source.route.seen) + 0.03 / (1 + len(source.columns) / 10)
    wants_rows = wants_rows or source.is_list
    return replace(plan, left=left, head=head, asked=tuple(asked), cost=cost, wants_rows=wants_rows)


def _is_told_by_its_rows(question: Question, plan: Plan, head: Term | None) -> bool:
    """Whether the task names no kind, and a column says which list it means: "bugs", "what is assigned to Ann"."""
    source = plan.source
    if plan.is_own or not source.cells or (head and is_among(head.word, source.kinds | source.row_kinds)):
        return False
    if head:
        return head.is_plural and any(_SORTS.intersection(nouns(each)) for each in source.columns_with(head.words))
    verbs = (term for term in plan.left if term.is_verb and not question.asks_who)
    return any(is_done_by(term.word, word) for term in verbs for each in source.cells for word in nouns(each))


def _deed(plain: Sequence[Term], source: Source) -> Term | None:
    """The verb that stands for a list's kind: "what has Ann *ordered*" asks for orders."""
    is_lone = len(plain) == 1 and source.may_list and not plain[0].negated
    is_lone = is_lone and (plain[0].is_verb or is_participle(plain[0].text))
    return plain[0] if is_lone and _is_any(plain[0], set(source.kind[-1:])) else None


def _is_a_form(term: Term, question: Question, plan: Plan) -> bool:
    follows = any((each.at + 1, each.phrase) == (term.at, term.phrase) for each in question.terms)
    is_of_a_thing = plan.is_own and any(each.at == term.at + 1 and each.lead == "of" for each in question.terms)
    return (
        (follows or is_of_a_thing) and term.text in _FORMS and not term.negated and term.word not in plan.source.kinds
    )


def _holds(question: Question, source: Source, head: Term, subject: Term | None, mentions: Sequence[Mention]) -> bool:
    """Whether the head is a field of this kind: "the prices of products", "the phone of Ann", or "my phone"."""
    is_of_kind = subject is not None and subject.lead == "of" and is_among(subject.word, source.kinds)
    if subject and subject.word in source.kind[:-1] and not is_of_kind:
        return False  # What a model's version says is not said of the model.
    named = (thing for each in mentions if _follows(question, each, head) for thing in each.things)
    known = {term for each in mentions for term in each.terms}
    is_unknown = any(term.is_name and term not in known for term in question.terms)
    is_a_row = source.may_list and not head.is_plural and (is_unknown or any(_may_list(source, t) for t in named))
    is_a_column = any(map(head.is_field, source.columns))
    return is_a_column and (is_of_kind or is_a_row or _is_my_profile(question, source))


def _may_list(source: Source, thing: Thing) -> bool:
    """An owner or an author is among the users."""
    return bool(thing.kinds & source.kinds) or (is_among("user", source.kinds) and any(map(is_a_doer, thing.kinds)))


def _is_my_profile(question: Question, source: Source) -> bool:
    return "my" in split_words(question.text) and is_among("me", source.kinds)


def _follows(question: Question, mention: Mention, head: Term) -> bool:
    """Whether it is what the head is of: "the phone of Ann", and so "Ann's phone"."""
    return mention.terms[0].at > head.at or f"{mention.terms[-1].text}'s" in question.text


def _says_what_a_label_is(question: Question, term: Term, plan: Plan) -> bool:
    """The "folder" of "in the Harvest folder", where the site has a tab of that name and no word for its kind."""
    beside = [each for each in question.terms if each.phrase == term.phrase and each is not term]
    is_noun = not (term.is_name or term.is_plural or term.negated or term.sought or is_participle(term.text))
    if not (is_noun and term.phrase and len(beside) == 1 and (beside[0].is_name or beside[0].at < term.at)):
        return False
    of_no_kind = (each for each in plan.things if each.is_label or not each.kinds)
    is_label = any(nouns(each.names[0]) == beside[0].words for each in of_no_kind)
    return is_label and f"{beside[0].text}'s" not in question.text


def head_of(terms: Sequence[Term]) -> Term | None:
    """The noun that a phrase is about: its last, unless an earlier one is plural, as in "messages unread"."""
    terms = [term for term in terms if not term.is_verb and not (term.is_slight and term.text.endswith("ed"))]
    return next((term for term in reversed(terms) if term.is_plural), None) or next(
        (term for term in reversed(terms) if not is_participle(term.text) or len(terms) > 1), None
    )


def _is_any(term: Term, words: set[str]) -> bool:
    return is_among(term.word, words) or any(is_form_of(term.word, word) for word in words)
