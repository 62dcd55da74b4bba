"""What a task's wording says, apart from its subject."""

import re
from itertools import pairwise
from typing import Literal, NamedTuple

from trodden.content.names import singular
from trodden.content.terms import terms_of, words_of
from trodden.content.verbs import ASKING, CHANGING, NOUNS_TOO
from trodden.model.errors import BadInput, TooLarge
from trodden.model.words import split_words, word_set

MAX_INTENT_CHARACTERS = 1000

_POLITENESS = word_set("can could d go help i kindly let lets me need now please s to us want would you")
_DETERMINERS = word_set("a all an another every it me my new off on our that the them these this those")
_ARTICLES = word_set("a an my our the these this those")
_ONE = word_set("details one single that this")
_PLACES = word_set("at for from in on")
_POINTING = word_set("a an one this")
_BEFORE_A_NAME = word_set("each of that")
_TIME = re.compile(r"\b(?:when|recent|recently|lately|latest|newest|ago|today|yesterday|last(?! name))\b")
_VALUE = re.compile(r"""["\u201c][^"\u201d]*["\u201d]|(?<!\w)'[^']*'|(?<=\s)[A-Z]\S*|(?<!\S)\S*[\d_@]\S*""")

type Wish = Literal["read", "change", "either"]


class Intent(NamedTuple):
    text: str
    terms: tuple[str, ...]
    values: frozenset[str]
    """The terms that are written like data: quoted, capitalised, or with digits. No route need have them."""
    wish: Wish
    """`either` where the first word may be a verb or a noun: "order status", "order pizza"."""
    wants_list: bool | None
    """None where the wording does not say."""
    is_about_one: bool | None
    """Whether it is about some one thing, as "the reviews of a book" is. None where it may name one."""
    speaks_of_time: bool
    verb: str
    """The term that leads it, if that may be a site's own word for a change: the `flag` of "flag this message"."""


def read_intent(text: str) -> Intent:
    if len(text) > MAX_INTENT_CHARACTERS:
        raise TooLarge(f"The intent is longer than {MAX_INTENT_CHARACTERS} characters. Say it in a sentence.")
    words = split_words(text)
    if not words:
        raise BadInput('The intent has no words. Say what you want, such as "open orders".')
    terms = tuple(dict.fromkeys(terms_of(text)))
    plain = terms_of(_VALUE.sub(" ", text))
    values = frozenset(terms).difference(plain) if plain else frozenset()
    return Intent(
        text,
        terms,
        values,
        wish=_wish(words),
        wants_list=_wants_list(words),
        is_about_one=_is_about_one(text, words),
        speaks_of_time=_TIME.search(" ".join(words)) is not None,
        verb=_verb(words),
    )


def _start(words: list[str]) -> int:
    return next((position for position, word in enumerate(words) if word not in _POLITENESS), 0)


def _verb(words: list[str]) -> str:
    verb, following = [*words[_start(words) :], ""][:2]
    takes_an_object = following in _ARTICLES and verb not in ASKING and singular(verb) == verb
    return next(iter(terms_of(verb)), "") if takes_an_object else ""


def _wish(words: list[str]) -> Wish:
    start = _start(words)
    verb, following = [*words[start:], ""][:2]
    if following in ("me", "us") or words[start + 1 : start + 4] == ["a", "list", "of"]:
        return "read"
    if verb in CHANGING or words_of(f"{verb} {following}")[:1] == ["logout"]:
        return "change"
    if verb in NOUNS_TOO:
        return "change" if following in _DETERMINERS else "either"
    return "read"


def _is_about_one(text: str, words: list[str]) -> bool | None:
    if any(word in _POINTING and words_of(following) for word, following in pairwise(words)):
        return True
    has_a_value = any(value != "I" for value in _VALUE.findall(text))
    return None if has_a_value or not _BEFORE_A_NAME.isdisjoint(words) else False


def _wants_list(words: list[str]) -> bool | None:
    """The first word that tells decides: "the reviews of one item" are a list, and "one item's reviews" are not."""
    for before, word in pairwise(["", *words]):
        only_says_where = before in _PLACES and word in ("this", "that")  # "Who is in this team".
        if word in _ONE and not only_says_where:
            return False
        if word in ("list", "all", "which", "every") or (words_of(word) and singular(word) != word):
            return True
    return None
