"""What a route does, as a verb and the thing that it acts on."""

import re
from typing import NamedTuple

from inflection import pluralize

from trodden.content.names import ID_WORDS
from trodden.content.verbs import ASKING, CHANGING, NOUNS_TOO
from trodden.indexer.describe.answers import content_of
from trodden.indexer.describe.paths import Step, Words, is_plural, joined, singular, steps_of, thing_named_by
from trodden.model.route import ANY_METHOD, Route
from trodden.model.words import split_words, word_set

_STREAMING = word_set("socket sse stream subscribe watch websocket ws")
_PLAIN_VERBS = {
    **dict.fromkeys(("fetch", "load", "read", "retrieve", "show", "view", "describe"), "get"),
    **dict.fromkeys(("browse", "paginate"), "list"),
    **dict.fromkeys(("filter", "find", "query"), "search"),
    **dict.fromkeys(_STREAMING - {"subscribe"}, "watch"),
    "new": "create",
    "destroy": "delete",
}
_METHOD_VERBS = {"PUT": "update", "PATCH": "update", "DELETE": "delete", ANY_METHOD: "call"}
_ONE_THING = word_set(
    "analytics contents diagnostics details metrics news options preferences settings statistics stats"
)
_OPERATION_FILLERS = word_set("query mutation subscription root the this")
_ENTRANCES = word_set("action actions app browse explore internal private public")
_ACCOUNT_ACTIONS = {
    "sign_out": re.compile(r"(log|sign) ?(out|off)"),
    "sign_up": re.compile(r"sign ?up|register"),
    "sign_in": re.compile(r"(log|sign) ?(in|on)|authenticate"),
}


class Phrase(NamedTuple):
    verb: str
    thing: Words = ()
    owners: tuple[Words, ...] = ()
    """What the thing belongs to, nearest last: the `item` in `/items/{id}/reviews`."""
    sections: Words = ()
    """The rest of the path's words."""
    key: Words = ()
    """The `tag` in `/releases/tag/{name}`."""


def phrase_for(route: Route) -> Phrase:
    steps = [_operation_step(route.operation)] if route.operation else steps_of(route.path)
    if account_action := _account_action(route, steps):
        return account_action
    verb, steps = _stated_verb(route, steps)
    if not steps:
        return Phrase(verb) if verb else Phrase(_implied_verb(route, Step(())), ("home",))
    steps, key = _without_qualifier(route, steps)
    *before, last = steps
    owners = [step.thing for step in before if step.keys and step.thing]
    if owner := _owner_named_by_key(route, last):
        owners, last = [*owners, owner], Step(last.words)
    verb = verb or _implied_verb(route, last)
    thing = _in_section(before[-1] if before else Step(()), _thing(route, verb, last))
    sections = tuple(word for step in before if not step.keys for word in step.words)
    return Phrase(verb, thing, tuple(owners), sections, key)


def _operation_step(operation: str) -> Step:
    words = split_words(operation)
    return Step(tuple(word for word in words if word not in _OPERATION_FILLERS) or tuple(words))


def _without_qualifier(route: Route, steps: list[Step]) -> tuple[list[Step], Words]:
    """Where the last literal only qualifies the one before it: the steps with the two made one, and any key."""
    *before, last = steps
    if last.words == ("me",):
        return [Step(("current", "user"))], ()
    if not before:
        return steps, ()
    collection = before[-1]
    if route.role != "write" and last.words in (("new",), ("edit",)):
        return [*before[:-1], Step((*last.words, *collection.thing, "form"))], ()
    if is_plural(collection.words) and not collection.keys and last.keys and not is_plural(last.words):
        key = tuple(word for word in last.words if word not in ("by", "for", "to"))
        picks_one = len(key) == 1 and (key[0] in ID_WORDS or not content_of(route).is_list)
        return [*before[:-1], Step(collection.words, last.keys if picks_one else ())], key
    return steps, ()


def _in_section(section: Step, thing: Words) -> Words:
    """`/assets/events` are asset events, and `/admin/version` is the admin version."""
    says_nothing = section.keys or not _ENTRANCES.isdisjoint(section.words)
    longer = joined(singular(section.words), thing)
    return thing if says_nothing or len(longer) > 3 or (len(thing) > 1 and not is_plural(section.words)) else longer


def _account_action(route: Route, steps: list[Step]) -> Phrase | None:
    said = " ".join(steps[-1].words) if steps and not steps[-1].keys else ""
    action = next((name for name, spelling in _ACCOUNT_ACTIONS.items() if spelling.fullmatch(said)), None)
    if route.method == "GET" and action != "sign_out":
        return Phrase("get", tuple(action.split("_"))) if action else None
    sends = {credential.kind for credential in route.credentials} | {param.name for param in route.params}
    if action is None and route.method == "POST" and re.search(r"auth|session|token|refresh|jwt", said):
        action = "sign_in" if "password" in sends else "refresh_token" if "refresh_token" in sends else None
    return Phrase(action) if action else None


def _stated_verb(route: Route, steps: list[Step]) -> tuple[str, list[Step]]:
    """The verb in the last literal, as in `/items/{id}/archive` or `item.get`, and the steps without it."""
    if not steps or not steps[-1].words:
        return "", steps
    *before, (words, keys) = steps
    if route.kind == "socket":
        verbs = _STREAMING
    elif route.role != "write":
        verbs = ASKING
    else:
        verbs = CHANGING | NOUNS_TOO | {"new"} if route.method in ("POST", "GET", ANY_METHOD) else CHANGING
    leads_as_noun = words[0] in NOUNS_TOO and (words[-1] in CHANGING or (is_plural(words) and not route.operation))
    if words[0] in verbs and not leads_as_noun:
        verb, rest = words[0], words[1:]
    elif words[-1] in verbs:
        verb, rest = words[-1], words[:-1]
    else:
        return "", steps
    if rest and rest != ("by",):
        before.append(Step(rest, keys))
    elif before and before[-1].words in (("action",), ("actions",)) and not before[-1].keys:
        before.pop()
    elif before and keys:
        before[-1] = Step(before[-1].words, before[-1].keys or keys)
    return _PLAIN_VERBS.get(verb, verb), before


def _implied_verb(route: Route, last: Step) -> str:
    if route.kind == "socket":
        return "watch"
    if route.role != "write":
        return "list" if _lists(route, last) else "get"
    if route.method in _METHOD_VERBS:
        return _METHOD_VERBS[route.method]
    if route.method == "GET" or route.operation:
        return "call"
    return "update" if last.keys else "create" if is_plural(last.words) else "submit"


def _lists(route: Route, last: Step) -> bool:
    if last.keys and (route.kind == "page" or not content_of(route).is_list):
        return False
    return is_plural(last.words) and (last.words[-1] not in _ONE_THING or content_of(route).is_list)


def _owner_named_by_key(route: Route, step: Step) -> Words:
    """`/calendar/{dag_id}` is not one of many calendars, but the calendar of a dag."""
    named = thing_named_by(step.keys[0]) if step.keys and step.keys[0].lower().endswith("id") else ()
    picks_one = is_plural(step.words) and not content_of(route).is_list
    return named if step.words and not picks_one and joined(named, step.words) == (*named, *step.words) else ()


def _thing(route: Route, verb: str, last: Step) -> Words:
    if not last.words:
        return last.thing or ("item",)
    if verb in ("list", "search", "count"):
        plural = is_plural(last.words) or route.operation or len(last.words) > 1
        return last.words if plural else (pluralize(last.words[0]),)
    makes_one = verb in ("create", "add") and not route.operation
    return last.thing if (last.keys or makes_one) and last.words[-1] not in _ONE_THING else last.words
