"""A workspace's site, screened against its own evidence and vault."""

from core.model.errors import NotFound
from core.model.urls import site_of
from core.store import vault
from core.store.evidence import load_evidence
from core.store.sites import load_site
from core.store.workspace import Workspace
from workers.publishing.screening.shareable import Shareable, shareable


def screened_site(workspace: Workspace, host_or_url: str) -> Shareable:
    """The site's routes and graph as they may be shared. Every site's secrets count, since sites sign in for others."""
    site = site_of(host_or_url)
    stored = load_site(workspace, site)
    if stored is None:
        raise NotFound(f"Nothing is known of {site}. `trodden sites` lists what was learned.")
    return shareable(stored.map, load_evidence(workspace, site).vocabulary, vault.of_site(workspace, None))
