"""tRPC, which names its procedures in the path and joins those of a batch with commas."""

import re
from typing import NamedTuple

from trodden.engine.jsonpath import Json
from trodden.engine.protocols import is_superjson

_PROCEDURE = re.compile(r"[A-Za-z_$][\w$-]*(\.[\w$-]+)*")


class Procedure(NamedTuple):
    name: str
    input: Json
    envelope: dict[str, Json]
    """`batch` and `void` are true if it came in a batch, and without an input.

    With superjson, `json` is true, and `types` has what the input's values are beyond JSON, such as dates.
    """


def procedures_in(segments: tuple[str, ...], is_batch: bool, sent: Json) -> list[Procedure]:
    """`sent` is the query's `input`, or the body. Empty if the request is not tRPC."""
    names = segments[-1].split(",") if segments else []
    numbers = [str(number) for number in range(len(names))]
    is_numbered = is_batch and isinstance(sent, dict) and sent.keys() <= set(numbers)
    if not names or not all(map(_PROCEDURE.fullmatch, names)):
        return []
    if is_numbered and (sent or "trpc" in segments or "." in names[0]):
        return [_procedure(name, sent.get(number), is_batch) for number, name in zip(numbers, names, strict=True)]
    if "trpc" in segments[:-1] and (len(names) == 1 or sent is None):
        return [_procedure(name, sent, is_batch) for name in names]
    return []


def _procedure(name: str, sent: Json, is_batch: bool) -> Procedure:
    value, kept = sent["json"] if is_superjson(sent) else sent, {}
    match sent:
        case {"json": dict(fields), "meta": {"values": dict(types)}} if is_superjson(sent):
            value = {key: each for key, each in fields.items() if types.get(key) != ["undefined"]}
            kept = {path: kind for path, kind in types.items() if kind != ["undefined"]}
    envelope = {"batch": is_batch, "void": value is None, "json": is_superjson(sent), "types": kept}
    return Procedure(name, value, {member: each for member, each in envelope.items() if each})
