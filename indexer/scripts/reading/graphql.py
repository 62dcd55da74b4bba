"""GraphQL operations and fragments, from text or from the syntax trees that build tools put in its place."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import fields
from typing import Any

from graphql import REMOVE, GraphQLError, Visitor, parse, print_ast, strip_ignored_characters, visit
from graphql.language import ast
from graphql.pyutils import snake_to_camel
from tree_sitter import Node

from trodden.content.javascript import children
from trodden.engine.exact import parse_exactly
from trodden.engine.jsonpath import Json
from trodden.indexer.scripts.javascript.evaluator import Evaluator
from trodden.indexer.scripts.javascript.source import CALLS, callee_of, size
from trodden.indexer.scripts.javascript.values import UNKNOWN, Hole, Text, only, separated
from trodden.model.scripts import Definition, Field

MAX_TOKENS = 20_000
MAX_NESTING = 120
MAX_TREE_BYTES = 500_000

_STRINGS = frozenset({"string", "template_string"})
_CLIENT_DIRECTIVES = frozenset({"connection", "nonreactive", "unmask", "export"})
_UNKNOWN_SELECTION = " ...__unknown "
"""Stands for a computed selection. No script has that fragment, so the operation will count as incomplete."""


def definitions_at(js: Evaluator, positions: Iterator[int]) -> Iterator[tuple[bool, Definition]]:
    """The definitions at those positions, each with whether it is a fragment."""
    end = 0
    for position in positions:
        found: list[ast.Node] = []
        # Deep nesting and odd trees fail inside graphql-core, in any of these ways.
        with js.source.attempt(), suppress(GraphQLError, RecursionError, TypeError, ValueError, AttributeError):
            if position >= end:
                node = _whole_expression(js, js.source.at(position))
                end = node.end_byte if node.type in _STRINGS | {"object", "array"} else end
                found = list(_documents(js, node))
                yield from [each for document in found for each in _definitions(document)]


def _whole_expression(js: Evaluator, node: Node) -> Node:
    """The string with all that is joined to it, or the object whose `kind` this is."""
    for above in js.source.ancestors(node):
        is_concat = above.type in CALLS and js.name_of(callee_of(above)) == "concat"
        if above.type == "object" and js.source.key(node.child_by_field_name("key")) == "kind":
            return above
        if (
            above.type in _STRINGS
            or is_concat
            or above.type in ("binary_expression", "array")
            or js.name_of(above) == "concat"
            or (above.type == "pair" and js.source.key(above.child_by_field_name("key")) == "kind")
        ):
            node = above
        else:
            break
    return node


def _documents(js: Evaluator, node: Node) -> Iterator[ast.Node]:
    js.source.spend(min(size(node), MAX_TREE_BYTES) // 200)
    if node.type == "object":
        yield _syntax_tree(_data(js, node, MAX_NESTING))
        return
    # A tagged template compiles to the list of the strings between its substitutions.
    values = separated(js.each(children(node), js.top), UNKNOWN) if node.type == "array" else js.of(node)
    for text in only(Text, values)[:1]:
        if text.known.startswith('{"'):
            yield _syntax_tree(parse_exactly(text.known))
        else:
            yield parse(_spelled(text), no_location=True, max_tokens=MAX_TOKENS)


def _spelled(text: Text) -> str:
    """A document's text. A hole between definitions is a fragment, which is found by its name elsewhere."""
    spelled = ""
    for piece in text.parts:
        is_inside = spelled.count("{") > spelled.count("}")
        spelled += (_UNKNOWN_SELECTION if is_inside else "\n") if isinstance(piece, Hole) else piece
    return spelled


def _data(js: Evaluator, node: Node, depth: int) -> Json:
    if depth == 0 or size(node) > MAX_TREE_BYTES:
        raise ValueError("too large")
    match node.type:
        case "object":
            pairs = (children(pair) for pair in children(node) if pair.type == "pair")
            return {js.source.key(key): _data(js, value, depth - 1) for key, value in pairs}
        case "array":
            # A spread brings in fragments, which are found where they are defined.
            return [_data(js, item, depth - 1) for item in children(node) if item.type != "spread_element"]
        case "string" | "template_string":
            return only(Text, js.of(node))[0].known if "\\" in js.source.text(node) else js.source.text(node)[1:-1]
        case "call_expression" if js.name_of(callee_of(node)) == "concat":
            return _data(js, children(callee_of(node))[0], depth - 1)
    return {"!0": True, "true": True, "!1": False, "false": False}.get(js.source.text(node))


def _syntax_tree(data: Json) -> Any:
    if isinstance(data, list):
        return tuple(map(_syntax_tree, data))
    if not isinstance(data, dict):
        return data
    kind = getattr(ast, f"{data.get('kind')}Node")
    given = {
        field.name: data.get(snake_to_camel(field.name, upper=False)) for field in fields(kind) if field.name != "loc"
    }
    if "operation" in given:
        given["operation"] = ast.OperationType(given["operation"])
    return kind(**{name: _syntax_tree(value) for name, value in given.items() if value is not None})


class _ForTheServer(Visitor):
    """Takes out what Apollo answers or acts on by itself, and never sends."""

    def enter_field(self, node: ast.FieldNode, *_: object) -> object:
        return REMOVE if any(directive.name.value == "client" for directive in node.directives or ()) else None

    def enter_directive(self, node: ast.DirectiveNode, *_: object) -> object:
        return REMOVE if node.name.value in _CLIENT_DIRECTIVES else None


def _definitions(document: ast.Node) -> Iterator[tuple[bool, Definition]]:
    for node in document.definitions if isinstance(document, ast.DocumentNode) else [document]:
        is_fragment = isinstance(node, ast.FragmentDefinitionNode)
        if not isinstance(node, ast.ExecutableDefinitionNode) or node.name is None:
            continue
        text = print_ast(node)
        if "@" in text:
            text = print_ast(visit(node, _ForTheServer()))
            parse(text)  # Nothing may be left of an operation that only the client answers.
        text = strip_ignored_characters(text)
        variables = tuple(
            Field(
                "body", each.variable.name.value, print_ast(each.type).removesuffix("!" if each.default_value else "")
            )
            for each in node.variable_definitions or ()
        )
        if not text.startswith("subscription"):
            spreads = sorted(set(re.findall(r"\.\.\.\s?(?!on\b)(\w+)", text)))
            yield is_fragment, Definition(node.name.value, text, tuple(spreads), variables)
