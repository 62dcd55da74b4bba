"""What the code around an expression says about it."""

from itertools import islice

from tree_sitter import Node

from trodden.indexer.scripts.javascript.source import CALLS, FUNCTIONS, Source, callee_of, contains
from trodden.model.words import split_words

_PASSES_A_VALUE_ON = frozenset(
    {
        *("string", "template_string", "template_substitution", "binary_expression", "ternary_expression"),
        *("parenthesized_expression", "member_expression", "arguments", "pair", "array", "return_statement"),
    }
)
_BUILDS_TEXT = (b".concat", b".replace", b".join")
_USES_AN_ANSWER = frozenset({"then", "catch", "finally", "json", "done", "fail", "always", "pipe", "subscribe", "end"})
_SAYS_NOTHING = frozenset({"on", "handle", "use", "fn", "component", "ng", "callback", "handler", "click"})


def consumer_of(source: Source, node: Node) -> Node | None:
    """The call that a literal is an argument of or, failing that, the object that holds it."""
    if node.type in ("comment", "regex_pattern"):
        return None
    holder = None
    for above in source.ancestors(node):
        if above.type in CALLS:
            callee = callee_of(above)
            if not contains(callee, node) and not source.data.endswith(_BUILDS_TEXT, 0, callee.end_byte):
                return above if holder is None or _is_argument(source, holder) else holder
        elif above.type == "object":
            if holder:
                break
            holder = above
        elif above.type not in _PASSES_A_VALUE_ON and (holder or not _is_short_function(above)):
            break
    return holder


def _is_short_function(node: Node) -> bool:
    """Whether it is `id => "/users/" + id`, or its body, as in a table of routes."""
    return node.type in FUNCTIONS or (node.type == "statement_block" and node.named_child_count == 1)


def _is_argument(source: Source, holder: Node) -> bool:
    """Whether an object is a request's options, unlike that of `builder.query({query: () => "/a"})`."""
    keys = {source.key(pair.child_by_field_name("key")) for pair in holder.named_children[:20]}
    return bool(keys & {"url", "uri", "endpoint", "method", "type", "relativeUrl"})


def holder_name(source: Source, node: Node) -> str:
    """The property that an object is the value of, or is returned by."""
    pair = next((above for above in islice(source.ancestors(node), 5) if above.type == "pair"), None)
    is_returned = pair is not None and source.parent(node) != pair and source.parent(node).type != "array"
    return source.key(pair.child_by_field_name("key")) if pair and is_returned else ""


def is_awaited(source: Source, call: Node) -> bool:
    above = source.parent(call)
    if above.type == "member_expression":
        return source.text(above.child_by_field_name("property")) in _USES_AN_ANSWER
    return above.type in ("await_expression", "yield_expression")


def name_node_of(source: Source, function: Node) -> Node | None:
    """The name under which a function is declared, assigned or listed."""
    if function.type != "function_expression" and (name := function.child_by_field_name("name")):
        return name
    above = source.parent(function)
    names = (above.child_by_field_name(field) for field in ("name", "key", "left", "property"))
    name = next(filter(None, names), None)
    return name.child_by_field_name("property") or name if name and name != function else None


def descriptive_name(source: Source, node: Node) -> str:
    """The name of the function or property around the node, if it is neither minified nor that of an event handler."""
    holders = (above for above in (node, *source.ancestors(node)) if above.type in FUNCTIONS or above.type == "pair")
    for holder in islice(holders, 3):
        named = holder.child_by_field_name("key") if holder.type == "pair" else name_node_of(source, holder)
        name = source.key(named).lstrip("_#$")
        words = split_words(name)
        is_wordy = len(words) > 1 and len(name) > 5 and name.isidentifier() and len(name) < 60
        if is_wordy and _SAYS_NOTHING.isdisjoint(words):
            return name
    return ""
