"""The routes that a page's forms tell of."""

from urllib.parse import parse_qsl, urlsplit

from trodden.engine.forms import Control, Form
from trodden.model.declared import Declared
from trodden.model.route import FormField, Param
from trodden.model.schema import STRING, Schema
from trodden.model.urls import origin_of

MAX_FIELDS = 200
MAX_OPTIONS = 200

_LIST = Schema(types=frozenset({"array"}), items=STRING)
_SCHEMAS = {
    "number": Schema(types=frozenset({"number"})),
    "email": Schema(types=STRING.types, format="email"),
    "date": Schema(types=STRING.types, format="date"),
    "password": Schema(types=STRING.types, format="password"),
    "file": Schema(types=STRING.types, format="binary"),
    "select-multiple": _LIST,
}


def declared_form(form: Form) -> Declared:
    """A form that posts, as a route with the concrete path of its action, and one parameter for each name."""
    action = urlsplit(form.action)
    query = [Param(place="query", name=name, schema=STRING) for name in dict(parse_qsl(action.query))]
    names = list(dict.fromkeys(control.name for control in form.controls))[:MAX_FIELDS]
    return Declared(
        provenance="form",
        method=form.method,
        origin=origin_of(form.action),
        path=action.path or "/",
        params=(*query, *(_param(name, form.named(name)) for name in names)),
        encoding="multipart" if form.multipart else "form",
    )


def _param(name: str, controls: list[Control]) -> Param:
    shown = [control for control in controls if control.type != "hidden"] or controls
    first, options = shown[0], tuple(option for control in shown for option in control.options)[:MAX_OPTIONS]
    is_blank = not any(value for control in shown for value in control.values)
    field = FormField(first.type, first.label if len(shown) == 1 else "", options, first.required and is_blank)
    schema = _LIST if first.type == "checkbox" and len(shown) > 1 else _SCHEMAS.get(first.type, STRING)
    required = first.required or first.type in ("hidden", "submit")
    return Param(place="body", name=name, schema=schema, required=required, field=field)
