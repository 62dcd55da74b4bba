"""Objects, classes and their properties."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from tree_sitter import Node

from trodden.content.javascript import children
from trodden.indexer.scripts.javascript.scopes import Binding
from trodden.indexer.scripts.javascript.source import CALLS, CLASSES, FUNCTIONS, arguments_of, part, size
from trodden.indexer.scripts.javascript.values import (
    UNKNOWN,
    Frame,
    Function,
    Hole,
    Instance,
    Items,
    Record,
    Text,
    Value,
    Values,
    constant,
    either,
    has_path,
    is_blank,
    literal,
    only,
)

if TYPE_CHECKING:
    from trodden.indexer.scripts.javascript.evaluator import Evaluator

type Member = tuple[str | Node | None, Node]
"""A literal's key and value. The key is a name, an expression that computes one, or None for what is spread."""

MAX_SUPERCLASSES = 4
MAX_NAMESAKES = 12
MAX_SEARCHED_SCOPE = 4_000
_DISTINCTIVE_LENGTH = 8
_BINDS_THIS = (FUNCTIONS - {"arrow_function"}) | {"field_definition"}
_ADDED_FIELD = re.compile(
    rb"""(?<![\w$.])([\w$]++)(?:\.([\w$]+)\s?=(?!=)|\[["'`]([\w$.\[\]-]+)["'`]\]\s?=(?!=)"""
    rb"""|(?:\.searchParams)?\.(?:append|set)\(["'`]([\w$.\[\]-]+)["'`],)\s*"""
)


def record(js: Evaluator, node: Node, frame: Frame) -> Record:
    fields: dict[str, tuple[Node, Frame]] = {}
    js.source.spend(node.named_child_count // 10)
    if node.id not in js.members:
        js.members[node.id] = list(_members(js, node))
    for key, value in js.members[node.id]:
        if key is None:
            for spread in only(Record, js.of(value, frame)):
                fields |= spread.fields
        elif (name := key if isinstance(key, str) else constant(js.of(key, frame))) is not None:
            fields[name] = value, frame
    return Record(fields, node)


def _members(js: Evaluator, node: Node) -> Iterator[Member]:
    for child in node.named_children:
        if child.type == "spread_element":
            yield None, child
        elif child.type == "shorthand_property_identifier":
            yield js.source.text(child), child
        elif key := child.child_by_field_name("key") or child.child_by_field_name("name"):
            computed = key.type == "computed_property_name" and children(key)
            yield computed[0] if computed else js.source.key(key), child.child_by_field_name("value") or child


def with_added_fields(js: Evaluator, value: Value, binding: Binding, frame: Frame) -> Value:
    """A local object or URL, with what `a.b = c` and `a.append("b", c)` put in it."""
    is_url = isinstance(value, Text) and value.type == "url"
    if not (is_url or isinstance(value, Record)) or size(binding.scope) > MAX_SEARCHED_SCOPE:
        return value
    js.source.spend(size(binding.scope) // 200)
    name, added = js.source.text(binding.name).encode(), {}
    for found in _ADDED_FIELD.finditer(js.source.data, binding.scope.start_byte, binding.scope.end_byte):
        if found[1] == name and js.scopes.binding(start := js.source.at(found.start())) is binding:
            statement = js.source.enclosing(start, CALLS | {"assignment_expression"}) or start
            given = statement.child_by_field_name("right") or (arguments_of(statement) or [start])[-1]
            added[(found[2] or found[3] or found[4]).decode()] = given, frame
    if isinstance(value, Text):
        return replace(value, parts=(*value.parts, *(f"?{key}=" for key in added)))
    return replace(value, fields=value.fields | added) if added and isinstance(value, Record) else value


def this(js: Evaluator, node: Node, frame: Frame) -> Values:
    method = js.source.enclosing(node, _BINDS_THIS)
    if method is None:
        return UNKNOWN
    holder = js.source.parent(method)
    owner = js.source.parent(holder) if holder.type in ("class_body", "pair") else holder
    if node.type == "super":
        return tuple(_lineage(js, Instance(owner, js.top)))[1:2] or UNKNOWN
    call: Frame | None = frame
    while call and call.function != method:
        call = call.outer
    if call and call.this:
        return (call.this,)
    if constructor := _es5_constructor(js, method):
        return (Instance(constructor, js.top),)
    return js.of(owner) if owner.type in CLASSES or owner.type == "object" else (Instance(method, js.top),)


def _es5_constructor(js: Evaluator, method: Node) -> Node | None:
    """The `A` of `A.prototype.b = function …`, or of Babel's `createClass(A, [{key: "b", value: function …}])`."""
    holder = js.source.parent(method)
    name = None
    if holder.type == "assignment_expression" and (target := part(holder, "left").child_by_field_name("object")):
        name = target.child_by_field_name("object") if js.name_of(target) == "prototype" else None
    elif js.source.key(holder.child_by_field_name("key")) == "value" and (call := js.source.enclosing(holder, CALLS)):
        name = next(iter(arguments_of(call)), None)
    return next((function.node for function in only(Function, js.of(name))), None) if name else None


def access(js: Evaluator, node: Node, frame: Frame) -> Values:
    holder = part(node, "object")
    if node.type == "member_expression":
        key: str | None = js.name_of(node)
    else:
        key = constant(js.of(part(node, "index"), frame))
    if key is None:
        return UNKNOWN
    holders = js.of(holder, frame)
    values = either(member(js, value, key) for value in holders)
    if all(isinstance(value, Hole) and not value.base for value in values) and (assigned := _assigned(js, holder, key)):
        return assigned
    return values if values or frame.function else (Hole(key, f".{key}"),)


def member(js: Evaluator, value: Value, key: str) -> Values:
    unknown = Hole("" if key.isdigit() else key.lstrip("_#$"), f".{key}")
    match value:
        case Record():
            return _bound(js, js.field(value, key), value)
        case Instance():
            found = either([_class_member(js, value, key)])
            return tuple(each for each in found if not is_blank(each)) or (unknown,)
        case Items() if key.isdecimal() and len(key) < 3:
            return value.values[int(key)] if int(key) < len(value.values) else ()
        case Items() if key == "length":
            return literal(str(len(value.values)), "number")
        case Text() if key in ("href", "pathname", "url"):
            return (value,)
        case Text() if key in ("search", "hash"):
            return literal("")
        case Hole(reference="location" | ".location") if key == "origin":
            return literal("")
        case Hole() if "#" in value.reference:
            reference = value.reference + ("" if value.reference.endswith("#") else ".") + key
            if reference in js.exports:
                return js.of(js.exports[reference])
            return (Hole(unknown.name if len(key) > 2 else "", reference[:100]),)
        case Hole():
            # A Vue or React ref is named for what it holds.
            return (
                replace(unknown, name=value.name if key in ("value", "current") else unknown.name, owner=value.owner),
            )
    return (unknown,)


def _bound(js: Evaluator, values: Values, holder: Value) -> Values:
    """Give methods their `this`, and call getters."""
    from trodden.indexer.scripts.javascript.calls import returned

    def bind(function: Function) -> Values:
        function = replace(function, this=holder)
        is_getter = function.node.type == "method_definition" and any(
            word.type == "get" for word in function.node.children
        )
        return returned(js, function, ()) if is_getter else (function,)

    return either(bind(value) if isinstance(value, Function) else (value,) for value in values)


def _assigned(js: Evaluator, holder: Node, key: str) -> Values:
    """A property set outside its object's literal: on the same variable, or under a name that nothing shares."""
    places = js.source.assigned(key, js.source.root)
    binding = js.scopes.binding(holder) if holder.type == "identifier" else None
    if binding and len(places) > MAX_NAMESAKES:
        places = js.source.assigned(key, binding.scope)
    if len(places) > MAX_NAMESAKES or holder.type == "this":
        return ()
    settings = [(target, value) for target, value in _settings(js, places) if js.source.text(value)[:4] != "void"]
    same = [
        value
        for target, value in settings
        if binding and target.type == "identifier" and js.scopes.binding(target) is binding
    ]
    if same:
        return either(
            found for value in same if has_path(found := js.of(value)) or key.isupper() or not only(Text, found)
        )
    if len(settings) != 1 or len(key) < _DISTINCTIVE_LENGTH // (1 + key.isupper()) or settings[0][0].type == "this":
        return ()
    found = js.of(settings[0][1])
    return found if key.isupper() or has_path(found) or only(Function, found) else ()


def _settings(js: Evaluator, places: Iterable[int]) -> Iterator[tuple[Node, Node]]:
    """The object and the value of each `object.key = value`."""
    for place in places:
        target = js.source.parent(js.source.at(place))
        assignment = js.source.parent(target)
        if target.type == "member_expression" and assignment.type == "assignment_expression":
            value = part(assignment, "right")
            while value.type == "assignment_expression":
                value = part(value, "right")
            yield part(target, "object"), value


def _class_member(js: Evaluator, instance: Instance, key: str) -> Values:
    for each in _lineage(js, instance):
        declared = _declaration(js, each.node, key)
        frame = Frame(declared, this=instance, outer=each.frame)
        found = [js.of(declared.child_by_field_name("value") or declared, frame)] if declared else []
        if declared is None or declared.type == "field_definition":
            construction = _construction(js, each, instance)
            settings = _settings(js, js.source.assigned(key.lstrip("#"), each.node)[:MAX_NAMESAKES])
            own = [value for target, value in settings if target.type == "this"] or _on_prototype(js, each.node, key)
            found = [
                *(found if declared and declared.child_by_field_name("value") else []),
                *(js.of(value, construction) for value in own),
            ]
        if found:
            # What the constructor is given is told apart by the property's name, as `.http` is.
            values = _bound(js, either(found), instance)
            return tuple(_named(value, key) for value in values)
    return ()


def _on_prototype(js: Evaluator, constructor: Node, key: str) -> list[Node]:
    if constructor.type in CLASSES:
        return []
    around = js.source.enclosing(constructor, FUNCTIONS) or js.source.root
    settings = _settings(js, js.source.assigned(key, around)[:MAX_NAMESAKES])
    return [value for _, value in settings if value.type in FUNCTIONS and _es5_constructor(js, value) == constructor]


def _named(value: Value, key: str) -> Value:
    if not isinstance(value, Hole):
        return value
    return replace(value, name=key.lstrip("_#$"), reference=value.reference or f".{key}", owner=None)


def _declaration(js: Evaluator, holder: Node, key: str) -> Node | None:
    members = children(holder.child_by_field_name("body")) if holder.type in CLASSES else []
    js.source.spend(len(members) // 10)
    names = (each.child_by_field_name("name") or each.child_by_field_name("property") for each in members)
    return next((each for each, name in zip(members, names, strict=True) if js.source.text(name) == key), None)


def _construction(js: Evaluator, level: Instance, instance: Instance) -> Frame:
    constructor = _declaration(js, level.node, "constructor")
    if constructor is None or level.arguments is None:
        return level.frame
    return Frame(constructor, level.arguments, instance, level.frame)


def _lineage(js: Evaluator, instance: Instance) -> Iterator[Instance]:
    """The class and those that it extends, each with what its constructor is given."""
    level = instance
    for _ in range(MAX_SUPERCLASSES):
        yield level
        heritage = [child for child in level.node.named_children[:2] if child.type == "class_heritage"]
        parents = [
            each
            for clause in heritage
            for name in children(clause)
            for each in only(Instance, js.of(name, level.frame))
        ]
        if not parents:
            return
        arguments = level.arguments
        if constructor := _declaration(js, level.node, "constructor"):
            call = next(
                (js.source.parent(js.source.at(place)) for place in js.source.called("super", constructor)), None
            )
            arguments = js.each(arguments_of(call), _construction(js, level, instance)) if call else None
        level = replace(parents[0], arguments=arguments)
