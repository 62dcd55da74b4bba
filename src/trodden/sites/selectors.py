"""A person's corrections to the selectors of a route whose data is in HTML."""

import re
from collections.abc import Callable
from dataclasses import replace

from msgspec import Struct

from trodden.engine.wrapper import PageColumn, PageLayout, PageList, Wrapper
from trodden.model.errors import BadInput
from trodden.model.route import Route

type Columns = tuple[PageColumn, ...]

_COLUMN_NAME = re.compile(r"[^\W\d]\w{0,63}")
_WITH_ATTRIBUTE = re.compile(r"(.*?)\s*@([\w:-]+)", re.DOTALL)


class SelectorEdit(Struct, frozen=True, kw_only=True):
    """Corrections to a page's selectors. A column of a list within an object's page is named `LIST.COLUMN`."""

    rows: str | None = None
    """Makes the page a list of these."""
    columns: dict[str, str] = {}
    """A selector for each name, with `@attribute` after it to take that instead of the text. Empty drops the column."""
    renames: dict[str, str] = {}
    reset: bool = False
    """Go back to what is learned."""


def corrected(route: Route, edit: SelectorEdit) -> Wrapper:
    """The route's wrapper with the edit. New selectors go to its first layout, which is that of its richest page."""
    if route.wrapper is None:
        raise BadInput("That route has no selectors. Only a read that was seen to answer with HTML has them.")
    layouts = list(route.wrapper.layouts)
    if edit.rows is not None:
        layouts[0] = _with_rows(layouts[0], _checked(edit.rows.strip().lstrip(">+~")))
    for name, selector in edit.columns.items():
        if selector.strip():
            layouts[0] = _with_column(layouts[0], name, selector)
        else:
            layouts = _renamed(layouts, name, "")
    for name, new_name in edit.renames.items():
        layouts = _renamed(layouts, name, _checked_name(new_name))
    if layouts[0].rows and not layouts[0].rows.headings and not any(each.name for each in layouts[0].rows.columns):
        raise BadInput("A list needs a column. Give one, such as --column 'title=h3 a'.")
    return replace(route.wrapper, layouts=tuple(layouts))


def _with_rows(layout: PageLayout, rows: str) -> PageLayout:
    if layout.rows:
        return replace(layout, rows=replace(layout.rows, rows=rows))
    return replace(layout, rows=PageList(rows), fields=(), lists=())


def _with_column(layout: PageLayout, name: str, selector: str) -> PageLayout:
    list_name, _, own_name = name.rpartition(".")
    selector, attribute = found.groups() if (found := _WITH_ATTRIBUTE.fullmatch(selector.strip())) else (selector, "")
    column = PageColumn(_checked_name(own_name), selector and _checked(selector), attribute)

    def put(columns: Columns) -> Columns:
        # A table's heading that no column has would come back as a new column.
        kept = [replace(each, name="", required=False) for each in columns if each.name == own_name and each.heading]
        return tuple(dict.fromkeys((*(column if each.name == own_name else each for each in columns), column, *kept)))

    if (changed := _changed(layout, list_name, put)) is None:
        raise BadInput(f"The route has no list named {list_name}. `trodden show` names its lists.")
    return changed


def _renamed(layouts: list[PageLayout], name: str, new_name: str) -> list[PageLayout]:
    """Rename columns. One with no name is left out, of the answer and of the columns around it."""
    list_name, _, old_name = name.rpartition(".")

    def rename(columns: Columns) -> Columns:
        names = {each.name for each in columns if each.name}
        if old_name in names and new_name in names:
            raise BadInput(f"There is a column named {new_name} already.")
        return tuple(
            replace(each, name=new_name, required=each.required and bool(new_name)) if each.name == old_name else each
            for each in columns
        )

    renamed = [_changed(layout, list_name, rename) or layout for layout in layouts]
    if not old_name or renamed == layouts:
        raise BadInput(f"The route has no column named {name}. `trodden show` lists its columns.")
    return renamed


def _changed(layout: PageLayout, list_name: str, change: Callable[[Columns], Columns]) -> PageLayout | None:
    """The layout with other columns in the list of that name, or else in its main list or its fields."""
    if layout.rows and list_name in ("", layout.rows.name):
        return replace(layout, rows=replace(layout.rows, columns=change(layout.rows.columns)))
    if not list_name:
        return replace(layout, fields=change(layout.fields))
    lists = [replace(each, columns=change(each.columns)) if each.name == list_name else each for each in layout.lists]
    return replace(layout, lists=tuple(lists)) if any(each.name == list_name for each in lists) else None


def _checked_name(name: str) -> str:
    if not _COLUMN_NAME.fullmatch(name):
        raise BadInput("A column's name is up to 64 letters, digits and underscores, such as unit_price.")
    return name


def _checked(selector: str) -> str:
    selector = selector.strip()
    if not is_css_selector(f"p {selector}" if selector[:1] in (">", "+", "~") else selector):
        raise BadInput(f"{selector!r} is not a CSS selector.")
    return selector


def is_css_selector(text: str) -> bool:
    from selectolax.lexbor import LexborHTMLParser, SelectolaxError  # Here, because few sites and edits need it.

    try:
        LexborHTMLParser("<p>").css(text or "?")
    except SelectolaxError:
        return False
    return True
