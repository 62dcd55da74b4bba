"""Reading a task: what kind of thing it asks for, what it names, and its conditions, order and count."""

import re
from calendar import month_name
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from typing import NamedTuple

from trodden.content.names import singular
from trodden.lookup.words import GRAMMAR, Words, is_participle, nouns
from trodden.model.words import split_words, word_set

TIME: Words = ("time",)
"""Stands for whichever column says when."""

_NUMBERS = {
    "one": 1,
    "two": 2,
    "three": 3,
    "four": 4,
    "five": 5,
    "six": 6,
    "seven": 7,
    "eight": 8,
    "nine": 9,
    "ten": 10,
}
_MONTHS = [name.lower() for name in month_name[1:]]
_COUNT = rf"(?:\d{{1,3}}|{'|'.join(_NUMBERS)})"
_MONTH = "|".join(_MONTHS)
_DAY = rf"\d{{4}}-\d\d-\d\d|(?:\d\d? )?(?:{_MONTH})(?: \d\d?\b)?,?(?: \d{{4}})?|(?:19|20)\d\d"
_AMOUNT = r"[$€£]?(-?\d[\d,]*(?:\.\d+)?)"
_PRICE = ("price", "total", "amount")
_SUPERLATIVES: dict[str, tuple[Words, bool]] = {
    **dict.fromkeys(("newest", "latest", "most recent", "recent", "last"), (TIME, True)),
    **dict.fromkeys(("oldest", "earliest", "first"), (TIME, False)),
    **dict.fromkeys(("most expensive", "priciest"), (_PRICE, True)),
    **dict.fromkeys(("cheapest", "least expensive"), (_PRICE, False)),
    **dict.fromkeys(("largest", "biggest"), (("size", "total", "amount"), True)),
    "smallest": (("size", "total", "amount"), False),
    **dict.fromkeys(("longest", "slowest"), (("duration", "length"), True)),
    **dict.fromkeys(("shortest", "fastest"), (("duration", "length"), False)),
}
_COMPARISONS = {
    ">=": "at least|no less than|>=",
    "<=": "at most|no more than|up to|<=",
    ">": "over|above|(?:more|greater|higher|larger|bigger|longer|taller|heavier|slower|dearer) than|>",
    "<": "under|below|(?:less|fewer|lower|smaller|shorter|lighter|faster|cheaper) than|<",
}
_MEASURES: dict[str, Words] = {
    "[$€£]|cheaper|dearer": _PRICE,
    "larger|bigger|smaller": ("size",),
    "longer|shorter|slower|faster": ("duration", "length"),
    "taller|shorter": ("height",),
    "heavier|lighter": ("weight",),
}
_OPENING = re.compile(
    r"(?:(?:please|kindly|now|(?:can|could|would|will) you|(?:can|could|may) i|i(?:'d| would) like(?: to)?"
    r"|let(?: me|'s)|i (?:want|need)(?: to)?|(?:make|send|give|bring)(?: me| us)?(?= an? list)"
    r"|(?:send|give|tell) (?:me|us)|show|list|get|fetch|display|view|see|know|browse|check|find|look (?:up|at|for)"
    r"|pull up|read|print|open(?= (?:the|my|a|an)\b)|(?:an? |the )?(?:up-to-date |full |complete )?list of"
    r"|what(?:'s)?|which|who|me|all)\s+)*",
    re.IGNORECASE,
)
_TOKEN = re.compile(r"""["\u201c]([^"\u201d]+)["\u201d]|(?<!\w)'([^']+)'(?!\w)|(\S+)""")
_PREPOSITIONS = word_set("at by for from in inside into of on to with within")
_LINKS = word_set("am are can could did do does had has have is that was were where which who whose will")
_SEEKING = word_set("about concerning containing matching mentioning mention mentions contain contains regarding")
_NEGATIONS = word_set("except excluding never no non not without")
_FILLERS = word_set("""
    anything everything available called currently detail details exist existing exists got her here him how info
    information named now number numbered one ones please right say says site still them us website what when yet
""")
_WHOLE = re.compile(r"\b(?:read|says?|(?:contents?|text|body) of|details?)\b", re.IGNORECASE)
_HIDDEN = "\0"


class Term(NamedTuple):
    """A word of the task, or a name that may have several."""

    at: int
    text: str
    phrase: int
    lead: str = ""
    """The preposition that its phrase begins with."""
    is_name: bool = False
    """It is quoted, capitalised, or written like data."""
    negated: bool = False
    sought: bool = False
    """It is text to search for."""

    @property
    def words(self) -> Words:
        return nouns(self.text)

    @property
    def word(self) -> str:
        return self.words[-1] if self.words else ""

    @property
    def is_plural(self) -> bool:
        return not self.is_name and (singular(self.text.lower()) != self.text.lower() or self.word == "people")


class Bound(NamedTuple):
    """A limit on a number, or on a time."""

    operator: str
    value: str
    near: Words = ()
    """The words beside it, which may name its column."""
    is_time: bool = False


class Order(NamedTuple):
    by: Words
    """Words for its column."""
    descending: bool


@dataclass
class Question:
    text: str
    terms: list[Term] = field(default_factory=list)
    bounds: list[Bound] = field(default_factory=list)
    given: dict[str, str] = field(default_factory=dict)
    """What it spells out, as in `status=open`."""
    order: Order | None = None
    limit: int | None = None
    counts: bool = False
    wants_whole: bool = False
    """It asks for what a thing says, which its row in a list does not have."""
    inner: str = ""
    """A task of its own that finds the thing which this one is about: "the latest run of nightly"."""

    @property
    def shapes_rows(self) -> bool:
        return bool(self.bounds or self.order or self.limit or self.counts)


INNER = "the-thing-found"
"""The name that stands for the answer to an inner task."""


def parse(text: str, is_name: Callable[[Words], bool], now: datetime) -> Question:
    """`is_name` knows the site's names, whose words are not the task's own: "Last orders at the Anchor"."""
    question, names = Question(text), []

    def hide(name: str) -> str:
        names.append(name)
        return f"{_HIDDEN}{len(names) - 1}"

    rest = " ".join(_hiding_names(text.replace(_HIDDEN, ""), is_name, hide))
    rest = re.sub(r"(?i)\bwho ?am ?i\b", "profile", rest.replace("n't ", " not "))
    question.wants_whole = _WHOLE.search(rest) is not None
    rest = re.sub(r"(?i)^how (?:long|far|often|soon)\b", "", rest)
    rest = re.sub(r"(?i)\b(?:set up|(?:contents?|text|body) of|(?:at|in) the (?:top level|root))\b", "", rest)
    rest = rest[_OPENING.match(rest).end() :]  # type: ignore[union-attr]
    inner = re.search(
        r"(?i)(?<=\S) (?:of|for|in|from|on) (the (?:latest|last|newest|most recent|oldest|first) (\w+).*)", rest
    )
    if inner and not re.fullmatch(rf"{_COUNT}|\w+s|day|week|month|year|hour", inner[2]):
        question.inner = re.sub(rf"{_HIDDEN}(\d+)", lambda found: f'"{names[int(found[1])]}"', inner[1])
        rest = f"{rest[: inner.start(1)]}{hide(INNER)}"
    for pattern, take in _clauses(question, now):
        rest = re.sub(rf"(?i)(?<!\S)(?:{pattern})(?!\S)", take, rest)
    question.terms = list(_terms(" ".join(rest.split()), names))
    if question.order and not question.limit and not any(term.is_plural for term in question.terms if not term.phrase):
        question.limit = 1
    return question


def _hiding_names(text: str, is_name: Callable[[Words], bool], hide: Callable[[str], str]) -> Iterator[str]:
    """The task's tokens, with a mark in the place of each quotation and each known name of several words."""
    found = _TOKEN.findall(text)
    tokens = [
        hide(a or b) if a or b else plain.lstrip("#(").rstrip("?!.,;:)").removesuffix("'s") for a, b, plain in found
    ]
    start = 0
    while start < len(tokens):
        spans = (tokens[start:end] for end in range(min(len(tokens), start + 14), start + 1, -1))
        bare = (span for span in spans if GRAMMAR.isdisjoint((span[0], span[-1])) and _HIDDEN not in "".join(span))
        name = next(
            (span for span in bare if (len(span) > 2 or span[0].istitle()) and is_name(nouns(" ".join(span)))), []
        )
        yield hide(" ".join(name)) if name else tokens[start]
        start += len(name) or 1


def _clauses(question: Question, now: datetime) -> Iterator[tuple[str, Callable[[re.Match[str]], str]]]:
    """Each pattern, with a function that notes what it says and returns the words that are to stay."""

    def given(found: re.Match[str]) -> str:
        question.given[found[1]] = found[2]
        return ""

    def counted(_: re.Match[str]) -> str:
        question.counts = True
        return ""

    def dated(found: re.Match[str]) -> str:
        verb, relation, period = found[1] or "", (found[2] or "").lower(), _period(found[3].lower(), now)
        if period is None or (not relation and found[3][-4:].isdecimal() and len(found[3]) == 4):
            return found[0]
        start, end = period
        limits = {"before": [("<", start)], "after": [(">=", end)], "since": [(">=", start)], "until": [("<", end)]}
        for operator, day in limits.get(relation, [(">=", start), ("<", end)]):
            question.bounds.append(Bound(operator, day.isoformat(), nouns(verb), is_time=True))
        return verb

    def compared(operators: Words) -> Callable[[re.Match[str]], str]:
        def take(found: re.Match[str]) -> str:
            before, *amounts, after = (each or "" for each in found.groups())
            implied = (word for sign, words in _MEASURES.items() if re.search(sign, found[0]) for word in words)
            near = (*nouns(f"{before} {after}"), *implied)
            question.bounds += [Bound(op, n.replace(",", ""), near) for op, n in zip(operators, amounts, strict=True)]
            return f"{before} {after}"

        return take

    def sorted_by(found: re.Match[str]) -> str:
        question.order = Order(nouns(found[1]), (found[2] or "").lower().startswith("desc"))
        question.limit = question.limit or 0
        return ""

    def ranked(found: re.Match[str]) -> str:
        count, word = (found[1] or found[4] or "").lower(), found[2].lower()
        question.limit = _NUMBERS.get(count) or int(count or 0) or None
        if found[3]:
            question.order = Order(nouns(found[3]), word.startswith(("highest", "best", "most")))
        elif word != "top" and not (word == "first" and count):
            question.order = question.order or Order(*_SUPERLATIVES[word])
        return "" if count or word != "top" else found[0]

    yield r"([\w.]+)=(\S+)", given
    yield r"(page) (\d+)", given
    yield r"how many|^(?:is )?(?:the )?(?:total )?(?:number|count) of|^count", counted
    spans = rf"(?:the )?(?:last|past) {_COUNT} (?:hour|day|week|month)s|(?:this|last|(?:the )?past) (?:week|month|year)"
    relations = "on|in|from|of|during|before|after|since|until"
    yield rf"(?:(\w+ed|due) )?(?:({relations}) )?({spans}|today|yesterday|tomorrow|{_DAY})", dated
    yield rf"(?:(\w+) (?:is |of )?)?between {_AMOUNT} and {_AMOUNT}(?: (\w+))?", compared((">=", "<="))
    for operator, words in _COMPARISONS.items():
        yield rf"(?:(\w+) (?:is |of )?)?(?:{words}) ?{_AMOUNT}(?: (\w+))?", compared((operator,))
    yield r"(?:sorted|ordered) by (\w+)(?: (asc\w*|desc\w*))?", sorted_by
    extreme = rf"(?:{'|'.join(_SUPERLATIVES)}|top)(?! (?:name|level|modified))"
    extreme += r"|(?:highest|lowest|best|worst|most|fewest) (\w+)"
    yield rf"(?:(?:top )?({_COUNT}) )?({extreme})(?: ({_COUNT}))?", ranked


def _period(text: str, now: datetime) -> tuple[date, date] | None:
    """The start of a period, and the start of the next."""
    today, day = now.date(), timedelta(days=1)
    if text in ("yesterday", "today", "tomorrow"):
        start = today + day * (("yesterday", "today", "tomorrow").index(text) - 1)
        return start, start + day
    if span := re.search(rf"(?:last|past) ({_COUNT}) (\w+)s|past (\w+)", text):
        hours = {"hour": 1, "day": 24, "week": 168, "month": 720, "year": 8760}[span[2] or span[3]]
        return now - timedelta(hours=hours * (_NUMBERS.get(span[1]) or int(span[1] or 1))), now
    back = int(text.startswith("last"))
    if text.endswith("week"):
        start = today - day * (today.weekday() + 7 * back)
        return start, start + 7 * day
    numbers = [int(each) for each in re.findall(r"\d+", text)]
    year = next((each for each in numbers if each > 31), today.year - back * text.endswith("year"))
    month = next((number for number, name in enumerate(_MONTHS, 1) if name in text), 0)
    if text.endswith("month"):
        year, month = divmod(today.year * 12 + today.month - 1 - back, 12)
        month += 1
    try:
        if days := [each for each in numbers if each <= 31]:
            start = date(year, month or days[0], days[-1])
            return start, start + day
        if month:
            return date(year, month, 1), date(year + month // 12, month % 12 + 1, 1)
        return date(year, 1, 1), date(year + 1, 1, 1)
    except ValueError:
        return None


def _terms(text: str, names: list[str]) -> Iterator[Term]:
    searched = re.fullmatch(r"(?i)search (?:(?:(.*?) )?for )?(.*)", text)
    tokens = f"{searched[1] or ''} about {searched[2]}".split() if searched else text.split()
    terms: list[Term] = []
    phrase, lead, negated, sought, joins = 0, "", False, False, False
    for position, token in enumerate(tokens):
        word = token.lower()
        is_capital = (
            token[0].isupper() and token != "I" and (position > 0 or len(tokens) == 1 or tokens[1][0].isupper())
        )
        is_name = is_capital or re.search(rf"[\d_@/.{_HIDDEN}-]", token) is not None
        follows_noun = bool(terms) and terms[-1].phrase == phrase and terms[-1].is_plural and is_participle(word)
        if not is_name and (word in _PREPOSITIONS | _LINKS | _SEEKING or (follows_noun and not sought)):
            if terms and terms[-1].phrase == phrase and not is_participle(terms[-1].text):
                phrase, negated = phrase + 1, False
            elif terms and terms[-1].phrase == phrase and word in _SEEKING | _LINKS:
                phrase += 1
            lead = word if word in _PREPOSITIONS else ""
            sought = word in _SEEKING or (sought and word in ("for", "of", "with", "to"))
        if not is_name and word in _NEGATIONS:
            phrase, negated = phrase + bool(terms), True
        elif is_name or (word not in GRAMMAR | _FILLERS | _LINKS | _SEEKING and split_words(word)):
            name = names[int(token[1:])] if token[0] == _HIDDEN else token
            if joins and token.istitle() and token.isalpha():
                name = f"{terms.pop().text} {name}"
            terms.append(Term(len(terms), name, phrase, lead, is_name, negated, sought))
            negated = negated and not is_name and phrase > 0
        joins = is_name and token.istitle() and token.isalpha()
    return iter(terms)
