"""Extracting a stored capture, without reading any script twice."""

from trodden.indexer.extract import extract
from trodden.indexer.scripts import READER_VERSION, read_script
from trodden.model.evidence import Extraction
from trodden.model.scripts import ScriptFindings
from trodden.store import scripts
from trodden.store.captures import Capture, StoredExchanges
from trodden.store.workspace import Workspace


def extract_capture(workspace: Workspace, capture: Capture) -> Extraction:
    known = scripts.load_findings(workspace, capture.id, READER_VERSION)
    fresh: dict[str, ScriptFindings] = {}

    def read_once(source: bytes) -> ScriptFindings:
        digest = scripts.digest_of(source)
        if digest not in known:
            known[digest] = fresh[digest] = read_script(source)
        return known[digest]

    extraction = extract(StoredExchanges(workspace, capture.id, capture.parts), read_once)
    if fresh and extraction.sites:
        scripts.save_findings(workspace, fresh, READER_VERSION)
    return extraction
