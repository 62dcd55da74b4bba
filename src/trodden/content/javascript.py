"""Parsing JavaScript, and reading its strings."""

import re

import tree_sitter_javascript
from tree_sitter import Language, Node, Parser

_LANGUAGE = Language(tree_sitter_javascript.language())
_ESCAPE = re.compile(r"\\(?:x([0-9a-f]{2})|u([0-9a-f]{4})|u\{(10[0-9a-f]{4}|[0-9a-f]{1,5})\}|(.))", re.DOTALL | re.I)
_ESCAPED = {"0": "\0", "b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v", "\n": ""}


def parse(script: bytes) -> Node:
    return Parser(_LANGUAGE).parse(script).root_node


def children(node: Node | None) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"] if node else []


def unescape(text: str) -> str:
    """What stands between a string's quotes, as the string's value."""
    if "\\" not in text:
        return text
    value = _ESCAPE.sub(_character, text)
    return value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # Joins \ud83d\ude00 into one.


def _character(escape: re.Match[str]) -> str:
    code = escape[1] or escape[2] or escape[3]
    return chr(int(code, 16)) if code else _ESCAPED.get(escape[4], escape[4])
