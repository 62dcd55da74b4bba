"""All that may be shown of a route: its structure and evidence, without the values that were recorded."""

from collections.abc import Iterable
from dataclasses import replace

import msgspec

from trodden.engine.jsonpath import Json, spell
from trodden.engine.recipe import Producer, Recipe
from trodden.graph.plans import plan_for
from trodden.model.edges import Edge
from trodden.model.schema import json_schema
from trodden.sites.catalog import Located, capability_id, summarize


def route_details(located: Located) -> dict[str, Json]:
    route = located.route
    return msgspec.structs.asdict(summarize(route)) | {
        "capability": capability_id(located),
        "provenance": route.provenance,
        "proven": route.proven,
        "disabled": route.disabled,
        "withdrawn": route.withdrawn,
        "encoding": route.encoding,
        "params": [
            {
                "name": param.name,
                "place": param.place,
                "required": param.required,
                "has_default": param.default is not None,
                "schema": json_schema(param.schema),
            }
            for param in route.params
        ],
        "credentials": [{"slot": each.slot, "kind": each.kind, "pointer": each.pointer} for each in route.credentials],
        "answers": {
            str(status): {"media_type": answer.media_type, "schema": json_schema(answer.schema)}
            for status, answer in sorted(route.answers.items())
        },
        "evidence": route.reasons,
        "edges": edge_details(edges_of(located)),
        "plan": plan_for(located.site.map.recipes, route.id),
        "recipe": recipe_details(located.site.map.recipes[route.id]),
    }


def recipe_details(recipe: Recipe) -> dict[str, Json]:
    """A recipe without the values that were recorded."""

    def routes(producers: Iterable[Producer]) -> list[str]:
        return list(dict.fromkeys(each.route for each in producers))

    return {
        "inputs": [
            {
                "name": each.name,
                "slot": each.slot,
                "source": each.source,
                "from": routes(each.producers),
                "listed_by": routes(each.lists),
            }
            for each in recipe.inputs
        ],
        "forms": routes(recipe.forms),
        "logins": recipe.logins,
        "pagination": recipe.pagination and replace(recipe.pagination, continues_at=None),
        "selectors": recipe.wrapper and msgspec.to_builtins(recipe.wrapper),
        "success": {
            "statuses": recipe.success.statuses,
            "media_type": recipe.success.media_type,
            "status_fields": [spell(path) for path, _ in recipe.success.marks],
            "redirects": len(recipe.success.redirects),
        },
    }


def edges_of(located: Located) -> list[Edge]:
    return [edge for edge in located.site.map.graph.edges if located.route.id in (edge.producer, edge.consumer)]


def edge_details(edges: Iterable[Edge]) -> list[dict[str, Json]]:
    """The edges as they are shown. Each has its `bindings`, also where there are none."""
    return [msgspec.to_builtins(edge) | {"bindings": edge.bindings} for edge in edges]
