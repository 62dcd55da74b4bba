"""Extracting a stored capture, without reading any script twice."""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache, partial

from trodden.content.triage import triage
from trodden.indexer.extract import extract
from trodden.indexer.scripts import READER_VERSION, read_script
from trodden.model.errors import NotFound
from trodden.model.evidence import Evidence, Extraction
from trodden.model.scripts import ScriptFindings
from trodden.store import captures, evidence, scripts
from trodden.store.captures import Capture, StoredExchanges
from trodden.store.errors import Damaged
from trodden.store.workspace import Workspace
from trodden.workers.queue.jobs import Progress, quietly

PARALLEL_FROM_BYTES = 500_000
"""Fewer are read sooner than a process starts."""


def extract_capture(workspace: Workspace, capture: Capture, progress: Progress = quietly) -> Extraction:
    exchanges = StoredExchanges(workspace, capture.id, capture.parts)
    unread = scripts.without_findings(workspace, capture.id, READER_VERSION)
    fresh = dict(_read_ahead(exchanges, unread, progress)) if unread else {}
    known = dict(fresh)

    @lru_cache(maxsize=8)  # Each page may load the same scripts again.
    def read_once(source: bytes) -> ScriptFindings:
        digest = scripts.digest_of(source)
        if digest not in known:
            stored = scripts.load_findings(workspace, digest, READER_VERSION)
            known[digest] = stored or fresh.setdefault(digest, read_script(source))
        return known[digest]

    progress(f"Following values through {capture.exchanges:,} entries")
    extraction = extract(exchanges, read_once)
    if fresh and extraction.sites:
        scripts.save_findings(workspace, fresh, READER_VERSION)
    return extraction


def extract_again(workspace: Workspace, site: str, *, skip_damaged: bool = False) -> dict[str, Evidence]:
    """Extract the site's evidence anew, by capture id. Captures that are open or have expired are left out."""
    found, unreadable = {}, (NotFound, Damaged) if skip_damaged else (NotFound,)
    for capture_id in evidence.captures_with_evidence(workspace, site):
        with suppress(*unreadable):
            capture = captures.load_capture(workspace, capture_id)
            if capture.state == "closed" and (extracted := extract_capture(workspace, capture).sites.get(site)):
                found[capture_id] = extracted
    return found


def _read_ahead(
    exchanges: StoredExchanges, unread: set[str], progress: Progress
) -> Iterator[tuple[str, ScriptFindings]]:
    """Read the site's new scripts on every core, if there is enough to read. The largest is begun first."""
    sizes = {
        digest: len(each.response_body) for digest, each in exchanges.scripts(unread) if triage(each).role == "script"
    }
    if (total := sum(sizes.values())) < PARALLEL_FROM_BYTES:
        return
    from trodden.workers.indexing.script_readers import read_in_parallel  # Here, because most scripts are known.

    done, status = 0, "Reading the site's scripts, which is needed only once: {:.1f} of {:.1f} MB"
    progress(status.format(0, total / 1e6))
    largest_first = sorted(sizes, key=sizes.__getitem__, reverse=True)
    for digest, findings in read_in_parallel(largest_first, partial(scripts.load_body, exchanges.workspace)):
        done += sizes[digest]
        progress(status.format(done / 1e6, total / 1e6))
        yield digest, findings
