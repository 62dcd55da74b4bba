"""A site's routes, each as a typed tool. A model reads a tool's description as advice, so the site's text is quoted."""

import json
import re
from collections.abc import Iterable, Mapping

import msgspec
from mcp import types

from trodden.mcp.calling import RESULT_CHARACTERS, Approve, Select
from trodden.mcp.tooling import Start, Tool, hints
from trodden.model.errors import BadInput
from trodden.model.jsonpath import Json
from trodden.replay.inputs import input_schema
from trodden.service.principals import Principal
from trodden.service.runs.attempts import SECONDS
from trodden.service.runs.orders import Order
from trodden.service.tools import tool_name
from trodden.sites.catalog import Located, capability_id

_ACTIONS = {"read": "Reads from", "write": "Changes data on", "sign_in": "Signs in to"}
_LONGEST_QUOTATION = 300
_LONGEST_NAME = 64
_NOT_IN_A_NAME = re.compile(r"[^\w.-]+", re.ASCII)
"""The models' APIs refuse a whole list of tools over one name that is longer, or has one of these."""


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
        order = {name: value for name in options if (value := arguments.get(name)) is not None} | {
            "capability": capability_id(located),
            "input": {names.get(name, name): value for name, value in arguments.items() if name not in options},
            "interactionMode": "unattended",  # This server has no tool to answer a question with.
            "maxCharacters": RESULT_CHARACTERS,
        }
        return Start(_checked(order), located, can_resume=False, seconds=SECONDS["server"])

    return Tool(definition, call)


def _checked(order: Json) -> Order:
    try:
        return msgspec.convert(order, Order)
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
    """`filter_name` for `filter[name]`. A name that will do is kept."""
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
