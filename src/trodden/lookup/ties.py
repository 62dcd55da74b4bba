"""Which kind of thing each input takes, going by the values that it was sent with."""

from collections import defaultdict
from collections.abc import Sequence

from trodden.content.names import names_an_id
from trodden.content.spelling import id_kind
from trodden.engine.exact import as_text
from trodden.lookup.index import SiteIndex
from trodden.lookup.inputs import Input
from trodden.lookup.sources import kind_of
from trodden.lookup.things import Thing, kind_in
from trodden.lookup.words import nouns
from trodden.model.route import Route

_DISTINCTIVE = 4
_FEWEST_AT_HOME = 4


def tie_inputs(index: SiteIndex, routes: Sequence[Route], things: list[Thing]) -> None:
    """An input takes a kind of thing if it was sent with such a thing's id, or is named after it."""
    keys_by_value: dict[str, set[str]] = defaultdict(set)
    values_by_key: dict[str, set[str]] = defaultdict(set)
    for key, value in (pair for thing in things for pair in thing.ids.items()):
        keys_by_value[as_text(value)].add(key)
        values_by_key[key].add(as_text(value))
    for route in routes:
        for each in filter(_may_take_a_thing, index.inputs[route.id]):
            texts = [as_text(value) for value in (*each.values, *each.recorded)]
            sent = {key: text for text in texts for key in keys_by_value.get(text, ())}
            named = {key for key in values_by_key if _is_named_for(each, key)}
            telling = {key for key, text in sent.items() if _is_telling(text, each)}
            about = each.words[-1:] if each.use == "setting" else each.words  # `?project=7`, but not `?project_limit=7`
            taken = {key for key in sent if kind_in(key) in about} or telling or named
            if not taken and each.is_required and each.use != "choice":
                fitting = {key for key in sent if values_by_key[key].issuperset(texts)}
                taken = _of_the_routes_kind(index, route, fitting)
                if route.id in index.pages and taken:
                    index.pages[route.id].other_kinds.update(map(kind_in, taken))
                    index.pages[route.id].is_item = True
            if taken:
                is_only_one = all(len(values_by_key[key]) == 1 for key in taken) and len(each.values) == 1
                each.takes += sorted(taken, key=lambda key: (-len(values_by_key[key].intersection(texts)), key))
                each.use, each.narrows = ("setting", False) if is_only_one and not each.in_path else ("thing", True)


def _may_take_a_thing(each: Input) -> bool:
    says_how_to_show = each.use == "setting" and each.only_presents and not names_an_id(each.key)
    return each.use not in ("search", "time", "paging") and not says_how_to_show


def find_the_home(index: SiteIndex, routes: Sequence[Route]) -> None:
    """Mark the first parameter of several routes if the site showed just one value for it."""
    sharing: dict[str, list[Input]] = defaultdict(list)
    for route in (each for each in routes if each.seen):
        for each in [each for each in index.inputs[route.id] if each.in_path][:1]:
            sharing[each.takes[0]].append(each)
    for inputs in (each for each in sharing.values() if len(each) >= _FEWEST_AT_HOME):
        keys = {key for each in inputs for key in each.takes}
        # A link of no kind may merely fit the address, as `/help` does `/{name}`.
        known = (thing for things in index.things.values() for thing in things if thing.kinds)
        ids = (thing.ids[key] for thing in known for key in keys & {*thing.ids})
        is_alone = len({as_text(value) for value in (*ids, *(v for each in inputs for v in each.values))}) == 1
        for each in inputs:
            each.is_home = is_alone and bool(each.values)


def _of_the_routes_kind(index: SiteIndex, route: Route, keys: set[str]) -> set[str]:
    """Small numbers are the ids of everything. They count only from a list that is named like the route."""
    alike = (each for each in index.sources if each.is_list and kind_of(each.route) == kind_of(route) != ())
    kinds = {" ".join(each.kind) for each in alike}
    return {key for key in keys if key.partition(".")[0] in kinds}


def _is_named_for(each: Input, key: str) -> bool:
    """`customer_id`, and the `{id}` of `/customers/{id}`, are named for a customer's `id`."""
    field = nouns(key.partition(".")[2])[-1:]
    return each.words[-2:] == (kind_in(key), *field) and not each.values


def _is_telling(text: str, each: Input) -> bool:
    """Whether a value is too unusual to be a thing's id by chance."""
    if text.isdecimal():
        return len(text) >= _DISTINCTIVE and each.use == "thing"
    takes_a_name = each.use == "thing" or names_an_id(each.key) or each.key == "title"
    return takes_a_name or id_kind(text) is not None or not text.isalpha()
