"""A list of an answer that is not its main one. `--select 'devices[]'` makes it the one to filter, count and judge."""

from collections.abc import Iterable
from dataclasses import replace

from trodden.engine.binding import Draft
from trodden.engine.jsonpath import EACH_ITEM, JsonPath
from trodden.engine.recipe import Pagination, Recipe
from trodden.model.route import Route
from trodden.model.schema import UNKNOWN, Schema


def is_main(recipe: Recipe, path: JsonPath) -> bool:
    return recipe.pagination is not None and recipe.pagination.rows == path


def selected_list(route: Route, recipe: Recipe, paths: Iterable[str]) -> JsonPath | None:
    """The other list that all the paths go into, if any. A field of the main list's rows comes first."""
    stems = {text.partition(EACH_ITEM)[0] if EACH_ITEM in text else None for text in paths}
    if len(stems) != 1 or (stem := stems.pop()) is None or route.success is None:
        return None
    path, schema = tuple(filter(None, stem.split("."))), route.success.schema
    main = recipe.pagination.rows if recipe.pagination else None
    if main is not None and (main == path or _holds_rows(_at(_at(schema, main).items or UNKNOWN, path))):
        return None
    is_on_the_page = route.kind == "page" and len(path) == 2 and path[0] == "records"
    return path if is_on_the_page or _holds_rows(_at(schema, path)) else None


def about(draft: Draft, path: JsonPath) -> Draft:
    """The draft as if that were its answer's list. The route's paging and totals say nothing of it."""
    return replace(draft, recipe=replace(draft.recipe, pagination=Pagination(rows=path)))


def _at(schema: Schema, path: JsonPath) -> Schema:
    for key in path:
        schema = schema.properties.get(key, UNKNOWN)
    return schema


def _holds_rows(schema: Schema) -> bool:
    return "array" in schema.types or schema.values is not None
