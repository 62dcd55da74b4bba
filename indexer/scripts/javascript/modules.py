"""What the modules in a script export, be it an ES module or a webpack chunk."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from trodden.content.javascript import children
from trodden.indexer.scripts.javascript.source import CALLS, FUNCTIONS, Source, arguments_of, part, unwrapped

_WEBPACK_EXPORTS = re.compile(rb"\.d\(\s*[\w$]+,\s*[{\"]")


def exports_of(source: Source) -> dict[str, Node]:
    """Each exported expression, by its reference."""
    exports = dict(_es_exports(source))
    for position in source.matches(_WEBPACK_EXPORTS):
        with source.attempt():
            if call := source.enclosing(source.at(position), CALLS):
                exports.update(_webpack_exports(source, call))
    return exports


def _es_exports(source: Source) -> Iterator[tuple[str, Node]]:
    for statement in source.root.named_children:
        if statement.type != "export_statement" or statement.child_by_field_name("source"):
            continue
        if value := statement.child_by_field_name("value"):
            yield "#default", value
        for listed in children(statement):
            for each in children(listed) if listed.type.endswith(("_clause", "lexical_declaration")) else [listed]:
                if name := each.child_by_field_name("name"):
                    yield f"#{source.key(each.child_by_field_name('alias') or name)}", name


def _webpack_exports(source: Source, call: Node) -> Iterator[tuple[str, Node]]:
    """The exports of `n.d(t, {a: () => b})`, or in older versions `n.d(t, "a", function () { return b })`."""
    module = _module_id(source, call)
    match arguments_of(call):
        case [_, getters]:
            pairs = [(part(pair, "key"), part(pair, "value")) for pair in children(getters) if pair.type == "pair"]
        case [_, name, getter]:
            pairs = [(name, getter)]
        case _:
            return
    for name, getter in pairs:
        body = unwrapped(getter).child_by_field_name("body")
        while body and body.type in ("statement_block", "return_statement"):
            body = next(iter(children(body)), None)
        if module and body:
            yield f"{module}#{source.key(name)}", body


def _module_id(source: Source, inside: Node) -> str:
    function = source.enclosing(inside, FUNCTIONS)
    if function is None or function.type == "method_definition":
        return source.key(function and function.child_by_field_name("name"))
    holder = next((above for above in source.ancestors(function) if above.type != "parenthesized_expression"), function)
    return source.key(holder.child_by_field_name("key"))
