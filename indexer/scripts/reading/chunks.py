"""The names of the other scripts that a script can load."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from trodden.content.javascript import children
from trodden.indexer.scripts.javascript.calls import entered, return_expressions
from trodden.indexer.scripts.javascript.evaluator import Evaluator
from trodden.indexer.scripts.javascript.source import FUNCTIONS
from trodden.indexer.scripts.javascript.values import Function, Text, literal, only
from trodden.indexer.scripts.patterns import Patterns

MAX_CHUNKS = 2_000

WEBPACK_NAMING = Patterns(rb"\.u\s?=\s?(?:function|\(?[\w$]+\)?\s?=>)", rb"""\}\)?\[[\w$]+\]\s?\+\s?"[\w.]*\.js""")
_SPECIFIER = rb"""["'`](\.{0,2}/[\w./@~$-]{1,200}\.m?js)["'`]"""
_IMPORTED = Patterns(rb"import\s?\(?" + _SPECIFIER, rb"from\s?" + _SPECIFIER)
_PRELOADED = re.compile(rb"""m\.f\|\|\(m\.f=\[([^\]]*+)""")
_QUOTED_SCRIPT = re.compile(rb"""["'`]([\w./@~$-]{1,200}\.m?js)["'`]""")
_CHUNK_ID = re.compile(rb"""[{,]\s*"?([\w./~-]++)"?:|==\s?"?([\w./~-]++)|(?<![\w./~-])([\w./~-]++)"?\s?==""")
_SCRIPT_NAME = re.compile(r"[\w./@~-]+\.m?js(\?[\w=.-]*)?")


def imported_chunks(data: bytes) -> Iterator[tuple[str, ...]]:
    """The chunks that `import` names, and those that Vite preloads. Either kind has a folder of its own."""
    preloaded = [name for listed in _PRELOADED.findall(data) for name in _QUOTED_SCRIPT.findall(listed)]
    for names in ([found[1] for found in _IMPORTED.finditer(data)], preloaded):
        if names:
            yield tuple(sorted({name.decode() for name in names}))[:MAX_CHUNKS]


def webpack_chunks(js: Evaluator) -> Iterator[tuple[str, ...]]:
    """The file names that webpack's naming function gives for each chunk id that it mentions."""
    functions: dict[Node | None, None] = {}
    for position in js.source.matches(WEBPACK_NAMING):
        with js.source.attempt():
            node = js.source.at(position)
            assignment = js.source.parent(js.source.parent(node))
            is_assigned = node.type == "." and assignment.type == "assignment_expression"
            functions[children(assignment)[-1] if is_assigned else js.source.enclosing(node, FUNCTIONS)] = None
    for function in functions:
        if function and function.type in FUNCTIONS and (names := set(_file_names(js, function))):
            yield tuple(sorted(names))


def _file_names(js: Evaluator, function: Node) -> Iterator[str]:
    mentioned = _CHUNK_ID.findall(js.source.data, function.start_byte, function.end_byte)
    for chunk_id in sorted({b"".join(groups).decode() for groups in mentioned})[:MAX_CHUNKS]:
        texts: list[Text] = []
        with js.source.attempt():
            frame = entered(Function(function, js.top), (literal(chunk_id),))
            texts = [
                text for node in return_expressions(js, function, frame) for text in only(Text, js.of(node, frame))
            ]
        for text in texts:
            # A hole at the start is the public path. Anywhere else, it is a hash that this id does not have.
            is_whole = all(isinstance(piece, str) for piece in text.parts[1:])
            if is_whole and len(chunk_id) > (not chunk_id.isdigit()) and _SCRIPT_NAME.fullmatch(text.known):
                yield text.known
