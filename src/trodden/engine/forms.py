"""HTML forms: their controls as they stand, and what a browser would submit for them (WHATWG's entry list)."""

import re
from collections import defaultdict
from collections.abc import Callable, Container, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from trodden.engine.encoding import NO_FILE
from trodden.engine.errors import InputRequired
from trodden.engine.exact import as_text
from trodden.engine.jsonpath import Json

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser, LexborNode

MAX_FORMS = 2000

_HIDING_CLASS = re.compile(r"(?:^|\s)(?:\w+-)?(?:hidden|hide|hide-if-js|d-none)(?:$|\s)")
_TICKED = ("true", "yes", "on", "1")
_UNTICKED = ("false", "no", "off", "0", "")


@dataclass(frozen=True)
class Control:
    name: str
    type: str
    """An input's type, or `select`, `select-multiple` or `textarea`. Any button that submits is `submit`."""
    values: tuple[str, ...] = ()
    """What it submits if it is left alone."""
    options: tuple[tuple[str, str], ...] = ()
    """The values, with their labels, of a list, a box, a radio button or a submit button."""
    label: str = ""
    required: bool = False
    chosen: bool = True
    """False for a list of which the page marks no option as selected."""


@dataclass(frozen=True)
class Form:
    method: str
    action: str
    multipart: bool
    controls: tuple[Control, ...]
    has_action: bool = True
    """False if it names none, and so goes to its own page unless a script says otherwise."""
    is_dialog: bool = False
    """It is hidden or in a dialog, and names no action, so only a script sends it."""
    loose: tuple[Control, ...] = field(default=(), compare=False, repr=False)
    """The page's controls that belong to no form."""

    def including(self, names: Container[str]) -> "Form":
        """The form with those of the page's loose controls, which a script copies into it."""
        extra = (each for each in self.loose if each.name in names and not self.named(each.name))
        return replace(self, controls=(*self.controls, *extra))

    def named(self, name: str) -> list[Control]:
        return [control for control in self.controls if control.name == name]

    @property
    def hidden(self) -> dict[str, str]:
        """Its hidden fields, but for those that only stand in for an unticked box."""
        shown = {control.name for control in self.controls if control.type != "hidden"}
        return {each.name: each.values[0] for each in self.controls if each.type == "hidden" and each.name not in shown}

    def entries(self, changes: Mapping[str, Json]) -> dict[str, list[Json]]:
        """What is submitted once those fields are changed. A button counts only if it is among the changes."""
        entries: dict[str, list[Json]] = defaultdict(list)
        for control in self.controls:
            entries[control.name] += [NO_FILE] if control.type == "file" and self.multipart else control.values
        return entries | {name: _entered(self.named(name), value) for name, value in changes.items()}


def forms_in(tree: "LexborHTMLParser", absolute: Callable[[str], str | None], page_url: str) -> list[Form]:
    """Read a page's forms. A button with a `formaction` makes a form of its own."""
    nodes = [node for node in tree.css("form") if node.attrs.sget("method").lower() != "dialog"][:MAX_FORMS]
    if not nodes:
        return []
    by_id = {node.attrs.sget("id"): node.mem_id for node in reversed(nodes)}
    labels = {node.attrs.sget("for"): words_in(node) for node in tree.css("label[for]")}
    owned: dict[int | None, list[LexborNode]] = defaultdict(list)
    for node in tree.css("input, select, textarea, button"):
        around = list(_ancestors(node))
        if not any("disabled" in each.attrs for each in (node, *around) if each is node or each.tag == "fieldset"):
            nearest = next((each.mem_id for each in around if each.tag == "form"), None)
            owned[by_id.get(node.attrs.sget("form")) if "form" in node.attrs else nearest].append(node)
    forms, loose = [], tuple(filter(None, (_control(each, labels) for each in owned[None])))
    for node in nodes:
        members = owned[node.mem_id]
        for button in (None, *(each for each in members if each.attrs.sget("formaction"))):
            own = (each for each in members if not each.attrs.sget("formaction") or each is button)
            own = (each for each in own if button is None or each is button or _control_type(each) != "submit")
            controls = tuple(filter(None, (_control(each, labels) for each in own)))
            reference = _setting(node, button, "action") or node.attrs.sget("hx-post")
            posts = _setting(node, button, "method").lower() == "post" or "hx-post" in node.attrs
            multipart = _setting(node, button, "enctype").lower() == "multipart/form-data"
            if action := absolute(reference or page_url):
                method, is_dialog = "POST" if posts else "GET", not reference and _is_in_a_dialog(node)
                forms.append(Form(method, action, multipart, controls, bool(reference), is_dialog, loose))
    return list(dict.fromkeys(forms))


def words_in(node: "LexborNode | None") -> str:
    return " ".join(node.text(separator=" ").split()) if node else ""


def is_hidden(node: "LexborNode") -> bool:
    """Whether the markup itself hides the element."""
    return any(
        "hidden" in each.attrs
        or each.tag in ("template", "noscript")
        or "display:none" in each.attrs.sget("style").replace(" ", "")
        or _HIDING_CLASS.search(each.attrs.sget("class"))
        for each in (node, *_ancestors(node))
    )


def _is_in_a_dialog(node: "LexborNode") -> bool:
    return is_hidden(node) or any(
        each.tag == "dialog" or "dialog" in each.attrs.sget("role") or "modal" in each.attrs.sget("class").split()
        for each in (node, *_ancestors(node))
    )


def _ancestors(node: "LexborNode") -> Iterator["LexborNode"]:
    parent = node.parent
    while parent is not None and parent.tag != "html" and parent.is_element_node:
        yield parent
        parent = parent.parent


def _setting(form: "LexborNode", button: "LexborNode | None", name: str) -> str:
    return (button.attrs.sget(f"form{name}") if button else "") or form.attrs.sget(name)


def _control_type(node: "LexborNode") -> str:
    if node.tag in ("input", "button"):
        return node.attrs.sget("type").lower() or ("text" if node.tag == "input" else "submit")
    return "select-multiple" if node.tag == "select" and "multiple" in node.attrs else str(node.tag)


def _control(node: "LexborNode", labels: Mapping[str, str]) -> Control | None:
    attributes, kind = node.attrs, _control_type(node)
    if not (name := attributes.sget("name")) or kind in ("button", "reset", "image"):
        return None
    around = node.parent if node.parent and node.parent.tag == "label" and node.tag == "input" else None
    label = labels.get(attributes.sget("id")) or words_in(around) or attributes.sget("aria-label")
    label, value, required = label or attributes.sget("placeholder"), attributes.sget("value"), "required" in attributes
    if node.tag == "select":
        nodes = [each for each in node.css("option") if "disabled" not in each.attrs or "selected" in each.attrs]
        options = tuple((each.attrs.sget("value", words_in(each)), words_in(each)) for each in nodes)
        selected = [option[0] for option, each in zip(options, nodes, strict=True) if "selected" in each.attrs]
        values = selected if kind == "select-multiple" else selected[-1:] or [value for value, _ in options[:1]]
        return Control(name, kind, tuple(values), options, label, required, chosen=bool(selected))
    if kind in ("checkbox", "radio"):
        value = value if "value" in attributes else "on"
        return Control(name, kind, (value,) * ("checked" in attributes), ((value, label),), label, required)
    if kind == "submit":
        return Control(name, kind, (), ((value, words_in(node) or value),), words_in(node) or value)
    value = _with_crlf(node.text()) if kind == "textarea" else value
    return Control(name, kind, (value,), (), label, required)


def _entered(controls: list[Control], value: Json) -> list[Json]:
    """What a field submits once it is given that value. An option's label stands for its value."""
    if value is None or not controls:
        return [] if value is None else value if isinstance(value, list) else [value]
    kinds = {control.type for control in controls}
    options = [option for control in controls for option in control.options]
    # Frameworks put a hidden field before a box, to be sent when it is not ticked.
    beneath: list[Json] = [each.values[0] for each in controls if each.type == "hidden" and options]
    if "checkbox" in kinds and len(options) == 1 and (word := as_text(value).lower()) in (*_TICKED, *_UNTICKED):
        return beneath + [options[0][0]] * (word in _TICKED or word == options[0][0].lower())
    items = value if isinstance(value, list) else [value]
    if not options or kinds == {"submit"}:
        return [_with_crlf(item) if isinstance(item, str) and "textarea" in kinds else item for item in items]
    takes_several = not kinds.isdisjoint(("checkbox", "select-multiple"))
    if takes_several and isinstance(value, str) and value not in (text for option in options for text in option):
        items = [item.strip() for item in value.split(",") if item.strip()]
    return beneath + [_option(controls[0].name, options, as_text(item)) for item in items]


def _option(name: str, options: list[tuple[str, str]], text: str) -> str:
    by_label = {value for value, label in options if label.casefold() == text.strip().casefold()}
    if text in dict(options) or len(options) < 2:  # A script fills in a list that has next to nothing.
        return text
    if len(by_label) != 1:
        raise InputRequired([("body", name)], "That is not one of the form's options. ", options)
    return by_label.pop()


def _with_crlf(text: str) -> str:
    return re.sub(r"\r\n|\r|\n", "\r\n", text)
