"""GraphQL documents, in which a page may have written its user's values inline."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import graphql
from graphql.language import ast

from trodden.model.route import Param
from trodden.model.schema import INTEGER, STRING, Schema
from trodden.model.words import split_words
from trodden.sharing.screening.names import is_in_code_style, parsed_document
from trodden.sharing.screening.screen import Screen

_LARGEST_PAGE_SIZE = 1000
_PAGE_SIZES = frozenset({"first", "last", "limit", "size", "count", "page", "depth", "take", "top"})
_SCHEMAS = {"ID": STRING, "String": STRING, "Int": INTEGER, "Float": Schema(types=frozenset({"number"}))}

type _Literal = ast.StringValueNode | ast.IntValueNode | ast.FloatValueNode
type _Described = ast.OperationDefinitionNode | ast.FragmentDefinitionNode


@dataclass
class SharedDocument:
    text: str = ""
    lifted: list[Param] = field(default_factory=list)
    """The variables that took the place of inline values."""


def shared_document(text: str, screen: Screen, *, from_script: bool) -> SharedDocument | None:
    """The document without comments or inline values. None if it cannot be read, or an alias may be the user's."""
    tree = parsed_document(text)
    if tree is None:
        return None

    def is_constant(literal: _Literal, argument: str) -> bool:
        if isinstance(literal, ast.StringValueNode):
            # A server may write its user's values into an inline script, whose words are not the site's.
            is_the_sites = screen.is_sites_word(literal.value) or (from_script and screen.may_share(literal.value))
            return not literal.value or (is_the_sites and not screen.hits_name(literal.value))
        is_a_size = from_script or not _PAGE_SIZES.isdisjoint(split_words(argument))
        return is_a_size and float(literal.value) <= _LARGEST_PAGE_SIZE

    lifter = _Lifter(text, is_constant)
    tree = graphql.visit(tree, lifter)
    if not all(screen.may_share(alias) or is_in_code_style(alias, screen) for alias in lifter.aliases):
        return None
    definitions = tuple(_declaring(definition, lifter.variables) for definition in tree.definitions)
    return SharedDocument(
        graphql.print_ast(ast.DocumentNode(definitions=definitions)),
        [
            Param(place="body", name=name, schema=_SCHEMAS[kind], required=True)
            for name, kind in lifter.variables.items()
        ],
    )


class _Lifter(graphql.Visitor):
    """Turns `user(login: "ann")` into `user(login: $login)`."""

    def __init__(self, text: str, is_constant: Callable[[_Literal, str], bool]) -> None:
        super().__init__()
        self._text, self._is_constant = text, is_constant
        self._argument = "value"
        self.variables: dict[str, str] = {}
        self.aliases: list[str] = []

    def enter_field(self, node: ast.FieldNode, *_: Any) -> None:
        if node.alias:
            self.aliases.append(node.alias.value)

    def enter_argument(self, node: ast.ArgumentNode | ast.ObjectFieldNode, *_: Any) -> None:
        self._argument = node.name.value

    enter_object_field = enter_argument

    def enter_operation_definition(self, node: _Described, *_: Any) -> _Described:
        return replace(node, description=None)

    enter_fragment_definition = enter_operation_definition

    def enter_variable_definition(self, node: ast.VariableDefinitionNode, *_: Any) -> ast.VariableDefinitionNode:
        """Drop a default that is the user's value, since a default cannot become a variable."""
        self._argument, default = node.variable.name.value, node.default_value
        if isinstance(default, ast.StringValueNode | ast.IntValueNode | ast.FloatValueNode):
            keeps = self._is_constant(default, self._argument)
        else:
            keeps = isinstance(default, ast.BooleanValueNode | ast.EnumValueNode)
        return replace(node, default_value=default if keeps else None, directives=(), description=None)

    def leave_string_value(self, node: _Literal, *_: Any) -> ast.VariableNode | None:
        if self._is_constant(node, self._argument):
            return None
        name = self._argument
        while name in self.variables or f"${name}" in self._text:
            name += "_"
        self.variables[name] = _type_of(node, self._argument)
        return ast.VariableNode(name=ast.NameNode(value=name))

    leave_int_value = leave_float_value = leave_string_value


def _type_of(literal: _Literal, argument: str) -> str:
    """Guess a literal's GraphQL type, which the document does not state."""
    if split_words(argument)[-1:] in (["id"], ["ids"]):
        return "ID"
    return {ast.IntValueNode: "Int", ast.FloatValueNode: "Float"}.get(type(literal), "String")


def _declaring(definition: ast.DefinitionNode, variables: dict[str, str]) -> ast.DefinitionNode:
    if not isinstance(definition, ast.OperationDefinitionNode):
        return definition
    added = (
        ast.VariableDefinitionNode(
            variable=ast.VariableNode(name=ast.NameNode(value=name)), type=graphql.parse_type(f"{kind}!")
        )
        for name, kind in variables.items()
    )
    return replace(definition, variable_definitions=(*(definition.variable_definitions or ()), *added))
