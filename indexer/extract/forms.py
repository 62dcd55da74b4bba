"""The forms on a capture's pages: which calls submitted them, and the calls that the others would make."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

from msgspec.structs import replace

from trodden.content.calls import Call, split_path
from trodden.content.names import names_an_id, secret_kind, stems
from trodden.content.pages import Page, declared_form
from trodden.content.selectors import candidates
from trodden.content.spelling import looks_random
from trodden.engine.forms import Form
from trodden.engine.jsonpath import EACH_ITEM, Json, JsonPath
from trodden.engine.page import Page as Markup
from trodden.engine.recipe import BY_SCRIPT
from trodden.indexer.evidence import join_by_key, join_fields
from trodden.indexer.extract.cells import Row, row_of
from trodden.indexer.extract.links import LinkMarks
from trodden.indexer.extract.observed import ObservedCall, mask_ids
from trodden.indexer.extract.variants import sent_as
from trodden.model.declared import Declared
from trodden.model.edges import Source
from trodden.model.evidence import Flow, Message, Shape
from trodden.model.route import FormField, Inputs, Place, Slot
from trodden.model.schema import Schema
from trodden.model.secrets import SecretKind

MAX_FORMS = 5000
MAX_FORMS_OF_A_PAGE = 200
MAX_CALLS_OF_A_PAGE = 12
_SHORTEST_TOKEN = 16
_FLAG, _FLAGS = FormField("flag"), ("1", "true", "on", "yes")
_PLACES: tuple[Place, ...] = ("query", "header", "body")


class _Shown(NamedTuple):
    form: Form
    declared: Declared
    page: ObservedCall


class _Screen(NamedTuple):
    """What the page from which a call was made had to do with it."""

    page: ObservedCall
    form: Form | None
    """The one that has most of the call's fields, wherever it says that it goes."""
    row: Row | None
    added: dict[str, str | None]
    """Fields of no control, each with the hidden input whose value it has. None for a flag."""
    repeats: dict[str, str]
    """Fields in which the person typed another's value again."""


class Forms:
    def __init__(self) -> None:
        self._shown: dict[tuple[str, tuple[str, ...]], list[_Shown]] = defaultdict(list)
        self._count = 0
        self._loaded: dict[str, ObservedCall] = {}
        self._made_from: dict[ObservedCall, list[ObservedCall]] = defaultdict(list)
        self._screens: dict[ObservedCall, _Screen] = {}
        self._hidden_in: dict[str, set[frozenset[str]]] = defaultdict(set)
        """By a hidden input's random value, the forms that had it, each as the names of its other controls."""

    def expect(self, observed: ObservedCall) -> None:
        """Hear of a call, before any page is read."""
        call, referer = observed.call, observed.referer
        if (call.method != "GET" or call.inputs["query"]) and (page := self._loaded.get(referer)):
            self._made_from[page].append(observed)
        if observed.kind == "page":
            self._loaded[observed.screen_url] = observed

    def read(self, observed: ObservedCall, page: Page, html: str) -> None:
        posting = [form for form in page.forms if form.method == "POST"]
        for form in posting[: min(MAX_FORMS_OF_A_PAGE, MAX_FORMS - self._count)]:
            declared = declared_form(form)
            self._shown[declared.origin, split_path(declared.path)].append(_Shown(form, declared, observed))
            self._count += 1
            for name, value in form.hidden.items():
                if len(value) >= _SHORTEST_TOKEN and looks_random(value) and value.isalnum() and not names_an_id(name):
                    self._hidden_in[value].add(frozenset(each.name for each in form.controls if each.type != "hidden"))
        calls = self._made_from.pop(observed, [])
        markup = Markup(observed.screen_url, html if calls else "")
        for each in sorted(calls, key=lambda each: each.call.method == "GET")[:MAX_CALLS_OF_A_PAGE]:
            self._screens[each] = _screen(observed, page, markup, each.call)

    def secrets_of(self, observed: ObservedCall) -> dict[str, SecretKind]:
        """The call's fields that its form shows to be secret, whatever they are called.

        Those are a password box, the one text beside a stranger's password box, and a hidden token that other forms
        had too.
        """
        inputs, screen = observed.call.inputs, self._screens.get(observed)
        sent = ((name, value) for place in ("query", "body") for name, value in inputs[place].items())
        kinds: dict[str, SecretKind] = {
            name: "csrf" for name, value in sent if isinstance(value, str) and len(self._hidden_in.get(value, ())) > 1
        }
        source = (observed.call.method == "POST" and self._submitted_by(observed)) or screen
        if not (source and source.form):
            return kinds
        passwords = [each.name for each in source.form.controls if each.type == "password"]
        texts = [each.name for each in source.form.controls if each.type in ("text", "email", "tel")]
        if len(passwords) == len(texts) == 1 and "way_out" not in source.page.answer.login_signs:
            kinds[texts[0]] = "username"
        return kinds | dict.fromkeys(passwords, "password")

    def beside(
        self, calls: Sequence[ObservedCall], sent: Mapping[str, Shape], links: LinkMarks, secrets: Collection[str]
    ) -> tuple[dict[str, Shape], set[Flow]]:
        """All the shapes with their forms' fields, and the flows from each page to what is sent from it."""
        shapes, flows = dict(sent), set[Flow]()
        for observed in calls:
            key, call, screen = observed.key, observed.call, self._screens.get(observed)
            screen = screen if screen and screen.page.key in sent else None
            if call.method == "POST" and (shown := self._submitted_by(observed)) and shown.page.key in sent:
                form = shown.form.including(call.inputs["body"])
                shown = _Shown(form, declared_form(form), shown.page)
                shapes[key] = _with_form(shapes[key], shown, call.inputs["body"], screen)
                flows.update(_flows(shown, key, call.segments, call.inputs))
            elif screen and screen.form and call.method == "GET":
                shapes[key] = _with_fields(shapes[key], dict(_filters(screen.form, call.inputs["query"])))
            elif screen and screen.form:
                shown = _Shown(screen.form, _as_scripts_send(screen.form, call), screen.page)
                shapes[key] = _with_form(shapes[key], shown, call.inputs["body"], screen)
                flows.update(_flows(shown, key, call.segments, call.inputs, BY_SCRIPT))
            flows.update(_screen_flows(screen, key) if screen else ())
        for (_, segments), each in self._shown.items():
            for shown in each if not any(text in secrets for text in segments) else ():
                blank = _blank_shape(shown, links)
                if not sent_as(blank, sent.values()) and blank.key not in sent:
                    shapes.setdefault(blank.key, blank)
                    flows.update(
                        _flows(shown, blank.key, segments, _fixed(shown.form)) if shown.page.key in sent else ()
                    )
        return shapes, flows

    def _submitted_by(self, observed: ObservedCall) -> _Shown | None:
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


def _screen(observed: ObservedCall, page: Page, markup: Markup, call: Call) -> _Screen:
    if call.method == "GET" and not any(map(secret_kind, call.inputs["query"])):
        return _Screen(observed, _query_form(page, call), None, {}, {})
    body = call.inputs["body"]
    is_a_form = call.message.encoding in ("form", "multipart")
    form = _with_most_of(body, markup.forms_and_dialogs) if is_a_form else _query_form(page, call)
    unsent = [Slot("body", each.name) for each in form.controls if each.type == "checkbox"] if form and body else []
    sent = {Slot("path", str(position)): [text] for position, text in enumerate(call.segments)}
    for slot, value in call.slots():
        if slot.place in ("query", "body") and slot.inner in ((), (EACH_ITEM,)) and isinstance(value, str):
            sent.setdefault(Slot(slot.place, slot.name), []).append(value)
    # A form that goes where it says has its object's values itself.
    says_where = form and (form.has_action or (form.method == "POST" and not form.is_dialog))
    is_whole = form and says_where and split_path(urlsplit(form.action).path) == call.segments
    row = None if is_whole else row_of(markup.tree, sent, unsent)
    if not form or not is_a_form:
        return _Screen(observed, form, row, {}, {})
    form = form.including(body)
    return _Screen(observed, form, row, dict(_added(markup, form, body)), dict(_repeats(form, body)))


def _query_form(page: Page, call: Call) -> Form | None:
    own = (each for each in page.forms if split_path(urlsplit(each.action).path) == call.segments)
    fitting = [each for each in own if each.method == call.method == "GET"]
    return _with_most_of(call.inputs["query"], fitting, at_least=1)


def _with_most_of(fields: Collection[str], forms: Iterable[Form], at_least: int = 2) -> Form | None:
    """The form that has most of the fields, and not only hidden ones, such as a token that every form has."""

    def shared(form: Form) -> set[str]:
        return {each.name for each in form.controls if each.name in fields}

    fitting = (form for form in forms if shared(form) - form.hidden.keys())
    best = max(fitting, key=lambda form: (len(shared(form)), -len(form.controls)), default=None)
    return best if best and len(shared(best)) >= max(at_least, len(fields) / 2) else None


def _added(markup: Markup, form: Form, body: dict[str, Json]) -> Iterator[tuple[str, str | None]]:
    """What a script added to the form's fields and no person chose: a hidden input from elsewhere, or a flag."""
    controls = (node.attrs for node in markup.tree.css("input:not([type=hidden]), select, textarea, button"))
    shown = {word for each in controls for word in (each.sget("name"), each.sget("id"))}
    for name, value in body.items():
        if not form.named(name) and name not in shown and isinstance(value, str) and value and not names_an_id(name):
            alike = (each for each in (name, *markup.hidden) if not set(stems(each)).isdisjoint(stems(name)))
            source = next((each for each in alike if markup.hidden.get(each) == value), None)
            if source or value in ("true", "false"):
                yield name, source


def _repeats(form: Form, body: dict[str, Json]) -> Iterator[tuple[str, str]]:
    typed = [each for each in form.controls if each.type in ("password", "email") and body.get(each.name)]
    for first, second in pairwise(typed):
        if first.type == second.type and body[first.name] == body[second.name] and not any(second.values):
            yield second.name, first.name


def _screen_flows(screen: _Screen, consumer: str) -> Iterator[Flow]:
    page, row = screen.page.key, screen.row
    for name, source in screen.added.items():
        if source:
            yield Flow(page, Source("body", ("hidden", source)), consumer, Slot("body", name), identifies=False)
    if row:
        yield Flow(page, Source("row"), consumer, row.key, identifies=False)
        for slot, cell in row.cells.items():
            yield Flow(page, Source("cell", cell.path), consumer, slot, identifies=False)


def _as_scripts_send(form: Form, call: Call) -> Declared:
    """The form without the fields that a browser would have sent and the script did not."""
    declared = declared_form(form)
    boxes = {each.name for each in form.controls if each.type == "checkbox" and not each.values}
    kept = (each for each in declared.params if each.name in call.inputs["body"] or each.name in boxes)
    return replace(declared, params=tuple(kept))


def _filters(form: Form, query: dict[str, Json]) -> Iterator[tuple[str, FormField]]:
    """The lists from which the person picked, and the flags that the form sends along."""
    entries = form.entries({})
    for param in (each for each in declared_form(form).params if each.field and each.name in query):
        assert param.field
        if param.field.type == "hidden" and query[param.name] in _FLAGS:
            yield param.name, _FLAG
        elif len(param.field.options) > 1 and query[param.name] not in entries[param.name]:
            yield param.name, replace(param.field, must_be_picked=False)


def _with_form(shape: Shape, shown: _Shown, body: dict[str, Json], screen: _Screen | None) -> Shape:
    """The shape with all of the form's fields, those that this call left out too."""
    params = {param.name: param for param in shown.declared.params if param.field}
    known = shape.inputs["body"]
    properties = {name: param.schema for name, param in params.items()} | known.properties
    fields = {name: param.field for name, param in params.items() if param.field}
    fields |= {name: replace(fields[name], must_be_picked=True) for name in _picked(shown.form, body) if name in fields}
    buttons = {name: field for name, field in fields.items() if field.type == "submit"}
    fields |= {name: replace(field, pressed=_pressed(buttons, body)) for name, field in buttons.items()}
    if screen:
        fields |= {
            name: replace(fields[name], repeats=first) for name, first in screen.repeats.items() if name in fields
        }
        fields |= {name: _FLAG for name, source in screen.added.items() if source is None}
    return replace(
        _with_fields(shape, fields),
        message=shape.message if shape.message.encoding else replace(shape.message, encoding=shown.declared.encoding),
        inputs=shape.inputs | {"body": replace(known, properties=dict(sorted(properties.items())))},
    )


def _with_fields(shape: Shape, fields: dict[str, FormField]) -> Shape:
    return replace(shape, form_fields=join_by_key(shape.form_fields, fields, join_fields))


def _pressed(buttons: Mapping[str, FormField], body: dict[str, Json]) -> tuple[str, ...]:
    """The button that sent the form. None did if a script used a button's name with a value of its own."""
    sent = [name for name in buttons if name in body]
    return (
        tuple(name for name in sent if any(body[name] == value for value, _ in buttons[name].options))
        if sent
        else ("",)
    )


def _picked(form: Form, body: dict[str, Json]) -> list[str]:
    """The fields for which the form's own state says nothing of what a caller wants.

    Those are a choice that the page left open, the one text or the boxes that a blank form is there to take, and a
    hidden field into which a script put an id or a text.
    """
    entries = form.entries({})
    changed = {each.name: each for each in form.controls if body.get(each.name, "") not in ("", *entries[each.name])}
    open_choices = [
        name for name, each in changed.items() if not each.chosen or (each.type == "radio" and not entries[name])
    ]
    texts = [each for each in form.controls if not each.options and each.type not in ("hidden", "file")]
    typed = [each.name for each in texts if each.name in changed]
    boxes = [name for name, each in changed.items() if each.type == "checkbox" and form.named(name)[1:]]
    taken = typed or [name for name in boxes if not entries[name]]
    is_blank = len(taken) == 1 and not any(each.values[0] for each in texts if each.values)
    blanks = (name for name, value in form.hidden.items() if name in changed and value in ("", "0"))
    scripted = [name for name in blanks if names_an_id(name) or " " in str(body[name])]
    return [*open_choices, *(taken if is_blank else ()), *scripted]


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


def _flows(
    shown: _Shown, consumer: str, segments: tuple[str, ...], inputs: Inputs, how: JsonPath = ()
) -> Iterator[Flow]:
    """That the page shows the form, and which of the submission's values say what the page was opened for."""
    page = shown.page
    yield Flow(page.key, Source("form", how), consumer, Slot("body", ""), identifies=False)
    carried = sorted(_slots(segments, inputs), key=lambda spot: spot[0].place == "path" or names_an_id(spot[0].name))
    by_value = {value: slot for slot, value in carried}
    for slot, value in _slots(page.call.segments, {"query": page.call.inputs["query"]}):
        if value in by_value:
            yield Flow(
                page.key, Source("request", (slot.place, slot.name)), consumer, by_value[value], identifies=False
            )


def _slots(segments: Iterable[str], inputs: Inputs) -> Iterator[tuple[Slot, str]]:
    for place in ("body", "query"):
        yield from (
            (Slot(place, name), value)
            for name, value in inputs.get(place, {}).items()
            if value and isinstance(value, str)
        )
    yield from ((Slot("path", str(position)), text) for position, text in enumerate(segments))
