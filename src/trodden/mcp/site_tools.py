"""A site's routes, each as a typed tool. A model reads a tool's description as advice, so the site's text is quoted."""

import json
import re
from collections.abc import Iterable, Mapping

import msgspec
from mcp import types

from trodden.content.intents import read_intent
from trodden.engine.jsonpath import Json
from trodden.mcp.call_tools import RESULT_CHARACTERS, Approve, Select
from trodden.mcp.search_tools import Intent
from trodden.mcp.tools import Reply, Start, Tool, hints, tool
from trodden.model.errors import BadInput
from trodden.ranking.index import RouteIndex
from trodden.replay.inputs import input_schema
from trodden.service.principals import Principal
from trodden.service.runs.attempts import SECONDS
from trodden.service.runs.requests import RunRequest
from trodden.service.tools import callable_routes, find_tool, tool_name
from trodden.sites.catalog import Located, capability_id
from trodden.store.sites import StoredSite

LIST_CHARACTERS = 12_000
"""An agent pays for a server's whole list of tools at every turn."""

_FOUND = 5
_ACTIONS = {"read": "Reads from", "write": "Changes data on", "sign_in": "Signs in to"}
_LONGEST_QUOTATION = 300
_LONGEST_NAME = 64
_NOT_IN_A_NAME = re.compile(r"[^\w.-]+", re.ASCII)
"""The models' APIs refuse a whole list of tools over one name that is longer, or has one of these."""


def listed_tools(site: StoredSite) -> list[types.Tool]:
    """All of the site's tools, if they fit. Otherwise the most used, and two that find and call the others."""
    routes = sorted(callable_routes(site), key=lambda route: (not route.seen, route.role != "read", -route.seen))
    tools = [tool_for(Located(site, route)).definition for route in routes[: LIST_CHARACTERS // 100]]
    if len(tools) == len(routes) and sum(map(_size, tools)) < LIST_CHARACTERS:
        return tools
    listed = [each.definition for each in _ways_to_the_rest(site)]
    room = LIST_CHARACTERS - sum(map(_size, listed))
    for each in tools:
        if (size := _size(each)) < room:
            listed.append(each)
            room -= size
    return listed


def site_tool(site: StoredSite, name: str) -> Tool:
    """Any of the site's tools, listed or not."""
    ours = {each.definition.name: each for each in _ways_to_the_rest(site)} if name.startswith("trodden_") else {}
    return ours.get(name) or tool_for(find_tool(site, name))


def _ways_to_the_rest(site: StoredSite) -> tuple[Tool, Tool]:
    @tool(hints(read_only=True))
    def trodden_find_tools(_: Principal, intent: Intent) -> dict[str, Json]:
        """The site has more tools than are listed. Find those that fit an intent, best first, each with its inputs."""
        matches = RouteIndex(callable_routes(site)).rank(read_intent(intent), limit=_FOUND)
        return {"tools": [_as_json(tool_for(Located(site, each.route)).definition) for each in matches]}

    @tool(hints(destructive=True, open_world=True))
    def trodden_call_tool(principal: Principal, name: str, arguments: dict[str, Json] = {}) -> Reply:  # noqa: B006
        """Call a tool that `trodden_find_tools` gave. One that changes data needs `approve` among its arguments."""
        return tool_for(find_tool(site, name)).call(principal, arguments)

    return trodden_find_tools, trodden_call_tool


def _as_json(definition: types.Tool) -> dict[str, Json]:
    return definition.model_dump(mode="json", by_alias=True, exclude_none=True)


def _size(definition: types.Tool) -> int:
    return len(json.dumps(_as_json(definition))) + len(", ")


def tool_for(located: Located) -> Tool:
    route = located.route
    is_write = route.role == "write"
    options = {"select": Select, "approve": Approve} if is_write else {"select": Select}
    schema = input_schema(located.site.map, route)
    aliases = _aliases(schema["properties"], taken=options)
    definition = types.Tool(
        name=_name(located),
        description=_description(located),
        input_schema={
            "type": "object",
            "properties": {aliases[name]: each for name, each in schema["properties"].items()}
            | {name: msgspec.json.schema(kind) for name, kind in options.items()},
            "required": [aliases[name] for name in schema["required"]],
        },
        annotations=hints(
            read_only=route.only_reads, destructive=not route.only_reads and route.role != "sign_in", open_world=True
        ),
    )

    def call(_: Principal, arguments: Mapping[str, Json]) -> Start:
        names = {alias: name for name, alias in aliases.items()}
        request = {name: value for name in options if (value := arguments.get(name)) is not None} | {
            "capability": capability_id(located),
            "input": {names.get(name, name): value for name, value in arguments.items() if name not in options},
            "interactionMode": "unattended",  # This server has no tool to answer a question with.
            "maxCharacters": RESULT_CHARACTERS,
        }
        return Start(_checked(request), located, can_resume=False, seconds=SECONDS["server"])

    return Tool(definition, call)


def _checked(request: Json) -> RunRequest:
    try:
        return msgspec.convert(request, RunRequest)
    except msgspec.ValidationError as error:
        raise BadInput(f"{error}.") from None


def _name(located: Located) -> str:
    site, route = located
    whole = ("my__" if site.source == "learned" else "") + tool_name(site, route.name)
    return next(name for name in (whole, route.name, route.id) if _is_plain(name))


def _description(located: Located) -> str:
    route = located.route
    action = f"{_ACTIONS[route.role]} {route.site}."
    doubt = "" if route.seen else " It has never been seen to work."
    said = "".join(letter if letter.isprintable() else " " for letter in route.description[:_LONGEST_QUOTATION])
    return f"{action}{doubt} In words taken from the site: {json.dumps(said, ensure_ascii=False)}"


def _aliases(names: Iterable[str], taken: Iterable[str]) -> dict[str, str]:
    """Give each input a name that models' APIs accept, such as `filter_name` for `filter[name]`."""
    aliases = {name: name for name in names if _is_plain(name) and name not in taken}
    used = {*aliases, *taken}
    for name in (name for name in names if name not in aliases):
        alias = stem = _NOT_IN_A_NAME.sub("_", name).strip("_")[: _LONGEST_NAME - 8] or "input"
        if alias in used:
            alias = next(each for number in range(2, len(used) + 2) if (each := f"{stem}_{number}") not in used)
        aliases[name] = alias
        used.add(alias)
    return aliases


def _is_plain(name: str) -> bool:
    return 0 < len(name) <= _LONGEST_NAME and not _NOT_IN_A_NAME.search(name)
