"""Reading a site's scripts for the routes that they call."""

import re
from collections.abc import Collection, Iterable
from urllib.parse import urljoin

from core.model.declared import Declared, SeenCall
from core.model.scripts import ScriptFindings
from core.model.templates import match
from indexer.scripts.words import words_of

READER_VERSION = 1

_CALL = re.compile(rb"""(?:\.|method:["'`])(GET|POST|PUT|PATCH|DELETE)(?:\(|["'`],url:)["'`](/[\w/{}.-]+)["'`]""")
_IMPORT = re.compile(rb"""import\(["'`](\./[\w.-]+\.js)["'`]\)""")


def read_script(source: bytes) -> ScriptFindings:
    return ScriptFindings(
        words=words_of(source),
        calls=frozenset((method.decode(), path.decode()) for method, path in _CALL.findall(source)),
        chunks=frozenset(name.decode() for name in _IMPORT.findall(source)),
    )


def join_findings(findings: Iterable[ScriptFindings]) -> ScriptFindings:
    parts = list(findings)
    return ScriptFindings(
        words=frozenset().union(*(part.words for part in parts)),
        calls=frozenset().union(*(part.calls for part in parts)),
        chunks=frozenset().union(*(part.chunks for part in parts)),
    )


def declared_routes(findings: ScriptFindings, seen: Collection[SeenCall], page_origin: str) -> list[Declared]:
    def support(prefix: str) -> int:
        return sum(match(prefix + path, call.path) is not None for _, path in findings.calls for call in seen)

    prefix = max(("", "/api"), key=support)
    return [
        Declared(provenance="script", method=method, origin=page_origin, path=prefix + path)
        for method, path in sorted(findings.calls)
    ]


def lazy_chunks(findings: ScriptFindings, script_urls: Collection[str]) -> list[str]:
    return sorted({urljoin(min(script_urls), name) for name in findings.chunks} - {*script_urls}) if script_urls else []
