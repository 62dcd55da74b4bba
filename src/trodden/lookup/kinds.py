"""Correcting the kind that a source has from its own route, by what the rest of the site shows."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from trodden.content.names import singular
from trodden.lookup.index import SiteIndex
from trodden.lookup.links import (
    label_of,
)
from trodden.lookup.pages import Shown
from trodden.lookup.sources import kind_of
from trodden.lookup.things import Thing, kind_in
from trodden.lookup.words import is_a_doer, nouns
from trodden.model.route import Route
from trodden.model.words import split_words, word_set

_EMPTY_NOUNS = word_set("definition document entry event instance item object page record")
_FEWEST_ACTIONS = 4
_GLANCES = word_set("brief overview status stub summary")


def settle_kinds(index: SiteIndex, routes: Sequence[Route]) -> None:
    """All that can be said before any thing is known."""
    _unname_the_mount(index, routes)
    _name_by_their_subject(index)
    _find_borrowed_names(index)
    _find_references(index)


def _unname_the_mount(index: SiteIndex, routes: Sequence[Route]) -> None:
    """The folder that a whole application is served from, such as `/tracker`, is no kind. Nor is its one script."""
    paths = [route.path.split("/")[1:3] for route in routes if route.seen]
    if len({path[0] for path in paths}) == 1 and len({path[-1] for path in paths if "{" not in path[-1]}) > 2:
        mount = tuple(split_words(paths[0][0]))
        for source in (each for each in index.sources if each.kind == mount):
            source.kind = ()
    actions = Counter(route.path for route in routes if route.seen and route.selectors and route.only_reads)
    for source in (each for each in index.sources if actions[each.route.path] >= _FEWEST_ACTIONS):
        if source.kind == kind_of(replace(source.route, operation=None)):
            source.kind = ()


def _name_by_their_subject(index: SiteIndex) -> None:
    """Name search results after the rows that they are like. "Logins" may mean login events."""
    shared = {each.shared.id for each in index.collections.values()}
    unnamed = (each for each in index.sources if not (each.kind or each.is_item or each.route.id in shared))
    for source in (each for each in unnamed if len(each.columns) > 1):
        alike = (each for each in index.sources if each.kind and set(source.columns) <= set(each.columns))
        source.kind = next((each.kind for each in alike), ())
    kinds = {source.kind[-1:] for source in index.sources if source.route.seen}
    for source in index.sources:
        if len(source.kind) > 1 and source.kind[-1] in _EMPTY_NOUNS and source.kind[-2:-1] not in kinds:
            source.other_kinds.add(source.kind[-2])


def name_by_their_ids(index: SiteIndex, things: Sequence[Thing]) -> bool:
    """The rows of `/jobs/statuses` are jobs, if they have the ids of jobs. Returns whether any source was renamed."""
    ids: dict[str, set[str]] = defaultdict(set)
    for key, value in (pair for thing in things for pair in thing.ids.items() if isinstance(pair[1], str)):
        ids[kind_in(key)].add(value)
    glances = (each for each in index.sources if each.is_list and _GLANCES.intersection(each.kind[-1:]))
    renamed = [
        (source, word)
        for source in glances
        for word in sorted(source.words - _GLANCES)
        if "{" not in source.route.path and ids[word] & ids[source.kind[-1]]
    ]
    for source, word in renamed:
        source.other_kinds.add(source.kind[-1])
        source.kind = (word,)
    return bool(renamed)


def _find_borrowed_names(index: SiteIndex) -> None:
    """A list's names may be under another word for its kind, as a dataset's are under `table_name`."""
    for source in (each for each in index.sources if each.is_list and each.size > 1):
        naming = {key: words[:-1] for key in source.columns if (words := nouns(key))[-1:] in (("name",), ("title",))}
        if not any(source.is_own(key) for key in naming):
            others = index.kinds | {word for key in source.columns if key.endswith("id") for word in nouns(key)}
            fitting = [
                about
                for key, about in naming.items()
                if len(source.cells.get(key, ())) >= source.size and not (about[-1] in others or is_a_doer(about[-1]))
            ]
            source.alias = fitting[0][-1] if len(fitting) == 1 else ""


def _find_references(index: SiteIndex) -> None:
    kinds = {source.kind[-1] for source in index.sources if source.kind and source.route.seen}
    for source in index.sources:
        source.references = tuple(key for key in source.columns if key in kinds and key not in source.kind)


def name_the_homes_page(index: SiteIndex, shown: Sequence[Shown]) -> None:
    """The page of the one workspace is a list like any other, and is called what the menu calls it."""
    for page in (each for each in index.pages.values() if each.is_item and not each.kinds):
        if all(each.is_home for each in index.inputs[page.route.id] if each.in_path):
            links = (target.link for each in shown for target in each.targets if target.route is page.route)
            labels = (label_of(link.text).lower() for link in links if link.navigation)
            page.other_kinds = {singular(each) for each in labels if each.isalpha() and singular(each) != each}
            page.is_item = not page.other_kinds
