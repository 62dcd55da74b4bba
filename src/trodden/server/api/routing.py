"""Routes that take and give msgspec structs, as the rest of trodden does.

A route's `body` parameter and its return type are checked on the way, and described in the OpenAPI document.
"""

import functools
import inspect
import re
from collections.abc import Callable
from types import UnionType
from typing import Annotated, Any, NamedTuple, get_args, get_origin

import msgspec
from fastapi import APIRouter, Depends, Request, Response
from msgspec import Struct

from trodden.engine.jsonpath import Json
from trodden.model.encoding import decode_json, encode_json
from trodden.model.errors import BadInput
from trodden.server.api.errors import UnknownArgument

COMPONENTS = "x-components"
"""Where an operation keeps the schemas that it refers to, until the document is put together."""

_FIELD_PATH = re.compile(r" - at `(\$[\w.\[\]]*)`$")


class Reply[Value](NamedTuple):
    """A value with its status, for a route whose status varies."""

    value: Value
    status: int


class Router(APIRouter):
    def add_api_route(self, path: str, endpoint: Callable[..., Any], **options: Any) -> None:
        signature = inspect.signature(endpoint)
        status = options.get("status_code") or 200
        described = _described(signature, [status, *(options.get("responses") or ())])
        options |= {"response_model": None, "openapi_extra": described | (options.get("openapi_extra") or {})}

        @functools.wraps(endpoint)
        def answer(**arguments: Any) -> Response:
            return _response(endpoint(**arguments), status)

        parameters = [_parsed(each) if each.name == "body" else each for each in signature.parameters.values()]
        answer.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
        super().add_api_route(path, answer, **options)


def schema_of(kind: Any, *, as_answer: bool) -> tuple[Json, dict[str, Json]]:
    """Describe a type as an operation's `content`, with the schemas that it refers to."""
    kinds = get_args(kind) if isinstance(kind, UnionType) else [kind]  # msgspec wants a union's structs tagged.
    schemas, components = msgspec.json.schema_components(kinds, ref_template="#/components/schemas/{name}")
    schema = schemas[0] if len(schemas) == 1 else {"anyOf": list(schemas)}
    for each in components.values() if as_answer else ():
        each["properties"] = {_camel(name): member for name, member in each["properties"].items()}
        each["required"] = [*map(_camel, each["required"])]
    return {"application/json": {"schema": schema}}, components


def _described(signature: inspect.Signature, statuses: list[int]) -> dict[str, Json]:
    operation: dict[str, Json] = {COMPONENTS: {}}
    if body := signature.parameters.get("body"):
        content, operation[COMPONENTS] = schema_of(body.annotation, as_answer=False)
        operation["requestBody"] = {"required": True, "content": content}
    if (kind := signature.return_annotation) is not Response:
        content, components = schema_of(get_args(kind)[0] if get_origin(kind) is Reply else kind, as_answer=True)
        operation[COMPONENTS] |= components
        operation["responses"] = {str(status): {"content": content} for status in statuses}
    return operation


def _parsed(parameter: inspect.Parameter) -> inspect.Parameter:
    async def parse(request: Request) -> Any:
        try:
            return decode_json(await request.body() or b"{}", parameter.annotation)
        except msgspec.ValidationError as error:
            raise _misfit(str(error), parameter.annotation) from None
        except (ValueError, RecursionError):
            raise BadInput("The body is not valid JSON in UTF-8, or is nested too deeply.") from None

    return parameter.replace(annotation=Annotated[Any, Depends(parse)])


def _misfit(complaint: str, kind: Any) -> BadInput:
    """Explain why a body is invalid, in msgspec's words only where they quote nothing of the body."""
    place = found[1] if (found := _FIELD_PATH.search(complaint)) else "$"
    if complaint.startswith("Object contains unknown field"):
        known = f" It takes {', '.join(kind.__struct_encode_fields__)}." if place == "$" else ""
        return UnknownArgument(f"The body has a field at `{place}` that this route does not know.{known}")
    if complaint.startswith(("Expected ", "Object missing ")):
        return BadInput(f"The body does not fit: {complaint}.")
    return BadInput(f"The body has a value at `{place}` that is not allowed. /openapi.json lists those that are.")


def _response(answer: object, status: int) -> Response:
    if isinstance(answer, Response):
        return answer
    value, status = answer if isinstance(answer, Reply) else (answer, status)
    return Response(encode_json(_in_camel_case(value)), status, media_type="application/json")


def _in_camel_case(value: object) -> object:
    """Rename a struct's fields to camel case. A dict is data, and stays as it is."""
    if isinstance(value, list | tuple):
        return [*map(_in_camel_case, value)]
    if not isinstance(value, Struct):
        return value
    fields, optional = msgspec.structs.asdict(value).items(), _optional_fields(type(value))
    return {_camel(name): _in_camel_case(each) for name, each in fields if each is not None or name not in optional}


@functools.cache
def _optional_fields(kind: type[Struct]) -> set[str]:
    fields = msgspec.structs.fields(kind) if kind.__struct_config__.omit_defaults else ()
    return {field.name for field in fields if not field.required}


@functools.cache
def _camel(name: str) -> str:
    return re.sub(r"_(.)", lambda letter: letter[1].upper(), name)
