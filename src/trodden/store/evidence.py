"""What each capture showed of a site, and all of that joined. It outlives the captures' traffic."""

from collections.abc import Iterator, Mapping

from trodden.model.evidence import Evidence
from trodden.store.rows import Row, Table
from trodden.store.workspace import Workspace

BY_CAPTURE = Table("capture_evidence", ("workspace", "site", "capture_id"))
BY_SITE = Table("site_evidence", ("workspace", "site"))


def load_evidence(workspace: Workspace, site: str) -> Evidence:
    """The evidence of all the site's captures, joined."""
    return workspace.load(BY_SITE, Evidence, site=site) or Evidence()


def captures_with_evidence(workspace: Workspace, site: str) -> list[str]:
    return sorted(row["capture_id"] for row in workspace.select(BY_CAPTURE, "capture_id", site=site))


def evidence_of_each(workspace: Workspace, site: str, capture_ids: list[str]) -> Iterator[Evidence]:
    for capture_id in capture_ids:
        yield from workspace.load_all(BY_CAPTURE, Evidence, site=site, capture_id=capture_id)


def sealed_evidence(workspace: Workspace, site: str, joined: Evidence, by_capture: Mapping[str, Evidence]) -> list[Row]:
    """The rows to put. Sealing much evidence takes a while, so it is done before the transaction."""
    return [
        workspace.seal(BY_SITE, joined, site=site),
        *(workspace.seal(BY_CAPTURE, each, site=site, capture_id=id_) for id_, each in by_capture.items()),
    ]
