"""Copying a route's wrapper, with only the selectors and names that may be shared."""

import re
from collections.abc import Iterable
from dataclasses import replace

from trodden.engine.wrapper import PageColumn, PageLayout, PageList, Wrapper, unused_name
from trodden.sharing.screening.copying import RouteCopier

_QUOTED = re.compile(r"""\[\s*([\w-]+)\s*[~|^$*]?=\s*(?:"([^"]*)"|'([^']*)'|([^\]]*))""")
_MARKUP_NAME = re.compile(r"[.#]((?:[\w-]|\\.)+)")
_ANY_LABEL = "?"


class _Private(Exception):
    """The rows cannot be selected without a word that may be the user's."""


def shared_wrapper(copier: RouteCopier) -> Wrapper | None:
    """Copy the route's wrapper. A column whose heading is withheld is still read, under the name on the page."""
    if (wrapper := copier.route.wrapper) is None:
        return None
    for layout in wrapper.layouts:  # First, since a class is often made of its column's heading.
        lists = filter(None, (layout.rows, *layout.lists))
        for column in (*layout.fields, *(column for each in lists for column in each.columns)):
            for key in (key for key in (column.heading, column.label) if key and not copier.screen.may_share(key)):
                copier.leave(key, "A page's heading or label that may be your data was withheld.")
    try:
        if copier.json_path(wrapper.within) != wrapper.within:
            raise _Private
        return replace(wrapper, layouts=tuple(_layout(copier, each) for each in wrapper.layouts))
    except _Private:
        copier.leave("", "Selectors that may hold your data were withheld.")
        return None


def _layout(copier: RouteCopier, layout: PageLayout) -> PageLayout:
    if not _may_share_selector(copier, layout.root):
        raise _Private
    titles = tuple(each for each in layout.titles if copier.screen.may_share(each))
    lists = (each for each in layout.lists if _may_share_selector(copier, f"{each.rows} {each.headings}"))
    named: dict[str, PageList] = {}
    for each in lists:
        copy = _list(copier, each)
        name = unused_name(copy.name, named)
        named[name] = replace(copy, name=name)
    return PageLayout(
        root=layout.root,
        ignored=tuple(each for each in layout.ignored if _may_share_selector(copier, each)),
        rows=layout.rows and _list(copier, layout.rows),
        fields=_columns(copier, layout.fields),
        lists=tuple(named.values()),
        state=tuple(filter(copier.may_share_name, layout.state)),
        marks=tuple(each for each in layout.marks if _may_share_selector(copier, each)),
        titles=titles,
        titles_are_fixed=layout.titles_are_fixed and bool(titles),
        frame_texts=layout.frame_texts,
    )


def _list(copier: RouteCopier, listing: PageList) -> PageList:
    if not _may_share_selector(copier, f"{listing.rows} {listing.headings}"):
        raise _Private
    name = listing.name if copier.may_share_name(listing.name) else "items"
    return PageList(listing.rows, _columns(copier, listing.columns), listing.headings, name)


def _columns(copier: RouteCopier, columns: Iterable[PageColumn]) -> tuple[PageColumn, ...]:
    def is_sites(*names: str) -> bool:
        return all(map(copier.screen.may_share, filter(None, names)))

    columns, copies = list(columns), list[PageColumn]()
    taken = {column.name for column in columns}
    for column in columns:
        if not (
            _may_share_selector(copier, column.selector) and is_sites(column.heading, column.url_part.partition("?")[2])
        ):
            copier.leave("", "A column that may hold your data in its selector or heading was withheld.")
        elif not is_sites(column.label):
            copies.append(PageColumn("", column.selector, label=_ANY_LABEL))
        elif not is_sites(column.name, column.unit):
            copier.leave("", "A column whose name may be your data was named `text`.")
            taken.add(name := unused_name("text", taken))
            copies.append(replace(column, name=name, unit=""))
        else:
            copies.append(column)
    return tuple(dict.fromkeys(copies))


def _may_share_selector(copier: RouteCopier, selector: str) -> bool:
    """Whether a selector is free of the user's words. A URL or an input's name must be shown to be the site's."""
    screen = copier.screen
    for attribute, *spellings in _QUOTED.findall(selector):
        value = "".join(spellings).strip("/=:")
        if value and (not copier.may_share_name(value) if attribute in ("href", "name") else screen.hits_name(value)):
            return False
    names = _MARKUP_NAME.findall(selector)
    return not screen.holds_secret(selector) and not any(
        screen.hits_name(each) or copier.echoes(each) for each in names
    )
