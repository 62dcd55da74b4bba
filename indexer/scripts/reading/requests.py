"""The request that a call or an options object stands for, told by its shape: names do not outlive minifying."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from tree_sitter import Node

from trodden.indexer.scripts.javascript.calls import BASE_URL_KEYS
from trodden.indexer.scripts.javascript.evaluator import Evaluator
from trodden.indexer.scripts.javascript.source import CALLS, arguments_of, callee_of, part
from trodden.indexer.scripts.javascript.values import (
    Frame,
    Hole,
    Items,
    Record,
    Text,
    Values,
    as_text,
    constant,
    has_path,
    literal,
    only,
    separated,
)
from trodden.indexer.scripts.reading.addresses import query_keys, split_method
from trodden.model.route import ANY_METHOD, WHOLE_BODY, Encoding, Place
from trodden.model.scripts import Field, Sign
from trodden.model.words import split_words

MAX_FIELDS = 40
METHODS = frozenset({"GET", "POST", "PUT", "PATCH", "DELETE", "HEAD"})
URL_KEYS = ("url", "uri", "endpoint", "path", "relativeUrl")

_METHOD_KEYS = ("method", "type", "httpMethod", "verb")
_QUERY_KEYS = ("params", "query", "searchParams", "queryParams", "qs")
_BODY_KEYS = ("body", "data", "json", "jsonPayload", "formData", "payload")
_OPTION_KEYS = frozenset({*_QUERY_KEYS, "body", "json", "headers", "signal", "method", "responseType"})
_TRANSPORTS = {"fetch": "GET", "Request": "GET", "ajax": "GET", "getJSON": "GET", "sendBeacon": "POST"}
_JQUERY = frozenset({"$", "jQuery"})
_BESIDE_A_VERB = frozenset({"json", "form", "http", "api", "do", "request", "with", "async", "raw", "text", "blob"})
_FIELD_NAME = re.compile(r"[A-Za-z_$][\w$.\[\]-]{0,63}")


class GivenField(NamedTuple):
    """A field, with the expression that gives its value."""

    field: Field
    value: Node | None = None


@dataclass(frozen=True, slots=True)
class Request:
    client: str
    url: Text
    method: str = ""
    sign: Sign = "none"
    fields: frozenset[GivenField] = frozenset()
    encoding: Encoding | None = None
    has_base: bool = False
    """The client's base URL is known, and is in `url`."""
    through: Node | None = None
    """The call inside a wrapper that it was passed on to."""
    sender: Node | None = None
    """The last of such calls, where there are several."""


def verb_in(name: str) -> str:
    """The method in a function's name: POST for `post`, `$post`, `postJson` and `httpPost`."""
    words = [word.upper() for word in split_words(name) if word not in _BESIDE_A_VERB]
    word = "DELETE" if words == ["DEL"] else "".join(words)
    return word if word in METHODS else ""


def is_transport(name: str) -> bool:
    return name in _TRANSPORTS


def requests_of_call(js: Evaluator, call: Node, frame: Frame) -> list[Request]:
    callee = callee_of(call)
    name = js.name_of(callee)
    arguments = list(js.each(arguments_of(call)[:5], frame))
    verb = verb_in(name)
    stated = next((index for index, argument in enumerate(arguments[:4]) if _methods(argument)), None)
    if (
        stated is not None
        and name != "open"
        and not any(only(Hole, each) or has_path(each) or only(Record, each) for each in arguments)
    ):
        return []  # `emit("delete")`, or `element("head")`.
    if stated is None and name == "open" and len(arguments) > 1 and _is_xhr(js, callee, frame):
        stated = 0
    methods = [verb] if verb else []
    if stated is not None and not verb:
        methods = _methods(arguments.pop(stated)) or [ANY_METHOD]
    if not arguments:
        return []

    holder = part(callee, "object") if callee.type == "member_expression" and (verb or name == "request") else callee
    is_jquery = name in ("ajax", "getJSON") or (holder != callee and _is_jquery(js, holder))
    is_direct = (
        (name in _TRANSPORTS and _is_global(js, callee, frame)) or is_jquery or (name == "open" and bool(methods))
    )
    sign: Sign = "transport" if is_direct else "verb" if methods or name in _TRANSPORTS else "none"
    request = Request("fetch" if is_direct else js.reference(holder, frame), Text(()), sign=sign)
    base = next((hole.base for hole in only(Hole, js.of(holder, frame)) if hole.base), ())

    configs = [record for argument in arguments[:2] for record in only(Record, argument) if _url_key(js, record)]
    if configs and not has_path(arguments[0]) and (only(Record, arguments[0]) or not verb):
        default = methods or [_TRANSPORTS.get(name, "")]
        return [
            each for config in configs for each in requests_of_options(js, config, request, default, base, is_jquery)
        ]

    position = next((index for index, argument in enumerate(arguments[:3]) if has_path(argument)), 0)
    if (verb and only(Text, arguments[0])) or name in _TRANSPORTS:
        position = 0
    urls, rest = arguments[position], arguments[position + 1 :]
    options = next(
        (record for argument in rest for record in only(Record, argument) if _OPTION_KEYS & record.fields.keys()), None
    )
    if is_jquery and any(_loads_a_script(js, record) for each in rest for record in only(Record, each)):
        return []
    methods = methods or (_stated_methods(js, options) if options else [])
    if not methods:
        is_computed = name == "fetch" and bool(rest) and bool(only(Hole, rest[0]))
        methods = [ANY_METHOD if is_computed else _TRANSPORTS.get(name, "")]
    elif sign == "none":
        request = replace(request, sign="verb")
    payload = rest[0] if rest and (verb or stated is not None or is_jquery) and options not in rest[0] else ()
    payload = payload or _chained_payload(js, call, frame)
    return [
        each
        for method in methods
        for each in _at_urls(_with_fields(js, replace(request, method=method), options, payload, is_jquery), urls, base)
    ]


def requests_of_options(
    js: Evaluator,
    options: Record,
    request: Request,
    default: Sequence[str] = ("",),
    base: Values = (),
    is_jquery: bool = False,
) -> Iterator[Request]:
    """The requests of `{url: "/a", method: "POST", data: …}`, as clients take it and tables hold it."""
    if _loads_a_script(js, options):
        return
    nested = only(Record, js.field(options, "options", "init"))
    methods = [method for record in (options, *nested) for method in _stated_methods(js, record)]
    if methods and request.sign == "none":
        request = replace(request, sign="verb")
    urls, base = js.field(options, _url_key(js, options)), js.field(options, *BASE_URL_KEYS) or base
    for method in methods or default:
        yield from _at_urls(_with_fields(js, replace(request, method=method), options, (), is_jquery), urls, base)


def _loads_a_script(js: Evaluator, options: Record) -> bool:
    """Whether jQuery is told to fetch code and run it. With a method or data, it is a call that is answered in code."""
    return constant(js.field(options, "dataType")) == "script" and not {"data", *_METHOD_KEYS} & options.fields.keys()


def _url_key(js: Evaluator, options: Record) -> str:
    """The key that holds the URL. `path` is as often a file's or a page's, so it counts only beside a method."""
    keys = (key for key in URL_KEYS if key in options.fields)
    return next((key for key in keys if key != "path" or "method" in options.fields), "")


def _is_global(js: Evaluator, callee: Node, frame: Frame) -> bool:
    if callee.type == "member_expression":
        return js.name_of(part(callee, "object")) in ("window", "globalThis", "self", "navigator")
    return js.scopes.binding(callee) is None


def _is_jquery(js: Evaluator, holder: Node) -> bool:
    """Whether it is jQuery. Minifiers call variables `$` too."""
    return js.name_of(holder) in _JQUERY and (holder.type != "identifier" or js.scopes.binding(holder) is None)


def _is_xhr(js: Evaluator, callee: Node, frame: Frame) -> bool:
    return callee.type == "member_expression" and "XMLHttpRequest" in js.reference(part(callee, "object"), frame)


def _methods(values: Values) -> list[str]:
    texts = [text.known.upper() for text in only(Text, values) if not text.holes]
    return texts if METHODS.issuperset(texts) else []


def _stated_methods(js: Evaluator, options: Record) -> list[str]:
    for key in _METHOD_KEYS:
        values = js.field(options, key)
        # An enum from another script still shows its member's name.
        named = [hole.name.upper() for hole in only(Hole, values) if hole.name.upper() in METHODS]
        if methods := _methods(values) or named:
            return methods
    if constant(js.field(options, "method")) == "OPTIONS":
        return ["OPTIONS"]
    return [ANY_METHOD] if only(Hole, js.field(options, "method")) else []


def _chained_payload(js: Evaluator, call: Node, frame: Frame) -> Values:
    """The fields of superagent's `.send({…})` and `.query({…})`."""
    access = js.source.parent(call)
    following = js.source.parent(access)
    if access.type == "member_expression" and following.type in CALLS and js.name_of(access) in ("send", "query"):
        return next(iter(js.each(arguments_of(following), frame)), ())
    return ()


def _at_urls(request: Request, urls: Values, base: Values) -> Iterator[Request]:
    for url in separated([base, urls], literal("/")) if base and urls else urls:
        if isinstance(url, Hole) or (isinstance(url, Text) and url.type in ("string", "url")):
            method, text = split_method(as_text(url))
            found = replace(request, method=method, sign="verb") if method else request
            query = {GivenField(Field("query", key)) for key in query_keys(text)}
            yield replace(found, url=text, fields=found.fields | query, has_base=bool(base))


def _with_fields(js: Evaluator, request: Request, options: Record | None, payload: Values, is_jquery: bool) -> Request:
    query = js.field(options, *_QUERY_KEYS) if options else ()
    for record in only(Record, query):
        if record.fields and record.fields.keys() <= {"path", "query", "header"}:  # As openapi-fetch nests them.
            query = js.field(record, "query")
    payload = payload or (js.field(options, *_BODY_KEYS) if options else ())
    fields = set(_fields(js, "query", query))
    if request.method in ("GET", "HEAD"):
        return replace(request, fields=frozenset({*fields, *_fields(js, "query", payload)}))
    body = set(_fields(js, "body", payload))
    is_opaque = bool(only(Items, payload)) or any(record.encoding for record in only(Record, payload))
    if not body and (is_opaque or (only(Hole, payload) and request.method != "DELETE")):
        body = {GivenField(Field("body", WHOLE_BODY))}
    stated = next((record.encoding for record in only(Record, payload) if record.encoding), None)
    is_form = is_jquery or (options is not None and "formData" in options.fields)
    encoding = (stated or ("form" if is_form else "json")) if body else None
    return replace(request, fields=frozenset(fields | body), encoding=encoding)


def _fields(js: Evaluator, place: Place, values: Values) -> Iterator[GivenField]:
    for record in only(Record, values):
        for key, (node, _) in list(record.fields.items())[:MAX_FIELDS]:
            if _FIELD_NAME.fullmatch(key):
                yield GivenField(Field(place, key, _type_of(js, node)), node)


def _type_of(js: Evaluator, node: Node) -> str:
    if node.type in ("true", "false") or js.source.data.startswith(b"!", node.start_byte):
        return "boolean"
    return {"template_string": "string"}.get(
        node.type, node.type if node.type in ("string", "number", "array", "object") else ""
    )
