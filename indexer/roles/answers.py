"""Telling an answer that holds data from one that only acknowledges a request, by its structure."""

import re
from collections.abc import Set
from typing import Literal

from trodden.content.names import secret_kind
from trodden.content.spelling import id_kind, looks_random
from trodden.engine.jsonpath import Json
from trodden.model.schema import Schema
from trodden.model.words import split_words, word_set

type AnswerKind = Literal["data", "thin", "notice", "empty", "acknowledgement", "refusal"]
"""A thin answer has one or two short values, which may be either. A notice is more likely an acknowledgement: a yes
with a count, or a page with nothing but a message. An empty answer has a blank where data would be."""

_STATUS_FIELDS = word_set("code detail errno error errors message messages ok redirect success timestamp warnings")
_STATUS_VALUES = word_set("0 1 200 done ok success true")
_ABOUT_THE_CALL = word_set("correlation elapsed took trace")
_COUNTS_OF_CHANGES = word_set("affected changed deleted inserted modified removed updated")
_SENTENCE = re.compile(r"(\S+\s+){2}\S|.*[.!\u3002]$")
_CALLS = re.compile(r"\);\s*$")
_NAME = re.compile(r"\w+([-.@/]\w+)+")
_LONGEST_ACKNOWLEDGEMENT = 200
_FACTS_OF_A_RECORD = 3
_DEEPEST_WRAPPER = 4
_EXAMPLES: dict[str, Json] = {"string": "word", "number": 1.5, "integer": 77, "boolean": True}


def answer_kind(answer: Json, sent: Set[str], depth: int = 0) -> AnswerKind:
    """Classify an answer by what it holds beyond flags and the values that were `sent`, in lower case."""
    if isinstance(answer, dict):
        return _of_object(answer, sent, depth) if answer else "empty"
    if isinstance(answer, list):
        is_wrapped = len(answer) == 1 and isinstance(answer[0], dict)
        if is_wrapped and all(isinstance(value, bool) for value in answer[0].values()):
            return "acknowledgement"
        return "data"
    if isinstance(answer, str) and answer.strip():
        return "data" if _is_value(answer) else "acknowledgement"
    if isinstance(answer, bool | str | None):
        return "empty"
    return "thin" if answer in (0, 1, -1) else "data"


def example_of(schema: Schema) -> Json:
    """A made-up answer of that schema, to be classified where no recorded one is left."""
    if "array" in schema.types or schema.values:
        return []
    if "object" in schema.types:
        return {name: example_of(child) for name, child in schema.properties.items()}
    return next((value for kind, value in _EXAMPLES.items() if kind in schema.types), None)


def rows_in(answer: Json, depth: int = _DEEPEST_WRAPPER) -> list[Json]:
    """The longest list near the top of an answer."""
    if isinstance(answer, dict) and depth:
        return max((rows_in(child, depth - 1) for child in answer.values()), key=len, default=[])
    return answer if isinstance(answer, list) else []


def is_id_field(name: str) -> bool:
    return split_words(name)[-1:] in (["id"], ["uuid"], ["pk"])


def _of_object(answer: dict[str, Json], sent: Set[str], depth: int) -> AnswerKind:
    if not depth and (answer.get("error") or answer.get("ok", answer.get("success")) is False):
        return "refusal"
    told = {name: value for name, value in answer.items() if not _is_status(name, value)}
    inner = {_of_part(value, sent, depth) for value in told.values() if isinstance(value, dict | list)}
    parts = [value for value in told.values() if isinstance(value, dict) and value]
    scalars = {name: value for name, value in told.items() if isinstance(value, str | int | float) and value != ""}
    flags = [name for name, value in scalars.items() if isinstance(value, bool)]
    facts = {name: value for name, value in scalars.items() if name not in flags and str(value).lower() not in sent}
    is_a_map = all(id_kind(name) for name in answer) and not flags
    if "data" in inner or is_a_map or len(facts) + len(parts) >= _FACTS_OF_A_RECORD or any(map(secret_kind, facts)):
        return "data"
    has_status = bool(flags) or len(told) < len(answer)
    values = [value for name, value in facts.items() if not is_id_field(name) and not _is_sentence(value)]
    if values and all(type(value) is int for value in values) and not depth:
        counts_changes = any(not _COUNTS_OF_CHANGES.isdisjoint(split_words(name)) for name in facts)
        if counts_changes or any(value is True for value in answer.values()):
            return "notice"
    if any(not isinstance(value, str) or _is_value(value) for value in values):
        return "thin" if has_status or all(value in (0, 1) for value in values) else "data"
    if any(name.lower() in sent and value in values for name, value in facts.items()):
        return "data"  # `/orders/7/status` that gives a `status`.
    is_identified = any(map(is_id_field, scalars)) or any(_NAME.fullmatch(str(value)) for value in values)
    is_script = any(isinstance(value, str) and _CALLS.search(value) for value in facts.values())
    if len(values) > 1 or (values and is_identified) or len(flags) > 1 or "thin" in inner or is_script:
        return "thin"
    says_yes = any(value is True or str(value).lower() in _STATUS_VALUES for value in answer.values())
    return "empty" if not says_yes and any(value in (None, "", {}) for value in answer.values()) else "acknowledgement"


def _of_part(part: Json, sent: Set[str], depth: int) -> AnswerKind:
    if isinstance(part, list) and part and all(str(item).lower() in sent for item in part[:100]):
        return "acknowledgement"
    return answer_kind(part, sent, depth + 1) if depth < _DEEPEST_WRAPPER else "data"


def _is_status(name: str, value: Json) -> bool:
    if isinstance(value, dict | list):
        return not value and name.lower() in _STATUS_FIELDS
    is_plain_yes = isinstance(value, str) and value.lower() in _STATUS_VALUES
    is_code = name.lower() in ("status", "result") and str(value) in _STATUS_VALUES
    is_about_the_call = not _ABOUT_THE_CALL.isdisjoint(split_words(name))
    return is_plain_yes or is_code or is_about_the_call or name.lower() in _STATUS_FIELDS


def _is_sentence(value: Json) -> bool:
    return isinstance(value, str) and not _is_value(value) and _SENTENCE.match(value) is not None


def _is_value(text: str) -> bool:
    """Whether a text is a document, or something like a version or a key, and so no mere message."""
    text = text.strip()
    if len(text) > _LONGEST_ACKNOWLEDGEMENT or text.count("\n") > 1:
        return True
    return " " not in text and (looks_random(text) or (text[:1].isdigit() and text not in _STATUS_VALUES))
