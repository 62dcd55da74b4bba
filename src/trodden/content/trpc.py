"""tRPC, which names its procedures in the path and joins those of a batch with commas."""

import re
from typing import NamedTuple

from trodden.model.jsonpath import Json

_PROCEDURE = re.compile(r"[A-Za-z_$][\w$-]*(\.[\w$-]+)*")


class Procedure(NamedTuple):
    name: str
    input: Json
    envelope: dict[str, Json]
    """With superjson, `json` is true, and `types` has what the input's values are beyond JSON, such as dates."""


def procedures_in(segments: tuple[str, ...], is_batch: bool, sent: Json) -> list[Procedure]:
    """`sent` is the query's `input`, or the body. Empty if the request is not tRPC."""
    names = segments[-1].split(",") if segments else []
    numbers = [str(number) for number in range(len(names))]
    is_numbered = is_batch and isinstance(sent, dict) and sent.keys() <= set(numbers)
    if not names or not all(map(_PROCEDURE.fullmatch, names)):
        return []
    if is_numbered and (sent or "trpc" in segments or "." in names[0]):
        return [_procedure(name, sent.get(number)) for number, name in zip(numbers, names, strict=True)]
    if "trpc" in segments[:-1] and (len(names) == 1 or sent is None):
        return [_procedure(name, sent) for name in names]
    return []


def _procedure(name: str, sent: Json) -> Procedure:
    if not _is_superjson(sent):
        return Procedure(name, sent, {})
    value = sent["json"]
    match sent:
        case {"meta": {"values": dict(types)}} if isinstance(value, dict):
            value = {key: each for key, each in value.items() if types.get(key) != ["undefined"]}
            kept = {path: kind for path, kind in types.items() if kind != ["undefined"]}
            return Procedure(name, value, {"json": True} | ({"types": kept} if kept else {}))
    return Procedure(name, value, {"json": True})


def trpc_answer(member: Json) -> Json:
    """A procedure's data, without the wrapping. A failure is `{"error": …}`."""
    match member:
        case {"result": dict(result)}:
            return _unwrapped(result.get("data"))
        case {"error": error}:
            return {"error": _unwrapped(error)}
    return member


def _unwrapped(value: Json) -> Json:
    return value["json"] if _is_superjson(value) else value


def _is_superjson(value: Json) -> bool:
    return isinstance(value, dict) and "json" in value and value.keys() <= {"json", "meta"}
