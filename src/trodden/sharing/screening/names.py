"""Names that their place shows a programmer to have chosen, where the site's scripts do not have them.

In `/api/kilns/7/firings`, `kilns` and `firings` stand where resources do; in `/files/larkspur`, `larkspur` stands where
an object does. `vessel` is one field among others of a record, while `ann` is a key in `{"ann": 3, "bob": 5}`.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from urllib.parse import unquote

import graphql
from graphql.language import ast

from trodden.content.calls import split_path
from trodden.content.schemas import outline
from trodden.content.selectors import is_customary
from trodden.content.spelling import is_api_prefix
from trodden.engine.templates import PLACEHOLDER, anonymous, parameter_names
from trodden.engine.xmldata import local_name
from trodden.model.declared import Declared
from trodden.model.route import WHOLE_BODY, Answer, Param, Route
from trodden.model.schema import Schema
from trodden.model.words import split_words
from trodden.sharing.screening.screen import Screen
from trodden.sharing.screening.words import (
    is_camel_case,
    is_plain_word,
    is_plural,
    is_spelled_as_name,
    is_verb,
    starts_or_ends_with_verb,
)

_PROGRAM = re.compile(r".+\.(?:php|aspx?|as[hm]x|jsp|cgi|cfm|svc|do)", re.IGNORECASE)
_FORMAT_SUFFIX = re.compile(r"\.(?:json|xml|html?)$")
_SUBSCRIPT = re.compile(r"\[([^\[\]]*)\]")
_STEM_AND_LAST_WORD = re.compile(r"(.+)[._-]([^\W\d_]+)")
_NAMESPACED = re.compile(r"[@$#_]\w.*|\w+:\w+")
_KEYS_OF_A_RECORD = frozenset({"id", "name", "title", "type"})
_SIBLINGS_OF_A_NAMESPACE = 3


def learn_code_names(screen: Screen, routes: Sequence[Route], documented: Iterable[Declared]) -> None:
    """Have the screen vouch for the names that the site's code chose. Each round builds on those before."""
    screen.vouch_for(name for declared in documented for name in _documented_names(declared))
    screen.vouch_for(name for route in routes for name in _selected_fields(route.document))
    screen.vouch_for(name for route in routes for name in _operation_names(route, screen) if is_spelled_as_name(name))
    screen.vouch_for(name for route in routes for name in set(protocol_names(route)) - _keys_of_tables(route, screen))
    screen.vouch_for(name for route in routes for name in _resource_names(route, screen))
    screen.vouch_for((*_namespaces(routes, screen), *_namespace_members(routes, screen)))
    screen.vouch_for(name for route in routes for name in _parameter_names(route, screen))
    screen.vouch_for(name for route in routes for schema in _schemas(route) for name in _field_names(schema, screen))


def is_in_code_style(name: str, screen: Screen) -> bool:
    """Whether it is spelled as only code spells: `kilnName`, `kiln_id` or `@context`, but not `ann_lee`."""
    words = split_words(name)
    is_compound = len(words) > 1 and any(is_plain_word(word) and word.isalpha() and len(word) > 1 for word in words)
    in_style = is_camel_case(name) or _NAMESPACED.fullmatch(name) or (is_compound and not set(".-") & set(name))
    may_be_a_value = is_compound and is_camel_case(name)  # As in `"sort": "kilnName"`.
    return bool(in_style) and is_spelled_as_name(name) and (may_be_a_value or not screen.hits_name(name))


def protocol_names(route: Route) -> Iterator[str]:
    """The names of its selectors and of its XML elements, without which it cannot be sent."""
    yield from (each.slot.name for each in route.selectors)
    waiting = [route.envelope["layout"]] if route.encoding == "xml" else []
    while waiting:
        tag, _, children = waiting.pop()
        yield local_name(tag)
        waiting += children


def _operation_names(route: Route, screen: Screen) -> Iterator[str]:
    """Its operation or procedure. A field with no selector's name may only seem to select, by the user's own words."""
    segments = split_path(route.path)
    if route.encoding == "trpc":
        yield segments[-1]
    by_field = [each for each in route.selectors if each.slot.place != "header" and route.encoding != "xml"]
    if route.operation and all(is_customary(each, segments) or not screen.hits_name(each.value) for each in by_field):
        yield route.operation


def name_parts(name: str) -> list[str]:
    """Split an input's name: `filter[kinds][]` has the parts `filter` and `kinds`."""
    return [_SUBSCRIPT.sub("", name), *filter(None, _SUBSCRIPT.findall(name))]


def without_format(segment: str) -> str:
    return _FORMAT_SUFFIX.sub("", segment)


def is_markup(answer: Answer) -> bool:
    """Whether its keys were made from a page's headings and labels, which say nothing of who chose them."""
    return "html" in answer.media_type


@lru_cache(maxsize=512)
def parsed_document(text: str) -> ast.DocumentNode | None:
    try:
        return graphql.parse(text, no_location=True)
    except (graphql.GraphQLError, RecursionError):
        return None


def _documented_names(declared: Declared) -> Iterator[str]:
    yield from map(unquote, PLACEHOLDER.sub("", declared.path).split("/"))
    yield from (*parameter_names(declared.path), declared.operation or "", declared.name)
    yield from (param.name for param in declared.params)
    waiting = [*(param.schema for param in declared.params), *([declared.answer.schema] if declared.answer else [])]
    while waiting:
        schema = waiting.pop()
        yield from schema.properties
        waiting += filter(None, (*schema.properties.values(), schema.items, schema.values))


def _selected_fields(document: str) -> Iterator[str]:
    tree = parsed_document(document) if document else None
    waiting: list[ast.Node] = list(tree.definitions) if tree else []
    while waiting:
        node = waiting.pop()
        if isinstance(node, ast.FieldNode):
            yield node.name.value
        waiting += getattr(node, "variable_definitions", None) or ()
        if isinstance(node, ast.VariableDefinitionNode):
            yield node.variable.name.value
        if selection_set := getattr(node, "selection_set", None):
            waiting += selection_set.selections


def _resource_names(route: Route, screen: Screen) -> Iterator[str]:
    """The segments that stand where a resource, a program or a procedure is named."""
    segments = [without_format(unquote(each)) for each in anonymous(route.path).strip("/").split("/")]
    for before, segment, after in zip(["", *segments], segments, [*segments[1:], None], strict=False):
        name = re.sub(r"\(.*\)$|^\{\+?\}[:.]", "", segment)  # `Kilns({id})` and `{id}:cancel`
        if not (name.isascii() and is_spelled_as_name(name)) or name.startswith("@"):  # `/@ann` is a person's.
            continue
        words = split_words(name)
        is_collection = is_plural(words[-1]) and (after == "{}" or (after is None and _answers_with_list(route)))
        if _PROGRAM.fullmatch(name) or (is_collection and is_api_prefix(before) and route.kind == "api"):
            yield name  # Also if it was a value, as in `"type": "kilns"`.
        if screen.hits_name(name):
            continue
        has_procedures = before.lower() in ("service", "services") and after and _is_command(after, route)
        if is_api_prefix(before) or has_procedures or "{" in segment or (after is None and _is_command(name, route)):
            yield name
        elif not before or before.startswith("{"):
            unknown = [word for word in words if not screen.may_share(word, in_menus=True)]
            if len(words) == 1 or (route.kind != "page" and len(words) == 2 and len(unknown) < 2):
                yield name
        elif len(words) == 1 and is_collection and not is_plural(before):
            yield name


def _is_command(name: str, route: Route) -> bool:
    """Whether it is like `getKiln`, `kiln.list` or `_search` or, in a write, like `start-timer`."""
    if name[0] in "_$" or ((is_camel_case(name) or "." in name) and starts_or_ends_with_verb(name)):
        return True
    words = split_words(name)
    inputs = {word for param in route.params if param.place != "path" for word in split_words(param.name)}
    return route.method != "GET" and len(words) == 2 and (is_verb(words[0]) or words[1] in inputs)


def _namespaces(routes: Sequence[Route], screen: Screen) -> Iterator[str]:
    """The middle words of `/do/oven/…` and `/do/mixer/…`, where each has members that the other lacks."""
    members: dict[tuple[str, str], dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for route in routes:
        *parent, name, last = ["", *anonymous(route.path).rstrip("/").split("/")]
        members[route.origin, "/".join(parent)][name].add(last)
    for (_, before), spaces in members.items():
        sets = list(spaces.values())
        are_unlike = len(sets) > 1 and len(set().union(*sets)) == sum(map(len, sets))
        if are_unlike and not is_plural(before) and "{}" not in spaces:
            yield from (
                name for name, own in spaces.items() if len(own) > 1 and name.isalpha() and _is_name(name, screen)
            )


def _answers_with_list(route: Route) -> bool:
    answer = route.success.schema if route.success else Schema()
    return any("array" in schema.types for schema in (answer, *answer.properties.values()))


def _namespace_members(routes: Sequence[Route], screen: Screen) -> Iterator[str]:
    """The last words of `/oven/preheat`, `/oven/vent` and `/oven/light`. Objects of one kind would be called alike."""
    children: dict[tuple[str, str], list[tuple[str, Route]]] = defaultdict(list)
    for route in routes:
        parent, _, last = route.path.rstrip("/").rpartition("/")
        children[route.origin, parent].append((without_format(last), route))
    for (_, parent), members in children.items():
        names = {name for name, _ in members}
        if len(names) < _SIBLINGS_OF_A_NAMESPACE or is_plural(parent) or any("{" in name for name in names):
            continue
        callers: dict[object, set[str]] = defaultdict(set)
        for name, route in members:
            inputs = frozenset(param.name for param in route.params if param.place == "body")
            callers[route.method, inputs, outline(route.success.schema) if route.success else None].add(name)
        unlike = names.difference(*(alike for alike in callers.values() if len(alike) > 1))
        yield from (name for name in unlike if name.isalpha() and _is_name(name, screen))


def _parameter_names(route: Route, screen: Screen) -> Iterator[str]:
    """The names that were sent with a value. `?s3cr3t` is a value itself, and so are the keys in `hours[ann]=3`."""
    params = [param for param in route.params if param.place != "path" and param.name != WHOLE_BODY]
    subscripts: dict[str, dict[str, Schema]] = defaultdict(dict)
    plain: dict[str, Schema] = {}
    for param in params:
        base, *keys = name_parts(param.name)
        for key in keys:
            subscripts[base][key] = param.schema
        if is_spelled_as_name(base) and (keys or not _was_bare(param, route) or is_in_code_style(base, screen)):
            plain[base] = param.schema
    keys_of_tables = _keys_of_tables(route, screen)
    for name, schema in plain.items():
        is_column = name in keys_of_tables or (
            _is_number(schema) and not route.operation and _is_table_of_values(plain, screen)
        )
        if not is_column and (name.islower() or not screen.hits_name(name)):
            yield name
    for fields in subscripts.values():
        yield from _record_fields(fields, screen, is_row=False)
    yield from (each.slot.name for each in route.credentials if _is_name(each.slot.name, screen))


def _was_bare(param: Param, route: Route) -> bool:
    """Whether no value was ever seen with the name. A token's padding, as in `?c2VjcmV0==`, is none."""
    if param.place == "header" or (route.encoding in ("json", "graphql", "jsonrpc") and param.place == "body"):
        return False
    sent = [example.get(param.place, {}) for example in route.examples]
    values = [fields[param.name] for fields in sent if param.name in fields]
    if not values:  # The examples are a sample, which may lack one of many tokens.
        values = [value for fields in sent for value in fields.values() if value in ("", "=")]
    return bool(values) and all(value in ("", "=") for value in values)


def _keys_of_tables(route: Route, screen: Screen) -> set[str]:
    """The inputs that differ only in an unknown last word and hold numbers or ticks, as `hours.ann` and `hours.bob`."""
    families: dict[str, dict[str, Param]] = defaultdict(dict)
    for param in (each for each in route.params if each.place in ("query", "body")):
        stem, last = parts.groups() if (parts := _STEM_AND_LAST_WORD.fullmatch(param.name)) else ("", param.name)
        if stem or (route.encoding == "xml" and not route.operation):
            families[stem][last] = param
    return {
        param.name
        for family in families.values()
        if _is_table_of_values({last: each.schema for last, each in family.items()}, screen)
        and all(_holds_number_or_tick(each) for each in family.values())
        for param in family.values()
    }


def _holds_number_or_tick(param: Param) -> bool:
    is_tick = (param.field and param.field.type == "checkbox") or param.default == "on"
    return bool(is_tick) or _is_number(param.schema) or str(param.default).isdecimal()


def _is_number(schema: Schema) -> bool:
    return not schema.types.isdisjoint({"integer", "number"})


def _is_table_of_values(fields: Mapping[str, Schema], screen: Screen) -> bool:
    """Whether it is like `{"ann": 3, "bob": 5}`: all alike, and no key is known or in the style of code."""
    is_alike = len(fields) > 1 and len({_kind(schema) for schema in fields.values()}) == 1
    return is_alike and not any(screen.may_share(name) or is_in_code_style(name, screen) for name in fields)


def _schemas(route: Route) -> Iterator[Schema]:
    yield from (param.schema for param in route.params)
    for answer in route.answers.values():
        if not is_markup(answer):
            yield answer.schema
        elif "state" in answer.schema.properties:
            yield answer.schema.properties["state"]


def _field_names(schema: Schema, screen: Screen, *, in_list: bool = False) -> Iterator[str]:
    yield from _record_fields(schema.properties, screen, is_row=in_list and len(schema.required) > 1)
    for child in (*schema.properties.values(), *filter(None, [schema.values])):
        yield from _field_names(child, screen)
    if schema.items:
        yield from _field_names(schema.items, screen, in_list=True)


def _record_fields(fields: Mapping[str, Schema], screen: Screen, *, is_row: bool) -> Iterator[str]:
    """The keys that are a record's fields, and neither a map's keys nor the columns of `{"day": 1, "ann": 3, …}`."""
    unknown = [name for name in fields if not screen.may_share(name)]
    if not unknown:
        return
    in_style = [name for name in fields if is_in_code_style(name, screen)]
    is_mixed = len({_kind(schema) for schema in fields.values()} - {frozenset()}) > 1
    has_record_key = not _KEYS_OF_A_RECORD.isdisjoint(map(str.lower, fields))
    has_plain_word = any(len(word) > 1 and is_plain_word(word) for name in in_style for word in split_words(name))
    if not (is_row or is_mixed or has_record_key or has_plain_word or len(in_style) == len(fields) == 1):
        return
    yield from in_style
    bare = [name for name in unknown if name not in in_style and is_spelled_as_name(name) and "." not in name]
    capitals = {name[0].isupper() for name in fields.keys() - bare if name}
    for name in bare:
        schema = fields[name]
        has_twin = any(other != name and _are_alike(schema, fields[other]) for other in bare)
        is_column = has_twin and "string" not in schema.types and (not in_style or "object" in schema.types)
        is_misfit = name[0].isupper() and (capitals == {False} or screen.hits_name(name))
        is_full_name = len(split_words(name)) > 1 and screen.hits_name(name) and (has_twin or not is_mixed)
        if not (is_column or is_misfit or is_full_name):
            yield name


def _kind(schema: Schema) -> frozenset[str]:
    return frozenset("number" if each == "integer" else each for each in schema.types - {"null"})


def _are_alike(one: Schema, other: Schema) -> bool:
    mine, theirs = outline(one, 1), outline(other, 1)
    return _kind(one) == _kind(other) and 2 * len(mine & theirs) >= min(len(mine), len(theirs))


def _is_name(text: str, screen: Screen) -> bool:
    return is_spelled_as_name(text) and not screen.hits_name(text)
