"""Making plans: putting a task's names, choices and sought words into the inputs of one route."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice, permutations

from trodden.content.names import singular
from trodden.content.spelling import id_kind
from trodden.engine.exact import as_text
from trodden.engine.jsonpath import Json
from trodden.engine.templates import parameter_names
from trodden.lookup.inputs import Input, scope_key
from trodden.lookup.sources import Source, is_item
from trodden.lookup.things import Thing, kind_in
from trodden.lookup.words import is_among, nouns, says
from trodden.tasks import costs
from trodden.tasks.fitting import as_asked
from trodden.tasks.mentions import Mention
from trodden.tasks.plans import Plan
from trodden.tasks.question import Question, Term

_MOST_READINGS = 24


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
        cost = costs.PAGE * source.is_page + costs.NEVER_CALLED * (not source.route.seen)
        self._start = Plan(
            source, tuple(question.terms), dict(given), cost + costs.ONLY_TO_OFFER * (not source.route.only_reads)
        )

    def plans(self, mentions: Sequence[Mention]) -> Iterator[Plan]:
        for named in islice(self._with_things(self._start, mentions), _MOST_READINGS):
            for written in self._with_prefix(self._with_literals(named, mentions)):
                chosen = self._with_unseen_choice(self._with_choices(written))
                for bound in (each for plan in chosen for each in self._with_search(plan)):
                    if plan := as_asked(self._question, self._with_defaults(bound), mentions):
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
        values = {each: _id_for(each, thing) for each in fitting}
        is_bare = mention.terms[0].text.isdecimal() or thing.is_in_query
        outer = (each for each in self._inputs if each.always and (each.use == "thing" or each.is_a_place))
        for each in (each for each in outer if each not in values):
            keys = (*each.takes, *map(scope_key, (each.key, *map(kind_in, each.takes[1:]))))
            key = next((key for key in keys if key in thing.scope), None)
            if key and thing.scope[key] != each.wildcard and not (is_bare and each.name not in plan.inputs):
                values[each] = thing.scope[key]
            elif key and thing.is_in_query:
                return None
        taken = [each for each, value in values.items() if as_text(plan.inputs.get(each.name, value)) != as_text(value)]
        if taken:
            # The branch `main` of one repository may well be one of another's too. An issue's number says nothing.
            is_a_word = values[fitting[0]] == mention.terms[0].text and fitting[0].in_path and not is_bare
            if not is_a_word or fitting[0] in taken:
                return None
            values = {fitting[0]: values[fitting[0]]}
            plan = replace(plan, guessed=(*plan.guessed, *mention.terms), cost=plan.cost + costs.GUESS)
        for each, value in values.items():
            plan = plan.giving(each, value, mention.terms)
        is_of_kind = not thing.kinds.isdisjoint(self._source.kinds if self._source.is_item else self._source.kind[-1:])
        is_own = not thing.is_label and (thing.route == route.id or is_of_kind or self._is_last(fitting[0]))
        is_own &= self._source.is_item or thing.is_in_query or not self._source.is_page
        cost = plan.cost + mention.cost + costs.LABEL * thing.is_label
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
                needed = [
                    *spans * (len(parts) > 1),
                    *(each for each in free if each.always and not each.is_home),
                ] * term.is_name
                # The number of a row, as in "trip 4", is not that of the thing whose list it is.
                is_a_row = self._source.is_list and term.text.isdecimal() and self._source.kinds.intersection(before)
                needed = [each for each in needed if not is_a_row and (term not in known or self._spans(each))]
                suiting = [
                    each
                    for each in (*hinted, *needed)
                    if self._suits(each, term, is_hinted=each in hinted) and (term.is_name or each.in_path)
                ]
                values = {each: term.text for each in suiting[:1] if term.is_name or not self._is_route_word(term)}
            for each, value in values.items():
                has_rows = self._source.is_list or bool(self._source.cells)
                is_own = self._is_last(each) or (not has_rows and self._source.kind[-1:] == each.words[-2:-1])
                plan = replace(plan.giving(each, value, [term]), is_own=plan.is_own or is_own)
            if values:
                plan = replace(
                    plan, guessed=(*plan.guessed, term), cost=plan.cost + costs.GUESS * (3 - 2 * term.is_name)
                )
        return plan

    def _with_prefix(self, plan: Plan) -> Iterator[Plan]:
        """The plan as it is, and with the segment that began every recorded path, such as a branch before a file."""
        yield plan
        for each, terms in plan.applied:
            starts = {as_text(value).partition("/")[0] for value in each.values if "/" in as_text(value)}
            if self._spans(each) and len(starts) == 1 and terms[0] in plan.guessed:
                inputs = plan.inputs | {each.name: f"{starts.pop()}/{terms[0].text}"}
                yield replace(plan, inputs=inputs, cost=plan.cost + costs.GUESS / 2)

    def _with_choices(self, plan: Plan) -> Plan:
        """The "open" of "open orders", where an input was seen to take that word, or is a switch of that name."""
        alternatives = {each.at + step for each in plan.left if each.text == "or" for step in (-1, 1)}
        for term in (each for each in plan.left if not each.sought and each.at not in alternatives):
            free = [each for each in self._inputs if self._is_a_choice(each) and each.name not in plan.inputs]
            if self._is_route_word(term):  # Only an input that says which kind to list takes the kind's own word.
                free = [each for each in free if each.always and "type" in each.words]
            for each in sorted(free, key=lambda each: len(set(each.words) - set(self._source.kind))):
                value: bool | str | None
                if all(isinstance(value, bool) for value in each.values):
                    value = not term.negated if term.words == tuple(w for w in nouns(each.key) if w != "only") else None
                else:
                    words = (v for v in each.values if isinstance(v, str) and not term.negated)
                    value = next((word for word in words if says(term.words, nouns(word))), None)
                if value is not None:
                    plan = plan.giving(each, value, [term])
                    break
        return plan

    def _with_unseen_choice(self, plan: Plan) -> Iterator[Plan]:
        """The plan as it is, and with the "billing" of "the billing component" sent to the filter of that name."""
        yield plan
        filters = (each for each in self._inputs if each.use == "choice" and each.name not in plan.inputs)
        for each in (each for each in filters if isinstance(each.values[0], str)):
            for noun, term in permutations(plan.left, 2):
                is_beside = abs(noun.at - term.at) == 1 and noun.phrase == term.phrase and not term.negated
                if is_beside and noun.words == nouns(each.key) and not (term.is_plural or self._is_route_word(term)):
                    sent = plan.giving(each, term.text, [term], costs.WORD_LEFT + costs.PART_OF_A_NAME)
                    yield replace(sent, guessed=(*plan.guessed, term))

    def _with_search(self, plan: Plan) -> Iterator[Plan]:
        """The plan as it is, and with the site's own search for what is sought or named."""
        yield plan
        left = [term for term in plan.left if not term.negated]
        sought = [term for term in left if term.sought] or [term for term in left if term.is_name][:1]
        searches = [each for each in self._inputs if each.use == "search" and each.name not in plan.inputs]
        for each in sorted(searches, key=lambda each: not each.values)[:1] if sought and self._source.may_list else ():
            text = " ".join(term.text for term in sought)
            if each.pattern and not re.fullmatch(r"[\w .-]+", text):
                continue  # It would have to be escaped, in a language that is not known.
            text = text.join(each.pattern) if each.pattern else text
            # A name that the search finds has yet to be found in the rows, where it may mean something else.
            yield plan.giving(each, text, sought if sought[0].sought else (), 0 if sought[0].sought else costs.LABEL)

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
            elif each.is_home:
                inputs[each.name], assumed = each.values[0], (*assumed, each)
            elif is_between and len(each.values) == 1:
                inputs[each.name], cost = each.values[0], cost + costs.GUESS
            elif each.use == "thing" and not each.in_path and is_given and all(is_given):
                inputs[each.name], cost = None, cost + costs.GUESS  # The path says which thing, and this only where.
            elif each.in_path or (self._says_which(each) and not plan.is_searched):
                missing.append(each.name)
            elif each.is_optional:
                continue
            elif each.use == "search" and each.is_required and "" not in each.recorded:
                missing.append(each.name)
            elif each.is_a_place:
                inputs[each.name], cost, assumed = each.values[0], cost + costs.GUESS, (*assumed, each)
            elif each.narrows:
                inputs[each.name] = "" if "" in each.recorded else None
                cost += costs.GUESS * ("" not in each.recorded)
            elif not each.is_counted and any(value != each.recorded[0] for value in each.recorded):
                inputs[each.name] = each.presentation
        return replace(plan, inputs=inputs, missing=tuple(missing), cost=cost, assumed=assumed)

    def _is_a_choice(self, each: Input) -> bool:
        """A list's path may have one too, as `/orders/{state}` does."""
        is_a_state = each.in_path and len(each.takes) == 1 and len(each.values) > 1 and self._source.is_list
        return each.use == "choice" or is_a_state

    def _says_which(self, each: Input) -> bool:
        """Whether it takes the thing that the answer is about, and is no filter of a list."""
        return each.use == "thing" and each.narrows and (each.key == "id" or not self._source.may_list)

    def _is_route_word(self, term: Term) -> bool:
        return not term.is_name and is_among(term.word, {*self._source.kind, *self._source.kinds, *self._source.words})

    def _is_last(self, each: Input) -> bool:
        route = self._source.route
        if each.in_path:
            return is_item(route) and parameter_names(route.path)[-1] == each.key
        return self._source.is_item and each.key == "id"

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


def _id_for(each: Input, thing: Thing) -> Json:
    """A row may spell as JSON text the list that an input takes."""
    id_ = next(thing.ids[key] for key in each.takes if key in thing.ids)
    if isinstance(id_, str) and id_.startswith("[") and any(isinstance(value, list) for value in each.recorded):
        with suppress(ValueError):
            return json.loads(id_)
    return id_


def _names_a_collection(terms: Sequence[Term], id_: Json) -> bool:
    """Whether the id is the plural of a plain noun of the task: `plants` for "plant 7" and for "blue plants"."""
    return len(terms) == 1 and not terms[0].is_name and singular(as_text(id_)) == terms[0].word != id_


def _form(text: str) -> str | None:
    return kind if (kind := id_kind(text)) in ("number", "uuid", "hash") else None


def _unseen_input(key: str) -> Input:
    """A field that a link has, and that no recorded call had."""
    name = key.partition("?")[2]
    return Input(f"query.{name}", ("query", name), nouns(name), [], always=False, use="thing", takes=[key])
