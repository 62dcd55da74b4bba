"""Reading one script, piece by piece."""

from collections.abc import Iterator

from trodden.indexer.scripts.javascript.evaluator import Evaluator
from trodden.indexer.scripts.javascript.source import Source
from trodden.indexer.scripts.patterns import Patterns
from trodden.indexer.scripts.reading.calls import calls_of, exports_of
from trodden.indexer.scripts.reading.chunks import WEBPACK_NAMING, imported_chunks, webpack_chunks
from trodden.indexer.scripts.reading.finder import PATH, RequestFinder
from trodden.indexer.scripts.reading.tables import PAGE_PATH, page_templates
from trodden.model.scripts import ScriptFindings

MAX_PIECE_BYTES = 10 * 1024 * 1024
"""A syntax tree takes some fifty times the room of its source, so a larger script is parsed in pieces."""
MAX_PIECES = 4
MAX_FINDINGS = 5_000

_GRAPHQL = Patterns(
    *(kind + rb"\s+\w+\s*(?:\(\s*(?:\\n\s*)?\$|[{@])" for kind in (b"query", b"mutation")),
    rb"fragment\s+\w+\s+on\s",
    rb"""kind"?:\s?["'`](?:Document|OperationDefinition|FragmentDefinition)["'`]""",
)
_CLIENT = Patterns(rb"fetch\(", rb"\.(?:ajax|post)\(", rb"XMLHttpRequest", rb"method:", rb"await [\w$.]+\.get\(")


def read_pieces(source: bytes) -> Iterator[ScriptFindings]:
    yield ScriptFindings(chunks=frozenset(imported_chunks(source)))
    start = 0
    for _ in range(MAX_PIECES):
        end = start + MAX_PIECE_BYTES
        if end < len(source):
            # Between two declarations, the next piece is unlikely to start inside a string.
            end = source.rfind(b"}function ", end - MAX_PIECE_BYTES // 4, end) + 1 or end
        piece, start = source[start:end], end
        if any(pattern.search(piece) for pattern in (PATH, _CLIENT, PAGE_PATH, WEBPACK_NAMING, _GRAPHQL)):
            yield _read(piece)


def _read(piece: bytes) -> ScriptFindings:
    js = Evaluator(Source(piece))
    chunks, pages, definitions = frozenset(webpack_chunks(js)), page_templates(js), []
    if _GRAPHQL.search(piece):
        from trodden.indexer.scripts.reading.graphql import definitions_at  # graphql-core is slow to import.

        definitions = list(definitions_at(js, js.source.matches(_GRAPHQL)))[:MAX_FINDINGS]
    finder = RequestFinder(js)
    finder.run()
    return ScriptFindings(
        calls=frozenset(sorted(calls_of(js, finder), key=lambda call: call.sign == "none")[:MAX_FINDINGS]),
        exports=frozenset(exports_of(js, finder)[:MAX_FINDINGS]),
        pages=frozenset(sorted(pages)[:MAX_FINDINGS]),
        operations=frozenset(definition for is_fragment, definition in definitions if not is_fragment),
        fragments=frozenset(definition for is_fragment, definition in definitions if is_fragment),
        chunks=chunks,
    )
