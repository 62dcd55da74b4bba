"""One or two sentences on what a route gives or does."""

from collections.abc import Iterable, Sequence

from core.model.route import WHOLE_BODY, Route
from core.model.words import split_words, word_set
from indexer.describe.answers import content_of
from indexer.describe.paths import Words, is_plural, joined, singular
from indexer.describe.phrases import Phrase
from indexer.names import names_a_cursor, secret_kind
from indexer.pages.naming import FIELD_NOUNS

MAX_FIELDS = 4

_ACCOUNT_SENTENCES = {
    "sign_in": "Sign in.",
    "sign_out": "Sign out.",
    "sign_up": "Create an account.",
    "refresh_token": "Trade a refresh token for a new access token.",
}
_TELLING_FIRST = ("name", "title", "price", "status", "state")
_NOT_WORTH_SAYING = word_set("column heading href id ids image link links text typename uri url uuid")
_NOT_A_FILTER = word_set("callback format limit offset order per size skip sort")


def description(route: Route, phrase: Phrase) -> str:
    if phrase.verb in _ACCOUNT_SENTENCES:
        return _ACCOUNT_SENTENCES[phrase.verb]
    if route.kind == "socket":
        return f"A live stream of {_spoken(phrase.thing)}{_of_owner(phrase)}."
    sentence = _what_it_gives(route, phrase) if route.effect == "read" else _what_it_does(route, phrase)
    return sentence[0].upper() + sentence[1:]


def _what_it_gives(route: Route, phrase: Phrase) -> str:
    content = content_of(route)
    fields = _listed(_most_telling(content.record.properties))
    picks_one = phrase.verb == "get" and route.path.rstrip("/").endswith("}") and not is_plural(phrase.thing)
    thing = _spoken(_in_section(phrase)) or "results"
    opening = {"get": "one" if picks_one else "the", "list": "the", "count": "the number of"}.get(
        phrase.verb, phrase.verb
    )
    sentence = f"{opening} {thing}{_of_owner(phrase)}"
    if fields and phrase.verb in ("list", "search"):
        sentence += f", each with its {fields}" if content.is_list else f", with {fields}"
    elif fields:
        sentence += f", with its {fields}" if picks_one and not content.is_list else f", with {fields}"
    filters = _listed(_most_telling(_inputs(route)), "or") if phrase.verb in ("list", "search", "count") else ""
    return f"{sentence}. Filter by {filters}." if filters else f"{sentence}."


def _what_it_does(route: Route, phrase: Phrase) -> str:
    thing = _spoken(_in_section(phrase))
    takes_one = (
        phrase.verb in ("create", "add") or (route.path.endswith("}") or not phrase.owners) and "{" in route.path
    )
    article = "the" if is_plural(phrase.thing) or not takes_one else "an" if thing[:1] in "aeio" else "a"
    action = f"{phrase.verb} {article} {thing}{_of_owner(phrase)}" if thing else phrase.verb
    inputs = _listed(_most_telling(_inputs(route)))
    return f"{action}. Takes {inputs}." if inputs else f"{action}."


def _in_section(phrase: Phrase) -> Words:
    """`/assets/events` are asset events."""
    return joined(singular(phrase.sections[-1:]), phrase.thing) if phrase.thing else ()


def _of_owner(phrase: Phrase) -> str:
    return f" of one {_spoken(phrase.owners[-1])}" if phrase.owners else ""


def _inputs(route: Route) -> list[str]:
    names = (param.name for param in route.params if param.place in ("query", "body") and param.name != WHOLE_BODY)
    if route.effect == "write":
        return list(names)
    chosen = (name for name in names if not names_a_cursor(name) and _NOT_A_FILTER.isdisjoint(split_words(name)))
    return ["keyword" if name in ("q", "s") else name for name in chosen]


def _most_telling(names: Iterable[str]) -> list[str]:
    spelled = {tuple(split_words(name)) for name in names if not secret_kind(name)}
    worthy = (
        words
        for words in spelled
        if 0 < len(words) <= 3 and words[-1] not in _NOT_WORTH_SAYING and len(words[-1]) > 1 and not words[-1].isdigit()
    )
    return [_spoken(words) for words in sorted(worthy, key=_telling_order)[:MAX_FIELDS]]


def _telling_order(words: Words) -> tuple[int, bool, int, Words]:
    rank = _TELLING_FIRST.index(words[0]) if len(words) == 1 and words[0] in _TELLING_FIRST else len(_TELLING_FIRST)
    return rank, words[-1] not in FIELD_NOUNS, len(words), words


def _spoken(words: Words) -> str:
    return " ".join(words)


def _listed(items: Sequence[str], conjunction: str = "and") -> str:
    return f"{', '.join(items[:-1])} {conjunction} {items[-1]}" if len(items) > 1 else "".join(items)
