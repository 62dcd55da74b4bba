"""What a route gives: the lists and objects in its answer, each with the kind of thing that it holds."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from trodden.content.names import names_an_id, singular
from trodden.content.spelling import is_api_prefix
from trodden.content.verbs import ASKING
from trodden.engine.jsonpath import EACH_ITEM, EACH_VALUE, WILDCARDS, Json, JsonPath, values_at
from trodden.engine.protocols import has_an_id
from trodden.engine.templates import parameter_names
from trodden.lookup.words import Words, is_among, is_participle, nouns
from trodden.model.route import Route
from trodden.model.schema import UNKNOWN, Schema
from trodden.model.words import split_words, word_set

PLUMBING = word_set("""
    admin ajax all api aspx by data datagrid datatable detail edge entry feed graphql htm html index info item json jsp
    node or paginated php record response rest result root row single ui value
""")
"""Words with which programmers name routes and wrappers, whatever those hold."""

TYPE_KEYS = ("__typename", "type", "kind")
_GROUPS = word_set("_source attributes data fields info metadata node properties")
_ASPECTS = word_set("change details display edit results")
_OF_ITS_OWN = word_set("display entry full nick real short")
_LISTING = word_set("filter list query search")
_NO_KIND = ASKING | PLUMBING | _ASPECTS
_DEEPEST = 7
_LONGEST_CELL, _MOST_CELLS = 40, 40


@dataclass(eq=False)
class Source:
    route: Route
    path: JsonPath
    """Where it is in the answer. That of a list ends in a wildcard."""
    kind: Words
    """What it holds, such as `("flow", "run")`."""
    other_kinds: set[str] = field(default_factory=set)
    """Other nouns for that, such as the site's labels."""
    types: set[str] = field(default_factory=set)
    """What some of its rows say that they are."""
    words: set[str] = field(default_factory=set)
    """The other words of its route and of its path in the answer."""
    columns: Words = ()
    cells: dict[str, set[str]] = field(default_factory=dict)
    """By column, the short texts that its recorded rows had."""
    size: int = 0
    """The most rows or fields that it was seen with."""
    row_routes: dict[str, Route] = field(default_factory=dict)
    """For a page, the route that its rows lead to, by each noun for them."""
    is_item: bool = False
    """It is the page of one thing."""
    only_of: Words = ()
    """If it holds only some things of its kind, the words for which ones."""
    references: Words = ()
    """The columns that are named after another kind of thing, and so may say which one a row is within."""
    alias: str = ""
    """Another word for its kind, which only its columns' names have."""

    @property
    def is_list(self) -> bool:
        return bool(self.path) and self.path[-1] in WILDCARDS

    @property
    def rows_path(self) -> JsonPath:
        """Where its rows are in a live answer, in which a map has become a list."""
        is_a_map = self.path[-1:] == (EACH_VALUE,) and WILDCARDS.isdisjoint(self.path[:-1])
        return (*self.path[:-1], EACH_ITEM) if is_a_map else self.path

    @property
    def is_page(self) -> bool:
        return self.route.kind == "page"

    @property
    def is_count(self) -> bool:
        return self.route.success is not None and self.route.success.schema.types == {"integer"}

    @property
    def may_list(self) -> bool:
        return self.is_list or self.is_count or bool(self.row_routes) or (self.is_page and not self.is_item)

    @property
    def kinds(self) -> set[str]:
        return {*self.kind[-1:], *self.other_kinds, *self.types}

    def is_a_group(self, key: str) -> bool:
        """Whether the object under that key only groups a row's own fields, as `attributes` and `node` do."""
        about = meant_by(key)
        own = {*self.kind[-1:], *self.other_kinds}  # A flow run's `flow` is another thing.
        return key in _GROUPS or (bool(own.intersection(about[-1:])) and own.union(self.kind).issuperset(about))

    def is_own(self, key: str) -> bool:
        """Of a run, `id`, `run_id` and `display_name` are its own, and `flow_id` is another thing's."""
        about = [word for word in nouns(key)[:-1] if word not in _OF_ITS_OWN]
        return not about or about[-1] in (*self.kind[-1:], self.alias)

    def columns_with(self, words: Words) -> dict[str, str]:
        """The columns that were seen to hold these words as a whole value, each with its spelling of them."""
        return {column: cell for column, cells in self.cells.items() for cell in cells if nouns(cell) == words}

    @property
    def row_kinds(self) -> set[str]:
        return set(self.row_routes)


def sources_of(route: Route, answers: Sequence[Json]) -> list[Source]:
    """The route's sources. `answers` are excerpts of what it answered."""
    own = kind_of(route)
    words = {word for text in (route.operation or "", *_literals(route), route.name) for word in nouns(text)}
    schema = route.success.schema if route.success else UNKNOWN
    if route.kind == "page":
        return [_page(route, own, words, answers)]
    sources = []
    for path, held in _places(schema, (), answers):
        if any(is_cut_short(route, key) for key in path):
            continue
        found = [[*values_at(answer, path)] for answer in answers]
        rows = [row for each in found for row in each if isinstance(row, dict)]
        keys = [key for key in path if key not in WILDCARDS]
        named = next(filter(None, map(meant_by, reversed(keys))), ())
        types = {meant_by(row["__typename"]) for row in rows if isinstance(row.get("__typename"), str)} - {()}
        typed = min(types) if len(types) == 1 else ()
        # The `study_summaries` of `/studies` are studies, if their ids say so.
        ids = {nouns(key) for key in held.properties if names_an_id(key)}
        is_renamed = named[:-1] == own != () and (own[-1], "id") in ids and ids.isdisjoint([("id",), (named[-1], "id")])
        # An operation is named after the screen that sends it, and its fields after what they hold.
        is_own = not named or (own[-len(named) :] == named and not route.document) or is_renamed
        is_own |= path[-1:] == (EACH_ITEM,) and _lists_its_kind(route, own) and _is_the_only_list(schema, path)
        source = Source(route, path, typed or (own if is_own else named))
        source.other_kinds = {each[-1] for each in (named, *types) if each}
        source.types = {word for row in rows for word in types_of(row)} - {*source.kind, *source.other_kinds}
        source.words = words | {word for key in keys for word in nouns(key)} | {w for each in types for w in each}
        groups = (child for key, child in held.properties.items() if source.is_list and source.is_a_group(key))
        source.columns = tuple(key for each in (held, *groups) for key in each.properties)
        source.cells = _cells(rows) if source.is_list else {}
        source.size = max(map(len, found), default=0) if source.is_list else len(held.properties)
        sources.append(source)
    is_said = any(not each.path or (own and is_among(own[-1], each.kind[-1:])) for each in sources)
    if schema.properties and not (route.operation or is_said):
        sources.append(Source(route, (), own, words=words, columns=tuple(schema.properties)))  # A cart, with its lines.
    return sources


def _lists_its_kind(route: Route, kind: Words) -> bool:
    """Whether its address says that it gives several of them, as `/orders` and `/order/list` do."""
    last = split_words(route.operation or route.path.rstrip("/").rpartition("/")[2])
    is_said = any(word in _LISTING or (singular(word) != word and nouns(word) == kind[-1:]) for word in last)
    is_markup = route.success is not None and "html" in route.success.media_type
    return bool(kind) and is_said and not (route.document or is_markup or is_item(route))


def _is_the_only_list(schema: Schema, path: JsonPath) -> bool:
    """Whether the answer is just a wrapper round that list, which may call it `content` or `hits`."""
    for key in path[:-1]:
        lists = [name for name, child in schema.properties.items() if child.lists_objects and name != key]
        if lists or has_an_id(schema.properties) or key not in schema.properties:
            return False
        schema = schema.properties[key]
    return schema.lists_objects


def is_cut_short(route: Route, key: str) -> bool:
    """Whether a GraphQL operation asks for only a few of that field's items, whatever its inputs are."""
    return re.search(rf"\b{re.escape(key)}\([^)]*\b(?:first|last|limit): *\d\b", route.document) is not None


def is_item(route: Route) -> bool:
    """Whether its address ends with the thing that it is about, as `/books/{id}` and `/books/{id}/edit` do."""
    *_, before, last = ("", *route.path.rstrip("/").split("/"))
    return last.endswith("}") or (before.endswith("}") and last in ASKING | _ASPECTS)


def _page(route: Route, kind: Words, words: set[str], answers: Sequence[Json]) -> Source:
    layouts = route.wrapper.layouts if route.wrapper else ()
    columns = (each.name for layout in layouts for each in (layout.rows.columns if layout.rows else layout.fields))
    page = Source(route, (), kind, words=words, columns=tuple(dict.fromkeys(columns)), is_item=is_item(route))
    lists = (max(each["records"].values(), key=len) for each in answers if each and each.get("records"))
    page.cells = _cells(row for rows in lists for row in rows) if route.wrapper and route.wrapper.rows_path else {}
    if page.is_item and not kind:
        page.other_kinds = {word for word in meant_by(parameter_names(route.path)[-1]) if not names_an_id(word)}
    page.is_item |= not route.selectors and any(each.name == "id" and each.required for each in route.params)
    if page.is_item and route.path.rstrip("/").endswith("+}"):
        page.other_kinds |= {"file", "folder"}
    return page


def _cells(rows: Iterable[dict[str, Json]]) -> dict[str, set[str]]:
    cells: dict[str, set[str]] = {}
    for key, cell in (pair for row in rows for pair in row.items()):
        is_short = isinstance(cell, str) and cell[:1].isalpha() and len(cell) <= _LONGEST_CELL and "://" not in cell
        if is_short and len(cells.setdefault(key, set())) < _MOST_CELLS:
            cells[key].add(cell)
    return cells


def kind_of(route: Route) -> Words:
    """What the route's address says that it is about: `("flow", "run")` for `/api/flow_runs/filter`."""
    subject, *members = re.split(r"[.:/]", route.operation or "")
    held = [each for each in members if singular(each) != each]  # `post.byId` gives a post, but `post.tags` does not.
    for part in (*held, subject, *members, *reversed(_literals(route))):
        # A plural is a noun: `/exports` and `/items` say what they hold, where `/export` and `/item` do not.
        words = [
            word
            for before, word in pairwise(("", *split_words(part)))
            if word not in _NO_KIND or (word in ASKING and is_participle(before))  # `saved_search`
        ]
        if kind := tuple(word for word in nouns(" ".join(words)) if not word.isdigit()):
            return kind
    return ()


def meant_by(key: str) -> Words:
    """The nouns of a key or a type's name, without plumbing: `("run",)` for `runsFeedOrError`."""
    words = nouns(re.sub(r"(?:Or|_or_)\w+$", "", key))
    words = words[words.index("get") + 1 :] if "get" in words[:-1] else words
    words = words[1:] if len(words) > 2 and words[0] in ("add", "set") else words  # As a script's `add_contact_row`.
    return tuple(word for word in words if not word.isdigit() and word not in PLUMBING)


def types_of(row: dict[str, Json]) -> set[str]:
    """What a row says that it is: `{"type": "notebook"}`, or `{"isJob": true}`."""
    typed = {word for key in TYPE_KEYS[1:] if isinstance(row.get(key), str) for word in nouns(row[key])[-1:]}
    flags = (split_words(key) for key, value in row.items() if value is True)
    return typed | {words[1] for words in flags if len(words) == 2 and words[0] == "is" and words[1][-2:] != "ed"}


def _literals(route: Route) -> list[str]:
    return [each for each in route.path.split("/") if each and "{" not in each and not is_api_prefix(each)]


def _places(schema: Schema, path: JsonPath, answers: Sequence[Json]) -> Iterator[tuple[JsonPath, Schema]]:
    """The lists, and the objects that are more than wrappers, each with the schema of what it holds."""
    if len(path) > _DEEPEST or "_links" in path:
        return
    children = {key: child for key, child in schema.properties.items() if child.types & {"array", "object"}}
    if "array" in schema.types or (schema.values and schema.values.properties):
        inner = (*path, EACH_ITEM if "array" in schema.types else EACH_VALUE)
        held = (schema.items if "array" in schema.types else schema.values) or UNKNOWN
        if held.properties or len(path) <= 1 or not held.types:
            yield inner, held
        # The lists within rows are parts of those rows, unless there was never more than one row.
        if max((len([*values_at(answer, inner)]) for answer in answers), default=0) == 1:
            for key, child in held.properties.items():
                yield from (each for each in _places(child, (*inner, key), answers) if each[0][-1] in WILDCARDS)
        return
    if not has_an_id(schema.properties) and any(child.lists_objects for child in children.values()):
        # Bare words beside a list say something of that list, as its columns' names do.
        children = {key: child for key, child in children.items() if child.lists_objects or not _is_filled(child)}
    is_outermost = len([key for key in path if meant_by(key)]) <= (path[:1] == ("data",))
    if is_outermost and WILDCARDS.isdisjoint(path) and not _is_wrapper(schema, children):
        yield path, schema
    for key, child in children.items():
        yield from _places(child, (*path, key), answers)


def _is_filled(schema: Schema) -> bool:
    return schema.items is not None and bool(schema.items.types)


def _is_wrapper(schema: Schema, children: dict[str, Schema]) -> bool:
    """Whether an object only holds a list and what is said of it, or one other object."""
    if has_an_id(schema.properties) or any(key in schema.properties for key in ("name", "title", "path")):
        return False
    if "id" in schema.properties:
        return "result" in children
    lists = [child for child in children.values() if "array" in child.types]
    return (len(lists) == 1 and len(schema.properties) <= 8) or ("data" in children and len(schema.properties) <= 4)
