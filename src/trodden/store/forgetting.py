"""Removing a site from every table."""

from trodden.store import captures, history
from trodden.store.jobs import JOBS
from trodden.store.workspace import Workspace


def forget_site(workspace: Workspace, site: str) -> dict[str, int]:
    """Remove all that is kept of the site, and return how many rows each table lost.

    A capture that also showed another site loses its traffic, and that site keeps the evidence.
    """
    from trodden.store.schema import all_tables, plain  # Here, because it is slow to import.

    of_sites = [table for table in all_tables() if {"workspace", "site"} <= set(table.c.keys())]
    with workspace.transaction():
        capture_ids = history.captures_of(workspace, site)
        removed = {
            table.name: workspace.delete(plain(table), site=site)
            for table in of_sites
            if not table.info.get("outlives_site")
        }
        for capture_id in capture_ids:
            if history.sites_in(workspace, capture_id):
                captures.drop_traffic(workspace, capture_id)
            else:
                captures.discard_capture(workspace, capture_id)
        for subject in (site, *capture_ids):
            workspace.delete(JOBS, subject=subject)
    return removed
