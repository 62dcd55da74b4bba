"""The known things and labels that a task's terms name."""

from collections.abc import Sequence
from typing import NamedTuple

from trodden.engine.exact import as_text
from trodden.lookup.index import SiteIndex
from trodden.lookup.things import Thing
from trodden.lookup.words import nouns, unadorned
from trodden.model.words import split_words
from trodden.tasks import costs
from trodden.tasks.question import Question, Term


class Mention(NamedTuple):
    """Terms that name a thing, and the things that go by that name."""

    terms: tuple[Term, ...]
    things: Sequence[Thing]
    cost: float = 0
    is_a_kind: bool = False
    """The word is also the site's for a kind of thing, and more likely meant so."""

    @property
    def is_label(self) -> bool:
        return all(each.is_label for each in self.things)


def mentions_in(question: Question, index: SiteIndex) -> list[Mention]:
    """Longer names first, and things before labels. Part of a name counts only where one thing is asked for."""
    terms, mentions = question.terms, []
    wants_one = not any(term.is_plural for term in terms if not term.phrase)
    for length in range(min(len(terms), 8), 0, -1):
        for span in (tuple(terms[start : start + length]) for start in range(len(terms) - length + 1)):
            words = nouns(" ".join(term.text for term in span))
            if not words or (span[0].sought and not wants_one):
                continue
            things = tuple(each for each in index.named(words) if question.is_personal or not _is_personal(each))
            if span[0].text.isdecimal() and length == 1:
                beside = [term.word for term in terms if abs(term.at - span[0].at) == 1]
                things = tuple(each for each in things if len(words[0]) > 3 or each.kinds.intersection(beside))
            if things:
                is_a_kind = length == 1 and not span[0].is_name and span[0].word in index.kinds
                mentions.append(Mention(span, things, costs.GUESS * all(t.is_unlinked for t in things), is_a_kind))
            elif (wants_one and len(words) > 1) or (span[0].is_name and span[0].text.istitle() and length == 1):
                things = tuple(index.partly_named(words))
                if len({nouns(each.names[0]) for each in things}) == 1:
                    mentions.append(Mention(span, things, costs.PART_OF_A_NAME))
    return sorted(mentions, key=lambda each: (all(thing.is_in_query for thing in each.things), _is_inner(each)))


def _is_inner(mention: Mention) -> bool:
    """Whether things in several places go by the name, so that another name has to say where."""
    return len({as_text(thing.scope) for thing in mention.things if thing.route}) > 1


def _is_personal(thing: Thing) -> bool:
    """A link to "My tickets" is not what "tickets" means."""
    return bool(thing.route) and split_words(unadorned(thing.names[0]))[:1] in (["my"], ["your"])
