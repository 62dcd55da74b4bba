"""The forms on a capture's pages: which calls submitted them, and the calls that the others would make."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

from msgspec.structs import replace

from trodden.content.calls import split_path
from trodden.content.names import names_an_id
from trodden.content.pages import Page, declared_form
from trodden.content.selectors import candidates
from trodden.engine.forms import Form
from trodden.indexer.evidence import join_by_key
from trodden.indexer.extract.links import LinkMarks
from trodden.indexer.extract.observed import Observed, mask_ids
from trodden.indexer.extract.variants import sent_as
from trodden.model.declared import Declared
from trodden.model.edges import Source
from trodden.model.evidence import Flow, Message, Shape
from trodden.model.jsonpath import Json
from trodden.model.route import FormField, Inputs, Place, Slot
from trodden.model.schema import Schema

MAX_FORMS = 5000
MAX_FORMS_OF_A_PAGE = 200
_PLACES: tuple[Place, ...] = ("query", "header", "body")


class _Shown(NamedTuple):
    form: Form
    declared: Declared
    page: Observed


class Forms:
    def __init__(self) -> None:
        self._shown: dict[tuple[str, tuple[str, ...]], list[_Shown]] = defaultdict(list)
        self._count = 0

    def read(self, observed: Observed, page: Page) -> None:
        posting = [form for form in page.forms if form.method == "POST"]
        for form in posting[: min(MAX_FORMS_OF_A_PAGE, MAX_FORMS - self._count)]:
            declared = declared_form(form)
            self._shown[declared.origin, split_path(declared.path)].append(_Shown(form, declared, observed))
            self._count += 1

    def beside(
        self, calls: Sequence[Observed], sent: Mapping[str, Shape], links: LinkMarks, secrets: Collection[str]
    ) -> tuple[dict[str, Shape], set[Flow]]:
        """All the shapes with their forms' fields, and the flows from each page to what its forms submit."""
        shapes, flows = dict(sent), set[Flow]()
        for observed in calls:
            if observed.call.method == "POST" and (shown := self._submitted_by(observed)) and shown.page.key in sent:
                shapes[observed.key] = _with_form(shapes[observed.key], shown, observed.call.inputs["body"])
                flows.update(_flows(shown, observed.key, observed.call.segments, observed.call.inputs))
        for (_, segments), each in self._shown.items():
            for shown in each if not any(text in secrets for text in segments) else ():
                blank = _blank_shape(shown, links)
                if not sent_as(blank, sent.values()) and blank.key not in sent:
                    shapes.setdefault(blank.key, blank)
                    flows.update(
                        _flows(shown, blank.key, segments, _fixed(shown.form)) if shown.page.key in sent else ()
                    )
        return shapes, flows

    def _submitted_by(self, observed: Observed) -> _Shown | None:
        """The form that the call sent: of those with most of its fields, the one that was on the screen."""
        call, body = observed.call, observed.call.inputs["body"]
        if call.message.encoding not in ("form", "multipart", None):
            return None

        def fit(shown: _Shown) -> tuple[int, bool, int, tuple[float, int]]:
            names = {control.name for control in shown.form.controls}
            agreeing = sum(body.get(name) == value for name, value in shown.form.hidden.items())
            return len(names & body.keys()), shown.page.screen_url == observed.screen_url, agreeing, shown.page.order

        earlier = (
            each for each in self._shown.get((call.origin, call.segments), ()) if each.page.order < observed.order
        )
        best = max(earlier, key=fit, default=None)
        if best is None or 2 * fit(best)[0] < len(body):
            return None
        # Browsers leave a body that holds a file out of the recording.
        return best if body or call.message.encoding or best.form.multipart else None


def _with_form(shape: Shape, shown: _Shown, body: dict[str, Json]) -> Shape:
    """The shape with all of the form's fields, those that this call left out too."""
    params = {param.name: param for param in shown.declared.params if param.field}
    known = shape.inputs["body"]
    properties = {name: param.schema for name, param in params.items()} | known.properties
    fields = {name: param.field for name, param in params.items() if param.field}
    fields |= {name: replace(fields[name], must_be_picked=True) for name in _picked(shown.form, body) if name in fields}
    return replace(
        shape,
        message=shape.message if shape.message.encoding else replace(shape.message, encoding=shown.declared.encoding),
        inputs=shape.inputs | {"body": replace(known, properties=dict(sorted(properties.items())))},
        form_fields=join_by_key(shape.form_fields, fields, max),
    )


def _picked(form: Form, body: dict[str, Json]) -> list[str]:
    """The fields for which the form's own state says nothing of what a caller wants.

    Those are a choice that the page left open, and the one text that a blank form is there to take.
    """
    entries = form.entries({})
    changed = {each.name: each for each in form.controls if body.get(each.name, "") not in ("", *entries[each.name])}
    open_choices = [
        name for name, each in changed.items() if not each.chosen or (each.type == "radio" and not entries[name])
    ]
    texts = [each for each in form.controls if not each.options and each.type not in ("hidden", "file")]
    typed = [each.name for each in texts if each.name in changed]
    return open_choices + (
        typed if len(typed) == 1 and not any(each.values[0] for each in texts if each.values) else []
    )


def _fixed(form: Form) -> Inputs:
    """What the page itself put in the action's query and in hidden fields."""
    return {"query": dict(parse_qsl(urlsplit(form.action).query)), "body": dict(form.hidden)}


def _blank_shape(shown: _Shown, links: LinkMarks) -> Shape:
    form, segments = shown.declared, split_path(shown.declared.path)

    def fields(place: Place) -> Schema:
        params = [param for param in form.params if param.place == place]
        return Schema(
            types=frozenset({"object"}),
            properties={param.name: param.schema for param in params},
            required=frozenset(param.name for param in params if param.required),
        )

    shown_fields: dict[str, FormField] = {param.name: param.field for param in form.params if param.field}
    return Shape(
        kind="api",
        method=form.method,
        origin=form.origin,
        segments=mask_ids(segments),
        variant=candidates(_fixed(shown.form)),
        trailing_slash=form.path.endswith("/"),
        clues=frozenset(links.clues(form.origin, segments)),
        message=Message(form.encoding),
        inputs={place: fields(place) for place in _PLACES},
        form_fields=shown_fields,
    )


def _flows(shown: _Shown, taker: str, segments: tuple[str, ...], inputs: Inputs) -> Iterator[Flow]:
    """That the page shows the form, and which of the submission's values say what the page was opened for."""
    page = shown.page
    yield Flow(page.key, Source("form"), taker, Slot("body", ""), identifies=False)
    carried = sorted(_spots(segments, inputs), key=lambda spot: spot[0].place == "path" or names_an_id(spot[0].name))
    by_value = {value: slot for slot, value in carried}
    for slot, value in _spots(page.call.segments, {"query": page.call.inputs["query"]}):
        if value in by_value:
            yield Flow(page.key, Source("request", (slot.place, slot.name)), taker, by_value[value], identifies=False)


def _spots(segments: Iterable[str], inputs: Inputs) -> Iterator[tuple[Slot, str]]:
    for place in ("body", "query"):
        yield from (
            (Slot(place, name), value)
            for name, value in inputs.get(place, {}).items()
            if value and isinstance(value, str)
        )
    yield from ((Slot("path", str(position)), text) for position, text in enumerate(segments))
