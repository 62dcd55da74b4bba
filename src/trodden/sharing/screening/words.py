"""What a word's spelling says: that any API uses it, that a programmer could have chosen it, or that it is a token."""

import re

import inflection

from trodden.content import verbs
from trodden.content.names import singular
from trodden.model.words import split_words, word_set

_GRAMMAR = """
    about after all also and any are before between but can each for from given has have how into its many more most
    new none not null off one only other out over own per same some such than that the their them then this true false
    under was what when where which who with within without yes
"""
_ACTIONS = """
    archive call change close connect copy expand give head hide import include login logout open patch post refresh
    resolve return run set share sign sort start stop sync take update watch
"""
_THINGS = """
    access account action activity address admin agent alert alias amount answer api app application article asset
    attachment attribute auth author authorization avatar balance basic batch bearer body book branch brand browser
    cache calendar card cart catalog category channel child city class client code collection color column comment
    company config configuration connection contact content context cookie cost count country csrf currency cursor
    customer dashboard data date day description detail device direction directory document domain draft duration edge
    email end entity entry environment error event feature feed field file flag folder form format graph graphql group
    hash header health height history home host hour html icon identifier image index info input instance invoice
    issue item job json key kind label lang language layout length level limit line link locale location log media
    member menu message meta metadata method metric minute mode model month mutation name node note notification
    number object offset operation option order organization origin output overview owner page parameter param parent
    password path payload payment permission phone photo plan policy position preference price priority product
    profile progress project property quantity query range rank rate rating reason record ref reference region report
    repository request resource response rest result review revision role root route row rpc rule schedule schema
    scope score second secret section server service session setting site size slug socket source stat state status
    step stock store stream subject subscription summary system tab table tag target task team template term text
    theme thread time timestamp timezone title token topic total type unit uri url user username uuid value variable
    version video web week weight width workspace www xsrf year zone
"""
_QUALITIES = """
    active archived asc available closed completed created current default deleted desc disabled display due enabled
    expired failed first full hidden last latest local main max min modified next pending prev previous private public
    published raw recent required running short started success updated valid visible
"""
_VERBS = word_set(_ACTIONS) | verbs.CHANGING | verbs.ASKING
_COUNTABLE = word_set(_THINGS) | _VERBS
_WORDS = word_set(_GRAMMAR + _QUALITIES) | _COUNTABLE | set(map(inflection.pluralize, _COUNTABLE))
_TOO_SHORT_TO_TELL = 2
_ABBREVIATION = 4
_NAME = re.compile(r"[@$#_.-]{0,2}[^\W\d][\w$.:/-]{0,99}")
_CAMEL_CASE = re.compile(r"_*[a-z]+(?:[A-Z][A-Za-z]*)+\d?")
_UNSPEAKABLE = re.compile(r"[^aeiouy]{6}|.{25}")


def is_plain_word(word: str) -> bool:
    """Whether any API uses the word, so that it says nothing of the user."""
    return word in _WORDS or (len(word) <= _TOO_SHORT_TO_TELL and word.isascii())


def is_plain(text: str) -> bool:
    """Whether all its words are plain, as in `created_at` and `userId`.

    A generated id, which falls into many short pieces, is not.
    """
    words = split_words(text)
    pieces = sum(word not in _WORDS for word in words)
    return pieces <= _TOO_SHORT_TO_TELL and all(map(is_plain_word, words))


def is_spelled_as_name(text: str) -> bool:
    """Whether a programmer could have chosen it: `txtTown` and `$filter`, but no token, sentence, JSON or XML."""
    if not _NAME.fullmatch(text):
        return False
    words = split_words(text)
    if any(len(word) > (3 if word.isdigit() else _ABBREVIATION) and not _is_speakable(word) for word in words):
        return False
    # Random letters fall into many short pieces, and next to none of them is a word that APIs use.
    common = sum(len(word) > 3 and word in _WORDS for word in words)
    scraps = sum(not _is_speakable(word) for word in words)
    is_chopped = not common and len(words) > 4 and len(text) < 5 * len(words)
    return bool(words) and scraps <= _TOO_SHORT_TO_TELL + 2 * common and not is_chopped


def is_camel_case(text: str) -> bool:
    return _CAMEL_CASE.fullmatch(text) is not None


def is_plural(word: str) -> bool:
    return inflection.singularize(word) != word


def is_verb(word: str) -> bool:
    return word in _VERBS


def starts_or_ends_with_verb(text: str) -> bool:
    words = split_words(text)
    return not _VERBS.isdisjoint(words[:1] + words[-1:])


def stems(text: str) -> set[str]:
    """The words by which a name made from this text could be known."""
    words = (word for word in split_words(text) if not is_plain_word(word))
    return {stem for word in words for stem in (word, singular(word))}


def _is_speakable(word: str) -> bool:
    if word in _WORDS or not word.isascii():
        return True
    vowels = sum(letter in "aeiouy" for letter in word)
    return (
        word.isalpha()
        and len(word) > _TOO_SHORT_TO_TELL
        and 5 * vowels >= len(word) - 1
        and not _UNSPEAKABLE.search(word)
    )
