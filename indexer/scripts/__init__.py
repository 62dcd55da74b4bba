"""Reading a site's scripts for the routes that they call.

`javascript` works out what an expression may be without running it. With that, `reading` reduces one script to its
findings. `linking` sets the findings of all scripts against the traffic, which shows which of them are real.
"""

from collections.abc import Iterable

from trodden.indexer.scripts.linking.chunks import lazy_chunks
from trodden.indexer.scripts.linking.routes import declared_routes
from trodden.indexer.scripts.words import words_of
from trodden.model.scripts import ScriptFindings

__all__ = ["READER_VERSION", "declared_routes", "join_findings", "lazy_chunks", "read_script"]

READER_VERSION = 5


def read_script(source: bytes) -> ScriptFindings:
    # Only a script that is not cached yet is worth the parsers' import time.
    from trodden.indexer.scripts.reading.script import read_pieces

    return join_findings([ScriptFindings(words=words_of(source)), *read_pieces(source)])


def join_findings(findings: Iterable[ScriptFindings]) -> ScriptFindings:
    parts = list(findings)
    fields = ScriptFindings.__struct_fields__
    return ScriptFindings(**{name: frozenset().union(*(getattr(part, name) for part in parts)) for name in fields})
