"""Tools from plain functions, and answers that an agent's context can hold."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import msgspec
from mcp import types

from trodden.engine.jsonpath import Json
from trodden.model.encoding import decode_json, encode_json
from trodden.model.errors import BadInput
from trodden.service.principals import Principal
from trodden.service.runs.requests import RunRequest
from trodden.service.runs.results import bounded
from trodden.sites.catalog import Located

MAX_CHARACTERS = 40_000
WAIT_SECONDS = 45
"""Many clients give a tool a minute."""
CUT = "This answer was cut to fit. Ask for less: a narrower question, a later page, or `select`."


def hints(*, read_only: bool = False, destructive: bool = False, open_world: bool = False) -> types.ToolAnnotations:
    return types.ToolAnnotations(read_only_hint=read_only, destructive_hint=destructive, open_world_hint=open_world)


@dataclass(frozen=True, kw_only=True)
class _Pending:
    seconds: float = WAIT_SECONDS
    may_write: bool = True
    """Whether this call may ask the person to approve a write."""


@dataclass(frozen=True)
class Start(_Pending):
    """A tool's request to start a run, and to answer with what becomes of it."""

    request: RunRequest
    located: Located | None = None
    can_resume: bool = True


@dataclass(frozen=True)
class Resumption(_Pending):
    """A tool's request to answer a run's questions, or only to wait for it."""

    run_id: str
    answers: Mapping[str, Json]


type Pending = Start | Resumption
type Reply = dict[str, Json] | Pending


class Tool(NamedTuple):
    definition: types.Tool
    call: Callable[[Principal, Mapping[str, Json]], Reply]


def tool(
    annotations: types.ToolAnnotations, name: str = "", *, gives: dict[str, Json] | None = None
) -> Callable[[Callable[..., Reply]], Tool]:
    """Make a tool of a function. It takes the caller and then the arguments, and its docstring describes it.

    `gives` is the JSON Schema of its answer.
    """

    def made_of(function: Callable[..., Reply]) -> Tool:
        _, *parameters = inspect.signature(function).parameters.values()
        fields = [(p.name, p.annotation, msgspec.NODEFAULT if p.default is p.empty else p.default) for p in parameters]
        kind = msgspec.defstruct("Arguments", fields, kw_only=True, forbid_unknown_fields=True)
        schema = msgspec.json.schema_components([kind])[1]["Arguments"]
        del schema["title"]

        def call(principal: Principal, arguments: Mapping[str, Json]) -> Reply:
            given = {key: value for key, value in arguments.items() if value is not None}
            try:
                checked = msgspec.convert(given, kind, strict=False)
            except msgspec.ValidationError as error:
                raise BadInput(f"{error}. The tool takes: {', '.join(kind.__struct_fields__)}.") from None
            return function(principal, **msgspec.structs.asdict(checked))

        description = " ".join((function.__doc__ or "").split())
        about = {"description": description, "input_schema": schema, "annotations": annotations}
        return Tool(types.Tool(name=name or function.__name__, output_schema=gives, **about), call)

    return made_of


def fitted(answer: Mapping[str, object]) -> dict[str, Json]:
    """The answer as plain JSON, within the limit. It keeps its shape, and says if something was lost."""
    whole: dict[str, Json] = decode_json(encode_json(answer))
    kept: dict[str, Json] = bounded(whole, MAX_CHARACTERS - 2 * len(CUT))
    return kept if kept is whole else kept | {"truncated": CUT}


def as_text(answer: Mapping[str, Json]) -> str:
    return encode_json(answer).decode()
