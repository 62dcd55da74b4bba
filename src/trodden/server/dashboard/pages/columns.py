"""Correcting the columns that are read from a page."""

from typing import NamedTuple

from fastapi import Response

from trodden.model.errors import BadInput
from trodden.model.route import Route
from trodden.model.site import RouteEdit
from trodden.server.dashboard.forms import Form, changed
from trodden.server.dashboard.rendering import page_router, route_url, see
from trodden.server.dashboard.sessions import SignedIn
from trodden.sites.catalog import find_route
from trodden.sites.detail_rows import spell_column
from trodden.sites.editing import edit_route
from trodden.sites.selectors import SelectorEdit
from trodden.store.sites import load_edits
from trodden.store.workspace import Workspace

router = page_router()


class _Column(NamedTuple):
    key: str
    """As `SelectorEdit` names it."""
    name: str
    selector: str
    """Empty where more than a selector finds the value."""
    about: str


class ColumnsForm(NamedTuple):
    rows: str
    columns: list[_Column]
    is_corrected: bool


def columns_form(workspace: Workspace, route: Route) -> ColumnsForm | None:
    """What the form shows: the route's first layout, which is the one that takes corrections."""
    if not (route.wrapper and route.wrapper.layouts):
        return None
    layout, columns = route.wrapper.layouts[0], []
    groups = {"": layout.rows.columns if layout.rows else layout.fields}
    for prefix, group in (groups | {f"{each.name}.": each.columns for each in layout.lists}).items():
        for column in (each for each in group if each.name):
            about, is_plain = spell_column(column), not (column.heading or column.label or column.url_part)
            columns.append(
                _Column(prefix + column.name, column.name, about if is_plain and column.selector else "", about)
            )
    edit = load_edits(workspace, route.site).routes.get(route.id)
    return ColumnsForm(layout.rows.rows if layout.rows else "", columns, bool(edit and edit.wrapper))


@router.post("/ui/sites/{host}/routes/{route_id}/columns")
def correct_columns(principal: SignedIn, form: Form, host: str, route_id: str) -> Response:
    route = find_route(principal.workspace, f"{host}/{route_id}").route
    selectors = SelectorEdit(reset=True) if form.get("action") == "reset" else _selector_edit(form)
    if selectors != SelectorEdit():
        edit_route(principal.workspace, f"{host}/{route.id}", RouteEdit(), selectors=selectors)
    return see(route_url(route))


def _selector_edit(form: dict[str, str]) -> SelectorEdit:
    changes, columns, renames = changed(form), dict[str, str](), dict[str, str]()
    for field, value in changes.items():
        kind, _, key = field.partition(".")
        if kind == "name" and value:
            renames[key] = value
        elif kind == "name" or (kind == "selector" and columns.get(key) != ""):
            columns[key] = value
    name, selector = (form.get(each, "").strip() for each in ("new_name", "new_selector"))
    if bool(name) != bool(selector):
        raise BadInput("A new column takes both a name and a selector.")
    return SelectorEdit(rows=changes.get("rows"), columns=columns | ({name: selector} if name else {}), renames=renames)
