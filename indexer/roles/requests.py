"""What a request's own wording gives away. Words can only count against it: no list of them is complete."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise

from trodden.content.calls import Call, calls_in
from trodden.content.names import names_a_cursor, names_an_id, secret_kind
from trodden.content.operations import operation_types
from trodden.content.spelling import id_kind
from trodden.content.verbs import CHANGING, NOUNS_TOO
from trodden.engine.jsonpath import Json
from trodden.engine.strangers import SIGN_OUT_WORDS
from trodden.model.exchange import Exchange
from trodden.model.words import split_words, word_set

SAFE_METHODS = frozenset({"GET", "HEAD", "OPTIONS", "PROPFIND", "QUERY", "REPORT", "SEARCH"})

_ALWAYS_CHANGES = word_set("""
    delete destroy disconnect logout mutation purge remove revoke toggle unsubscribe wipe
""")
_OPENS_A_FORM = word_set("edit register upload write")
_CHANGES = (
    (CHANGING - _OPENS_A_FORM)
    | _ALWAYS_CHANGES
    | word_set("""
    close del erase like lock mark pin set star stop switch trigger untrash update vote watch
""")
)
_CHANGES_AN_OBJECT = NOUNS_TOO | word_set("spam trash")
"""Verbs in `/notes/7/archive` and `?action=archive`, but nouns in `/blog/archive`."""
_COMMAND_FIELDS = word_set("act action cmd command do func function method op operation route task")
_COMMAND = re.compile(r"[\w./:-]{1,60}")
_LIST_SIZES = word_set("count limit per rows size take")
_FILTER_VALUES = word_set("false 0 no off")

_SQL = re.compile(
    r"\s*(select\s.*\bfrom\s|select\s+[\d*']|select\s+\w+\(|with\s+\w+\s+as\s*\(|insert\s+into\s|update\s+\S+\s+set\s"
    r"|delete\s+from\s|(create|drop|alter|truncate)\s+(table|index|view|database)\s|show\s+tables|match\s*\()",
    re.IGNORECASE | re.DOTALL,
)
_STATEMENT = re.compile(
    r"\s*(import \w|from [\w.]+ import |(def|function|const|let|var) \w+\s*[(=]|[\w.]+\(.*\);?\s*$)"
)
_CODE_FIELDS = word_set("cmd code command script sql statement")
_LONGEST_CODE_READ = 2000


def changing_word(segments: Sequence[str], operation: str | None, fields: Iterable[Mapping[str, Json]]) -> str | None:
    """The word by which a request says that it changes something: in its operation, its path or its fields."""
    literals = [operation] if operation else [each for each in segments if not _is_value(each)][-2:]
    commands = [command for each in fields for command in _commands(each)]
    parts = (part for name in (*literals, *commands) for part in (name, *re.split(r"[./]", name)[1:]))
    return next(filter(None, map(_verb, parts)), None)


def may_change(exchange: Exchange) -> bool:
    """Whether a request's method, document or wording leaves it open that it changes something."""
    return any(map(_may_change, calls_in(exchange)))


def _may_change(call: Call) -> bool:
    if call.message.document and call.method in ("GET", "POST"):
        types = operation_types(call.message.document)
        return not types or "mutation" in types
    return call.method not in SAFE_METHODS or names_a_change(call)


def names_a_change(call: Call) -> bool:
    query = call.inputs["query"]
    return bool(
        changing_word(call.segments, call.operation, (query, call.inputs["body"]))
        or word_for_an_action(call.segments, query)
        or (has_form_token(query) and call.method == "GET")
    )


def word_for_an_action(segments: Sequence[str], query: Mapping[str, Json]) -> str | None:
    """A word that would be a change if it were a verb, in a place where verbs stand."""
    after_an_id = [segments[-1]] if len(segments) > 1 and _is_value(segments[-2]) else []
    keys = (name for name, value in query.items() if isinstance(value, str) and id_kind(value) and "_" not in name)
    spelled = map(split_words, (*after_an_id, *_command_values(query), *keys))
    return next((words[0] for words in spelled if len(words) == 1 and words[0] in _CHANGES_AN_OBJECT), None)


def acts_on_an_object(segments: Sequence[str]) -> bool:
    """Whether the path has the form `/things/7/word`, as actions do, and so do a thing's parts."""
    return len(segments) > 1 and not _is_value(segments[-1]) and any(map(_is_value, segments[:-1]))


def has_a_target(call: Call) -> bool:
    """Whether a call names an action, or an object to act on, beyond what its path is called."""
    values = (value for value in call.inputs["query"].values() if isinstance(value, str))
    return bool(call.operation) or acts_on_an_object(call.segments) or any(map(id_kind, values))


def names_an_object(segments: Sequence[str], query: Mapping[str, Json]) -> bool:
    """Whether a request ends in an id, or has one in its query, as `/cart/add/7` does and `/lists/7/add` does not."""
    values = (value for value in (*segments[-1:], *query.values()) if isinstance(value, str))
    return any(id_kind(value) and value not in ("0", "1") for value in values)


def has_an_id(call: Call) -> bool:
    """Whether its path or its query says which object it is about, as opposed to which part of a list."""
    query = call.inputs["query"].items()
    values = (str(value) for name, value in query if not limits_a_list(name))
    return any(map(id_kind, (*call.segments, *values)))


def limits_a_list(name: str) -> bool:
    return (turns_pages(name) or not _LIST_SIZES.isdisjoint(split_words(name))) and not names_an_id(name)


def turns_pages(name: str) -> bool:
    return names_a_cursor(name) or split_words(name)[-1:] in (["offset"], ["skip"], ["start"], ["from"])


def has_form_token(query: Mapping[str, Json]) -> bool:
    """Whether the query holds the kind of token with which sites protect a change."""
    return any(secret_kind(name) == "csrf" or name.lower() in ("_token", "sesskey") for name in query)


def carries_code(call: Call) -> bool:
    """Whether it sends SQL or a program, which may do anything the next time."""
    texts = ((slot, value) for slot, value in call.slots() if slot.place == "body" and isinstance(value, str))
    return any(
        _SQL.match(text := value[:_LONGEST_CODE_READ])
        or _STATEMENT.match(text)
        or (" " in text and not _CODE_FIELDS.isdisjoint(split_words((slot.name, *slot.inner)[-1])))
        for slot, value in texts
    )


def _is_value(segment: str) -> bool:
    return segment.startswith("{") or id_kind(segment) is not None


def _commands(fields: Mapping[str, Json]) -> Iterator[str]:
    """The commands that fields may spell: the value of `action=trash`, and the name of `delete=7`."""
    yield from _command_values(fields)
    for name, value in fields.items():
        words = split_words(name)
        is_set = isinstance(value, str | int) and str(value).lower() not in _FILTER_VALUES
        if is_set and words and (words[0] in _ALWAYS_CHANGES or (words[0] in CHANGING and id_kind(str(value)))):
            yield name


def _command_values(fields: Mapping[str, Json]) -> Iterator[str]:
    for name, value in fields.items():
        if isinstance(value, str) and _COMMAND.fullmatch(value) and name.strip("_@:$.2").lower() in _COMMAND_FIELDS:
            yield value


def _verb(name: str) -> str | None:
    words = split_words(name)
    if verb := next((each for each in (*words, *map("".join, pairwise(words))) if each in SIGN_OUT_WORDS), None):
        return verb
    # A command leads with its verb; further on, `set` or `lock` is more often a noun.
    if words and words[0] in _CHANGES:
        return words[0]
    return next((word for word in words if word in _ALWAYS_CHANGES), None)
