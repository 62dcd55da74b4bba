"""The scripts that a site's scripts name, but that no page has loaded."""

from trodden.content.triage import triage
from trodden.indexer.scripts import READER_VERSION, join_findings, lazy_chunks, read_script
from trodden.model.exchange import Exchange
from trodden.model.scripts import ScriptFindings
from trodden.model.urls import origin_of
from trodden.store import scripts
from trodden.store.workspace import Workspace

MOST_CHUNKS = 400


class Chunks:
    def __init__(self, workspace: Workspace) -> None:
        self.asked: set[str] = set()
        self._workspace = workspace
        self._loaded: set[str] = set()
        self._unread: dict[str, bytes] = {}
        self._findings: dict[str, ScriptFindings] = {}

    def offer(self, exchange: Exchange) -> None:
        if exchange.status == 200 and triage(exchange).role == "script":
            self._loaded.add(exchange.url)
            self._unread[scripts.digest_of(exchange.response_body)] = exchange.response_body

    def read_one(self) -> bool:
        """Parse one script and store its findings for the index job. Returns False if all are read."""
        if not self._unread:
            return False
        digest, source = self._unread.popitem()
        if digest not in self._findings:
            if (findings := scripts.load_findings(self._workspace, digest, READER_VERSION)) is None:
                findings = read_script(source)
                scripts.save_findings(self._workspace, {digest: findings}, READER_VERSION)
            self._findings[digest] = findings
        return True

    def take_missing(self) -> list[str]:
        """The URLs of the chunks to fetch, each once, and only on an origin that has served the site a script."""
        origins = tuple(f"{origin_of(url)}/" for url in self._loaded)
        named = lazy_chunks(join_findings(self._findings.values()), self._loaded)
        missing = [url for url in named if url.startswith(origins) and url not in self.asked]
        del missing[MOST_CHUNKS - len(self.asked) :]
        self.asked.update(missing)
        return missing
