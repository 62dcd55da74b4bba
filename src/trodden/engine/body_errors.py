"""Errors that come with a 200: those of GraphQL and JSON-RPC, and an envelope whose status fields have changed."""

import re
from typing import NamedTuple

from trodden.engine.errors import Code
from trodden.engine.exact import as_text
from trodden.engine.jsonpath import EACH_VALUE, Json, JsonPath, last_key, leaves, spell, values_at
from trodden.engine.recipe import Recipe

BLANKS: tuple[Json, ...] = (None, "", [], {})
STATUS_NAME = re.compile(r"(?:^|[_-])(?:ok|success|stat|status|state|result|ret|code|errno|errcode|errors?)$|Code$")
"""These names make a changed value count for more. A field of any other name still counts."""

_ERROR_NAME = re.compile(r"err(?:ors?|msg)?$|error.?(?:message|description|code)|exception|fault", re.IGNORECASE)
_WORKED = re.compile(r"0+|1|200|true|ok|okay|success(?:ful)?", re.IGNORECASE)
_FAILED = re.compile(r"^(?:err|fail)", re.IGNORECASE)
_PROSE = re.compile(r"[^\W\d]{2} [^\W\d]|[^\W\d_a-zA-Z]{2}|[^\W\d]{12}")


class BodyError(NamedTuple):
    code: Code
    said: str
    """The site's own words."""
    is_refusal: bool = True
    """False where the answer is merely unlike the successes, so that a write may have been made all the same."""


def body_error(recipe: Recipe, data: Json) -> BodyError | None:
    """What is wrong with an answer's data, if anything says so."""
    if not isinstance(data, dict):
        return None
    if fault := soap_fault(data):
        return fault
    if recipe.encoding == "graphql":
        if error := _graphql_body_error(recipe, data):
            return error
    elif recipe.encoding == "jsonrpc" and data.get("error"):
        return BodyError("rpc_error", words_of(data["error"]))
    elif says_it_failed(data, recipe.success.shape):
        return BodyError("rejected", words_of(data))
    new_error = _new_error(data, recipe.success.shape) if recipe.role == "write" else None
    return _changed_status(recipe, data) or _new_excuse(recipe, data) or new_error


def soap_fault(data: Json) -> BodyError | None:
    """A SOAP fault, which comes with a 500 whatever went wrong. Only one that blames the sender is a refusal."""
    if not isinstance(data, dict) or not isinstance(fault := data.get("Fault"), dict):
        return None
    code = words_of(fault.get("faultcode") or fault.get("Code"))
    said = words_of(fault.get("faultstring") or fault.get("Reason"))
    return BodyError("rpc_error", said, is_refusal=re.search(r"\b(?:Client|Sender)\b", code) is not None)


def says_it_failed(data: dict[str, Json], shape: Json = None) -> bool:
    """Whether it flags a failure, and has nothing else. A job's record may have an `error` or a `success` too."""
    flagged = any(data.get(key) is False or data.get(key) == "false" for key in ("ok", "success")) or data.get(
        "status"
    ) in ("error", "fail")
    flagged |= any(_is_error_status(data.get(key)) for key in ("code", "status", "statusCode", "status_code"))
    if not (flagged or data.get("error") or data.get("errors")):
        return False
    usual = {name.removesuffix("?") for name in shape} if isinstance(shape, dict) else data.keys()
    rest = (data.get(key) for key in usual if not STATUS_NAME.search(key) and key not in ("message", "msg"))
    return "id" not in data and not any(value and isinstance(value, list | dict) for value in rest)


def words_of(said: Json) -> str:
    """An error's texts and codes, in one line."""
    texts = (as_text(leaf) for path, leaf in leaves(said) if isinstance(leaf, str) or _is_error_status(leaf))
    return " ".join("; ".join(dict.fromkeys(filter(None, texts))).split())


def _graphql_body_error(recipe: Recipe, data: dict[str, Json]) -> BodyError | None:
    results = [each for each in values_at(data, ("data", EACH_VALUE)) if each is not None]
    if data.get("errors") and not results:
        return BodyError("graphql_error", words_of(data["errors"]))
    # A schema may make errors members of a union, or fields of a mutation's payload.
    marked = dict(recipe.success.marks)
    for path, name in leaves(data):
        if len(path) == 3 and path[2] == "__typename" and marked.get(path) != name:
            if re.search(r"NotFound|Error$|Failure$", str(name)):
                return BodyError("not_found" if "NotFound" in name else "graphql_error", words_of(data["data"]))
        elif recipe.role != "read" and len(path) > 2 and name and _ERROR_NAME.search(path[2]):
            return BodyError("graphql_error", words_of(data["data"][path[1]][path[2]]))
    return None


def _changed_status(recipe: Recipe, data: dict[str, Json]) -> BodyError | None:
    """A field that all recorded successes agreed on has changed, and not as data does."""
    marks = [(path, usual, next(values_at(data, path), usual)) for path, usual in recipe.success.marks if path]
    says_it_worked = any(now == usual and _is_verdict(path, usual) for path, usual, now in marks)
    for path, usual, now in marks:
        name = last_key(path)
        if now == usual or (usual in BLANKS and not now) or name == "__typename":
            continue
        is_named = bool(STATUS_NAME.search(name) or _ERROR_NAME.search(name))
        is_plain = (usual is True and now is False) or _is_error_status(now)
        if _is_verdict(path, usual) or (is_named and (is_plain or _FAILED.search(str(now)))):
            failed = True
        elif usual == 1 and not isinstance(now, bool) and isinstance(now, int) and now > 1:
            failed = False  # It counts something.
        elif recipe.role == "read":
            failed = _lacks_payload(recipe, data) and not (says_it_worked and isinstance(usual, str))
        else:
            failed = is_named or is_plain or isinstance(usual, str) or data.get("id") is None
        if failed:
            is_refusal = "id" not in data and (is_plain or is_named) and isinstance(usual, int | None)
            return BodyError("rejected", f"{spell(path)} is {as_text(now)}. {words_of(data)}", is_refusal)
    return None


def _is_verdict(path: JsonPath, usual: Json) -> bool:
    """Whether the field, with its usual value, can only be saying that the call worked."""
    if _ERROR_NAME.search(last_key(path)):
        return not usual
    return STATUS_NAME.search(last_key(path)) is not None and _WORKED.fullmatch(str(usual)) is not None


def _new_excuse(recipe: Recipe, data: dict[str, Json]) -> BodyError | None:
    """Text where no success had any: beside an empty payload, or for a write under an error's name."""
    shape = recipe.success.shape
    if not isinstance(shape, dict) or EACH_VALUE in shape:
        return None
    new = {
        key: value for key, value in data.items() if value and shape.get(key, shape.get(f"{key}?")) in (None, [None])
    }
    is_bare = _lacks_payload(recipe, data)
    for key, value in new.items():
        is_named, said = _ERROR_NAME.search(key), words_of(value)
        if (is_named and (is_bare or recipe.role == "write")) or (is_bare and _is_prose(said) and not _is_rows(value)):
            return BodyError("rejected", words_of(new), is_refusal=False)
    return None


def _new_error(data: Json, shape: Json) -> BodyError | None:
    """An error at any depth where no success had one. It is a refusal if it stands in the place of their fields."""
    if isinstance(shape, list):
        inner = [(each, shape[0]) for each in (data if isinstance(data, list) else [data])]
    elif isinstance(shape, dict) and isinstance(data, dict) and EACH_VALUE not in shape:
        fields = {name.removesuffix("?"): child for name, child in shape.items()}
        for key in (key for key in data if key not in fields and _ERROR_NAME.search(key) and words_of(data[key])):
            is_instead = any(name not in data for name in shape if not name.endswith("?"))
            return BodyError("rejected", words_of(data[key]), is_refusal=is_instead)
        inner = [(data[key], fields[key]) for key in data if key in fields]
    else:
        return None
    return next(filter(None, (_new_error(*each) for each in inner)), None)


def _lacks_payload(recipe: Recipe, data: dict[str, Json]) -> bool:
    """Whether what a success carries is gone: its lists and objects are empty, or if it has none, its values null."""
    shape, marked = recipe.success.shape, {path[0] for path, _ in recipe.success.marks if path}
    if data.get("id") is not None or not isinstance(shape, dict):
        return False
    if recipe.pagination and recipe.pagination.rows:
        return not next(values_at(data, recipe.pagination.rows), None)
    others = {key: child for name, child in shape.items() if (key := name.removesuffix("?")) not in marked and child}
    if parts := [key for key, child in others.items() if isinstance(child, dict | list)]:
        return not any(map(data.get, parts))
    return bool(others) and all(data.get(key) is None for key in others)


def _is_rows(value: Json) -> bool:
    return any(last_key(path) == "id" for path, _ in leaves(value))


def _is_error_status(value: Json) -> bool:
    return re.fullmatch(r"[45]\d\d(?:\d\d)?|-\d+", str(value)) is not None


def _is_prose(text: str) -> bool:
    return _PROSE.search(text) is not None
