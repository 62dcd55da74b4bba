"""Removing a site from every table."""

from sqlmodel import col, delete

from trodden.store import captures, history
from trodden.store.jobs import JobRow
from trodden.store.schema import all_tables
from trodden.store.workspace import Workspace


def forget_site(workspace: Workspace, site: str) -> dict[str, int]:
    """Returns how many rows each table lost.

    A capture that also showed another site loses its traffic, and that site keeps the evidence.
    """
    of_sites = [table for table in all_tables() if {"workspace", "site"} <= set(table.c.keys())]
    with workspace.transaction() as db:
        capture_ids = history.captures_of(workspace, site)
        removed = {
            table.name: db.exec(delete(table).filter_by(workspace=workspace.name, site=site)).rowcount
            for table in of_sites
            if not table.info.get("outlives_site")
        }
        for capture_id in capture_ids:
            if history.sites_in(workspace, capture_id):
                captures.drop_traffic(workspace, capture_id)
            else:
                captures.discard_capture(workspace, capture_id)
        subjects = [site, *capture_ids]
        db.exec(delete(JobRow).filter_by(workspace=workspace.name).where(col(JobRow.subject).in_(subjects)))
    return removed
