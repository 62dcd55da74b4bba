"""Filling a write from its form, or from its object's row in a list, as that stands now."""

from urllib.parse import parse_qsl, urlsplit

from trodden.engine.binding import Draft
from trodden.engine.cells import Cell
from trodden.engine.errors import CallError, InputRequired
from trodden.engine.exact import as_text
from trodden.engine.forms import Control, Form
from trodden.engine.jsonpath import JsonPath, values_at
from trodden.engine.page import Page
from trodden.engine.recipe import Given, Input
from trodden.engine.templates import match

_NO_OBJECT = ("", "0", "-1")
_NO_SUCH_FORM = "The page has no such form for that object, so nothing was sent. Check the inputs."


def fill_from_row(draft: Draft, page: Page, inputs: list[Input]) -> bool:
    """Give the inputs the values that their object's row holds. Returns whether the page has that row."""
    id_ = as_text(next(values_at(draft.values(), inputs[0].producers[0].key), ""))
    cells = {each.slot: Cell.at(each.producers[0].path) for each in inputs}
    values = {slot: cell.value_in(row) for slot, cell in cells.items() if (row := cell.row_in(page.tree, id_))}
    if not values:
        return False
    lacking = [each for each in inputs if values.get(each.slot) is None]
    if any(each.secret for each in lacking):
        raise CallError("forbidden", "The object's row does not offer that, so nothing was sent.")
    if lacking:
        raise InputRequired([each.slot for each in lacking], "The object's row does not say what it has now. ")
    draft.filled, draft.form_page = {**draft.filled, **values, ("header", "referer"): page.url}, page
    return True


def fill_from_form(draft: Draft, page: Page, *, by_script: bool) -> None:
    """Start from the form's controls as they stand, and change only what the caller gave.

    A script sends a form to an address of its own, and only the fields that it was seen to send.
    """
    recipe = draft.recipe
    known = {each.slot[1] for each in recipe.inputs if each.slot[0] == "body" and len(each.slot) > 1}
    form = _own_form(draft, page, known, by_script=by_script).including(known)
    names = {control.name for control in form.controls}
    held = {each.slot for each in draft.open_inputs("current")} | _buttons_to_press(draft, form)
    preset = {slot[1]: value for slot, value in draft.filled.items() if slot in held and slot[1] in names}
    changes = {slot[1]: value for slot, value in draft.given.items() if slot[0] == "body" and slot[1] in names}
    entries = form.entries(preset | changes)
    if by_script:
        entries = {name: each for name, each in entries.items() if name in changes or name in known}
    typed = {each.slot for each in recipe.inputs if each.secret and each.secret.kind in ("username", "password")}
    elsewhere = typed | {each.slot for each in draft.open_inputs("copied", "selector")}
    lacking = {each.name for each in form.controls if each.required and not any(entries.get(each.name, [True]))}
    if slots := [("body", name) for name in sorted(lacking) if ("body", name) not in elsewhere]:
        raise InputRequired(slots, "The form requires more. ")
    in_action = [] if by_script else parse_qsl(urlsplit(form.action).query, keep_blank_values=True)
    query: Given = {("query", name): value for name, value in in_action}
    body: Given = {("body", name): each[0] if len(each) == 1 else each for name, each in entries.items()}
    others = {slot: value for slot, value in draft.filled.items() if slot not in body and slot not in query}
    selectors = {each.slot: each.value for each in draft.open_inputs("selector")}
    own = {slot: value for slot, value in body.items() if slot not in typed}
    draft.given |= {("body", name): body["body", name] for name in changes}
    draft.filled, draft.form_page = {**own, **query, **others, **selectors, ("header", "referer"): page.url}, page


def _buttons_to_press(draft: Draft, form: Form) -> set[JsonPath]:
    """The buttons that the recipe may press. A browser sends just one, so the caller's takes their place."""
    buttons: dict[JsonPath, Control] = {("body", each.name): each for each in form.controls if each.type == "submit"}
    if not buttons.keys().isdisjoint(draft.given):
        return set()
    rivals = [buttons[each.slot] for each in draft.open_inputs("form") if each.slot in buttons]
    if rivals and draft.recipe.role == "write":
        offered = " or ".join(f"{each.name}={each.options[0][0]}" for each in rivals)
        raise InputRequired([("body", each.name) for each in rivals], f"Press just one button: {offered}. ")
    return set(buttons)


def _own_form(draft: Draft, page: Page, known: set[str], *, by_script: bool) -> Form:
    """The form that posts to the route, for the object that the caller named."""
    recipe, values = draft.recipe, draft.values()
    sources = ("selector",) if by_script else ("caller", "constant", "selector")
    fixed = {each.slot for each in recipe.inputs if each.source in sources and not each.within}

    def is_for_it(form: Form) -> bool:
        action = urlsplit(form.action)
        in_path = match(recipe.path, action.path)
        said: dict[JsonPath, str] = {("query", name): value for name, value in parse_qsl(action.query)}
        said = {} if by_script else said | {("path", name): value for name, value in (in_path or {}).items()}
        said |= {("body", name): value for name, value in form.hidden.items() if value not in _NO_OBJECT}
        agrees = all(as_text(each) == said[slot] for slot in fixed & said.keys() for each in values_at(values, slot))
        return agrees and (by_script or in_path is not None or not form.has_action)

    def overlap(form: Form) -> int:
        names = {control.name for control in form.controls}
        return 2 * len(names & known) - len(names - known)

    def taken(form: Form) -> int:
        return sum(bool(form.including(known).named(name)) for name in given)

    # A form that has none of the caller's fields shares only tokens and ids with the right one.
    given = [each.slot[1] for each in recipe.inputs if each.source == "form" and each.slot in draft.given]
    forms = [form for form in (page.forms_and_dialogs if by_script else page.forms) if taken(form) or not given]
    fitting = [form for form in forms if is_for_it(form) and (overlap(form) > 0 or not known)]
    fits = [(taken(form), overlap(form)) for form in fitting]
    most = max(fits, default=None)
    if best := _of_the_given_row(draft, [form for form, fit in zip(fitting, fits, strict=True) if fit == most]):
        return best[0]
    source = draft.form_source()
    passed = draft.passed_to(source) if source else {}
    if source and (untold := [ours for theirs, ours in source.passes if theirs not in passed]):
        raise InputRequired(untold, "The page has no such form until it is told more. ")
    raise CallError("not_found", _NO_SUCH_FORM)


def _of_the_given_row(draft: Draft, forms: list[Form]) -> list[Form]:
    """Each row of a list may have a form of its own, which a hidden field tells from the others."""
    for name in forms[0].hidden if len(forms) > 1 else ():
        own = draft.recipe.input_at(("body", name))
        offered = list(dict.fromkeys(form.hidden.get(name, "") for form in forms))
        if len(offered) > 1 and not (own and own.secret):
            if ("body", name) not in draft.given:
                choices = [(each, each) for each in offered]
                raise InputRequired([("body", name)], "The page has that form for several objects. ", choices)
            forms = [form for form in forms if form.hidden.get(name) == as_text(draft.given["body", name])]
    return forms
