"""What the caller of an exported route gives it, as opposed to what is filled in for them."""

from typing import NamedTuple

from graphql import GraphQLError, NonNullTypeNode, OperationDefinitionNode, parse

from trodden.engine.jsonpath import JsonPath
from trodden.engine.recipe import Input, Recipe
from trodden.engine.templates import parameter_names
from trodden.model.route import Route
from trodden.model.schema import Schema
from trodden.model.site import SiteMap
from trodden.replay.inputs import offered_inputs, schema_at


class Argument(NamedTuple):
    input: Input
    schema: Schema
    required: bool


def arguments_of(route: Route, recipe: Recipe) -> list[Argument]:
    """The route's arguments, those of the path first and in its order."""
    order: dict[JsonPath, int] = {("path", name): number for number, name in enumerate(parameter_names(route.path))}
    offered, mandatory = offered_inputs(route, recipe), _mandatory_variables(route.document)

    def is_required(each: Input) -> bool:
        # That every recorded read had a filter does not mean that the site insists on it.
        is_asked_for = each.source == "caller" and (route.role == "write" or each.slot[1] in mandatory)
        return each.slot in order or is_asked_for

    in_order = sorted(offered, key=lambda each: order.get(each.slot, len(order)))
    return [Argument(each, schema_at(route, each.slot), is_required(each)) for each in in_order]


def password_login(site: SiteMap) -> Recipe | None:
    """The sign-in with a password that most routes lead back to."""
    logins = [site.recipes[id_] for recipe in site.recipes.values() for id_ in recipe.logins]
    return max((each for each in logins if each.secrets("password")), key=logins.count, default=None)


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
