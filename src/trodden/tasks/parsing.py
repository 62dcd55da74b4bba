"""Reading a task: what it names, what it seeks, and which phrase each word belongs to."""

import re
from collections.abc import Callable, Iterator
from datetime import datetime
from itertools import dropwhile, takewhile

from trodden.content.names import singular
from trodden.lookup.words import GRAMMAR, Words, is_participle, nouns
from trodden.model.words import split_words, word_set
from trodden.tasks.clauses import COUNT, clauses
from trodden.tasks.question import INNER, Question, Term

_OPENING = re.compile(
    r"(?:(?:please|kindly|now|(?:can|could|would|will) you|(?:can|could|may) i|i(?:'d| would) like(?: to)?"
    r"|let(?: me|'s)|i (?:want|need)(?: to)?|(?:make|send|give|bring)(?: me| us)?(?= an? list)"
    r"|(?:send|give|tell) (?:me|us)|show|list|get|fetch|display|view|see|know|browse|check|find|look (?:up|at|for)"
    r"|(?<=me )about|(?<=us )about|(?:info(?:rmation)?|details|everything|all) (?:about|on)"
    r"|(?:are|is) there(?: any)?|do (?:we|i) have|(?:pull|bring) up|describe|summari[sz]e|an overview of"
    r"|retrieve|read|print|open(?= (?:the|my|a|an)\b)"
    r"|(?:an? |the )?(?:up-to-date |full |complete )?list of"
    r"|what(?:'s)?|which|who|me|all)\s+)*",
    re.IGNORECASE,
)
_TOKEN = re.compile(r"""["\u201c]([^"\u201d]+)["\u201d]|(?<!\w)'([^']+)'(?!\w)|(\S+)""")
_PREPOSITIONS = word_set("at beneath by for from in inside into of on to under with within")
_LINKS = word_set("am are can could did do does had has have is that was were where which who whose will")
_SEEKING = word_set("about concerning containing matching mentioning mention mentions contain contains regarding")
_NEGATIONS = word_set("except excluding never no non not without")
_FILLERS = word_set("""
    anything everything available called currently detail details exist existing exists got her here him how info
    information named now number numbered one ones please right say says site still them us website what when yet
""")
_WHOLE = re.compile(r"\b(?:read|summari[sz]e|says?|(?:contents?|text|body) of|details?)\b", re.IGNORECASE)
_THE_LATEST = r"(?:the|my) (?:latest|last|newest|most recent|oldest|first) (\w+)"
_PLAINER = {
    r"\bwho ?am ?i(?: (?:logged|signed) in as)?": "profile",
    r"n't": " not",
    r"\be-?mail address": "email",
    r"\bdo you (?:carry|offer|sell|stock)": "",
    r"\b(?:in|on) (?:the|this|our) (?:app|application|cluster|instance|server|system)$": "",
    r"\bout of": "not in",
    r"^how (?:long|far|often|soon)|^how much(?= (?:does|do|did) )": "",
    r"^how much(?= (?:is|are|was) )": "price",
    r"^how heavy": "weight",
    r"^how (?:big|large)": "size",
    r"\b(?:set up|(?:contents?|text|body) of|(?:at|in) the (?:top level|root))": "",
    r"\b(?:belongs? to|(?:lives?|based|located|stored|kept|filed) (?:in|at))": "in",
    r"\bwith (.+) in (?:the|its|their) (body|description|name|subject|summary|text|title)": r"whose \2 contains \1",
}
"""Turns of phrase, and simpler words that say the same."""
_VERB = re.compile(
    r"(?i)who (?!(?:are|can|did|do|does|has|is|was|were)\b)(\w+)"
    r"|(?:who|what)(?:'s| is| was| has| are| have)(?! (?:an?|the|my|our)\b)"
    r"(?: \S+){0,2}? (\w{3,}(?:ed|ing)|responsible)"
    r"(?= (?:at|by|for|in|on|to|with)\b|\W*$)"
)
_HIDDEN = "\0"


def parse(text: str, is_name: Callable[[Words], bool], now: datetime) -> Question:
    """`is_name` knows the site's names, whose words are not the task's own: "Last orders at the Anchor"."""
    question, names = Question(text), []

    def hide(name: str) -> str:
        names.append(name)
        return f"{_HIDDEN}{len(names) - 1}"

    rest = " ".join(_hiding_names(text.replace(_HIDDEN, ""), is_name, hide))
    question.wants_whole = _WHOLE.search(rest) is not None
    for pattern, plain in _PLAINER.items():
        rest = re.sub(rf"(?i)(?:{pattern})\b", plain, rest)
    rest = rest.strip()
    rest = rest[_OPENING.match(rest).end() :]  # type: ignore[union-attr]
    inner = re.search(rf"(?i)(?<=\S) (?:of|for|in|from|on) ({_THE_LATEST}.*)", rest)
    if question.wants_whole and (ranked := re.match(rf"(?i)(?:does |did )?({_THE_LATEST}.*?)(?: says?)?$", rest)):
        inner = inner or ranked
    if inner and not re.fullmatch(rf"{COUNT}|\w+s|day|week|month|year|hour", inner[2]):
        question.inner = re.sub(rf"{_HIDDEN}(\d+)", lambda found: f'"{names[int(found[1])]}"', inner[1])
        rest = f"{inner[2] if inner.start() == 0 else rest[: inner.start(1)]} {hide(INNER)}"
    for pattern, take in clauses(question, now):
        rest = re.sub(rf"(?i)(?<!\S)(?:{pattern})(?!\S)", take, rest)
    question.terms = list(_terms(" ".join(rest.split()), names, text))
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


def _terms(text: str, names: list[str], task: str) -> Iterator[Term]:
    searched = re.fullmatch(r"(?i)search (?:(?:(.*?) )?for )?(.*)", text)
    tokens = f"{searched[1] or ''} about {searched[2]}".split() if searched else text.split()
    terms: list[Term] = []
    phrase, lead, negated, sought, joins = 0, "", False, False, False
    for position, token in enumerate(tokens):
        word = token.lower()
        is_capital = token[0].isupper() and token != "I" and (position > 0 or _opens_with_a_name(tokens, task))
        is_a_field = len(token) <= 4 and token.isupper() and tokens[position + 1 : position + 2] == ["of"]  # "URL of"
        is_name = (is_capital and not is_a_field) or re.search(rf"[\d_@/.:{_HIDDEN}-]", token) is not None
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
        elif is_name or (word not in GRAMMAR | _PREPOSITIONS | _FILLERS | _LINKS | _SEEKING and split_words(word)):
            name = names[int(token[1:])] if token[0] == _HIDDEN else token
            if joins and token.istitle() and token.isalpha():
                name = f"{terms.pop().text} {name}"
            terms.append(Term(len(terms), name, phrase, lead, is_name, negated, sought))
            negated = negated and not is_name and phrase > 0
        joins = is_name and token.istitle() and token.isalpha()
    verb = _verb_in(task)
    return (term._replace(is_verb=term.text == verb and not term.is_name) for term in terms)


def _opens_with_a_name(tokens: list[str], task: str) -> bool:
    """A sentence's first word has a capital anyway."""
    return len(tokens) == 1 or tokens[1][0].isupper() or f"{tokens[0]}'s" in task


def _verb_in(text: str) -> str:
    """That of "who *owns*", of "what is Ann *working* on", or of "does Ann Lee *work* for"."""
    if found := _VERB.match(text):
        return found[1] or found[2]
    tokens = text.rstrip("?.!").split()
    after = list(dropwhile(lambda word: word.lower() not in ("do", "does", "did"), tokens))[1:]
    clause = list(takewhile(lambda word: word.lower() not in _PREPOSITIONS | _SEEKING | _LINKS, after))
    has_subject = len(clause) > 1 and clause[-2].lower() not in ("a", "an", "my", "our", "the")
    is_bare = has_subject and singular(clause[-1]) == clause[-1] and not is_participle(clause[-1])
    return clause[-1] if is_bare and not _LINKS.intersection(after) else ""
