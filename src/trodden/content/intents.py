"""What a task's wording says, apart from its subject."""

import re
from typing import Literal, NamedTuple

from trodden.content.names import singular
from trodden.content.terms import terms_of, words_of
from trodden.content.verbs import CHANGING, NOUNS_TOO
from trodden.model.errors import BadInput, TooLarge
from trodden.model.words import split_words, word_set

MAX_INTENT_CHARACTERS = 1000

_POLITENESS = word_set("can could d go help i kindly let lets me need now please s to us want would you")
_DETERMINERS = word_set("a all an another every it me my new off on our that the them these this those")
_ONE = word_set("details one single that this")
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


def read_intent(text: str) -> Intent:
    if len(text) > MAX_INTENT_CHARACTERS:
        raise TooLarge(f"The intent is longer than {MAX_INTENT_CHARACTERS} characters. Say it in a sentence.")
    words = split_words(text)
    if not words:
        raise BadInput('The intent has no words. Say what you want, such as "open orders".')
    terms = tuple(dict.fromkeys(terms_of(text)))
    plain = terms_of(_VALUE.sub(" ", text))
    values = frozenset(terms).difference(plain) if plain else frozenset()
    return Intent(text, terms, values, _wish(words), _wants_list(words))


def _wish(words: list[str]) -> Wish:
    start = next((position for position, word in enumerate(words) if word not in _POLITENESS), 0)
    verb, following = [*words[start:], ""][:2]
    if following in ("me", "us") or words[start + 1 : start + 4] == ["a", "list", "of"]:
        return "read"
    if verb in CHANGING or words_of(f"{verb} {following}")[:1] == ["logout"]:
        return "change"
    if verb in NOUNS_TOO:
        return "change" if following in _DETERMINERS else "either"
    return "read"


def _wants_list(words: list[str]) -> bool | None:
    """The first word that tells decides: "the reviews of one item" are a list, and "one item's reviews" are not."""
    for word in words:
        if word in _ONE:
            return False
        if word in ("list", "all", "which", "every") or (words_of(word) and singular(word) != word):
            return True
    return None
