"""Gives each route the shortest name that no other route of its site has."""

import re
from collections.abc import Iterator, Mapping, Sequence, Set
from functools import reduce
from itertools import chain, count

from inflection import transliterate

from trodden.engine.templates import parameter_names
from trodden.indexer.describe.paths import Words, joined, mount_point
from trodden.indexer.describe.phrases import Phrase
from trodden.model.route import Route
from trodden.model.words import split_words

MAX_CHARACTERS = 56
_WORDS_OF_A_PLAIN_THING = 3


def unique_names(routes: Sequence[Route], phrases: Mapping[str, Phrase], reserved: Set[str]) -> dict[str, str]:
    """By route id."""
    ordered = sorted(routes, key=_precedence)
    holders: dict[str, str] = {}
    for route in ordered:
        if route.name:
            holders.setdefault(_identifier((route.name,)), route.id)
    named = set(holders.values())
    for route in ordered:
        if route.id not in named:
            free = (name for name in _candidates(route, phrases[route.id]) if name not in reserved)
            holders[next(name for name in free if name not in holders)] = route.id
    return {route_id: name for name, route_id in holders.items()}


def _precedence(route: Route) -> tuple[bool | int | str, ...]:
    return (not route.live, not route.seen, route.kind != "api", route.path.count("/"), route.signature, route.id)


def _candidates(route: Route, phrase: Phrase) -> Iterator[str]:
    with_owner = joined(phrase.owners[-1], phrase.thing) if phrase.owners else phrase.thing
    plain = with_owner if len(with_owner) <= _WORDS_OF_A_PLAIN_THING else phrase.thing
    if phrase.key:
        plain = with_owner = (*phrase.thing, "by", *phrase.key)
    whole = joined(phrase.sections, reduce(joined, (*phrase.owners, phrase.thing)))
    kind = ("page",) if route.kind == "page" else ()
    keys = [("by", *split_words(name)) for name in parameter_names(route.path)[-1:] if route.path.endswith("}")]
    things = [
        (*plain, *kind) if phrase.thing in (("home",), ("sign", "in"), ("sign", "up")) else plain,
        with_owner,
        (*plain, *kind),
        (*phrase.sections[-1:], *with_owner) if set(phrase.sections[-1:]).isdisjoint(with_owner) else plain,
        whole,
        *((*plain, *key) for key in keys),
        (*plain, *mount_point(route.path)[-1:]),
        (*plain, "by", route.method.lower()) if route.method in ("PUT", "PATCH") else plain,
    ]
    names = [_identifier((phrase.verb, *thing)) for thing in things]
    return chain(names, (f"{names[0]}_{number}" for number in count(2)))


def _identifier(words: Words) -> str:
    text = "_".join(words)
    if not re.fullmatch(r"[a-z][a-z0-9_]*", text):
        text = "_".join(split_words(transliterate(text)))
    if len(text) > MAX_CHARACTERS:
        text = text[: MAX_CHARACTERS + 1].rpartition("_")[0] or text[:MAX_CHARACTERS]
    return text if text[:1].isalpha() else f"route_{text}".rstrip("_")
