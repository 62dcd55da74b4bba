"""Extracting a stored capture, without reading any script twice."""

from contextlib import suppress

from trodden.indexer.extract import extract
from trodden.indexer.scripts import READER_VERSION, read_script
from trodden.model.errors import NotFound
from trodden.model.evidence import Evidence, Extraction
from trodden.model.scripts import ScriptFindings
from trodden.store import captures, evidence, scripts
from trodden.store.captures import Capture, StoredExchanges
from trodden.store.errors import Damaged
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


def extract_again(workspace: Workspace, site: str, *, skip_damaged: bool = False) -> dict[str, Evidence]:
    """By capture, the site's evidence by today's rules. Not of those whose traffic is gone, or is still growing."""
    found, unreadable = {}, (NotFound, Damaged) if skip_damaged else (NotFound,)
    for capture_id in evidence.captures_with_evidence(workspace, site):
        with suppress(*unreadable):
            capture = captures.load_capture(workspace, capture_id)
            if capture.state == "closed" and (extracted := extract_capture(workspace, capture).sites.get(site)):
                found[capture_id] = extracted
    return found
