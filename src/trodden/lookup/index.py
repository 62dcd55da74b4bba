"""One site's sources, inputs and things, worked out from its routes and the excerpts of their answers."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from copy import copy

from msgspec.structs import replace

from trodden.content.names import names_an_id
from trodden.content.spelling import id_kind
from trodden.engine.exact import as_text
from trodden.engine.jsonpath import Json
from trodden.lookup.collections import collections_of
from trodden.lookup.inputs import Call, Input, inputs_of, scope_key
from trodden.lookup.links import (
    Link,
    Router,
    Target,
    is_harmless,
    label_of,
    links_in,
    row_links,
    targets_of,
    things_linked,
)
from trodden.lookup.pages import Shown, name_pages
from trodden.lookup.sources import Source, kind_of, sources_of
from trodden.lookup.things import Thing, things_in
from trodden.lookup.words import Words, nouns, unadorned
from trodden.model.route import Route
from trodden.model.site import SiteMap
from trodden.model.words import split_words, word_set

_DISTINCTIVE = 4
_EMPTY_NOUNS = word_set("definition document entry event instance item object record")


class SiteIndex:
    def __init__(self, site: SiteMap) -> None:
        offered = (each for each in site.listed_routes if not each.disabled and each.role != "sign_in")
        self._routes = routes = [
            each for each in offered if each.role == "read" or each.seen or each.provenance in ("form", "registry")
        ]
        calls = {route.id: _calls(site, route) for route in routes}
        self.collections = {each.route.id: each for route in routes for each in collections_of(route, calls[route.id])}
        for id_, each in self.collections.items():
            routes.append(each.route)
            calls[id_] = each.calls
        self.sources = [each for route in routes for each in self._sources_of(route, calls[route.id])]
        self.inputs: dict[str, list[Input]] = {}
        for route in routes:
            shared, fixed = self.as_called(route, {})
            inputs = inputs_of(route, site.recipes[shared.id], calls[route.id])
            self.inputs[route.id] = [each for each in inputs if each.name not in fixed]
        linkable = (each for each in routes if each.only_reads and each.method == "GET")
        self._reads = sorted(linkable, key=_vagueness)
        self._named: dict[Words, tuple[Thing, ...]] = {}
        self._pages = {source.route.id: source for source in self.sources if source.is_page}
        self.menu: dict[Words, set[str]] = defaultdict(set)
        """By their texts, the URLs in the site's menus that lead to no known route."""

        self._unname_the_mount()
        self._name_by_their_subject()
        self._read_pages([(self._pages[id_], call) for id_ in self._pages for call in calls[id_] if call.answer])
        things = [
            thing
            for source in self.sources
            if source.route.only_reads and not source.is_page
            for call in calls[source.route.id]
            for thing in things_in(source, call.answer, self._scope(source.route, call.value_of))
        ]
        self.add(things)
        self._tie_inputs(things)
        self.kinds = {kind for source in self.sources for kind in source.kinds}

    def as_called(self, route: Route, inputs: Mapping[str, Json]) -> tuple[Route, dict[str, Json]]:
        """The site's own route and its inputs, for a route that may be a collection's."""
        collection = self.collections.get(route.id)
        return (collection.shared, {**collection.inputs, **inputs}) if collection else (route, dict(inputs))

    def id_called(self, route: str) -> str:
        return self.collections[route].shared.id if route in self.collections else route

    def named(self, words: Words) -> tuple[Thing, ...]:
        """The things and labels that go by these words."""
        return self._named.get(words, ())

    def partly_named(self, words: Words) -> list[Thing]:
        """The things whose name has all these words, and others."""
        wanted = set(words)
        found = (thing for name, things in self._named.items() if wanted <= set(name) != wanted for thing in things)
        return [thing for thing in found if not thing.is_label and wanted <= set(nouns(thing.names[0]))]

    def add(self, things: Iterable[Thing]) -> None:
        """A thing takes the place of an earlier one with the same ids."""
        for thing in things:
            if (page := self._pages.get(thing.route)) and page.is_item and not thing.is_label:
                thing = replace(thing, kinds=thing.kinds | page.kinds)
            for words in {nouns(each) for name in thing.names for each in (name, unadorned(name))} - {()}:
                others = [each for each in self.named(words) if not (_is_same(each, thing) or _is_part(each, thing))]
                self._named[words] = (*others, *[thing] * (not any(_is_part(thing, each) for each in others)))

    def forget(self, thing: Thing) -> None:
        ids = [value for value in thing.ids.values() if id_kind(as_text(value))]
        for words in map(nouns, thing.names):
            self._named[words] = tuple(each for each in self.named(words) if not any(map(ids.count, each.ids.values())))

    def fork(self) -> "SiteIndex":
        """A copy to add live things to."""
        twin = copy(self)
        twin._named = dict(self._named)
        return twin

    def things_of(self, route: Route, data: Json, inputs: Mapping[str, Json]) -> list[Thing]:
        """The things in a live answer."""
        if route.kind == "page":
            reads = Router(self._reads)
            return list(self._linked(route, targets_of(list(links_in(data)), reads), inputs, reads))
        about = {scope_key(each.key): inputs[each.name] for each in self.inputs[route.id] if inputs.get(each.name)}
        sources = (source for source in self.sources if source.route.id == route.id)
        return [thing for source in sources for thing in things_in(source, data, about)]

    def _sources_of(self, route: Route, calls: Sequence[Call]) -> list[Source]:
        sources = sources_of(route, [call.answer for call in calls])
        if collection := self.collections.get(route.id):
            for source in (each for each in sources if each.kind == kind_of(route) or each.is_page):
                source.kind = collection.kind
        return sources

    def _unname_the_mount(self) -> None:
        """The folder that a whole application is served from, such as `/tracker`, is no kind of thing."""
        paths = [route.path.split("/")[1:3] for route in self._routes if route.seen]
        if len({path[0] for path in paths}) == 1 and len({path[-1] for path in paths if "{" not in path[-1]}) > 2:
            mount = tuple(split_words(paths[0][0]))
            for source in (each for each in self.sources if each.kind == mount):
                source.kind = ()

    def _name_by_their_subject(self) -> None:
        """Name search results after the rows that they are like. "Logins" may mean login events."""
        shared = {each.shared.id for each in self.collections.values()}
        unnamed = (each for each in self.sources if not each.kind and each.route.id not in shared)
        for source in (each for each in unnamed if len(each.columns) > 1):
            alike = (each for each in self.sources if each.kind and set(source.columns) <= set(each.columns))
            source.kind = next((each.kind for each in alike), ())
        kinds = {source.kind[-1:] for source in self.sources if source.route.seen}
        for source in self.sources:
            if len(source.kind) > 1 and source.kind[-1] in _EMPTY_NOUNS and source.kind[-2:-1] not in kinds:
                source.other_kinds.add(source.kind[-2])

    def _read_pages(self, recorded: list[tuple[Source, Call]]) -> None:
        shown, things = [], list[Thing]()
        reads, any_route = Router(self._reads), Router(self._routes)
        for page, call in recorded:
            links = [Link(*each) for each in call.answer["links"]]
            targets = targets_of(links, reads)
            shown.append(Shown(page, call.answer["headings"], targets, row_links(page.route, links, reads)))
            things += self._linked(page.route, targets, call.inputs.get("query", {}), reads)
            for link in (each for each in links if each.navigation and each.url.startswith(f"{page.route.origin}/")):
                target = any_route.target_of(link)
                if is_harmless(link) and (target is None or (target.route.role == "read" and not target.route.seen)):
                    self.menu[nouns(label_of(link.text))].add(link.url)
        names = {nouns(name) for each in things if not each.is_in_query for name in each.names}
        name_pages(self._pages, shown, names.__contains__)
        self.add(things)
        picked = {key for each in things if each.route in self._pages and not each.is_label for key in each.ids}
        for page in (each for each in self._pages.values() if each.is_item):
            for each in self.inputs[page.route.id]:
                if each.always and picked.intersection(each.takes):
                    each.use, each.narrows = "thing", True

    def _linked(
        self, route: Route, targets: Sequence[Target], here: Mapping[str, Json], reads: Router
    ) -> Iterator[Thing]:
        """Where a route's address names no kind, as with `/{name}`, a thing is of the kind of the list it is in."""
        page = self._pages.get(route.id)
        titles = {each.id for each in row_links(route, [each.link for each in targets], reads).titles}
        for thing in things_linked(route, targets, here):
            item = self._pages.get(thing.route)
            if page and item and thing.route in titles and not (page.is_item or item.kind):
                thing = replace(thing, kinds=thing.kinds.union(page.kind[-1:]))
            yield thing

    def _scope(self, route: Route, value_of: Callable[[Input], Json]) -> dict[str, Json]:
        """What a call was about, which its things are within: a repository, or a folder."""
        outer = (each for each in self.inputs[route.id] if each.in_path or each.is_a_place)
        return {scope_key(each.key): value for each in outer if (value := value_of(each))}

    def _tie_inputs(self, things: list[Thing]) -> None:
        """An input takes a kind of thing if it was sent with such a thing's id, or is named after it."""
        keys_by_value: dict[str, set[str]] = defaultdict(set)
        values_by_key: dict[str, set[str]] = defaultdict(set)
        for key, value in (pair for thing in things for pair in thing.ids.items()):
            keys_by_value[as_text(value)].add(key)
            values_by_key[key].add(as_text(value))
        for route in self._routes:
            for each in (each for each in self.inputs[route.id] if each.use not in ("search", "time", "paging")):
                texts = [as_text(value) for value in (*each.values, *each.recorded)]
                sent = {key: text for text in texts for key in keys_by_value.get(text, ())}
                named = {key for key in values_by_key if _is_named_for(each, key)}
                telling = {key for key, text in sent.items() if _is_telling(text, each)}
                taken = {key for key in sent if _kind(key) in each.words and each.use != "setting"} or telling or named
                if not taken and each.is_required and each.use != "choice":
                    fitting = {key for key in sent if values_by_key[key].issuperset(texts)}
                    taken = self._of_the_routes_kind(route, fitting)
                    if route.id in self._pages and taken:
                        self._pages[route.id].other_kinds.update(map(_kind, taken))
                        self._pages[route.id].is_item = True
                if taken:
                    is_only_one = all(len(values_by_key[key]) == 1 for key in taken) and len(each.values) == 1
                    each.takes += sorted(taken, key=lambda key: (-len(values_by_key[key].intersection(texts)), key))
                    each.use, each.narrows = ("setting", False) if is_only_one and not each.in_path else ("thing", True)

    def _of_the_routes_kind(self, route: Route, keys: set[str]) -> set[str]:
        """Small numbers are the ids of everything. They count only from a list that is named like the route."""
        alike = (each for each in self.sources if each.is_list and kind_of(each.route) == kind_of(route) != ())
        kinds = {" ".join(each.kind) for each in alike}
        return {key for key in keys if key.partition(".")[0] in kinds}


def _calls(site: SiteMap, route: Route) -> list[Call]:
    excerpts = [Call(each.inputs, each.answer, each.size) for each in site.excerpts.get(route.id, ())]
    return excerpts or [Call(example) for example in route.examples]


def _vagueness(route: Route) -> tuple[bool, int, int]:
    return (
        "+}" in route.path and route.path.count("/") < 2,
        -len(route.operation or ""),
        -sum("{" not in segment for segment in route.path.strip("/").split("/")),
    )


def _is_same(one: Thing, other: Thing) -> bool:
    shared = (value for key, value in one.ids.items() if key.endswith(".email") and other.ids.get(key) == value)
    is_scoped = bool(one.route) or any(isinstance(value, int) for value in one.ids.values())
    return any(shared) or (one.ids == other.ids and (one.scope == other.scope or not is_scoped))


def _is_part(one: Thing, whole: Thing) -> bool:
    """A filter's link shows only some of its fields as its own on a page that has the others already."""
    is_alike = one.is_label and whole.is_label and (one.route, one.scope) == (whole.route, whole.scope)
    return is_alike and len(one.ids) < len(whole.ids) and all(whole.ids.get(key) == v for key, v in one.ids.items())


def _kind(key: str) -> str:
    return key.partition(".")[0].rpartition(" ")[2]


def _is_named_for(each: Input, key: str) -> bool:
    """`customer_id`, and the `{id}` of `/customers/{id}`, are named for a customer's `id`."""
    field = nouns(key.partition(".")[2])[-1:]
    return each.words[-2:] == (_kind(key), *field) and not each.values


def _is_telling(text: str, each: Input) -> bool:
    """Whether a value is too unusual to be a thing's id by chance."""
    if text.isdecimal():
        return len(text) >= _DISTINCTIVE and each.use == "thing"
    return id_kind(text) is not None or each.use == "thing" or names_an_id(each.key) or not text.isalpha()
