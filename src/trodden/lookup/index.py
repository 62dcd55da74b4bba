"""One site's sources, inputs and things, which a task's words are looked up in."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field
from functools import cached_property

from msgspec.structs import replace

from trodden.content.names import singular
from trodden.content.spelling import id_kind
from trodden.engine.exact import as_text
from trodden.engine.jsonpath import Json
from trodden.lookup.collections import Collection
from trodden.lookup.inputs import Input, scope_key
from trodden.lookup.links import (
    Router,
    RowLinks,
    Target,
    links_in,
    row_links,
    targets_of,
    things_linked,
)
from trodden.lookup.sources import Source
from trodden.lookup.things import Thing, things_in, things_in_rows
from trodden.lookup.words import GRAMMAR, Words, nouns, unadorned
from trodden.model.route import Route

_VERBATIM = re.compile(r"""["\u201c]| '| (?:about|called|containing|for|matching|named) """)
"""What follows is a name or a text to look for."""


@dataclass(eq=False)
class SiteIndex:
    sources: list[Source]
    inputs: dict[str, list[Input]]
    """By route."""
    collections: dict[str, Collection]
    """By the id of the route that stands for each."""
    things: dict[Words, tuple[Thing, ...]] = field(default_factory=dict)
    """By each of their names."""
    menu: dict[Words, set[str]] = field(default_factory=dict)
    """By their texts, the URLs in the site's menus that lead to no known route."""

    @cached_property
    def pages(self) -> dict[str, Source]:
        return {source.route.id: source for source in self.sources if source.is_page}

    @cached_property
    def kinds(self) -> set[str]:
        return {kind for source in self.sources for kind in source.kinds}

    @cached_property
    def _labels(self) -> dict[str, set[str]]:
        """What the menu calls each kind that has a page: `/tags` may be "Groups"."""
        return {page.kind[-1]: page.row_kinds for page in self.pages.values() if page.row_kinds & {*page.kind[-1:]}}

    @cached_property
    def _compounds(self) -> dict[str, str]:
        return {"".join(each.kind[-2:]): each.kind[-2] for each in self.sources if len(each.kind) > 1}

    def respelled(self, text: str) -> str:
        """The text with its compounds joined or parted as the site has them: "data sources", "virtual hosts"."""
        words, own = list[str](), _VERBATIM.split(text)[0]
        for word in own.split(" "):
            word = self._as_a_noun(word, words[-1] if words else "")
            before, noun = words[-1] if words else "", singular(word.rstrip("?.!"))
            is_strange = word.islower() and noun not in self.kinds and before.isalpha() and before not in GRAMMAR
            if start := next((each for each in (before, before[:1]) if is_strange and each + noun in self.kinds), ""):
                words[-1] = start + word
            elif noun in self._compounds and noun not in self.kinds:
                words += self._compounds[noun], word.removeprefix(self._compounds[noun])
            else:
                words.append(word)
        return " ".join(words) + text.removeprefix(own)

    def _as_a_noun(self, word: str, before: str) -> str:
        """A kind is no name, though it is written "DAGs" or "the Devices"."""
        bare = word.rstrip("?.!")
        is_a_kind = bare.isalpha() and singular(bare.lower()) in self.kinds
        is_asked_for = before.lower() in ("all", "list", "many", "show", "the") or not self.named(nouns(bare))
        is_plural = singular(bare.lower()) != bare.lower() and is_asked_for
        return word.lower() if is_a_kind and (bare.removesuffix("s").isupper() or is_plural) else word

    def router(self) -> Router:
        """Finds the read that a link leads to."""
        routes = {source.route.id: source.route for source in self.sources}.values()
        return Router([each for each in routes if each.only_reads and each.method == "GET"])

    def as_called(self, route: Route, inputs: Mapping[str, Json]) -> tuple[Route, dict[str, Json]]:
        """The site's own route and its inputs, for a route that may be a collection's."""
        collection = self.collections.get(route.id)
        return (collection.shared, {**collection.inputs, **inputs}) if collection else (route, dict(inputs))

    def id_called(self, route: str) -> str:
        return self.collections[route].shared.id if route in self.collections else route

    def named(self, words: Words) -> tuple[Thing, ...]:
        """The things and labels that go by these words."""
        return self.things.get(words, ())

    def has_a_thing_named(self, words: Words) -> bool:
        return len(words) > 1 and any(not thing.is_label for thing in self.named(words))

    def partly_named(self, words: Words) -> list[Thing]:
        """The things whose name has all these words, and others."""
        wanted = set(words)
        found = (thing for name, things in self.things.items() if wanted <= set(name) != wanted for thing in things)
        return [thing for thing in found if not thing.is_label and wanted <= set(nouns(thing.names[0]))]

    def add(self, things: Iterable[Thing]) -> None:
        """A thing takes the place of an earlier one with the same ids."""
        for thing in things:
            if (page := self.pages.get(thing.route)) and page.is_item and not thing.is_label:
                thing = replace(thing, kinds=thing.kinds | page.kinds)
            thing = replace(thing, kinds=thing.kinds.union(*(self._labels.get(each, ()) for each in thing.kinds)))
            for words in {nouns(each) for name in thing.names for each in (name, unadorned(name))} - {()}:
                others = [each for each in self.named(words) if not (_is_same(each, thing) or _is_part(each, thing))]
                self.things[words] = (*others, *[thing] * (not any(_is_part(thing, each) for each in others)))

    def forget(self, thing: Thing) -> None:
        ids = [value for value in thing.ids.values() if id_kind(as_text(value))]
        for words in map(nouns, thing.names):
            self.things[words] = tuple(each for each in self.named(words) if not any(map(ids.count, each.ids.values())))

    def fork(self) -> "SiteIndex":
        """A copy to add live things to."""
        twin = copy(self)
        twin.things = dict(self.things)
        # Worked out once for the site, not for each task.
        twin.kinds, twin._compounds, twin._labels = self.kinds, self._compounds, self._labels
        return twin

    def things_of(self, route: Route, data: Json, inputs: Mapping[str, Json]) -> list[Thing]:
        """The things in a live answer."""
        if route.kind == "page":
            links, reads = list(links_in(data)), self.router()
            rows = row_links(route, links, reads)
            return [*self.linked(route, targets_of(links, reads), inputs, rows), *self.unlinked(route, data, rows)]
        about = {scope_key(each.key): inputs[each.name] for each in self.inputs[route.id] if inputs.get(each.name)}
        sources = (source for source in self.sources if source.route.id == route.id)
        return [thing for source in sources for thing in things_in(source, data, about)]

    def unlinked(self, route: Route, data: Json, rows: RowLinks) -> Iterator[Thing]:
        """The things of a list whose rows' titles lead to no known page."""
        page = self.pages.get(route.id)
        if page and not (page.is_item or rows.titles):
            yield from things_in_rows(page, data)

    def linked(
        self, route: Route, targets: Sequence[Target], here: Mapping[str, Json], rows: RowLinks
    ) -> Iterator[Thing]:
        """Where a route's address names no kind, as with `/{name}`, a thing is of the kind of the list it is in."""
        page = self.pages.get(route.id)
        titles = {each.id for each in rows.titles}
        for thing in things_linked(route, targets, here):
            item = self.pages.get(thing.route)
            if page and item and thing.route in titles and not (page.is_item or item.kind):
                thing = replace(thing, kinds=thing.kinds.union(page.kind[-1:]))
            yield thing


def _is_same(one: Thing, other: Thing) -> bool:
    shared = (value for key, value in one.ids.items() if key.endswith(".email") and other.ids.get(key) == value)
    is_scoped = bool(one.route) or any(isinstance(value, int) for value in one.ids.values())
    return any(shared) or (one.ids == other.ids and (one.scope == other.scope or not is_scoped))


def _is_part(one: Thing, whole: Thing) -> bool:
    """A filter's link shows only some of its fields as its own on a page that has the others already."""
    is_alike = one.is_label and whole.is_label and (one.route, one.scope) == (whole.route, whole.scope)
    return is_alike and len(one.ids) < len(whole.ids) and all(whole.ids.get(key) == v for key, v in one.ids.items())
