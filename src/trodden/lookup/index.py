"""One site's sources, inputs and things, worked out from its routes and the excerpts of their answers."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from copy import copy

from trodden.content.names import names_an_id
from trodden.content.spelling import id_kind
from trodden.engine.exact import as_text
from trodden.lookup.inputs import Call, Input, inputs_of
from trodden.lookup.sources import Source, sources_of
from trodden.lookup.things import Link, Target, Thing, label_of, targets_of, things_in, things_linked
from trodden.lookup.words import Words, nouns
from trodden.model.jsonpath import Json, leaves
from trodden.model.route import Route
from trodden.model.site import SiteMap
from trodden.model.words import word_set

_DISTINCTIVE = 4
_EMPTY_NOUNS = word_set("definition document entry event instance item object record")


class SiteIndex:
    def __init__(self, site: SiteMap) -> None:
        offered = (each for each in site.listed_routes if not each.disabled and each.role != "sign_in")
        routes = [
            each for each in offered if each.role == "read" or each.seen or each.provenance in ("form", "registry")
        ]
        calls = {route.id: _calls(site, route) for route in routes}
        self.sources = [each for route in routes for each in sources_of(route, [c.answer for c in calls[route.id]])]
        self.inputs = {route.id: inputs_of(route, site.recipes[route.id], calls[route.id]) for route in routes}
        self.linkable = sorted((each for each in routes if each.only_reads and each.method == "GET"), key=_vagueness)
        self._named: dict[Words, tuple[Thing, ...]] = {}
        self._pages = {source.route.id: source for source in self.sources if source.is_page}
        self._listed_as: dict[str, set[str]] = defaultdict(set)

        self._name_by_their_subject()
        shown = [(self._pages[id_], call) for id_ in self._pages for call in calls[id_] if call.answer]
        linked = [(page, call, self._targets(call.answer["links"])) for page, call in shown]
        self._label_pages(linked)
        things = [
            thing for _, call, targets in linked for thing in things_linked(targets, call.inputs.get("query", {}))
        ]
        for source in (each for each in self.sources if not each.is_page and each.route.only_reads):
            for call in calls[source.route.id]:
                about = {f"={name}": value for name, value in call.inputs.get("path", {}).items()}
                things += things_in(source, call.answer, about)
        self.add(things)
        self._tie_inputs(things)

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
            if more := self._listed_as.get(thing.route) if not thing.is_label else None:
                thing = Thing(thing.names, thing.kinds | more, thing.ids, thing.scope, thing.route)
            for words in {nouns(name) for name in thing.names} - {()}:
                others = (each for each in self.named(words) if not _is_same(each, thing))
                self._named[words] = (*others, thing)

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
            return list(things_linked(targets_of(list(links_in(data)), self.linkable), dict(inputs)))
        about = {f"={each.key}": inputs[each.name] for each in self.inputs[route.id] if inputs.get(each.name)}
        sources = (source for source in self.sources if source.route.id == route.id)
        return [thing for source in sources for thing in things_in(source, data, about)]

    def _name_by_their_subject(self) -> None:
        """Name search results after the rows that they are like. "Logins" may mean login events."""
        for source in (each for each in self.sources if not each.kind and len(each.columns) > 1):
            alike = (each for each in self.sources if each.kind and set(source.columns) <= set(each.columns))
            source.kind = next((each.kind for each in alike), ())
        kinds = {source.kind[-1:] for source in self.sources if source.route.seen}
        for source in self.sources:
            if len(source.kind) > 1 and source.kind[-1] in _EMPTY_NOUNS and source.kind[-2:-1] not in kinds:
                source.other_kinds.add(source.kind[-2])

    def _targets(self, links: list[Json]) -> list[Target]:
        return targets_of([Link(*link) for link in links], self.linkable)

    def _label_pages(self, linked: list[tuple[Source, Call, list[Target]]]) -> None:
        """Give each page the nouns that menus call it by, and let a list and its rows' pages share theirs."""
        for target in (each for _, _, targets in linked for each in targets):
            page, label = self._pages.get(target.route.id), nouns(label_of(target.link.text))
            if page and not (target.query or target.link.listing or _is_item(page.route)) and 0 < len(label) <= 3:
                page.other_kinds.add(label[-1])
                page.words.update(label[:-1] if label[-1] not in page.kind else ())
        for page, _, targets in linked:
            rows = {each.link.url: each for each in targets if each.link.listing and each.route is not page.route}
            for id_, count in Counter(each.route.id for each in rows.values()).most_common(1):
                page.size = max(page.size, count)
                if not _is_item(page.route) and count > 1:
                    self._listed_as[id_] |= page.kinds
                page.row_kinds.add(id_)
        for page in self._pages.values():
            items = [self._pages[id_] for id_ in page.row_kinds if id_ in self._pages]
            page.row_kinds = {kind for each in items for kind in each.kinds | self._listed_as[each.route.id]}
        for id_, page in self._pages.items():
            page.other_kinds |= self._listed_as[id_] if _is_item(page.route) else set()

    def _tie_inputs(self, things: list[Thing]) -> None:
        """An input takes a kind of thing if it was sent with such a thing's id, or is named after it."""
        keys_by_value: dict[str, set[str]] = defaultdict(set)
        values_by_key: dict[str, set[str]] = defaultdict(set)
        for key, value in (pair for thing in things if not thing.route for pair in thing.ids.items()):
            keys_by_value[as_text(value)].add(key)
            values_by_key[key].add(as_text(value))
        for id_, inputs in self.inputs.items():
            for each in inputs:
                each.takes.append(f"{id_}?{each.key}")
                if each.use in ("search", "time", "paging"):
                    continue
                texts = [as_text(value) for value in (*each.values, *each.recorded)]
                sent = {key: text for text in texts for key in keys_by_value.get(text, ())}
                named = {key for key in values_by_key if _is_named_for(each, key)}
                telling = {key for key, text in sent.items() if _is_telling(text, each)}
                taken = {key for key in sent if _kind(key) in each.words and each.use != "setting"} or telling
                if taken := taken | (named if not taken else set()):
                    is_only_one = all(len(values_by_key[key]) == 1 for key in taken) and len(each.values) == 1
                    each.takes += sorted(taken, key=lambda key: (-len(values_by_key[key].intersection(texts)), key))
                    each.use, each.narrows = ("setting", False) if is_only_one and not each.in_path else ("thing", True)


def links_in(data: Json) -> Iterator[Link]:
    """The links in a page's rows, each under the text that stands before it."""
    text = ""
    for path, cell in leaves(data):
        if isinstance(cell, str) and "[]" in path:
            if not cell.startswith(("http://", "https://")):
                text = cell
            elif text:
                yield Link(text, cell, "rows")


def _calls(site: SiteMap, route: Route) -> list[Call]:
    excerpts = [Call(each.inputs, each.answer, each.size) for each in site.excerpts.get(route.id, ())]
    return excerpts or [Call(example) for example in route.examples]


def _vagueness(route: Route) -> tuple[bool, int, int]:
    return (
        "+}" in route.path and route.path.count("/") < 2,
        -len(route.operation or ""),
        -sum("{" not in segment for segment in route.path.strip("/").split("/")),
    )


def _is_item(route: Route) -> bool:
    return route.path.rstrip("/").endswith("}")


def _is_same(one: Thing, other: Thing) -> bool:
    return one.ids == other.ids and (not one.route or one.scope == other.scope)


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
