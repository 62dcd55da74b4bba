"""Making a caller's value fit its field. Text is read as whatever the field holds: a shell has only text."""

import re
from contextlib import suppress

import msgspec

from trodden.model.errors import BadInput
from trodden.model.jsonpath import Json
from trodden.model.route import Route
from trodden.model.schema import UNKNOWN, Schema, type_of
from trodden.replay.asking.fields import Field

_DIGITS = re.compile(r"[0-9]+")
_WANTED = {
    "array": "a list",
    "boolean": "true or false",
    "integer": "a whole number",
    "number": "a number",
    "object": "a JSON object",
    "string": "text",
}


class Misfit(BadInput):
    """The value is not of its field's type. It may still be a name that stands for an id."""


def checked(route: Route, field: Field, value: Json) -> Json:
    """The value as the site expects it. Null leaves a field out of a query or a form."""
    try:
        msgspec.json.encode(value)
    except (UnicodeEncodeError, RecursionError):
        raise BadInput(f"{field.name} is not valid UTF-8 text, or is nested too deeply.") from None
    if route.encoding == "multipart" and is_upload(value):
        return value
    typed = field.slot.place == "body" and route.encoding not in {"form", "multipart"}
    return _fitted(field.name, value, field.schema, typed=typed)


def is_upload(value: Json) -> bool:
    """`{"filename": …, "base64": …}`, optionally with `content_type`."""
    return isinstance(value, dict) and isinstance(value.get("filename"), str) and "base64" in value


def _fitted(name: str, value: Json, schema: Schema, *, typed: bool) -> Json:
    types = schema.types - {"null"}
    if isinstance(value, str) and "string" not in types:
        if not typed and "integer" in types and _DIGITS.fullmatch(value) and value.startswith("0") and value != "0":
            return value  # In a URL, leading zeros are part of the id.
        value = _read(value, schema, typed=typed)
    if value is None or not types:
        return value
    found = type_of(value)
    if "array" in types and (found == "array" or found not in types):
        items = value if found == "array" else [value]
        return [_fitted(name, item, schema.items or UNKNOWN, typed=typed) for item in items]
    if found == "object" and found in types:
        inner = schema.values or UNKNOWN
        return {k: _fitted(f"{name}.{k}", v, schema.properties.get(k, inner), typed=typed) for k, v in value.items()}
    # A price that was only ever seen whole may well have cents.
    if (
        found in types
        or (found == "integer" and "number" in types)
        or (typed and found == "number" and "integer" in types)
    ):
        return value
    if "string" in types and found in {"integer", "number", "boolean"}:
        return as_text(value)
    raise Misfit(f"{name} takes {' or '.join(_WANTED[kind] for kind in sorted(types))}.")


def _read(text: str, schema: Schema, *, typed: bool) -> Json:
    types = schema.types - {"null"}
    if "boolean" in types and text.lower() in {"true", "false"}:
        return text.lower() == "true"
    if text == "" and types and not typed:
        return None
    is_container = text.lstrip().startswith(("[", "{"))
    if (types - {"array"}) or (is_container and (types or typed)):
        with suppress(msgspec.DecodeError, RecursionError):
            return msgspec.json.decode(text)
    return text


def as_text(value: Json) -> str:
    return value if isinstance(value, str) else msgspec.json.encode(value).decode()
