"""What a call returns: built-in ways to make a URL, the script's own small functions, and a guess for the rest."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from tree_sitter import Node

from trodden.content.javascript import children
from trodden.indexer.scripts.javascript.source import arguments_of, callee_of, part, size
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
    as_text,
    concatenated,
    constant,
    either,
    has_path,
    literal,
    only,
    separated,
)

if TYPE_CHECKING:
    from trodden.indexer.scripts.javascript.evaluator import Evaluator

MAX_INLINED_BYTES = 1_200
BASE_URL_KEYS = ("baseURL", "baseUrl", "prefixUrl", "basePath", "base_url")

_SAME_VALUE = frozenset({"String", "encodeURIComponent", "encodeURI", "freeze", "Object", "Request"})
_SAME_RECEIVER = frozenset({"toString", "trim", "toUpperCase", "toLowerCase", "filter", "bind", "normalize"})
_JOINS_PATHS = re.compile(r"join|(combine|concat)_?(url|path)", re.IGNORECASE)
_MAKES_QUERY = re.compile(r"query_?(string|param)|(to|build|make|encode)_?(query|params)|^param$", re.IGNORECASE)
_ANSWERS = re.compile(
    r"\$?(fetch|ajax|request|get|post|put|patch|delete|then|json|require|startsWith|endsWith|includes|indexOf|lastIndexOf|split|match|test)$",
    re.IGNORECASE,
)
_URL_WORK = re.compile(rb"""["'`}][\w.-]*[/?]|[Uu]rl|URL|method:|encodeURI""")
_ONE_LINER_BYTES = 60
_SLASH = literal("/")
_STATEMENT_LISTS = frozenset({"statement_block", "else_clause", "try_statement", "switch_body", "switch_case"})


def result(js: Evaluator, call: Node, frame: Frame) -> Values:
    callee = callee_of(call)
    name, nodes = js.name_of(callee), arguments_of(call)
    if module := _required_module(js, callee, nodes):
        return (Hole(reference=f"{module}#"),)
    arguments = js.each(nodes, frame)
    first = arguments[0] if arguments else ()
    if callee.type == "member_expression":
        receiver = js.of(part(callee, "object"), frame)
        if (values := _built_in_method(js, name, receiver, arguments)) is not None:
            return values
    if (values := _built_in_function(js, call, name, arguments)) is not None:
        return values
    for options in (record for argument in arguments[:2] for record in only(Record, argument)):
        if not _ANSWERS.match(name) and (base := js.field(options, *BASE_URL_KEYS)):
            return (Hole(reference=js.source.reference(call), base=base),)
    targets = js.of(callee, frame)
    if call.type == "new_expression" and (classes := only(Instance, targets)):
        return (replace(classes[0], arguments=arguments),)
    if len(nodes) > 1 and only(Record, first) and (nodes[0].type in ("object", "call_expression") or name == "assign"):
        records = [record for argument in arguments for record in only(Record, argument)]
        return (Record({key: value for record in records for key, value in record.fields.items()}, call),)
    if any(_is_joiner(js, function.node) for function in only(Function, targets)):
        return separated(filter(None, arguments), _SLASH)
    functions = [each for each in only(Function, targets)[:2] if _may_make_a_url(js, each.node, arguments)]
    values = either(returned(js, function, arguments) for function in functions)
    if _is_informative(values, arguments):
        return values
    reference = js.reference(callee, frame)
    # What `a.getAttribute(b)` returns here has nothing to do with what it returns elsewhere.
    return _guess(
        name, "" if nodes and reference.startswith(".") else reference, arguments, call.type == "new_expression"
    )


def returned(js: Evaluator, function: Function, arguments: tuple[Values, ...] | None) -> Values:
    """What a function returns. Without arguments, its parameters are holes."""
    if size(function.node) > MAX_INLINED_BYTES:
        return UNKNOWN
    frame = function.frame if arguments is None else entered(function, arguments)
    return either(js.of(expression, frame) for expression in return_expressions(js, function.node, frame))


def entered(function: Function, arguments: tuple[Values, ...]) -> Frame:
    return Frame(function.node, arguments, function.this, function.frame)


def return_expressions(js: Evaluator, function: Node, frame: Frame) -> Iterator[Node]:
    body = part(function, "body")
    if body.type != "statement_block":
        yield body
        return
    pending = [(body, True)]
    while pending:
        js.source.spend()
        statement, certain = pending.pop()
        if statement.type == "return_statement":
            yield from children(statement)
            if certain:
                return
        elif statement.type == "if_statement":
            truth = js.truth(part(statement, "condition"), frame)
            for side, when in (("alternative", False), ("consequence", True)):
                if truth in (when, None) and (branch := statement.child_by_field_name(side)):
                    pending.append((branch, certain and truth is not None))
        elif statement.type in _STATEMENT_LISTS:
            pending += [(inner, certain and statement.type != "switch_case") for inner in reversed(children(statement))]


def _required_module(js: Evaluator, callee: Node, arguments: list[Node]) -> str:
    """The module that a call loads. Webpack hands each module its `require` as the third parameter."""
    if callee.type != "identifier" or len(arguments) != 1 or arguments[0].type not in ("number", "string"):
        return ""
    binding = js.scopes.binding(callee)
    return js.source.key(arguments[0]) if binding and binding.position == 2 else ""


def _built_in_method(js: Evaluator, name: str, receiver: Values, arguments: tuple[Values, ...]) -> Values | None:
    first = arguments[0] if arguments else ()
    lists = only(Items, receiver)
    if name in _SAME_RECEIVER:
        return receiver
    if name in ("slice", "substring", "substr"):  # On a URL, these trim a slash.
        return tuple(value for value in receiver if not isinstance(value, Text) or has_path((value,))) or UNKNOWN
    if name == "concat" and not lists:
        return concatenated([receiver, *arguments])
    if name == "join" and lists:
        return either(separated(filter(None, items.values), first) for items in lists)
    if name == "split" and first == _SLASH:
        pieces = tuple(replace(value, spans=True) if isinstance(value, Hole) else value for value in receiver)
        return (Items((pieces,)),)
    if name == "map" and lists:
        functions = only(Function, first)
        return (
            (Items(tuple(returned(js, functions[0], (item,)) for item in lists[0].values)),) if functions else receiver
        )
    if name in ("replace", "replaceAll") and len(arguments) == 2:
        return either(_replaced(value, constant(first), arguments[1]) for value in receiver)
    return None


def _replaced(value: Value, old: str | None, new: Values) -> Values:
    """The result of `replace`. A marker such as `{id}` is a better name than its replacement has, so it stays."""
    if not isinstance(value, Text) or not old or old[0] in "{:" or not old.strip("/") or old not in value.known:
        return (value,)
    pieces: list[Values] = []
    for piece in value.parts:
        pieces.append((piece,) if isinstance(piece, Hole) else separated(map(literal, piece.split(old, 1)), new))
    return concatenated(pieces)


def _built_in_function(js: Evaluator, call: Node, name: str, arguments: tuple[Values, ...]) -> Values | None:
    first = arguments[0] if arguments else ()
    if name in _SAME_VALUE:
        return first
    if name == "URL":
        rooted = any(text.known.startswith(("/", "http")) for text in only(Text, first))
        base = arguments[1] if len(arguments) > 1 and only(Text, first) and not rooted else ()
        urls = separated([base, first], _SLASH) if base else first
        return tuple(replace(url, type="url") if isinstance(url, Text) else url for url in urls)
    if name == "FormData":
        return (Record({}, call, "multipart"),)
    is_json = name == "stringify" and js.source.data.startswith(b"JSON", call.start_byte)
    if is_json or name in ("URLSearchParams", "HttpParams", "stringify") or _MAKES_QUERY.search(name):
        records = only(Record, first) or [Record({}, call)]
        return tuple(replace(record, encoding="json" if is_json else "form") for record in records)
    if _JOINS_PATHS.search(name) and (len(arguments) > 1 or (only(Hole, first) and first != UNKNOWN)):
        return separated(filter(None, arguments), _SLASH)
    return None


def _is_joiner(js: Evaluator, function: Node) -> bool:
    """Whether it joins a path: `(...parts) => …` with a slash in it, and no word of its own to add."""
    parameters = children(function.child_by_field_name("parameters"))
    if [each.type for each in parameters] != ["rest_pattern"] or size(function) > MAX_INLINED_BYTES:
        return False
    text = js.source.text(function)
    return bool(re.search(r"""["'`]//?["'`]""", text)) and not re.search(r"""this\.|["'`}]\w*/\w""", text)


def _may_make_a_url(js: Evaluator, function: Node, arguments: tuple[Values, ...]) -> bool:
    if size(function) <= _ONE_LINER_BYTES or any(map(has_path, arguments)):
        return True
    return size(function) <= MAX_INLINED_BYTES and bool(_URL_WORK.search(js.source.data, *function.byte_range))


def _is_informative(values: Values, arguments: tuple[Values, ...]) -> bool:
    """Whether a function's result says more than a guess would. One that lost the path it was given does not."""
    if any(map(has_path, arguments)) and not has_path(values):
        return bool(only(Record, values))
    if has_path(values) or constant(values):
        return True
    return any(
        (value.base or value.spans or "#" in value.reference)
        if isinstance(value, Hole)
        else not isinstance(value, Text) or "?" in value.known or any("#" in hole.reference for hole in value.holes)
        for value in values
    )


def _guess(name: str, reference: str, arguments: tuple[Values, ...], is_new: bool) -> Values:
    """Guess an unknown function's result: a path with a base URL before it, or else what it was given."""
    returns = Hole(reference=f"{reference}()" if reference else "")
    if is_new or _ANSWERS.match(name):
        key = constant(arguments[0]) if arguments and name == "get" else ""
        return (replace(returns, name=key if key and key.isidentifier() else ""),)
    for index, argument in enumerate(arguments[:2]):
        if has_path(argument):
            following = [each for each in arguments[index + 1 :] if only(Text, each)]
            return separated([(returns,), argument, *following], _SLASH)
    first = as_text(arguments[0][0]) if len(arguments) == 1 and arguments[0] else Text(())
    if not first.holes or first.parts[0] != (given := first.holes[0]):
        return (returns,)
    if "." in given.reference.partition("#")[2]:  # An entry of another script's table of paths.
        return concatenated([(returns,), (first,)])
    return (replace(returns, name=given.name, owner=given.owner),)
