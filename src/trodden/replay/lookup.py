"""Finding an input in the list that feeds it: the choices for one that is missing, or the id for a name."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from urllib.parse import parse_qsl, urlsplit

from trodden.content.spelling import id_kind
from trodden.engine.binding import Draft, bind
from trodden.engine.errors import InputRequired
from trodden.engine.exact import as_text
from trodden.engine.jsonpath import EACH_KEY, WILDCARDS, Json, JsonPath, last_key, leaves, values_at
from trodden.engine.page import Page
from trodden.engine.paging import Pager
from trodden.engine.recipe import Given, Input, Producer, Recipe
from trodden.engine.session import Session
from trodden.engine.templates import match
from trodden.graph.dependencies import recorded_values
from trodden.model.errors import BadInput
from trodden.model.route import Route
from trodden.model.words import split_words, word_set
from trodden.replay.inputs import WrongType, checked, input_named, schema_at, unknown_input

MAX_CHOICES = 50
PAGES_SEARCHED = 20

_LISTS_TRIED = 3
_LONGEST_LABEL = 120
_NAMING_WORDS = word_set("name title label subject slug username login email key number sku code path")


@dataclass(frozen=True, slots=True)
class Listed:
    """An object of a list: the inputs that stand for it, and the names that a person knows it by, best first."""

    values: Given
    names: tuple[str, ...]

    @property
    def label(self) -> str:
        return self.names[0][:_LONGEST_LABEL] if self.names else ""


class Lookup:
    """Turns what a caller typed into a route's inputs. With `offline` nothing is sent, so nothing is looked up."""

    def __init__(self, session: Session, route: Route, recipe: Recipe, *, offline: bool) -> None:
        self.given: Given = {}
        self.found: Given = {}
        """What was looked up."""
        self._session, self._route, self._recipe, self._offline = session, route, recipe, offline
        self._names: Given = {}

    def take(self, inputs: Mapping[str, Json]) -> None:
        """Check the inputs, and set aside those that are names. Raises BadInput before anything is sent."""
        for name, value in inputs.items():
            if (wanted := input_named(self._route, self._recipe, name)) is None:
                self._names[self._slot_described_by(name)] = value
            elif wanted.lists and not self._offline and self._is_a_name(wanted, value):
                self._names[wanted.slot] = value
            else:
                self.given[wanted.slot] = self._checked(wanted, value)

    def draft(self) -> Draft:
        """Look the names up. Raises InputRequired for what the caller has yet to give."""
        for slot in sorted(self._names, key=self._order):
            self._look_up(slot, self._names.pop(slot))
        while missing := self._missing(draft := bind(self._recipe, self.given)):
            offers = (_distinct(objects, missing[0]) for objects in self._lists(missing[0], max_pages=1))
            objects = next(filter(None, offers), [])
            if len(objects) != 1 or self._route.role != "read":  # A read takes the only object that there is.
                raise InputRequired(missing, choices=_choices(objects, missing[0]))
            self._adopt(missing[0], objects[0])
        return draft

    def take_ids_for_names(self) -> bool:
        """After the site found no such object, look its id up as a name. Returns whether one turned out to be so."""
        before = dict(self.given)
        for slot in sorted(before.keys() - self.found.keys(), key=self._order):
            if isinstance(before[slot], str) and not before[slot].isdecimal():
                exact, partial = self._named(slot, before[slot])
                if len(exact) != 1 and (exact or partial):
                    raise _ambiguous(exact or partial, slot)
                if exact and exact[0].values[slot] != before[slot]:
                    self._adopt(slot, exact[0])
        return self.given != before

    def _missing(self, draft: Draft) -> list[JsonPath]:
        """The inputs to ask for. The `notes` of a recorded `ann/notes` is not assumed for another owner."""

        def is_piece(each: Input, piece: int) -> bool:
            return any(producer.piece == piece for producer in each.lists)

        owners = (each for each in self._recipe.inputs if is_piece(each, 1))
        is_anothers = any(self.given.get(each.slot, each.value) != each.value for each in owners)
        stale = (each.slot for each in draft.open_inputs("recorded") if is_anothers and is_piece(each, 2))
        return sorted((*draft.missing, *stale), key=self._order)

    def _checked(self, wanted: Input, value: Json) -> Json:
        """The value in the input's type, or else as text if the input used to take that."""
        try:
            return checked(self._route, wanted, value)
        except WrongType:
            if self._took_text(wanted) and isinstance(value, str):
                return value
            raise

    def _took_text(self, wanted: Input) -> bool:
        return any(each.took_text and each.slot == wanted.slot for each in self._route.former_inputs)

    def _is_a_name(self, wanted: Input, value: Json) -> bool:
        try:
            checked(self._route, wanted, value)
        except WrongType:
            return all(isinstance(each, str) for each in (value if isinstance(value, list) else [value]))
        recorded = [as_text(leaf) for each in recorded_values(self._route, wanted.slot) for _, leaf in leaves(each)]
        texts = [leaf for _, leaf in leaves(value) if isinstance(leaf, str)]
        if recorded and all(id_kind(each) in ("number", "uuid") for each in recorded):
            return bool(texts) and not any(not text or id_kind(text) for text in texts)
        return any(" " in text for text in texts) and not any(" " in each for each in recorded)

    def _slot_described_by(self, name: str) -> JsonPath:
        """`product` for `product_id`, or `title` where the list's rows have one."""
        for each in reversed(self._recipe.inputs) if not self._offline else ():
            for producer in each.lists:
                row = self._session.recipes[producer.route].success.shape
                for step in producer.path[:-1]:
                    row = row[0] if isinstance(row, list) else row and (row.get(step) or row.get(f"{step}?"))
                if split_words(last_key(each.slot))[:-1] == split_words(name) or {name, f"{name}?"} & set(row or ()):
                    return each.slot
        raise unknown_input(self._recipe, name)

    def _look_up(self, slot: JsonPath, name: Json) -> None:
        wanted = self._recipe.input_at(slot)
        assert wanted
        if "array" in schema_at(self._route, slot).types:
            ids = [self._one_named(wanted, each).values[slot] for each in (name if isinstance(name, list) else [name])]
            self.given[slot] = self.found[slot] = [
                id_ for each in ids for id_ in (each if isinstance(each, list) else [each])
            ]
        else:
            self._adopt(slot, self._one_named(wanted, name))

    def _one_named(self, wanted: Input, name: Json) -> Listed:
        exact, partial = self._named(wanted.slot, name)
        # Part of a name is enough to read by, but not to write by.
        if len(fitting := exact or (partial if self._route.role == "read" else [])) == 1:
            return fitting[0]
        if exact or partial:
            raise _ambiguous(exact or partial, wanted.slot)
        try:
            return Listed({wanted.slot: self._checked(wanted, name)}, ())
        except WrongType as error:
            raise BadInput(f"{error} Nothing in the list that feeds it goes by that name, either.") from None

    def _named(self, slot: JsonPath, name: Json) -> tuple[list[Listed], list[Listed]]:
        """The listed objects that go by that name, and those whose name has all of its words."""
        wanted, words = as_text(name).casefold().strip(), set(split_words(as_text(name)))
        exact, partial = list[Listed](), list[Listed]()
        for objects in self._lists(slot, PAGES_SEARCHED):
            for each in objects:
                if as_text(each.values[slot]) == as_text(name):
                    return [each], []
                if any(text.casefold().strip() == wanted for text in each.names):
                    exact.append(each)
                elif words and any(words <= set(split_words(text)) for text in each.names):
                    partial.append(each)
            if exact:
                break
        return _distinct(exact, slot), _distinct(partial, slot)

    def _lists(self, slot: JsonPath, max_pages: int) -> Iterator[Iterator[Listed]]:
        wanted, others = self._recipe.input_at(slot), {other: v for other, v in self.given.items() if other != slot}
        producers = {each.route: each for each in wanted.lists} if wanted and not self._offline else {}
        ours = Draft(self._recipe, others)
        drafts = [bind(self._session.recipes[id_], ours.passed_to(each)) for id_, each in producers.items()]
        # A list that a recorded value narrows, such as one search's results, may lack the object.
        usable = sorted(
            (each for each in drafts if not each.missing), key=lambda each: any(each.open_inputs("recorded"))
        )
        for draft in usable[:_LISTS_TRIED]:
            first = self._session.read(draft)
            pages = Pager(self._session, draft, first, max_pages) if first.problem is None else ()
            objects = (
                each for reply, _ in pages for each in listed(self._recipe, draft.recipe.id, reply.data, reply.page)
            )
            yield (each for each in objects if slot in each.values and _agrees(each, others))

    def _adopt(self, slot: JsonPath, chosen: Listed) -> None:
        """Take an object's inputs. It may have several, such as an owner and a repository."""
        new = {other: value for other, value in chosen.values.items() if other == slot or other not in self.given}
        self.given |= new
        self.found |= new

    def _order(self, slot: JsonPath) -> tuple[int, JsonPath]:
        """An outer object comes first, since the list of the inner ones needs it."""
        return self._route.path.find(f"{{{slot[1]}") if slot[0] == "path" else len(self._route.path), slot


def listed(recipe: Recipe, list_id: str, data: Json, page: Page | None = None) -> Iterator[Listed]:
    """The objects that a list's answer offers to the recipe."""
    producers = {each.slot: own for each in recipe.inputs for own in reversed(each.lists) if own.route == list_id}
    if fields := {each.path[0][1:]: slot for slot, each in producers.items() if _is_a_links_field(each)}:
        return _with_fields(fields, data, page)
    if any(each.place == "link" for each in producers.values()):
        return _linked(recipe, data)
    in_body = {slot: each for slot, each in producers.items() if each.place == "body"}
    return _in_rows(in_body, data) if in_body else iter(())


def _in_rows(producers: dict[JsonPath, Producer], data: Json) -> Iterator[Listed]:
    rows = max(map(_rows_path, producers.values()), key=len)
    if rows[-1:] == (EACH_KEY,):  # The keys of a map are described by their values.
        pairs = [pair for holder in values_at(data, rows[:-1]) if isinstance(holder, dict) for pair in holder.items()]
    else:
        pairs = [(row, row) for row in values_at(data, rows)]
    for row, about in pairs:
        values = {}
        for slot, producer in producers.items():
            inside_row = producer.path[: len(rows)] == rows
            found = list(values_at(row, producer.path[len(rows) :]) if inside_row else values_at(data, producer.path))
            if found and found[0] is not None and (inside_row or len(found) == 1):
                values[slot] = found if producer.fills_list else producer.piece_of(found[0])
        if values:
            yield Listed(values, _names(about))


def _rows_path(producer: Producer) -> JsonPath:
    """Up to the last list. Where a list fills a list, as `assets[].key.path[]` does, the last one is the id itself."""
    ends = [index + 1 for index, step in enumerate(producer.path) if step in WILDCARDS]
    if len(ends) > 1 and ends[-1] == len(producer.path) and producer.fills_list:
        ends.pop()
    return producer.path[: ends[-1]] if ends else ()


def _is_a_links_field(producer: Producer) -> bool:
    return producer.place == "link" and "".join(producer.path).startswith("?")


def _with_fields(slots: dict[str, JsonPath], data: Json, page: Page | None) -> Iterator[Listed]:
    """The rows whose links have those query fields, or else the page's other links that do, such as a menu's."""

    def objects(links: Iterable[tuple[str, tuple[str, ...]]]) -> list[Listed]:
        queries = ((dict(parse_qsl(url.partition("?")[2])), names) for url, names in links)
        found = (Listed({slots[key]: query[key] for key in slots if key in query}, names) for query, names in queries)
        return [each for each in found if each.values]

    rows = (row for rows in values_at(data, ("records", "{*}")) for row in rows)
    in_rows = objects((cell, _names(row)) for row in rows for cell in row.values() if str(cell).startswith("http"))
    return iter(in_rows or objects((link.url, (link.text,)) for link in (page.links if page else ())))


def _linked(recipe: Recipe, data: Json) -> Iterator[Listed]:
    """The rows of a page that link to the recipe's route."""
    lists = values_at(data, ("records", "{*}"))
    slots = {each.slot for each in recipe.inputs if each.lists or each.slot[0] == "path"}
    for row in (row for rows in lists for row in rows):
        for url in (urlsplit(cell) for cell in row.values() if str(cell).startswith(f"{recipe.origin}/")):
            if (in_path := match(recipe.path, url.path)) is not None:
                values: Given = {("path", name): value for name, value in in_path.items()}
                values |= {("query", name): value for name, value in parse_qsl(url.query)}
                yield Listed({slot: value for slot, value in values.items() if slot in slots}, _names(row))


def _names(row: Json) -> tuple[str, ...]:
    texts = [(path, text) for path, text in leaves(row) if isinstance(text, str) and text and len(path) <= 2]
    naming = [(path, text) for path, text in texts if _NAMING_WORDS.intersection(split_words(last_key(path))[-1:])]
    if own := [each for each in naming if len(each[0]) == 1]:
        naming = own  # The name of an order's customer stands in only where the order has none.
    ranked = sorted(naming or texts, key=lambda each: split_words(last_key(each[0]))[-1:] not in (["name"], ["title"]))
    return tuple(text for _, text in ranked)


def _agrees(candidate: Listed, given: Given) -> bool:
    return all(as_text(value) == as_text(given[slot]) for slot, value in candidate.values.items() if slot in given)


def _distinct(objects: Iterable[Listed], slot: JsonPath) -> list[Listed]:
    by_value: dict[str, list[Listed]] = defaultdict(list)
    for each in objects:
        by_value[as_text(each.values[slot])].append(each)
    return [max(alike, key=lambda each: bool(each.label)) for alike in by_value.values()]


def _choices(objects: list[Listed], slot: JsonPath) -> list[tuple[Json, str]]:
    return [(each.values[slot], each.label or as_text(each.values[slot])) for each in objects[:MAX_CHOICES]]


def _ambiguous(objects: list[Listed], slot: JsonPath) -> InputRequired:
    return InputRequired([slot], "That name does not pick out one object. ", _choices(objects, slot))
