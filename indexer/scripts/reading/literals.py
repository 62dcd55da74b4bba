"""Which of a request's fields the script spells out itself, so that no person can have chosen them."""

import json
import re
from urllib.parse import unquote_plus

from tree_sitter import Node

from trodden.indexer.scripts.javascript.evaluator import Evaluator
from trodden.indexer.scripts.javascript.source import CALLS, FUNCTIONS, arguments_of, contains, size
from trodden.indexer.scripts.javascript.values import constant

MAX_LITERAL_BYTES = 200
MAX_SEARCHED_BYTES = 8_000

_KEYWORDS = {"true": "true", "false": "false", "null": "null", "!0": "true", "!1": "false"}
_NUMBER = re.compile(r"-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?")
_ALWAYS_RUNS = CALLS | {
    *("pair", "object", "arguments", "parenthesized_expression", "sequence_expression", "assignment_expression"),
    *("expression_statement", "variable_declarator", "variable_declaration", "lexical_declaration"),
}
_SETS_A_COMPUTED_KEY = re.compile(r"\]\s?=(?!=)|\.(?:set|append)\([^\"'`]|\.assign\(")


def literal_field(js: Evaluator, call: Node, name: str, value: Node) -> str:
    """The field's value as JSON, if it is a literal that the call always sends. Otherwise empty."""
    spelled = _as_json(js, value)
    return spelled if spelled and _always_reaches(js, value, call) and not _may_change(js, name, value, call) else ""


def literal_in_url(js: Evaluator, call: Node, name: str) -> str:
    """The value of `?name=value` as JSON, if the call's own URL has all of it. Otherwise empty."""
    if size(call) > MAX_SEARCHED_BYTES:
        return ""
    text, key = js.source.text(call), rf"[?&]{re.escape(name)}="
    found = re.search(key + r"""([\w.,:%+-]+)(?:&|["'`](?!\s*[+.]))""", text)
    if found is None or len(re.findall(key, text)) > 1:
        return ""
    string = js.source.at(call.start_byte + len(text[: found.start()].encode()))
    between = (above for above in js.source.ancestors(string) if contains(call, above))
    is_conditional = any(above.type == "ternary_expression" or _is_logical(js, above) for above in between)
    return "" if is_conditional else json.dumps(unquote_plus(found[1]))


def _is_logical(js: Evaluator, node: Node) -> bool:
    return js.source.text(node.child_by_field_name("operator")) in ("&&", "||", "??")


def _as_json(js: Evaluator, value: Node) -> str:
    if size(value) > MAX_LITERAL_BYTES:
        return ""
    text = js.source.text(value)
    if value.type == "string" or (value.type == "template_string" and "${" not in text):
        return json.dumps(constant(js.of(value)))
    return text if _NUMBER.fullmatch(text) else _KEYWORDS.get(text, "")


def _always_reaches(js: Evaluator, value: Node, call: Node) -> bool:
    """Whether no condition lies between the two, and nothing is merged over the value, as in `{page: 1, ...more}`."""
    for above in js.source.ancestors(value):
        if above.type == "object":
            later = (child for child in above.named_children if child.start_byte > value.start_byte)
            if any(child.type == "spread_element" for child in later) and not contains(above, call):
                return False
        if contains(above, call):
            return True
        is_merged = above.type in CALLS and arguments_of(above)[-1:] != [value] and len(arguments_of(above)) > 1
        if above.type not in _ALWAYS_RUNS or is_merged:
            return False
    return False


def _may_change(js: Evaluator, name: str, value: Node, call: Node) -> bool:
    """Whether the value waits in a variable that other code can set, as a form's starting values do."""
    if contains(call, value):
        return False
    function = js.source.enclosing(call, FUNCTIONS)
    if function is None or function != js.source.enclosing(value, FUNCTIONS) or size(function) > MAX_SEARCHED_BYTES:
        return True
    text = js.source.text(function)
    return len(re.findall(rf"(?<![\w$/]){re.escape(name)}(?![\w$])", text)) > 1 or bool(
        _SETS_A_COMPUTED_KEY.search(text)
    )
