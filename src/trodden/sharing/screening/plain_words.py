"""Words that any API uses. That one was also a value, as in `"sort": "name"`, says nothing of the user."""

import inflection

from trodden.content import verbs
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


def is_plain_word(word: str) -> bool:
    return word in _WORDS or (len(word) <= _TOO_SHORT_TO_TELL and word.isascii())


def is_plain(text: str) -> bool:
    """`created_at` and `userId` are plain. A generated id, which falls into many short pieces, is not."""
    words = split_words(text)
    pieces = sum(word not in _WORDS for word in words)
    return pieces <= _TOO_SHORT_TO_TELL and all(map(is_plain_word, words))
