"""What a caller gives a route, as opposed to what is filled in for them."""

from typing import NamedTuple

from graphql import GraphQLError, NonNullTypeNode, OperationDefinitionNode, parse

from trodden.exports.access import Access
from trodden.model.route import Param, Route, Slot
from trodden.model.schema import STRING, Schema
from trodden.model.templates import parameter_names


class Input(NamedTuple):
    slot: Slot
    schema: Schema
    required: bool


def inputs_of(route: Route, access: Access) -> list[Input]:
    """Those of the path come first, in its order. A header that never varied is no input."""
    schemas = {Slot(param.place, param.name): param.schema for param in route.params}
    in_path = [Slot("path", name) for name in dict.fromkeys(parameter_names(route.path))]
    inputs = {slot: Input(slot, schemas.get(slot, STRING), required=True) for slot in in_path}
    filled, mandatory = {need.slot for need in access.needs(route)}, _mandatory_variables(route.document)
    for param in route.params:
        slot = Slot(param.place, param.name)
        if slot not in filled and not (param.place == "header" and param.default is not None):
            inputs.setdefault(slot, Input(slot, param.schema, _is_required(route, param, mandatory)))
    for secret in access.typed(route):
        if not secret.slot.inner:
            inputs.setdefault(secret.slot, Input(secret.slot, STRING, required=False))
    return list(inputs.values())


def _is_required(route: Route, param: Param, mandatory: set[str]) -> bool:
    """That every recorded read had a filter or a page size does not mean that the site insists on it."""
    if param.place != "body" or param.default is not None:
        return False
    return param.name in mandatory if route.document else param.required and route.role == "write"


def _mandatory_variables(document: str) -> set[str]:
    try:
        definitions = parse(document).definitions
    except (GraphQLError, RecursionError):
        return set()
    return {
        variable.variable.name.value
        for operation in definitions
        if isinstance(operation, OperationDefinitionNode)
        for variable in operation.variable_definitions or ()
        if isinstance(variable.type, NonNullTypeNode) and variable.default_value is None
    }
