"""Which declaration a name means, and which assignments to it can reach a use."""

from collections.abc import Iterator
from dataclasses import dataclass

from tree_sitter import Node

from trodden.content.javascript import children
from trodden.indexer.scripts.javascript.source import FUNCTIONS, Source, contains

MAX_ASSIGNMENTS = 200

_BLOCKS = frozenset({"statement_block", "for_statement", "for_in_statement", "switch_body", "catch_clause"})
_SCOPES = _BLOCKS | FUNCTIONS
_HOLDS_STATEMENTS = _BLOCKS | {
    *("if_statement", "else_clause", "while_statement", "do_statement", "try_statement", "finally_clause"),
    *("switch_statement", "switch_case", "switch_default", "labeled_statement", "export_statement", "ERROR"),
}
_NAMED_DECLARATIONS = frozenset({"function_declaration", "generator_function_declaration", "class_declaration"})
_BRANCHING = frozenset({"if_statement", "ternary_expression", "binary_expression"})
_RUN_AS_A_WHOLE = FUNCTIONS | {"statement_block", "switch_case", "switch_default"}


@dataclass(eq=False, slots=True)
class Binding:
    name: Node
    scope: Node
    value: Node | None = None
    position: int | None = None
    """Set for a parameter of `scope`."""
    keys: tuple[str, ...] = ()
    """The way into the value or argument, where that is destructured."""
    default: Node | None = None
    rest: bool = False
    constant: bool = False
    imported: str = ""


type _Scope = dict[str, Binding]


class Scopes:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._visible: dict[int, tuple[_Scope, ...]] = {}
        self._assignments: dict[Binding, list[Node]] = {}

    def binding(self, identifier: Node) -> Binding | None:
        name = self._source.text(identifier)
        for scope in self._scopes_around(identifier):
            if found := scope.get(name):
                return found
        return None

    def _scopes_around(self, node: Node) -> tuple[_Scope, ...]:
        """The scopes that enclose the node, innermost first."""
        unknown = []
        scopes: tuple[_Scope, ...] = ()
        for above in self._source.ancestors(node):
            if above.id in self._visible:
                scopes = self._visible[above.id]
                break
            unknown.append(above)
        for above in reversed(unknown):
            if above.type in _SCOPES or above.id == self._source.root.id:
                scopes = ({self._source.text(each.name): each for each in self._bindings(above)}, *scopes)
            self._visible[above.id] = scopes
        return scopes

    def reaching(self, binding: Binding, use: Node) -> tuple[list[Node], bool]:
        """The assignments whose value the use may see, and whether it may see the declared value."""
        assignments = self.assignments(binding)
        self._source.spend(len(assignments))
        earlier = [each for each in assignments if each.end_byte <= use.start_byte]
        for index in reversed(range(len(earlier))):
            if contains(self._branch(earlier[index]), use):
                return earlier[index:], False
        if not assignments or self.is_local(binding, use):
            return earlier, True
        return [each for each in assignments if not contains(each, use)], True

    def is_local(self, binding: Binding, node: Node) -> bool:
        """Whether no other function lies between the node and the declaration."""
        function = self._source.enclosing(node, FUNCTIONS)
        return function is None or contains(function, binding.scope)

    def assignments(self, binding: Binding) -> list[Node]:
        if binding not in self._assignments:
            source = self._source
            places = () if binding.constant else source.assigned(source.text(binding.name), binding.scope)
            # A short name in a large scope is mostly other variables of the same name.
            names = map(
                source.at,
                places if len(places) <= (MAX_ASSIGNMENTS // 10 if binding.value else MAX_ASSIGNMENTS) else (),
            )
            self._assignments[binding] = [
                source.parent(name)
                for name in names
                if name.type == "identifier"
                and source.parent(name).type.endswith("assignment_expression")
                and self.binding(name) is binding
            ]
        return self._assignments[binding]

    def _branch(self, node: Node) -> Node:
        """The largest stretch of code that cannot run past the node without running it."""
        for above in self._source.ancestors(node):
            if above.type in _BRANCHING and node.id != children(above)[0].id:
                return node
            if above.type in _RUN_AS_A_WHOLE:
                return above
            node = above
        return node

    def _bindings(self, scope: Node) -> Iterator[Binding]:
        hoists = scope.type not in _BLOCKS
        if hoists and scope.type in FUNCTIONS:
            body = scope.child_by_field_name("body")
            pending = [(body, False)] if body else []
        else:
            pending = [(child, True) for child in reversed(scope.named_children)]
        while pending:
            node, direct = pending.pop()
            if node.type == ("variable_declaration" if hoists else "") or (
                direct and node.type == "lexical_declaration"
            ):
                yield from self._variables(node, scope)
            elif direct and node.type in _NAMED_DECLARATIONS and (name := node.child_by_field_name("name")):
                yield Binding(name, scope, node, constant=True)
            elif node.type == "import_statement":
                yield from self._imports(node, scope)
            elif node.type in ("export_statement", "switch_case", "switch_default", "ERROR"):
                pending += [(child, direct) for child in reversed(node.named_children)]
            elif hoists and node.type in _HOLDS_STATEMENTS:
                pending += [(child, False) for child in reversed(node.named_children)]
        yield from self._parameters(scope)

    def _parameters(self, scope: Node) -> Iterator[Binding]:
        single = scope.child_by_field_name("left" if scope.child_by_field_name("kind") else "parameter")
        for position, pattern in enumerate([single] if single else children(scope.child_by_field_name("parameters"))):
            for binding in self._pattern(pattern, scope):
                binding.position = position if scope.type in FUNCTIONS else None
                yield binding

    def _variables(self, declaration: Node, scope: Node) -> Iterator[Binding]:
        constant = self._source.data.startswith(b"const", declaration.start_byte)
        for declarator in declaration.named_children:
            if pattern := declarator.child_by_field_name("name"):
                for binding in self._pattern(pattern, scope):
                    binding.value, binding.constant = declarator.child_by_field_name("value"), constant
                    yield binding

    def _pattern(self, pattern: Node, scope: Node) -> Iterator[Binding]:
        pending: list[tuple[Node | None, tuple[str, ...], Node | None]] = [(pattern, (), None)]
        while pending:
            node, keys, default = pending.pop()
            if node is None or len(keys) > 4:
                continue
            field = node.child_by_field_name
            match node.type:
                case "identifier":
                    yield Binding(node, scope, keys=keys, default=default)
                case "shorthand_property_identifier_pattern":
                    yield Binding(node, scope, keys=(*keys, self._source.text(node)), default=default)
                case "rest_pattern":
                    yield from (Binding(name, scope, keys=keys, rest=node == pattern) for name in children(node))
                case "assignment_pattern" | "object_assignment_pattern":
                    pending.append((field("left"), keys, field("right")))
                case "pair_pattern":
                    pending.append((field("value"), (*keys, self._source.key(field("key"))), None))
                case "object_pattern":
                    pending += [(child, keys, None) for child in children(node)]
                case "array_pattern":
                    pending += [(child, (*keys, str(index)), None) for index, child in enumerate(children(node))]

    def _imports(self, statement: Node, scope: Node) -> Iterator[Binding]:
        module = self._source.key(statement.child_by_field_name("source")).rpartition("/")[2]
        for clause in (child for outer in statement.named_children for child in outer.named_children):
            if clause.type == "identifier":
                yield Binding(clause, scope, constant=True, imported=f"{module}#default")
            for inner in children(clause):
                if inner.type == "identifier":
                    yield Binding(inner, scope, constant=True, imported=f"{module}#")
                elif names := children(inner):
                    yield Binding(names[-1], scope, constant=True, imported=f"{module}#{self._source.key(names[0])}")
