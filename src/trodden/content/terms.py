"""Text as search terms."""

import re
from functools import lru_cache

from snowballstemmer.english_stemmer import EnglishStemmer

from trodden.model.words import split_words, word_set

STOP_WORDS = word_set("""
    a about all am an and any anything are as at be been being but by can could did display do does each every fetch for
    from get give had has have here how i if in into is it its let list look me mine much my of on one or our out please
    s see show so some t tell than that the their them there these they this those to up us view want was we were what
    when where which who whose why will with would you your
""")
_PHRASES = {
    re.compile(r"\b(?:log|logged|sign|signed) ?(?:in|on)\b"): "login",
    re.compile(r"\b(?:log|sign) ?(?:out|off)\b"): "logout",
    re.compile(r"\b(?:who ?am ?i)\b"): "current user",
    re.compile(r"\b(?:how many|number of)\b"): "count",
}
_SAME_VERB = {
    **dict.fromkeys(("add", "make"), "create"),
    **dict.fromkeys(("remove", "destroy"), "delete"),
    **dict.fromkeys(("edit", "modify"), "update"),
    **dict.fromkeys(("find", "lookup"), "search"),
}


def words_of(text: str) -> list[str]:
    """The words that say something, with one spelling for the commonest things to do."""
    spaced = " ".join(split_words(text))
    for phrase, word in _PHRASES.items():
        spaced = phrase.sub(word, spaced)
    said = (word for word in spaced.split() if word not in STOP_WORDS and not word.isdigit())
    return [_SAME_VERB.get(word, word) for word in said if len(word) > 1 or not word.isascii()]


@lru_cache(maxsize=65_536)
def stem(word: str) -> str:
    return str(EnglishStemmer().stemWord(word))  # A stemmer keeps state, so threads cannot share one.


@lru_cache(maxsize=65_536)
def terms_of(text: str) -> tuple[str, ...]:
    return tuple(map(stem, words_of(text)))
