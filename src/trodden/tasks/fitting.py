"""Whether a plan gives the kind of thing that is asked for, and what its misfits cost."""

from collections.abc import Sequence
from dataclasses import replace

from trodden.content.verbs import ASKING
from trodden.lookup.sources import PLUMBING, Source, kind_of
from trodden.lookup.things import Thing
from trodden.lookup.words import SLIGHT, distance, is_a_doer, is_among, is_done_by, is_form_of, is_participle, nouns
from trodden.model.words import split_words, word_set
from trodden.tasks import costs
from trodden.tasks.mentions import Mention
from trodden.tasks.plans import Plan
from trodden.tasks.question import Question, Term

_FORMS = word_set("article definition list overview page profile screen section tab table value view")
_FOUND = word_set("article entry item page result")
"""What people call the things that a site's general search finds."""
_OF_ANY_ANSWER = word_set("code count data error id message name result state status success title total type")
_SORTS = word_set("category class genre kind role tracker type")
_QUALIFIERS = word_set("active current favorite favourite last latest my new next open top")
_SUBSETS = word_set("archived deleted overdue starred trash unassigned unpaid unread unresolved")
_PERSONAL = word_set("account me mine my profile")
_DIGESTS = word_set("dashboard overview summary welcome")


def as_asked(question: Question, plan: Plan, mentions: Sequence[Mention]) -> Plan | None:
    """The plan, if its source is of the kind that is asked for."""
    return _Fitting(question, plan, mentions).fitted()


class _Fitting:
    """The roles that a task's words have for one plan."""

    def __init__(self, question: Question, plan: Plan, mentions: Sequence[Mention]) -> None:
        self._question, self._plan, self._source, self._mentions = question, plan, plan.source, mentions
        spent = {term for each, terms in plan.applied if each.use != "choice" for term in terms}
        labels = {word for thing in plan.things if thing.is_label for word in nouns(thing.names[0])}
        self._labelled = {term for term in spent if term.word in labels}
        plain = [term for term in question.terms if not (term.is_name or term.sought or term in spent - self._labelled)]
        # The "page" of "the wiki page Rota" says how a thing is shown, unless the site has things of that kind.
        self._forms = [term for term in plain if _is_a_form(term, question, plan)]
        names = {term for each in mentions if not (each.cost or each.is_label or each.is_a_kind) for term in each.terms}
        names -= {term for term in plain if term in self._labelled or term.is_plural or term.word in plan.source.kinds}
        self._plain = [term for term in plain if term not in self._forms and term not in names]
        self._deed = None if question.asks_who else _deed(self._plain, plan.source)
        self._head = head = self._head_of(phrase=0) or self._deed
        self._wants_rows = bool((head and (head.is_plural or head is self._deed)) or question.counts or question.order)
        self._wants_rows |= question.asks_which and plan.source.may_list and not plan.is_own
        self._kinds = plan.source.kinds | (plan.source.row_kinds if self._wants_rows else set())
        self._of_things = {kind for thing in plan.things for kind in thing.kinds}
        self._asked: list[Term] = []

    def fitted(self) -> Plan | None:
        plan, source = self._plan, self._source
        if not self._deed and _is_told_by_its_rows(self._question, plan, self._head):
            left = tuple(term for term in plan.left if not _is_any(term, source.words - source.kinds))
            cost = costs.NO_KIND + costs.UNASKED_SEGMENT * len(source.words) + _smallness(source)
            return replace(plan, left=left, cost=plan.cost + cost, wants_rows=True)
        of_kind = self._cost_of_kind()
        if of_kind is None or (source.is_count and not self._question.counts):
            return None
        left = self._unexplained()
        cost = plan.cost + of_kind + self._cost_of_shape(left) + self._cost_of_words(left) + _obscurity(source)
        wants_rows = self._wants_rows or source.is_list
        return replace(plan, left=left, head=self._head, asked=tuple(self._asked), cost=cost, wants_rows=wants_rows)

    def _head_of(self, *, phrase: int) -> Term | None:
        return head_of([term for term in self._plain if term.phrase == phrase])

    def _cost_of_kind(self) -> float | None:
        """None if the source is not what the head asks for, and has no such field either."""
        question, plan, source, head = self._question, self._plan, self._source, self._head
        is_one_thing = plan.is_own and not source.is_list
        if head is None:
            if is_one_thing and not any(term.sought for term in question.terms):
                return 0
            if source.may_list and not source.is_item and any(map(self._is_a_row, self._mentions)):
                self._wants_rows = True
                return costs.ATTRIBUTE
            return costs.GUESS * (1 + bool(source.kind)) if plan.is_searched else None
        if head in self._labelled or head is self._deed:
            return 0
        if head.word in _FOUND and head.is_plural and source.kind in ((), ("search",)) and plan.is_searched:
            return costs.NO_KIND
        if (far := distance(head.word, self._kinds)) is not None:
            return far - costs.LABEL * (head.word not in source.kind[-1:])
        if is_one_thing and not self._wants_rows and _is_any(head, self._of_things | (source.words & ASKING)):
            return costs.GUESS + costs.UNASKED_WORD * bool(source.kind)
        # A name that is sent on the off chance needs a noun beside it, as in "the total of order 5017".
        is_known = plan.is_own and (not plan.guessed or any(is_among(term.word, self._kinds) for term in self._plain))
        if (is_known and is_one_thing) or _holds(question, source, head, self._head_of(phrase=1), self._mentions):
            fields = (term for term in self._plain if term.phrase == 0 and term in plan.left)
            self._asked = [term for term in fields if term is head or term.word not in source.kind]
            is_alone = not head.is_plural and len(self._asked) == len(question.terms)
            self._wants_rows = source.is_list or not (is_known or is_alone or _is_my_profile(question, source))
            # A name that many of its rows share, as a log's do, is that of something else.
            sharing = (
                sum(not thing.kinds.isdisjoint(source.kinds) for thing in each.things) for each in self._mentions
            )
            return costs.ATTRIBUTE + costs.PART_OF_A_NAME * (source.is_list and max(sharing, default=0) > 2)
        # "Blocks" may be block documents, but flows are no flow runs.
        return costs.ONLY_TO_OFFER if head.word in source.kind else None

    def _is_a_row(self, mention: Mention) -> bool:
        """Whether all that the task names is one thing of this list's kind."""
        own = [thing for thing in mention.things if thing.kinds.intersection(self._source.kind[-1:])]
        rest = (term for term in self._question.terms if term not in mention.terms)
        return len(own) == 1 and not (mention.cost or mention.is_label) and all(term.is_verb for term in rest)

    def _unexplained(self) -> tuple[Term, ...]:
        plan, source = self._plan, self._source
        of_inputs = {word for each, _ in plan.applied for word in each.words}
        known = {*self._kinds, *source.words, *source.kind, *self._of_things, *of_inputs}
        known -= source.types if source.is_list else set()  # A type has yet to pick its rows.
        named = {term.phrase + step for _, terms in plan.applied for term in terms for step in (0, -1)}

        def is_explained(term: Term) -> bool:
            if term is self._head or term in (*self._asked, *self._forms):
                return True
            if _says_what_a_label_is(self._question, term, plan):
                return True
            if term.is_verb and any(is_done_by(term.word, word) for word in known):
                return True
            if term.text.isupper() and term.word in source.words and not term.negated:  # "The HTTP services"
                return True
            relates = is_participle(term.text) and term.phrase in named and _is_any(term, known - set(source.kind))
            return not (term.is_name or term.negated or term.sought) and (relates or is_among(term.word, known))

        return tuple(term for term in plan.left if not is_explained(term))

    def _cost_of_shape(self, left: Sequence[Term]) -> float:
        """For one thing where rows are wanted, and the like."""
        plan, source, head, wants_rows = self._plan, self._source, self._head, self._wants_rows
        has_rows = source.is_list or (source.is_page and bool(source.size))
        wants_several = bool(head and head.is_plural and not is_among(head.word, source.row_kinds))
        misfits = (
            source.is_list != wants_rows and not (source.is_page or source.is_count or self._asked),
            source.is_item and wants_several and not (self._asked or self._labelled),
            source.is_list and source.size > 0 and not source.columns,  # Its rows are bare words or ids.
            2 * (any(term.is_name or term.sought for term in left) and not (has_rows or plan.is_own)),
        )
        lists_what_is_beneath = plan.is_own and not wants_rows and bool(source.row_kinds & source.kinds)
        return costs.OTHER_SHAPE * sum(misfits) + costs.GUESS * lists_what_is_beneath

    def _cost_of_words(self, left: Sequence[Term]) -> float:
        """For the task's words that are left over, and for the source's that the task does not say."""
        question, source, head = self._question, self._source, self._head
        said = {word for term in question.terms for word in term.words} | set(nouns(question.text))
        own = {*source.kind[:-1], *(set(kind_of(source.route)) - self._kinds)}
        unasked = {word for word in own - self._of_things - PLUMBING if not is_among(word, said)}
        finds_one = source.is_list and head and not head.is_plural and any(term.is_name for term in left)
        signs_of_a_part = (
            not finds_one and any(word in _QUALIFIERS or is_participle(word) for word in unasked - SLIGHT),  # Archived
            not finds_one and any(not is_among(word, said) for word in _SUBSETS & source.words - self._kinds),
            head and _DIGESTS.intersection(source.kind[-1:]) - said and not is_among(head.word, source.kind),
            source.only_of and not self._plan.applied and not any(is_among(word, said) for word in source.only_of),
        )
        return (
            costs.ONLY_TO_OFFER * sum(map(bool, signs_of_a_part))
            + costs.WORD_LEFT * sum(not term.is_slight for term in left)
            + costs.UNASKED_WORD * len(unasked)
            + costs.UNASKED_SEGMENT * len(source.words - said - self._kinds - set(source.kind))
            + costs.LABEL * (question.is_personal and not _PERSONAL.isdisjoint(source.words))
        )


def _smallness(source: Source) -> float:
    return 0.04 / (1 + source.size / 20)


def _obscurity(source: Source) -> float:
    """Breaks ties for a source that the site counts with, or that has more rows, calls and columns."""
    rarity = _smallness(source) + 0.02 / (1 + source.route.seen) + 0.03 / (1 + len(source.columns) / 10)
    return rarity - 0.05 * source.is_count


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
    if follows and term.text == "history" and plan.source.is_list:  # An order history is the list of orders.
        return "history" not in plan.source.kinds | plan.source.words
    is_of_a_thing |= (plan.is_own or term.text == "page") and any(
        each.at == term.at + 1 and each not in plan.left for each in question.terms
    )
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
    is_a_row = (
        source.may_list
        and (question.counts or not head.is_plural)
        and (is_unknown or any(_may_list(source, t) for t in named))
    )
    is_a_column = any(map(head.is_field, source.columns))
    words = tuple(word for term in question.terms for word in term.words)
    if source.is_list and len(words) == 2 and words[0] in source.kind[-1:]:  # "The folder labels"
        return head.is_plural and any(nouns(column) == words[1:] for column in source.cells)
    if not (source.may_list or source.is_page) and words in map(nouns, source.columns):  # "The server version"
        return not _OF_ANY_ANSWER.issuperset(words) and not (head.is_plural or "{" in source.route.path)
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
