"""A route from the shapes that share a template."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from trodden.content.schemas import with_repeats
from trodden.engine.answers import is_xml
from trodden.engine.jsonpath import Json
from trodden.indexer.evidence import join_shapes
from trodden.indexer.roles.routes import Judgement, judge_route, with_role
from trodden.indexer.templating import Template
from trodden.model.evidence import Sample, Shape
from trodden.model.route import Credential, Inputs, Param, Route, Selector, Slot
from trodden.model.schema import INTEGER, STRING, Schema

_SIGN_IN = Judgement("sign_in", "It signs in, which changes none of the site's data.")
_UNSENT_FORM = Judgement("write", "It is a form on a page, and was never sent.")
_UUID = Schema(types=STRING.types, format="uuid")
_UUID_LENGTH = 36


class Placed(NamedTuple):
    key: str
    """The shape's in the evidence, from before its action was selected."""
    shape: Shape
    template: Template


def seen_route(site: str, id_: str, group: Sequence[Placed]) -> Route:
    """It is seen zero times if all its shapes are forms that were never sent."""
    shape = _joined(group)
    template = group[0].template
    credentials = _credentials(group)
    sealed = {credential.slot for credential in credentials}
    path_values = {
        sample.fingerprint: _path_values(sample, each.template) for each in group for sample in each.shape.samples
    }
    path_params = [
        param for param in _path_params(group, list(path_values.values())) if Slot("path", param.name) not in sealed
    ]
    route = Route(
        id=id_,
        site=site,
        kind=shape.kind,
        method=shape.method,
        origin=shape.origin,
        path=template.path + ("/" if shape.trailing_slash and template.path != "/" else ""),
        operation=shape.operation,
        selectors=_selectors(group),
        params=(*path_params, *_other_params(shape)),
        encoding=shape.message.encoding,
        content_type=shape.message.content_type,
        charset=shape.message.charset,
        document=shape.message.document,
        envelope=shape.message.envelope,
        credentials=credentials,
        answers={
            status: replace(each, schema=with_repeats(each.schema)) if is_xml(each.media_type) else each
            for status, each in shape.answers.items()
        },
        provenance="traffic" if shape.calls else "form",
        seen=len(shape.calls),
        examples=tuple(_example(sample, path_values[sample.fingerprint], path_params) for sample in shape.samples),
        page_urls=tuple(sorted(shape.page_urls)),
        page_words=tuple(sorted(shape.page_words)),
        browser_cost=shape.browser_cost,
    )
    judgement = (
        _SIGN_IN if "signs_in" in shape.traits else judge_route(route, shape.signs) if shape.calls else _UNSENT_FORM
    )
    return with_role(replace(route, reasons=tuple(_template_reasons(group))), judgement)


def _joined(group: Sequence[Placed]) -> Shape:
    """In halves, since each join copies the fingerprints gathered so far."""
    middle = len(group) // 2
    return join_shapes(_joined(group[:middle]), _joined(group[middle:])) if middle else group[0].shape


def _selectors(group: Sequence[Placed]) -> tuple[Selector, ...]:
    """Those of the calls that were sent, if any was. A site may take one in the query and in the body alike."""
    shapes = [each.shape for each in group if each.shape.calls] or [each.shape for each in group]
    by_slot = {each.slot: each for shape in shapes for each in shape.message.selectors}
    return tuple(sorted(by_slot.values()))


def _template_reasons(group: Sequence[Placed]) -> Iterator[str]:
    if names := sorted({each.slot.name for each in _selectors(group)}):
        yield f"The action is selected by {' and '.join(names)}."
    for alike in zip(*(each.template.parameters for each in group), strict=True):
        yield f"{{{alike[0].name}}} is a parameter: {'; '.join(sorted({each.reason for each in alike}))}."


def _credentials(group: Sequence[Placed]) -> tuple[Credential, ...]:
    by_slot = {}
    for _, shape, template in group:
        for credential in sorted(shape.credentials):
            slot = credential.slot
            if slot.place == "path":
                slot = Slot("path", template.parameter_at(int(slot.name)) or "")
            by_slot[slot] = replace(credential, slot=slot)
    return tuple(sorted(by_slot.values()))


def _path_values(sample: Sample, template: Template) -> dict[str, str]:
    return {each.name: each.value_in(sample.segments) for each in template.parameters}


def _path_params(group: Sequence[Placed], recorded: list[dict[str, str]]) -> Iterator[Param]:
    for index, parameter in enumerate(group[0].template.parameters):
        masks = {each.template.parameters[index].spelling_in(each.shape) for each in group}
        values = {each[parameter.name] for each in recorded}
        schema = STRING
        if masks == {"{number}"} and all(
            len(value) < 16 and str(int(value)) == value for value in values if _is_number(value)
        ):
            schema = STRING if parameter.spans else INTEGER
        elif masks == {"{uuid}"} and all(len(value) == _UUID_LENGTH for value in values):
            schema = _UUID
        default = _typed(values.pop(), schema) if len(values) == 1 else None
        yield Param(place="path", name=parameter.name, schema=schema, required=True, default=default)


def _is_number(value: str) -> bool:
    return value.lstrip("-").isdecimal()


def _typed(text: str, schema: Schema) -> Json:
    return int(text) if schema == INTEGER and _is_number(text) else text


def _other_params(shape: Shape) -> Iterator[Param]:
    for place in ("query", "header", "body"):
        fields = shape.inputs[place]
        for name, schema in fields.properties.items():
            yield Param(
                place=place,
                name=name,
                schema=schema,
                required=name in fields.required,
                default=shape.constants.get(place, {}).get(name),
                json_encoded=Slot(place, name) in shape.json_encoded,
                rison_encoded=Slot(place, name) in shape.rison_encoded,
                field=shape.form_fields.get(name) if place == ("query" if shape.method == "GET" else "body") else None,
            )
    for name in sorted(shape.pager_params - shape.inputs["query"].properties.keys()):
        yield Param(place="query", name=name, schema=STRING)


def _example(sample: Sample, path_values: dict[str, str], path_params: list[Param]) -> Inputs:
    path = {param.name: _typed(path_values[param.name], param.schema) for param in path_params}
    return {"path": path, **sample.inputs} if path else sample.inputs
