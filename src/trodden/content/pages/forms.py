"""A page's forms, and the routes that they tell of."""

from collections.abc import Iterable, Iterator
from itertools import islice
from urllib.parse import parse_qsl, urlsplit

from trodden.content.pages.page import Form, FormField
from trodden.content.pages.tree import Document, Element
from trodden.model.declared import Declared
from trodden.model.route import Param
from trodden.model.schema import STRING, Schema
from trodden.model.urls import origin_of

MAX_FORMS = 200
MAX_FIELDS = 200

_CONTROLS = frozenset({"input", "select", "textarea", "button"})
_SCHEMAS = {
    "number": Schema(types=frozenset({"number"})),
    "email": Schema(types=STRING.types, format="email"),
    "date": Schema(types=STRING.types, format="date"),
    "password": Schema(types=STRING.types, format="password"),
    "file": Schema(types=STRING.types, format="binary"),
}


def read_forms(document: Document) -> tuple[Form, ...]:
    elements = (element for element in document.elements if element.tag == "form" and element["method"] != "dialog")
    forms = (_form(document, element) for element in islice(elements, MAX_FORMS))
    return tuple(dict.fromkeys(filter(None, forms)))


def declared_forms(forms: Iterable[Form]) -> list[Declared]:
    """The forms that post, each with the concrete path of its action. One that gets only leads to a page."""
    return [_declared(form) for form in forms if form.method == "POST"]


def _declared(form: Form) -> Declared:
    action = urlsplit(form.action)
    query = [Param(place="query", name=name, schema=STRING) for name in dict(parse_qsl(action.query))]
    body = [
        Param(place="body", name=field.name, schema=_SCHEMAS.get(field.type, STRING), required=field.required)
        for field in form.fields
    ]
    return Declared(
        provenance="form",
        method=form.method,
        origin=origin_of(form.action),
        path=action.path or "/",
        params=(*query, *body),
        encoding=form.encoding,
    )


def _form(document: Document, element: Element) -> Form | None:
    reference = element["action"] or element["hx-post"]
    action = document.absolute(reference or document.url)
    if action is None or (element.hidden and not reference):  # A script says where a dialog's form goes.
        return None
    return Form(
        method="POST" if element["method"].lower() == "post" or element["hx-post"] else "GET",
        action=action,
        encoding="multipart" if element["enctype"].lower() == "multipart/form-data" else "form",
        fields=tuple(islice(_fields(element), MAX_FIELDS)),
    )


def _fields(form: Element) -> Iterator[FormField]:
    """One field for each name: a group of radio buttons is one choice."""
    groups: dict[str, list[Element]] = {}
    for control in form.walk():
        if control.tag in _CONTROLS and control["name"] and "disabled" not in control.attributes:
            groups.setdefault(control["name"], []).append(control)
    for name, controls in groups.items():
        first = controls[0]
        yield FormField(
            name=name,
            type=(first["type"].lower() or "text") if first.tag == "input" else first.tag,
            value=next(filter(None, map(_value, controls)), ""),
            required="required" in first.attributes,
        )


def _value(control: Element) -> str:
    if control.tag == "textarea":
        return "".join(part for part in control.contents if isinstance(part, str))
    if control.tag == "select":
        options = [element for element in control.walk() if element.tag == "option"]
        chosen = max(options, key=lambda option: "selected" in option.attributes, default=None)
        return chosen.attributes.get("value", chosen.text()) if chosen else ""
    if control["type"].lower() in ("checkbox", "radio"):
        return control.attributes.get("value", "on") if "checked" in control.attributes else ""
    return control["value"]
