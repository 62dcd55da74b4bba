"""When a person's word and a site's word mean the same."""

import re
from collections.abc import Iterable
from functools import lru_cache

from trodden.content.names import parted, singular
from trodden.content.terms import stem
from trodden.model.words import split_words, word_set

type Words = tuple[str, ...]

GRAMMAR = word_set("""
    a all am an and any are as at be been being by did do does each every for from had has have i in inside into is it
    its me my of on our s that the their there these this those to was we were with within you your
""")
"""Words that say nothing of what is meant, so that a name matches with or without them."""

SLIGHT = word_set("""
    come comes configured connected defined go goes installed known listed live lives logged recorded registered saved
    stored uploaded use used uses using work working works
""")
"""Verbs that say only that a thing is there, or belongs with another."""

SYNONYM, ABBREVIATION = 0.3, 0.6
"""How far such a word is from the word itself."""

_SYNONYMS = [
    word_set(group)
    for group in (
        "message mail email msg",
        "folder directory dir mailbox",
        "post article story",
        "issue ticket",
        "discussion thread topic",
        "basket cart",
        "supplier vendor",
        "user account member person people",
        "me profile whoami",
        "author write written wrote",
        "company organisation organization org",
        "application app",
        "database db",
        "document doc",
        "environment env",
        "variable var",
        "phone telephone",
        "picture image photo",
        "setting preference configuration",
        "run execution",
        "price cost",
        "weight weigh",
        "schedule timetable",
        "success successful succeeded",
        "unread unseen",
        "changed edited modified updated",
    )
]
_DOERS = [
    (word_set(verbs), word_set(doers))
    for verbs, doers in (
        (
            "add commit create file made open place post raise report send sent submit upload write written wrote",
            "author created creator customer reporter sender submitter user",
        ),
        ("send sent write written wrote", "from"),
        ("execute handle process ran run", "agent executor runner worker"),
        ("assign handle own responsible work", "assigned assignedto assignee owner"),
    )
]
"""Verbs, and what sites call the person who does them."""
_SHORTEST_STEM = 4
_ORNAMENT = re.compile(r"^(?:[#(\[{]\d+[)\]}:]?|\d+[.:)]|Show|View)\s+|\s+\(\d+\)$")


@lru_cache(maxsize=65_536)
def nouns(text: str) -> Words:
    """The text's words in the singular, without those of grammar."""
    words = split_words(text)
    return tuple(
        part for word in [each for each in words if each not in GRAMMAR] or words for part in parted(singular(word))
    )


def unadorned(name: str) -> str:
    """A name without what nobody says of it: a number or "Show" before it, and a counter after it."""
    return _ORNAMENT.sub("", name)


def distance(word: str, others: Iterable[str]) -> float | None:
    """How far a noun is from the nearest of the others: 0 if it is among them, and None if none means the same."""
    return min((found for other in others if (found := _distance(word, other)) is not None), default=None)


def synonyms_of(noun: str) -> set[str]:
    return {other for group in _SYNONYMS if noun in group for other in group} - {noun}


def is_among(word: str, others: Iterable[str]) -> bool:
    return distance(word, others) is not None


@lru_cache(maxsize=65_536)
def _distance(word: str, other: str) -> float | None:
    if word == other:
        return 0
    if any(word in group and other in group for group in _SYNONYMS):
        return SYNONYM
    short, long = sorted((word, other), key=len)
    rest = long.removeprefix(short)
    # `repo` stands for "repository", but `work` not for "worker", nor `order` for "ordering".
    is_short_for = rest != long and len(short) >= _SHORTEST_STEM and (rest == "y" or len(rest) >= _SHORTEST_STEM)
    return ABBREVIATION if is_short_for and not is_participle(long) else None


def is_an_email(text: str) -> bool:
    return re.fullmatch(r"[^\s@]{1,64}@[\w-]+(?:\.[\w-]+)+", text) is not None


def is_participle(word: str) -> bool:
    return word in ("written", "sent", "paid", "sold", "made") or (len(word) > 4 and word.endswith(("ed", "ing")))


def is_form_of(word: str, other: str) -> bool:
    """Whether both name one state or relation, as "failed" and `FAILURE` do, or "tagged" and `tag`."""
    if word == other or _distance(word, other) == SYNONYM:
        return True
    if any(
        a.endswith("ed") and b in (f"{a[:-1]}r", f"{a[:-2]}or", f"{a[:-1]}e") for a, b in ((word, other), (other, word))
    ):
        return True  # "Owned" and `owner`, "assigned" and `assignee`.
    if word.endswith("ing") != other.endswith("ing") and is_participle(word) and is_participle(other):
        return False  # What is "cancelling" is not yet cancelled.
    short, long = sorted((stem(word), stem(other)), key=len)
    is_derived = (is_participle(word) or is_participle(other)) and len(short) >= _SHORTEST_STEM
    return short == long or (is_derived and long.startswith(short) and len(long) - len(short) <= 2)


@lru_cache(maxsize=65_536)
def is_done_by(verb: str, noun: str) -> bool:
    """Whether the noun is who does that, or has it done: an `owner` owns, and an `author` submits."""
    is_derived = noun.endswith(("er", "or", "ee")) and stem(f"{noun[:-2]}ed") == stem(verb)
    return is_derived or any(stem(verb) in map(stem, verbs) and noun in doers for verbs, doers in _DOERS)


def is_a_doer(noun: str) -> bool:
    return any(noun in doers for _, doers in _DOERS)


def says(words: Words, value: Words) -> bool:
    """Whether the words spell the whole value."""
    if words == ("failed",) and value in (("error",), ("errored",)):
        return True  # As a value only: `runsOrError` has nothing to do with failed runs.
    pairs = list(zip(words, value, strict=False))
    return len(words) == len(value) and all(
        is_form_of(a, b) and a.endswith("ing") >= b.endswith("ing") for a, b in pairs
    )
