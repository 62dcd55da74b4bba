"""The calls that could answer a question, each with the words that it leaves for its answer to account for."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import NamedTuple

from trodden.content.names import singular
from trodden.content.spelling import id_kind
from trodden.engine.exact import as_text
from trodden.engine.jsonpath import Json
from trodden.engine.templates import parameter_names
from trodden.lookup.index import SiteIndex
from trodden.lookup.inputs import Input, scope_key
from trodden.lookup.sources import PLUMBING, Source, is_item, kind_of
from trodden.lookup.things import Thing
from trodden.lookup.words import distance, is_among, is_form_of, is_participle, nouns, says
from trodden.model.words import word_set
from trodden.tasks.question import Question, Term

# What a plan pays for each thing that makes it less likely to be meant. Only their order matters much.
_LABEL = -0.1
_UNASKED_SEGMENT = 0.005
_PAGE = 0.1
_GUESS = 0.3
_UNASKED_WORD = 0.35
_WORD_LEFT = 0.5
_NEVER_CALLED = 0.5
_PART_OF_A_NAME = 0.6
_OTHER_SHAPE = 0.8
_ATTRIBUTE = 1.0
ONLY_TO_OFFER = 3.0

_QUALIFIERS = word_set("active current favorite favourite last latest my new next open top")
_MOST_READINGS = 24


class Mention(NamedTuple):
    """Terms that name a thing, and the things that go by that name."""

    terms: tuple[Term, ...]
    things: Sequence[Thing]
    cost: float = 0

    @property
    def is_label(self) -> bool:
        return all(each.is_label for each in self.things)


@dataclass(frozen=True)
class Plan:
    source: Source
    left: tuple[Term, ...]
    """What no input and no word of the route accounts for."""
    inputs: dict[str, Json] = field(default_factory=dict)
    cost: float = 0
    things: tuple[Thing, ...] = ()
    applied: tuple[tuple[Input, tuple[Term, ...]], ...] = ()
    """The inputs that the task's words went into."""
    guessed: tuple[Term, ...] = ()
    """Names that were sent as they are written, with no sign that the site has such a thing."""
    asked: tuple[Term, ...] = ()
    """The fields that are asked for."""
    head: Term | None = None
    """The noun that says what kind of thing is asked for."""
    missing: tuple[str, ...] = ()
    assumed: tuple[Input, ...] = ()
    """The inputs that say where to look, and that the task left open."""
    is_own: bool = False
    """The source is a named thing itself, and not something that belongs to it."""
    is_a_collection: bool = False
    """An input says what kind of thing the source holds, as a table's name does."""
    wants_rows: bool = False

    def giving(self, each: Input, value: Json, terms: Sequence[Term], cost: float = 0) -> "Plan":
        """The plan with one more input, which accounts for those terms."""
        left = tuple(term for term in self.left if term not in terms)
        applied = (*self.applied, (each, tuple(terms)))
        return replace(self, left=left, inputs=self.inputs | {each.name: value}, applied=applied, cost=self.cost + cost)


def mentions_in(question: Question, index: SiteIndex) -> list[Mention]:
    """Longer names first, and things before labels. Part of a name counts only where one thing is asked for."""
    terms, mentions = question.terms, []
    wants_one = not any(term.is_plural for term in terms if not term.phrase)
    for length in range(min(len(terms), 8), 0, -1):
        for span in (tuple(terms[start : start + length]) for start in range(len(terms) - length + 1)):
            words = tuple(word for term in span for word in term.words)
            if not words or (span[0].sought and not wants_one):
                continue
            things = index.named(words)
            if span[0].text.isdecimal() and length == 1:
                beside = [term.word for term in terms if abs(term.at - span[0].at) == 1]
                things = tuple(each for each in things if len(words[0]) > 3 or each.kinds.intersection(beside))
            if things:
                mentions.append(Mention(span, things))
            elif (wants_one and len(words) > 1) or (span[0].is_name and span[0].text.istitle() and length == 1):
                things = tuple(index.partly_named(words))
                if len({nouns(each.names[0]) for each in things}) == 1:
                    mentions.append(Mention(span, things, _PART_OF_A_NAME))
    return sorted(mentions, key=lambda each: all(thing.is_in_query for thing in each.things))


class Binder:
    """Makes the plans for one source. `given` are the caller's inputs, and `at_hand` those that its URL suggests."""

    def __init__(
        self,
        question: Question,
        source: Source,
        inputs: Sequence[Input],
        given: Mapping[str, Json],
        at_hand: Mapping[str, Json],
    ) -> None:
        self._question, self._source, self._at_hand = question, source, at_hand
        self._inputs = [each for each in inputs if not each.excludes]
        self._all_inputs = inputs
        cost = _PAGE * source.is_page + _NEVER_CALLED * (not source.route.seen)
        self._start = Plan(
            source, tuple(question.terms), dict(given), cost + ONLY_TO_OFFER * (not source.route.only_reads)
        )

    def plans(self, mentions: Sequence[Mention]) -> Iterator[Plan]:
        for named in islice(self._with_things(self._start, mentions), _MOST_READINGS):
            for written in self._with_prefix(self._with_literals(named, mentions)):
                for bound in self._with_search(self._with_choices(written)):
                    if plan := self._as_asked(self._with_defaults(bound), mentions):
                        yield plan

    def for_a_write(self, mentions: Sequence[Mention]) -> Plan:
        """Only what the task names in full, and no recorded value."""
        whole = [each for each in mentions if not each.cost]
        plans = [
            self._with_literals(each, whole) for each in islice(self._with_things(self._start, whole), _MOST_READINGS)
        ]
        best = [each for each in plans if len(each.left) == min(len(other.left) for other in plans)]
        return best[0] if all(each.inputs == best[0].inputs for each in best if each.things) else self._start

    def _with_things(self, plan: Plan, mentions: Sequence[Mention]) -> Iterator[Plan]:
        if not mentions:
            yield plan
            return
        mention, rest = mentions[0], mentions[1:]
        if all(term in plan.left and not term.negated for term in mention.terms):
            is_kind = all(not term.is_name and term.word in self._source.kind for term in mention.terms)
            things = (thing for thing in mention.things if thing.is_label or not is_kind)
            bound = filter(None, (self._with_thing(plan, mention, thing) for thing in things))
            for each in islice({as_text(each.inputs): each for each in bound}.values(), 4):
                yield from self._with_things(each, rest)
        yield from self._with_things(plan, rest)

    def _with_thing(self, plan: Plan, mention: Mention, thing: Thing) -> Plan | None:
        route, said = self._source.route, {term.word for term in self._question.terms}
        fitting = [each for each in self._inputs if thing.ids.keys() & each.takes]
        if thing.is_in_query and (thing.route == route.id or len(fitting) == len(thing.ids)):
            known = {key: each for each in fitting for key in each.takes}
            fitting = [known.get(key) or _unseen_input(key) for key in thing.ids]
        elif thing.is_in_query:
            return None
        elif fitting:
            fitting = [min(fitting, key=lambda each: (not each.in_path, not each.always, len({*each.words} - said)))]
        else:
            return None
        values = {each: next(thing.ids[key] for key in each.takes if key in thing.ids) for each in fitting}
        is_bare = mention.terms[0].text.isdecimal() or thing.is_in_query
        outer = (each for each in self._inputs if each.always and (each.use == "thing" or each.is_a_place))
        for each in (each for each in outer if each not in values):
            key = next((key for key in (*each.takes, scope_key(each.key)) if key in thing.scope), None)
            if key and thing.scope[key] != each.wildcard and not (is_bare and each.name not in plan.inputs):
                values[each] = thing.scope[key]
            elif key and thing.is_in_query:
                return None
        if any(as_text(plan.inputs.get(each.name, value)) != as_text(value) for each, value in values.items()):
            return None
        for each, value in values.items():
            plan = plan.giving(each, value, mention.terms)
        is_of_kind = not thing.kinds.isdisjoint(self._source.kinds if self._source.is_item else self._source.kind[-1:])
        is_own = not thing.is_label and (thing.route == route.id or is_of_kind or self._is_last(fitting[0]))
        cost = plan.cost + mention.cost + _LABEL * thing.is_label
        if _names_a_collection(mention.terms, values[fitting[0]]) and fitting[0].in_path:
            label = Thing((mention.terms[0].text,), frozenset(), thing.ids, thing.scope, thing.route, is_label=True)
            return replace(plan, things=(*plan.things, label), is_a_collection=True, cost=cost)
        return replace(plan, things=(*plan.things, thing), is_own=plan.is_own or is_own, cost=cost)

    def _with_literals(self, plan: Plan, mentions: Sequence[Mention]) -> Plan:
        """Send a name that the index lacks as it is written: "order 5012", `owner/repository`."""
        known = [
            term for each in mentions if not each.cost and not any(t.route for t in each.things) for term in each.terms
        ]
        for term in plan.left:
            if term.negated or term.sought or term.is_plural:
                continue
            free = [each for each in self._inputs if each.use == "thing" and each.name not in plan.inputs]
            in_path, parts = [each for each in free if each.in_path], term.text.split("/")
            before = [other.word for other in plan.left if other.at == term.at - 1 and other.phrase == term.phrase]
            hinted = [each for each in free if any(is_among(word, self._nouns_for(each)) for word in before)]
            spans = [each for each in in_path if self._spans(each)]
            if term.is_name and 1 < len(parts) <= len(in_path) - len(spans) and not any(map(self._spans, hinted)):
                values = dict(zip(in_path, parts, strict=False))
            else:
                needed = [*spans * (len(parts) > 1), *(each for each in free if each.always)] * term.is_name
                needed = [each for each in needed if term not in known or self._spans(each)]
                suiting = [
                    each
                    for each in (*hinted, *needed)
                    if self._suits(each, term, is_hinted=each in hinted) and (term.is_name or each.in_path)
                ]
                values = {each: term.text for each in suiting[:1] if term.is_name or not self._is_route_word(term)}
            for each, value in values.items():
                is_own = self._is_last(each) or (
                    not self._source.is_list and self._source.kind[-1:] == each.words[-2:-1]
                )
                plan = replace(plan.giving(each, value, [term]), is_own=plan.is_own or is_own)
            if values:
                plan = replace(plan, guessed=(*plan.guessed, term), cost=plan.cost + _GUESS * (3 - 2 * term.is_name))
        return plan

    def _with_prefix(self, plan: Plan) -> Iterator[Plan]:
        """The plan as it is, and with the segment that began every recorded path, such as a branch before a file."""
        yield plan
        for each, terms in plan.applied:
            starts = {as_text(value).partition("/")[0] for value in each.values if "/" in as_text(value)}
            if self._spans(each) and len(starts) == 1 and terms[0] in plan.guessed:
                inputs = plan.inputs | {each.name: f"{starts.pop()}/{terms[0].text}"}
                yield replace(plan, inputs=inputs, cost=plan.cost + _GUESS / 2)

    def _with_choices(self, plan: Plan) -> Plan:
        """The "open" of "open orders", where an input was seen to take that word, or is a switch of that name."""
        for term in (each for each in plan.left if not each.sought and not self._is_route_word(each)):
            free = [each for each in self._inputs if each.use == "choice" and each.name not in plan.inputs]
            for each in sorted(free, key=lambda each: len(set(each.words) - set(self._source.kind))):
                if isinstance(each.values[0], bool):
                    value = not term.negated if term.words == tuple(w for w in nouns(each.key) if w != "only") else None
                else:
                    value = next((v for v in each.values if not term.negated and says(term.words, nouns(v))), None)
                if value is not None:
                    plan = plan.giving(each, value, [term])
                    break
        return plan

    def _with_search(self, plan: Plan) -> Iterator[Plan]:
        """The plan as it is, and with the site's own search for what is sought or named."""
        yield plan
        left = [term for term in plan.left if not term.negated]
        sought = [term for term in left if term.sought] or [term for term in left if term.is_name][:1]
        searches = [each for each in self._inputs if each.use == "search" and each.name not in plan.inputs]
        for each in sorted(searches, key=lambda each: not each.values)[:1] if sought and self._may_list else ():
            text = " ".join(term.text for term in sought)
            # A name that the search finds has yet to be found in the rows, where it may mean something else.
            yield plan.giving(each, text, sought if sought[0].sought else (), 0 if sought[0].sought else _LABEL)

    def _with_defaults(self, plan: Plan) -> Plan:
        """Fill what every recorded call had, so that no recorded filter narrows the answer."""
        inputs, missing, cost, assumed = dict(plan.inputs), [], plan.cost, plan.assumed
        is_given = [each.name in inputs for each in self._all_inputs if each.in_path]
        for position, each in enumerate(self._all_inputs):
            if each.name in inputs or not (each.always or each.name in self._at_hand):
                continue
            is_between = each.in_path and any(is_given[:position]) and any(is_given[position:])
            if each.name in self._at_hand:
                inputs[each.name] = self._at_hand[each.name]
            elif each.wildcard is not None and (each.narrows or each.in_path):
                inputs[each.name] = each.wildcard
            elif is_between and len(each.values) == 1:
                inputs[each.name], cost = each.values[0], cost + _GUESS
            elif each.in_path or (each.use == "thing" and each.narrows and not self._may_list):
                missing.append(each.name)
            elif each.is_optional:
                continue
            elif each.use == "search" and each.is_required and "" not in each.recorded:
                missing.append(each.name)
            elif each.is_a_place:
                inputs[each.name], cost, assumed = each.values[0], cost + _GUESS, (*assumed, each)
            elif each.narrows:
                inputs[each.name] = "" if "" in each.recorded else None
                cost += _GUESS * ("" not in each.recorded)
            elif each.use != "paging" and any(value != each.recorded[0] for value in each.recorded):
                inputs[each.name] = each.recorded[0] if each.only_presents else None
        return replace(plan, inputs=inputs, missing=tuple(missing), cost=cost, assumed=assumed)

    def _as_asked(self, plan: Plan, mentions: Sequence[Mention]) -> Plan | None:
        """The plan, if its source is of the kind that is asked for."""
        source, question = self._source, self._question
        spent = {term for each, terms in plan.applied if each.use != "choice" for term in terms}
        labelled = {term for term in spent if any(t.is_label and term.word in nouns(t.names[0]) for t in plan.things)}
        plain = [term for term in question.terms if not (term.is_name or term.sought or term in spent - labelled)]
        known_names = {term for each in mentions if not each.cost and not each.is_label for term in each.terms}
        known_names -= {term for term in plain if term in labelled or term.is_plural or term.word in source.kinds}
        plain = [term for term in plain if term not in known_names]
        head, subject = (head_of([term for term in plain if term.phrase == phrase]) for phrase in (0, 1))
        wants_rows = bool(head and head.is_plural) or question.counts or question.order is not None
        kinds = source.kinds | (source.row_kinds if wants_rows else set())
        of_things = {kind for thing in plan.things for kind in thing.kinds}
        asked: list[Term] = []
        # A name that is sent on the off chance needs a noun beside it, as in "the total of order 5017".
        is_known = plan.is_own and (not plan.guessed or any(is_among(term.word, kinds) for term in plain))
        if head is None:
            is_searched = any(each.use == "search" and terms for each, terms in plan.applied)
            is_named = plan.is_own and not source.is_list and not any(term.sought for term in question.terms)
            far = 0.0 if is_named else _GUESS * (1 + bool(source.kinds & set(source.kind))) if is_searched else None
        elif head in labelled:
            far = 0.0
        elif (far := distance(head.word, kinds)) is not None:
            far += _LABEL * (head.word in source.kind[-1:]) - _LABEL
        elif plan.is_own and not source.is_list and not wants_rows and _is_any(head, of_things):
            far = _GUESS
        elif (is_known and not source.is_list) or self._holds(head, subject, mentions):
            far, asked = _ATTRIBUTE, [term for term in plain if term.phrase == 0 and term in plan.left]
            wants_rows = source.is_list or not is_known
        elif head.word in source.kind:
            far = ONLY_TO_OFFER  # "Blocks" may be block documents, but flows are no flow runs.
        if far is None or (source.is_count and not question.counts):
            return None
        if source.is_list != wants_rows and not (source.is_page or source.is_count or asked):
            far += _OTHER_SHAPE
        if (
            source.is_item
            and head
            and head.is_plural
            and not (asked or labelled or is_among(head.word, source.row_kinds))
        ):
            far += _OTHER_SHAPE
        known = (
            kinds | source.words | set(source.kind) | of_things | {w for each, _ in plan.applied for w in each.words}
        )
        named = {term.phrase + step for _, terms in plan.applied for term in terms for step in (0, -1)}

        def is_explained(term: Term) -> bool:
            if self._says_what_a_label_is(term, plan):
                return True
            relates = is_participle(term.text) and term.phrase in named and _is_any(term, known - set(source.kind))
            return not (term.is_name or term.negated or term.sought) and (relates or is_among(term.word, known))

        left = tuple(term for term in plan.left if term is not head and term not in asked and not is_explained(term))
        said = {word for term in question.terms for word in term.words} | set(nouns(question.text))
        unasked = [
            w
            for w in {*source.kind[:-1], *kind_of(source.route)} - kinds - of_things - PLUMBING
            if not is_among(w, said)
        ]
        if any(word in _QUALIFIERS or is_participle(word) for word in unasked):
            return None  # `/orders/archived` has orders, but not those that "orders" means.
        cost = plan.cost + far + _WORD_LEFT * len(left) + _UNASKED_WORD * len(unasked) - 0.05 * source.is_count
        has_rows = source.is_list or (source.is_page and bool(source.size))
        if any(term.is_name or term.sought for term in left) and not (has_rows or plan.is_own):
            cost += 2 * _OTHER_SHAPE
        cost += _UNASKED_SEGMENT * len(source.words - said - kinds - set(source.kind))
        cost += 0.04 / (1 + source.size / 20) + 0.02 / (1 + source.route.seen) + 0.03 / (1 + len(source.columns) / 10)
        wants_rows = wants_rows or source.is_list
        return replace(plan, left=left, head=head, asked=tuple(asked), cost=cost, wants_rows=wants_rows)

    def _holds(self, head: Term, subject: Term | None, mentions: Sequence[Mention]) -> bool:
        """Whether the head is a field of this kind: "the prices of products", "the phone of Ann", or "my phone"."""
        source = self._source
        is_mine = re.search(r"(?i)\bmy\b", self._question.text) and is_among("me", source.kinds)
        is_of_kind = subject is not None and subject.lead == "of" and is_among(subject.word, source.kinds)
        named = (thing for each in mentions if each.terms[0].at > head.at for thing in each.things)
        is_a_row = self._may_list and not head.is_plural and any(thing.kinds & source.kinds for thing in named)
        is_a_column = any(is_among(head.word, nouns(column)) for column in source.columns)
        return is_a_column and bool(is_mine or is_of_kind or is_a_row)

    def _says_what_a_label_is(self, term: Term, plan: Plan) -> bool:
        """The "folder" of "in the Harvest folder", where the site has a tab of that name and no word for its kind."""
        beside = [each for each in self._question.terms if each.phrase == term.phrase and each is not term]
        is_noun = not (term.is_name or term.is_plural or term.negated or term.sought or is_participle(term.text))
        if not (is_noun and term.phrase and len(beside) == 1 and (beside[0].is_name or beside[0].at < term.at)):
            return False
        of_no_kind = (each for each in plan.things if each.is_label or not each.kinds)
        is_label = any(nouns(each.names[0]) == beside[0].words for each in of_no_kind)
        return is_label and f"{beside[0].text}'s" not in self._question.text

    @property
    def _may_list(self) -> bool:
        source = self._source
        return source.is_list or source.is_count or bool(source.row_kinds) or (source.is_page and not source.is_item)

    def _is_route_word(self, term: Term) -> bool:
        return not term.is_name and is_among(term.word, {*self._source.kind, *self._source.kinds, *self._source.words})

    def _is_last(self, each: Input) -> bool:
        route = self._source.route
        return each.in_path and is_item(route) and parameter_names(route.path)[-1] == each.key

    def _spans(self, each: Input) -> bool:
        return f"{{{each.key}+}}" in self._source.route.path

    def _nouns_for(self, each: Input) -> set[str]:
        return {*each.words, *(self._source.kinds if self._is_last(each) else ())}

    def _suits(self, each: Input, term: Term, *, is_hinted: bool) -> bool:
        """Whether the name is written like the values that the input was sent with."""
        sent = [as_text(value) for value in each.values if value != each.wildcard]
        is_alike = not sent or any(_form(value) == _form(term.text) for value in sent)
        if self._spans(each):
            return is_hinted or bool({"/", "."} & set(term.text))
        return is_alike and (" " not in term.text or any(" " in value for value in sent))


def head_of(terms: Sequence[Term]) -> Term | None:
    """The noun that a phrase is about: its last, unless an earlier one is plural, as in "messages unread"."""
    return next((term for term in reversed(terms) if term.is_plural), None) or next(
        (term for term in reversed(terms) if not is_participle(term.text) or len(terms) > 1), None
    )


def _names_a_collection(terms: Sequence[Term], id_: Json) -> bool:
    """Whether the id is the plural of a plain noun of the task: `plants` for "plant 7" and for "blue plants"."""
    return len(terms) == 1 and not terms[0].is_name and singular(as_text(id_)) == terms[0].word != id_


def _is_any(term: Term, words: set[str]) -> bool:
    return is_among(term.word, words) or any(is_form_of(term.word, word) for word in words)


def _form(text: str) -> str | None:
    return kind if (kind := id_kind(text)) in ("number", "uuid") else None


def _unseen_input(key: str) -> Input:
    """A field that a link has, and that no recorded call had."""
    name = key.partition("?")[2]
    return Input(f"query.{name}", ("query", name), nouns(name), [], always=False, use="thing", takes=[key])
