"""Evaluating expressions: literals, operators and variables here, and properties and calls in their own modules."""

from collections.abc import Iterator
from dataclasses import replace

from tree_sitter import Node

from trodden.content.javascript import children, unescape
from trodden.indexer.scripts.javascript import calls, objects
from trodden.indexer.scripts.javascript.modules import exports_of
from trodden.indexer.scripts.javascript.scopes import Binding, Scopes
from trodden.indexer.scripts.javascript.source import CALLS, CLASSES, FUNCTIONS, Source, part, unwrapped
from trodden.indexer.scripts.javascript.values import (
    UNKNOWN,
    Frame,
    Function,
    Hole,
    Instance,
    Items,
    Record,
    Text,
    Values,
    concatenated,
    constant,
    either,
    is_blank,
    literal,
    only,
)

MAX_DEPTH = 40
MAX_ITEMS = 32
_MINIFIED_LENGTH = 3


class Evaluator:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.scopes = Scopes(source)
        self.exports = exports_of(source)
        self.top = Frame()
        self.members: dict[int, list[objects.Member]] = {}
        """Of each object literal that was met. webpack's table of chunks is evaluated once for each chunk."""
        self._depth = 0

    def of(self, node: Node, frame: Frame | None = None) -> Values:
        frame = frame or self.top
        self.source.spend()
        if node.id in frame.memo:
            return frame.memo[node.id]
        if self._depth >= MAX_DEPTH:
            return UNKNOWN
        frame.memo[node.id] = UNKNOWN  # What a value that depends on itself sees.
        self._depth += 1
        try:
            values = self._evaluate(node, frame)
        finally:
            self._depth -= 1
            del frame.memo[node.id]
        frame.memo[node.id] = values
        return values

    def each(self, nodes: list[Node], frame: Frame) -> tuple[Values, ...]:
        """Arguments or items, with spread lists in place."""
        found: list[Values] = []
        for node in nodes[:MAX_ITEMS]:
            values = self.of(node, frame)
            spread = only(Items, values) if node.type == "spread_element" else []
            found += spread[0].values if spread else [values]
        return tuple(found[:MAX_ITEMS])

    def field(self, record: Record, *keys: str) -> Values:
        """The first of those fields that the record has."""
        return next((self.of(*record.fields[key]) for key in keys if key in record.fields), ())

    def truth(self, condition: Node, frame: Frame) -> bool | None:
        """Whether it is true, known only for a known call's arguments: elsewhere a constant may be a starting value."""
        condition = unwrapped(condition)
        if frame.function is None:
            return None
        if condition.type == "identifier":
            values = self.of(condition, frame)
            return None if values else False
        if self.source.text(condition) == "arguments.length":
            return bool(frame.arguments)
        operator = self.source.text(condition.child_by_field_name("operator"))
        if operator in ("==", "===", "!=", "!=="):
            left, right = (constant(self.of(part(condition, side), frame)) for side in ("left", "right"))
            return None if left is None or right is None else (left == right) == (operator[0] == "=")
        return None

    def name_of(self, node: Node) -> str:
        """The last name in `a.b.c`."""
        name = node.child_by_field_name("property") if node.type == "member_expression" else node
        return self.source.text(name) if name and name.type.endswith("identifier") else ""

    def reference(self, node: Node, frame: Frame) -> str:
        """What tells this function or object from others, also in other scripts where that can be."""
        for value in self.of(node, frame):
            if isinstance(value, Hole) and value.reference:
                return value.reference
            if isinstance(value, Function | Instance | Record):
                return self.source.reference(value.node)
        binding = self.scopes.binding(node) if node.type == "identifier" else None
        return self.source.reference(binding.name) if binding and binding.position is None else ""

    def _evaluate(self, node: Node, frame: Frame) -> Values:
        match node.type:
            case "string":
                return literal(self.source.key(node))
            case "number":
                return literal(self.source.text(node), "number")
            case "true" | "false":
                return literal(node.type, "boolean")
            case "null" | "undefined":
                return ()
            case "template_string":
                return concatenated(self._template_pieces(node, frame))
            case "identifier" | "shorthand_property_identifier":
                return self._variable(node, frame)
            case "binary_expression":
                return self._binary(node, frame)
            case "unary_expression":
                return self._unary(node)
            case "ternary_expression":
                truth = self.truth(part(node, "condition"), frame)
                sides = [
                    side for side, when in (("consequence", True), ("alternative", False)) if truth in (when, None)
                ]
                return either(self.of(part(node, side), frame) for side in sides)
            case "parenthesized_expression" | "sequence_expression" | "spread_element" if children(node):
                return self.of(children(node)[-1], frame)
            case "await_expression" | "yield_expression" if children(node):
                return self.of(children(node)[-1], frame)
            case "assignment_expression":
                return self.of(part(node, "right"), frame)
            case "augmented_assignment_expression" if self.source.text(part(node, "operator")) == "+=":
                return concatenated(self.of(part(node, side), frame) for side in ("left", "right"))
            case "array":
                return (Items(self.each(children(node), frame)),)
            case "object":
                return (objects.record(self, node, frame),)
            case "this" | "super":
                return objects.this(self, node, frame)
            case "member_expression" | "subscript_expression":
                return objects.access(self, node, frame)
            case kind if kind in CALLS:
                return calls.result(self, node, frame)
            case kind if kind in FUNCTIONS:
                return (Function(node, frame),)
            case kind if kind in CLASSES:
                return (Instance(node, frame),)
        return UNKNOWN

    def _template_pieces(self, node: Node, frame: Frame) -> Iterator[Values]:
        start = node.start_byte + 1
        for child in node.named_children:
            if child.type == "template_substitution":
                yield self._between(start, child.start_byte)
                yield either(self.of(inner, frame) for inner in children(child))
                start = child.end_byte
        yield self._between(start, node.end_byte - 1)

    def _between(self, start: int, end: int) -> Values:
        self.source.spend((end - start) // 1000)
        return literal(unescape(self.source.data[start:end].decode(errors="replace")))

    def _unary(self, node: Node) -> Values:
        if self.source.data.startswith(b"void", node.start_byte):
            return ()
        spelled = {b"!0": "true", b"!1": "false"}.get(self.source.data[node.start_byte : node.end_byte])
        return literal(spelled, "boolean") if spelled else UNKNOWN

    def _binary(self, node: Node, frame: Frame) -> Values:
        operator = self.source.text(part(node, "operator"))
        if operator == "&&":
            return self.of(part(node, "right"), frame)
        if operator in ("||", "??"):
            left = tuple(value for value in self.of(part(node, "left"), frame) if value != Text(()))
            if left and not only(Hole, left):
                return left
            return either(
                [left, tuple(value for value in self.of(part(node, "right"), frame) if not (left and is_blank(value)))]
            )
        if operator != "+":
            return UNKNOWN
        terms = []
        while node.type == "binary_expression" and self.source.text(part(node, "operator")) == "+":
            self.source.spend()
            terms.append(part(node, "right"))
            node = part(node, "left")
        pieces = [self.of(term, frame) for term in (node, *reversed(terms))]
        is_sum = not any(text.type == "string" for piece in pieces for text in only(Text, piece))
        return UNKNOWN if is_sum and any(only(Text, piece) for piece in pieces) else concatenated(pieces)

    def _variable(self, node: Node, frame: Frame) -> Values:
        name = self.source.text(node)
        binding = self.scopes.binding(node)
        if name == "arguments" and frame.function:
            return (Items(frame.arguments),)
        if binding is None or binding.imported:
            return (Hole(name if len(name) > _MINIFIED_LENGTH else "", binding.imported if binding else name),)
        if binding.position is None and binding.scope.id == self.source.root.id:
            frame = self.top
        assignments, sees_declared = self.scopes.reaching(binding, node)
        declared = self._declared(binding, frame) if sees_declared else ()
        if not all(self.scopes.is_local(binding, each) for each in assignments):
            declared = tuple(value for value in declared if not is_blank(value))
        values = either([declared, *(self.of(each, frame) for each in assignments)])
        if (
            not binding.constant
            and values
            and all(isinstance(value, Text) and value.type == "number" for value in values)
        ):
            values = values if binding.position is not None else UNKNOWN  # A counter.
        if len(name) > _MINIFIED_LENGTH or name == "id":
            values = tuple(
                replace(value, name=name) if isinstance(value, Hole) and not value.name else value for value in values
            )
        return tuple(objects.with_added_fields(self, value, binding, frame) for value in values)

    def _declared(self, binding: Binding, frame: Frame) -> Values:
        if binding.position is not None:
            values = self._argument(binding, binding.position, frame)
        elif binding.value is not None:
            values = self.of(binding.value, frame)
        else:
            return () if self.scopes.assignments(binding) else UNKNOWN
        for key in binding.keys:
            values = either(objects.member(self, value, key) for value in values)
        if binding.default is None:
            return values
        # The default of an unknown argument is one more alternative, but only where it can be a URL or a method.
        default = self.of(binding.default, frame)
        return (
            either([values, tuple(text for text in only(Text, default) if "/" in text.known or text.known.isupper())])
            if values
            else default
        )

    def _argument(self, binding: Binding, position: int, frame: Frame | None) -> Values:
        while frame and frame.function != binding.scope:
            frame = frame.outer
        if frame is None:
            return (Hole(owner=binding.scope),)
        if binding.rest:
            return (Items(frame.arguments[position:]),)
        return frame.arguments[position] if position < len(frame.arguments) else ()
