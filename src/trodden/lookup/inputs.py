"""What a route takes: for each input, whether it names a thing, picks a value, searches, or only has to be there."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from trodden.content.names import names_a_cursor, names_an_id
from trodden.content.spelling import id_kind
from trodden.engine.exact import as_text
from trodden.engine.jsonpath import EACH_ITEM, Json, JsonPath, last_key, leaves, values_at
from trodden.engine.recipe import Recipe
from trodden.engine.rows import as_time
from trodden.engine.templates import PLACEHOLDER, anonymous
from trodden.lookup.sources import kind_of
from trodden.lookup.words import Words, nouns
from trodden.model.route import Inputs, Route
from trodden.model.words import word_set

type Use = Literal["thing", "choice", "search", "time", "paging", "setting"]

SEARCHES = word_set("contain icontain ilike keyword like pattern q query search searchable term")
_RUN_TOGETHER = re.compile(r"^search(?=for|key|phrase|query|string|term|text|word)")
_SETTINGS = word_set("""
    asc callback column desc dir direction expand field format include lang language layout limit locale mode operator
    order orderby ordering pagesize size sort timezone tz view
""")
_PAGING = word_set("cursor offset page paged skip start")
_SIZES = word_set("count first item limit max maximum num page per record result row size take top")
_IN_A_PATTERN = re.compile(r"([\w. ]+ ['\"][%*])[\w -]+([%*]['\"])")
_FILTERS = word_set("category filter label state status tag")
_EQUALS = word_set("eq equals equalTo")
_EXCLUDES = word_set("exclude except ne not without")
EVERYTHING = ("all", "any", "*")


class Call(NamedTuple):
    """A call that was recorded, and what is left of its answer."""

    inputs: Inputs
    answer: Json = None
    size: int = 0

    def value_of(self, each: "Input") -> Json:
        return next(values_at(self.inputs, each.slot), None)


@dataclass(eq=False)
class Input:
    name: str
    slot: JsonPath
    words: Words
    """Those of its name, after those of the path's segment before it."""
    recorded: list[Json]
    """Those that went with the longest answers first."""
    always: bool
    """Every recorded call had it."""
    is_optional: bool = True
    """A call that does not give it goes without it."""
    is_required: bool = False
    """A call that does not give it is not sent."""
    use: Use = "setting"
    takes: list[str] = field(default_factory=list)
    """The keys of the ids that it takes, the likeliest first."""
    narrows: bool = False
    """Its recorded value picks some of a list's rows, so it may not be assumed."""

    is_home: bool = False
    """The whole visit stayed within one value of it, as within a workspace or an organisation."""

    @property
    def in_path(self) -> bool:
        return self.slot[0] == "path"

    @property
    def key(self) -> str:
        """The name of its field, which in a filter comes before how that is compared: `{"shopId": {"eq": 7}}`."""
        is_compared = len(self.slot) > 2 and self.slot[-1].strip("_$") in _EQUALS
        return last_key(self.slot[:-1] if is_compared else self.slot)

    @property
    def excludes(self) -> bool:
        return not _EXCLUDES.isdisjoint(self.words)

    @property
    def is_a_place(self) -> bool:
        """It says where to look, as a folder does, and the site has to be told."""
        return self.use == "choice" and self.narrows and not self.is_optional and _FILTERS.isdisjoint(self.words)

    @property
    def only_presents(self) -> bool:
        """Its name says that it picks no rows, as an order or a page's size does."""
        return not _SETTINGS.isdisjoint(self.words) or self.sizes_a_list

    @property
    def sizes_a_list(self) -> bool:
        words = set(nouns(self.key))
        return bool(words - {"page"}) and words <= _SIZES and all(as_text(value).isdecimal() for value in self.values)

    @property
    def is_counted(self) -> bool:
        """It numbers pages or calls, so the recipe knows where it starts."""
        has_a_start = not (self.is_optional or self.is_required or self.only_presents)
        sent = set(map(as_text, self.recorded))
        return self.use == "paging" or (has_a_start and all(map(str.isdecimal, sent)) and not sent <= {"0", "1"})

    @property
    def presentation(self) -> Json:
        """Of values that varied, one that says only how to show the answer. An id, as of a saved view, may say more."""
        if self.sizes_a_list and self.values:
            return max(self.values, key=int)
        return self.recorded[0] if self.only_presents and not id_kind(as_text(self.recorded[0])) else None

    @property
    def pattern(self) -> tuple[str, str] | None:
        """What stood before and after the searched text, where that was in an expression: `name like '%tent%'`."""
        found = (_IN_A_PATTERN.fullmatch(value) for value in self.values if isinstance(value, str))
        return next(((each[1], each[2]) for each in found if each), None)

    @property
    def values(self) -> list[Json]:
        """The distinct plain values that it was sent with."""
        return list(dict.fromkeys(leaf for _, leaf in leaves(self.recorded) if leaf not in ("", None)))

    @property
    def wildcard(self) -> Json:
        """The recorded value that stands for all things, such as `-` or `all`."""
        texts = (each for each in self.values if isinstance(each, str))
        return next((text for text in texts if text.lower() in EVERYTHING or not nouns(text)), None)


def inputs_of(route: Route, recipe: Recipe, calls: Sequence[Call]) -> list[Input]:
    """Which of them take things is for the index to say."""
    sent: dict[JsonPath, list[tuple[Json, Call]]] = defaultdict(list)
    for call in sorted(calls, key=lambda call: -call.size):
        for slot, value in _spots(call.inputs, ()):
            sent[slot].append((value, call))
    inputs = []
    holders = {each.slot[:end] for each in recipe.inputs for end in range(len(each.slot))}
    for known in (each for each in recipe.inputs if each.name and each.source not in ("secret", "generated")):
        name, slot = known.name, known.slot
        if slot[0] in ("path", "query", "body") and slot not in holders:
            always = slot[0] == "path" or len({id(call) for _, call in sent[slot]}) == len(calls) > 0
            words = (*_before(route, slot), *nouns(" ".join(slot[1:]).replace(EACH_ITEM, "")))
            each = Input(name, slot, words, [value for value, _ in sent[slot]], always)
            each.is_optional = known.source in ("optional", "filter") or bool(known.within)
            each.is_required = known.source == "caller" and not known.within
            each.use = _use(each)
            each.use = "search" if _finds_parts(each, sent[slot]) else each.use
            is_echoed = any(_is_echoed(value, each, call.answer) for value, call in sent[slot])
            varies = len({as_text(sorted(v, key=str) if isinstance(v, list) else v) for v in each.recorded}) > 1
            is_word = each.use == "choice" and not isinstance(each.values[0], bool)
            is_filter = is_echoed or "isnull" in words or (is_word and (varies or not _FILTERS.isdisjoint(words)))
            each.narrows = each.use in ("search", "time") or (each.use == "choice" and is_filter)
            each.takes.append(path_key(route, slot[1]) if each.in_path else query_key(route, each.key))
            inputs.append(each)
    return inputs


def path_key(route: Route, name: str) -> str:
    """The template up to a parameter. Routes that share it take the same thing there."""
    end = next((found.end() for found in PLACEHOLDER.finditer(route.path) if found[1] == name), 0)
    return anonymous(route.path[:end])


def query_key(route: Route, name: str) -> str:
    """The actions of one path take the same thing in the same field."""
    return f"{anonymous(route.path)}?{name}"


def scope_key(name: str) -> str:
    return f"={' '.join(nouns(name))}"


def _spots(value: Json, slot: JsonPath) -> Iterator[tuple[JsonPath, Json]]:
    if isinstance(value, dict):
        for key, child in value.items():
            yield from _spots(child, (*slot, key))
    elif isinstance(value, list) and any(isinstance(item, dict) for item in value):
        for item in value:
            yield from _spots(item, (*slot, EACH_ITEM))
    else:
        yield slot, value


def _before(route: Route, slot: JsonPath) -> Words:
    if slot[0] != "path":
        return kind_of(route) if slot[1:] == ("id",) else ()  # The `$id` of the operation `OrderDetail` is an order's.
    segments = route.path.partition(f"{{{slot[1]}")[0].rstrip("/").split("/")
    return () if "{" in segments[-1] else nouns(segments[-1])


def _use(each: Input) -> Use:
    own, values = set(nouns(_RUN_TOGETHER.sub("search ", each.key))), each.values
    if each.in_path:
        return "search" if each.words[:1] == ("search",) and not names_an_id(each.key) else "thing"
    if each.pattern:
        return "search"
    if own & _SETTINGS or each.sizes_a_list:
        return "setting"
    if (own & SEARCHES or each.key == "s") and not any(_is_a_switch(v) or id_kind(str(v)) for v in values):
        return "search"
    if any(map(as_time, values)):
        return "time"
    if own and (own <= _PAGING or (names_a_cursor(each.key) and "per" not in own)):
        return "paging"
    if values and all(isinstance(value, bool) or (isinstance(value, str) and _is_word(value)) for value in values):
        return "choice"
    return "thing" if names_an_id(re.sub(r"\[\d*\]$", "", each.key)) else "setting"


def _is_a_switch(value: Json) -> bool:
    return as_text(value) in ("true", "false")


def _is_word(text: str) -> bool:
    return len(text) <= 30 and text.replace("_", "").replace("-", "").isalpha()


def _finds_parts(each: Input, sent: Sequence[tuple[Json, Call]]) -> bool:
    """Whether it was also sent blank, and what was typed into it is just a part of a name in each row that came."""
    typed = [(value.casefold(), call.answer) for value, call in sent if isinstance(value, str) and len(value) > 1]
    if each.use not in ("choice", "thing") or each.in_path or "" not in each.recorded or not typed:
        return False
    for text, answer in typed:
        cells = ((path, leaf) for path, leaf in leaves(answer) if EACH_ITEM in path and isinstance(leaf, str))
        names = [leaf.casefold() for path, leaf in cells if path[-1] in ("name", "title") and len(path) <= 3]
        if not all(text in name for name in names) or set(names) <= {text}:
            return False
    return True


def _is_echoed(value: Json, each: Input, answer: Json) -> bool:
    """Whether all the rows had the value in a column that is named like the input."""
    sent = {as_text(leaf).casefold() for _, leaf in leaves(value)}
    columns: dict[JsonPath, set[str]] = defaultdict(set)
    for path, leaf in leaves(answer) if each.use == "choice" else ():
        if EACH_ITEM in path and set(nouns(last_key(path))) & set(each.words) - {"is", "has"}:
            columns[path].add(as_text(leaf).casefold())
    return any(cells <= sent for cells in columns.values())
