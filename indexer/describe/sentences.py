"""One or two sentences on what a route gives or does."""

from collections.abc import Iterable, Sequence
from itertools import takewhile

from trodden.content.names import names_a_cursor, secret_kind
from trodden.content.pages.naming import FIELD_NOUNS
from trodden.indexer.describe.answers import content_of
from trodden.indexer.describe.paths import Words, is_plural, steps_of, thing_named_by
from trodden.indexer.describe.phrases import Phrase
from trodden.model.route import WHOLE_BODY, Route
from trodden.model.words import split_words, word_set

MAX_FIELDS = 4

_ACCOUNT_SENTENCES = {
    "sign_in": "Sign in.",
    "sign_out": "Sign out.",
    "sign_up": "Create an account.",
    "refresh_token": "Trade a refresh token for a new access token.",
}
_NAMED_FIRST = ("name", "title", "price", "status", "state")
_NOT_WORTH_SAYING = word_set("column heading href id ids image link links text typename uri url uuid")
_NOT_A_FILTER = word_set("callback filter filters format limit offset order per size skip sort")


def description(route: Route, phrase: Phrase) -> str:
    if phrase.verb in _ACCOUNT_SENTENCES:
        return _ACCOUNT_SENTENCES[phrase.verb]
    if route.kind == "socket":
        return f"A live stream of {_subject(phrase) or 'messages'}."
    sentence = _what_it_gives(route, phrase) if route.role != "write" else _what_it_does(route, phrase)
    return sentence[0].upper() + sentence[1:]


def _what_it_gives(route: Route, phrase: Phrase) -> str:
    content = content_of(route)
    picks_one = _picks_one(route, phrase)
    opening = {"get": "one" if picks_one else "the", "list": "the", "count": "the number of"}
    sentence = f"{opening.get(phrase.verb, phrase.verb)} {_subject(phrase) or 'results'}"
    if phrase.thing in (("home",), ("sign", "in"), ("sign", "up")):
        sentence = f"the {'-'.join(phrase.thing)} {'page' if route.kind == 'page' else 'details'}"
    if fields := _listed(_main_fields(content.record.properties, phrase.thing)):
        each = content.is_list and phrase.verb in ("list", "search")
        its = "its " if each or (picks_one and not content.is_list) else ""
        sentence += f", {'each ' if each else ''}with {its}{fields}"
    filters = (
        _listed(_main_fields(_inputs(route), phrase.thing), "or") if phrase.verb in ("list", "search", "count") else ""
    )
    return f"{sentence}. Filter by {filters}." if filters else f"{sentence}."


def _what_it_does(route: Route, phrase: Phrase) -> str:
    creates = phrase.verb in ("create", "add")
    subject = _subject(phrase, "for" if creates else "of")
    takes_one = creates or _picks_one(route, phrase) or ("{" in route.path and not phrase.owners)
    article = "the" if is_plural(phrase.thing) or not takes_one else _article(subject)
    action = f"{phrase.verb} {article} {subject}" if subject else phrase.verb
    inputs = _listed(_main_fields(_inputs(route)))
    return f"{action}. Takes {inputs}." if inputs else f"{action}."


def _picks_one(route: Route, phrase: Phrase) -> bool:
    steps = steps_of(route.path)
    is_keyed = bool(steps and steps[-1].keys) and thing_named_by(steps[-1].keys[0]) not in phrase.owners
    return is_keyed and not is_plural(phrase.thing)


def _subject(phrase: Phrase, preposition: str = "of") -> str:
    """`runs of a dag`, not `dag runs of a dag`."""
    thing, owner = _spoken(phrase.thing), _spoken(phrase.owners[-1]) if phrase.owners else ""
    if owner:
        thing = f"{thing.removeprefix(f'{owner} ')} {preposition} {_article(owner)} {owner}"
    return f"{thing} by {_spoken(phrase.key)}" if phrase.key else thing


def _article(noun: str) -> str:
    return "an" if noun.startswith(("a", "e", "i", "o")) else "a"


def _inputs(route: Route) -> list[str]:
    places = ("body",) if route.operation else ("query", "body")
    names = (param.name for param in route.params if param.place in places and param.name != WHOLE_BODY)
    if route.role == "write":
        return list(names)
    chosen = (name for name in names if not names_a_cursor(name) and _NOT_A_FILTER.isdisjoint(split_words(name)))
    return ["keyword" if name in ("q", "s") else name for name in chosen]


def _main_fields(names: Iterable[str], said: Words = ()) -> list[str]:
    """Without those that repeat what was said. A union such as `userOrError` goes by its first member."""
    spelled = {
        tuple(takewhile(lambda word: word != "or", split_words(name))) for name in names if not secret_kind(name)
    }
    worthy = (
        words
        for words in spelled - {said}
        if 0 < len(words) <= 3 and words[-1] not in _NOT_WORTH_SAYING and len(words[-1]) > 1 and not words[-1].isdigit()
    )
    return [_spoken(words) for words in sorted(worthy, key=_field_order)[:MAX_FIELDS]]


def _field_order(words: Words) -> tuple[int, bool, int, Words]:
    rank = _NAMED_FIRST.index(words[0]) if len(words) == 1 and words[0] in _NAMED_FIRST else len(_NAMED_FIRST)
    return rank, words[-1] not in FIELD_NOUNS, len(words), words


def _spoken(words: Words) -> str:
    return " ".join(words)


def _listed(items: Sequence[str], conjunction: str = "and") -> str:
    return f"{', '.join(items[:-1])} {conjunction} {items[-1]}" if len(items) > 1 else "".join(items)
