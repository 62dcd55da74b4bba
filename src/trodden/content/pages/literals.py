"""Data written as JavaScript. JSON is tried first, since esprima is slow to import and to run."""

import math
import re
from collections.abc import Mapping
from typing import Any

from trodden.engine.exact import parse_exactly
from trodden.engine.jsonpath import Json
from trodden.model.exchange import MAX_NESTING

MAX_JAVASCRIPT_CHARACTERS = 128 * 1024

_MAX_DEPTH = MAX_NESTING - 10  # A page's data holds the literal a few levels down.
# A string that is never closed runs to the end of its line or of the text, so that nothing is scanned twice.
_TOKEN = re.compile(
    r"""(?P<open>[\[{(])|(?P<close>[\]})])"""
    r"""|"(?:[^"\\\n]++|\\.)*+"?|'(?:[^'\\\n]++|\\.)*+'?|`(?:[^`\\]++|\\.)*+`?|//[^\n]*|/\*.*?(?:\*/|\Z)""",
    re.DOTALL,
)
_JSONP_CALL = re.compile(
    r"\s*(?:/\*\*/\s*)?(?:(?:typeof )?[\w$.]+(?: ?===? ?['\"]function['\"])? ?&& ?)?[\w$.]+\s*\(\s*"
)
_NOT_DATA = object()


def bracketed(text: str, start: int) -> str | None:
    """The text from the bracket at `start` to its partner, unless it never closes or nests too deep."""
    if not text.startswith(("{", "[", "("), start):
        return None
    depth = 0
    for token in _TOKEN.finditer(text, start):
        if token.lastgroup:
            depth += 1 if token.lastgroup == "open" else -1
            if depth == 0:
                return text[start : token.end()]
            if depth > _MAX_DEPTH:
                break
    return None


def json_value(text: str) -> Json:
    """The object or array that the text is, or None."""
    try:
        return parse_exactly(bracketed(text.strip(), 0) or "null")
    except ValueError:
        return None


def literal_value(literal: str) -> Json:
    """What a bracketed expression stands for, without those members that would need code to run; or None."""
    if (value := json_value(literal)) is not None or len(literal) > MAX_JAVASCRIPT_CHARACTERS:
        return value
    import esprima

    try:
        value = _evaluate(esprima.parseScript(f"({literal})").body[0].expression, {})
    except (esprima.Error, RecursionError, ValueError):
        return None
    return None if value is _NOT_DATA else value


def jsonp_payload(text: str) -> Json:
    """The data in `callback({...});`, or None if the text is anything else."""
    call = _JSONP_CALL.match(text)
    literal = bracketed(text, call.end()) if call else None
    if not call or not literal or text[call.end() + len(literal) :].strip().rstrip(";").strip() != ")":
        return None
    return literal_value(literal)


def _evaluate(node: Any, names: Mapping[str, Json]) -> Json:
    match node.type:
        case "Literal" if not node.regex:
            return _scalar(node.value)
        case "Identifier":
            return names.get(node.name, _NOT_DATA)
        case "ArrayExpression":
            items = (_evaluate(item, names) for item in node.elements if item)
            return [item for item in items if item is not _NOT_DATA]
        case "ObjectExpression":
            plain = (member for member in node.properties if member.type == "Property" and not member.computed)
            members = {str(_scalar(m.key.name or m.key.value)): _evaluate(m.value, names) for m in plain}
            return {name: value for name, value in members.items() if value is not _NOT_DATA}
        case "UnaryExpression" if isinstance(operand := _evaluate(node.argument, names), int | float):
            return {"-": -operand, "!": not operand, "void": None}.get(node.operator, _NOT_DATA)
        case "CallExpression" if node.callee.type == "FunctionExpression":
            return _returned(node.callee, [_evaluate(argument, names) for argument in node.arguments])
    return _NOT_DATA


def _returned(function: Any, arguments: list[Json]) -> Json:
    """Nuxt 2 writes each repeated value once: `(function(a){return {open:a,shown:a}}(true))`."""
    # Only scalars are passed on, or a small script could stand for a huge value.
    pairs = zip(function.params, arguments, strict=False)
    names = {parameter.name: value for parameter, value in pairs if not isinstance(value, list | dict)}
    returns = (line.argument for line in function.body.body if line.type == "ReturnStatement" and line.argument)
    return next((_evaluate(result, names) for result in returns), _NOT_DATA)


def _scalar(value: Json) -> Json:
    if isinstance(value, str):
        return value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # Joins \ud83d\ude00 into one.
    if isinstance(value, float) and not math.isfinite(value):
        return _NOT_DATA
    return value
