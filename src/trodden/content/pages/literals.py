"""Data written as JavaScript."""

import math
import re
from collections.abc import Mapping
from contextlib import suppress
from decimal import Decimal

from tree_sitter import Node

from trodden.content.javascript import children, parse, unescape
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
    program = parse(f"({literal})".encode(errors="replace"))
    try:
        value = None if program.has_error else _evaluate(program.children[0], {})
    except RecursionError:
        return None
    return None if value is _NOT_DATA else value


def jsonp_payload(text: str) -> Json:
    """The data in `callback({...});`, or None if the text is anything else."""
    call = _JSONP_CALL.match(text)
    literal = bracketed(text, call.end()) if call else None
    if not call or not literal or text[call.end() + len(literal) :].strip().rstrip(";").strip() != ")":
        return None
    return literal_value(literal)


def _evaluate(node: Node | None, names: Mapping[str, Json]) -> Json:
    match node and node.type, children(node):
        case "string", _:
            return unescape(_text(node)[1:-1])
        case "number", _:
            return _number(_text(node))
        case "true" | "false" | "null", _:
            return parse_exactly(_text(node))
        case "identifier", _:
            return names.get(_text(node), _NOT_DATA)
        case "expression_statement" | "parenthesized_expression", [inner]:
            return _evaluate(inner, names)
        case "array", items:
            return [value for value in (_evaluate(item, names) for item in items) if value is not _NOT_DATA]
        case "object", members:
            pairs = (children(each) for each in members if each.type == "pair")
            plain = (pair for pair in pairs if pair[0].type != "computed_property_name")
            values = {_key(key): _evaluate(value, names) for key, value in plain}
            return {name: value for name, value in values.items() if value is not _NOT_DATA}
        case "unary_expression", [argument] if isinstance(operand := _evaluate(argument, names), int | float | Decimal):
            operator = _text(node and node.child_by_field_name("operator"))
            return {"-": -operand, "!": not operand, "void": None}.get(operator, _NOT_DATA)
        case "call_expression", [callee, arguments]:
            return _returned(callee, [_evaluate(each, names) for each in children(arguments)])
    return _NOT_DATA


def _returned(callee: Node, arguments: list[Json]) -> Json:
    """Nuxt 2 writes each repeated value once: `(function(a){return {open:a,shown:a}}(true))`."""
    function = children(callee)[0] if callee.type == "parenthesized_expression" else callee
    if function.type != "function_expression":
        return _NOT_DATA
    # Only scalars are passed on, or a small script could stand for a huge value.
    pairs = zip(children(function.child_by_field_name("parameters")), arguments, strict=False)
    names = {_text(parameter): value for parameter, value in pairs if not isinstance(value, list | dict)}
    returns = (line for line in children(function.child_by_field_name("body")) if line.type == "return_statement")
    return next((_evaluate(result, names) for line in returns for result in children(line)), _NOT_DATA)


def _number(text: str) -> Json:
    """JavaScript also has `0xff`, `1_000` and `.5`."""
    with suppress(ValueError):
        return int(text, 0)
    with suppress(ValueError, ArithmeticError):
        if math.isfinite(float(text)):
            return parse_exactly(str(Decimal(text)))
    return _NOT_DATA


def _key(node: Node) -> str:
    return unescape(_text(node)[1:-1]) if node.type == "string" else _text(node)


def _text(node: Node | None) -> str:
    return node.text.decode() if node and node.text else ""
