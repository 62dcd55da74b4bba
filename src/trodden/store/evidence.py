"""What each capture showed of a site, and all of that joined. It outlives the captures' traffic."""

from collections.abc import Iterator, Mapping

from sqlmodel import Field, select

from trodden.model.evidence import Evidence
from trodden.store.rows import Columns, SealedRow
from trodden.store.workspace import Workspace


class CaptureEvidenceRow(SealedRow, table=True):
    __tablename__ = "capture_evidence"

    site: str = Field(primary_key=True)
    capture_id: str = Field(primary_key=True)


class SiteEvidenceRow(SealedRow, table=True):
    __tablename__ = "site_evidence"

    site: str = Field(primary_key=True)


def load_evidence(workspace: Workspace, site: str) -> Evidence:
    """Of all the site's captures."""
    with workspace.reading() as db:
        row = db.get(SiteEvidenceRow, {"workspace": workspace.name, "site": site})
    return workspace.unseal(row, Evidence) if row else Evidence()


def captures_with_evidence(workspace: Workspace, site: str) -> list[str]:
    with workspace.reading() as db:
        return sorted(db.exec(select(CaptureEvidenceRow.capture_id).filter_by(workspace=workspace.name, site=site)))


def evidence_of_each(workspace: Workspace, site: str, capture_ids: list[str]) -> Iterator[Evidence]:
    for capture_id in capture_ids:
        with workspace.reading() as db:
            row = db.get(CaptureEvidenceRow, {"workspace": workspace.name, "site": site, "capture_id": capture_id})
        if row:
            yield workspace.unseal(row, Evidence)


def sealed_evidence(
    workspace: Workspace, site: str, joined: Evidence, by_capture: Mapping[str, Evidence]
) -> list[SealedRow]:
    """Rows to merge. Sealing much evidence takes a while, so it is done before the transaction."""
    address: Columns = {"workspace": workspace.name, "site": site}
    return [
        workspace.seal(SiteEvidenceRow(**address), joined),
        *(workspace.seal(CaptureEvidenceRow(**address, capture_id=id_), each) for id_, each in by_capture.items()),
    ]
