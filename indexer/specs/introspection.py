"""A GraphQL schema as routes: one operation for each field of its query and mutation types."""

from typing import cast
from urllib.parse import urlsplit

from graphql import (
    GraphQLError,
    GraphQLField,
    GraphQLInterfaceType,
    GraphQLObjectType,
    GraphQLOutputType,
    IntrospectionQuery,
    build_client_schema,
    get_named_type,
    is_leaf_type,
    is_required_argument,
)
from msgspec.structs import replace

from trodden.engine.jsonpath import Json
from trodden.indexer.scripts.linking.operations import variable_param
from trodden.model.declared import Declared
from trodden.model.urls import origin_of

_DEPTH = 3
"""Enough for `orders { edges { node { id } } }`."""
_MOST_FIELDS = 40
_MOST_NESTED = 3


def declared_by_introspection(url: str, data: Json) -> list[Declared]:
    try:
        schema = build_client_schema(cast(IntrospectionQuery, data))
        roots = {"query": schema.query_type, "mutation": schema.mutation_type}
        fields = {kind: root.fields for kind, root in roots.items() if root}
        return [_declared(url, kind, name, field) for kind in fields for name, field in fields[kind].items()]
    except (GraphQLError, TypeError, KeyError, AttributeError, RecursionError):  # It is a partial or a broken one.
        return []


def _declared(url: str, kind: str, name: str, field: GraphQLField) -> Declared:
    variables = ", ".join(f"${key}: {argument.type}" for key, argument in field.args.items())
    arguments = ", ".join(f"{key}: ${key}" for key in field.args)
    head, call = (f"{name}({each})" if each else name for each in (variables, arguments))
    return Declared(
        provenance="spec",
        method="POST",
        origin=origin_of(url),
        path=urlsplit(url).path or "/",
        operation=name,
        document=f"{kind} {head} {{ {call}{_selection(field.type, _DEPTH)} }}",
        params=tuple(
            replace(variable_param(key, str(argument.type)), required=is_required_argument(argument))
            for key, argument in field.args.items()
        ),
        encoding="graphql",
        name=name,
    )


def _selection(output: GraphQLOutputType, depth: int) -> str:
    """An object's own values. Only a wrapper, which has no id, is opened further."""
    named = get_named_type(output)
    if is_leaf_type(named):
        return ""
    fields = named.fields if isinstance(named, GraphQLObjectType | GraphQLInterfaceType) else {}
    free = {key: each.type for key, each in fields.items() if not any(map(is_required_argument, each.args.values()))}
    leaves = [key for key, child in free.items() if is_leaf_type(get_named_type(child))]
    nested = [key for key in free if key not in leaves] if depth > 1 and "id" not in leaves else []
    chosen = [*leaves[:_MOST_FIELDS], *(key + _selection(free[key], depth - 1) for key in nested[:_MOST_NESTED])]
    return f" {{ {' '.join(chosen or ['__typename'])} }}"
