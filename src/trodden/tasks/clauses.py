"""The phrases of a task that compare, date, order and count."""

import re
from calendar import month_name
from collections.abc import Callable, Iterator
from datetime import date, datetime, timedelta

from trodden.lookup.words import Words, nouns
from trodden.tasks.question import TIME, Bound, Order, Question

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
COUNT = rf"(?:\d{{1,3}}|{'|'.join(_NUMBERS)})"
_MONTH = "|".join(_MONTHS)
_DAY = rf"\d{{4}}-\d\d-\d\d|(?:\d\d? )?(?:{_MONTH})(?: \d\d?\b)?,?(?: \d{{4}})?|(?:19|20)\d\d"
_AMOUNT = r"[$€£]?(-?\d[\d,]*(?:\.\d+)?)(?: (?:byte|dollar|euro|pound)s?\b)?"
_PRICE = ("price", "total", "amount")
_SUPERLATIVES: dict[str, tuple[Words, bool]] = {
    **dict.fromkeys(("newest", "latest", "most recent", "recent", "last"), (TIME, True)),
    **dict.fromkeys(("oldest", "earliest", "first"), (TIME, False)),
    **dict.fromkeys(("most expensive", "priciest"), (_PRICE, True)),
    **dict.fromkeys(("cheapest", "least expensive"), (_PRICE, False)),
    **dict.fromkeys(("largest", "biggest"), (("size", "total", "amount"), True)),
    "heaviest": (("weight",), True),
    "lightest": (("weight",), False),
    "smallest": (("size", "total", "amount"), False),
    **dict.fromkeys(("longest", "slowest"), (("duration", "runtime", "length"), True)),
    **dict.fromkeys(("shortest", "fastest"), (("duration", "runtime", "length"), False)),
}
_COMPARISONS = {
    ">=": "at least|no less than|>=",
    "<=": "at most|no more than|up to|<=",
    ">": "over|above|(?:more|greater|higher|larger|bigger|longer|taller|heavier|slower|dearer) than|>",
    "<": "under|below|(?:less|fewer|lower|smaller|shorter|lighter|faster|cheaper) than|<",
}
_MEASURES: dict[str, Words] = {
    "[$€£]|dollar|euro|cheaper|dearer": _PRICE,
    "byte|larger|bigger|smaller": ("size",),
    "longer|shorter|slower|faster": ("duration", "runtime", "length"),
    "taller|shorter": ("height",),
    "heavier|lighter": ("weight",),
}


def clauses(question: Question, now: datetime) -> Iterator[tuple[str, Callable[[re.Match[str]], str]]]:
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
        count, word = found[1] or found[4], found[2].lower()
        question.limit = _count(count)
        if found[3]:
            question.order = Order(nouns(found[3]), word.startswith(("highest", "best", "most")))
        elif word != "top" and not (word == "first" and count):
            question.order = question.order or Order(*_SUPERLATIVES[word])
        return "" if count or word != "top" else found[0]

    def top_by(found: re.Match[str]) -> str:
        question.limit, question.order = _count(found[1]), Order(nouns(found[3]), descending=True)
        return found[2]

    def recently(found: re.Match[str]) -> str:
        question.limit = _count(found[1])
        verb = found[2] or found[3]
        question.order = Order((*TIME, verb.lower()), descending=True)
        return ""

    def with_fields(found: re.Match[str]) -> str:
        question.fields += map(nouns, found[1].split(" and "))
        return ""

    def claimed(found: re.Match[str]) -> str:
        question.claim = nouns(found[2])
        return found[1]

    yield r"(?:(?:along |together )?with|and|including) their ([a-z]+(?: and [a-z]+| [a-z]+)?)$", with_fields
    if re.match(r"(?i)(?:is|was) (?!there\b)", question.text):
        yield r"^(?:is|was) (.+?) (?:still )?((?-i:[a-z]+))$", claimed
    yield r"([\w.]+)=(\S+)", given
    yield r"(page) (\d+)", given
    yield r"how many|^(?:is )?(?:the )?(?:total )?(?:number|count) of|^count", counted
    spans = rf"(?:the )?(?:last|past) {COUNT} (?:hour|day|week|month)s|(?:this|last|(?:the )?past) (?:week|month|year)"
    relations = "on|in|from|of|during|before|after|since|until"
    yield rf"(?:(\w+ed|due) )?(?:({relations}) )?({spans}|today|yesterday|tomorrow|{_DAY})", dated
    yield rf"(?:(\w+) (?:is |of )?)?between {_AMOUNT} and {_AMOUNT}(?: (\w+))?", compared((">=", "<="))
    for operator, words in _COMPARISONS.items():
        yield rf"(?:(\w+) (?:is |of )?)?(?:{words}) ?{_AMOUNT}(?: (\w+))?", compared((operator,))
    yield r"(?:sorted|ordered) by (?:the |their )?((?:first |last )?\w+)(?: (asc\w*|desc\w*))?", sorted_by
    yield rf"top ({COUNT}) (\w+(?: \w+)?) by (?:number of )?(\w+)", top_by
    yield rf"(?:({COUNT}) )?(?:(?:most )?recently (\w+ed)|(\w+ed) (?:(?:most )?recently|last))", recently
    extreme = rf"(?:{'|'.join(_SUPERLATIVES)}|top)(?! (?:name|level|modified))"
    extreme += r"|(?:highest|lowest|best|worst|most|fewest) (\w+)"
    yield rf"(?:(?:top )?({COUNT}) )?({extreme})(?: ({COUNT}))?", ranked


def _count(text: str | None) -> int | None:
    return (_NUMBERS.get(text.lower()) or int(text) or None) if text else None


def _period(text: str, now: datetime) -> tuple[date, date] | None:
    """The start of a period, and the start of the next."""
    today, day = now.date(), timedelta(days=1)
    if text in ("yesterday", "today", "tomorrow"):
        start = today + day * (("yesterday", "today", "tomorrow").index(text) - 1)
        return start, start + day
    if span := re.search(rf"(?:last|past) ({COUNT}) (\w+)s|past (\w+)", text):
        hours = {"hour": 1, "day": 24, "week": 168, "month": 720, "year": 8760}[span[2] or span[3]]
        return now - timedelta(hours=hours * (_count(span[1]) or 1)), now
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
