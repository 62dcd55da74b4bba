"""A workspace's site, screened against its own evidence and vault."""

from trodden.model.errors import NotFound
from trodden.model.site import SiteMap
from trodden.model.urls import site_of
from trodden.sharing.screening.shareable import Shareable, shareable
from trodden.store import vault
from trodden.store.evidence import load_evidence
from trodden.store.preferences import load_settings
from trodden.store.sites import StoredSite, load_edits, load_site
from trodden.store.workspace import Workspace


def screened_site(workspace: Workspace, host_or_url: str) -> Shareable:
    """The site's routes and graph as they may be shared."""
    return screened(workspace, known_site(workspace, host_or_url).map)


def screened(workspace: Workspace, site_map: SiteMap) -> Shareable:
    """The site as it may be shared. Every site's secrets count, since one site can sign in for another."""
    return shareable(
        site_map,
        load_evidence(workspace, site_map.site),
        vault.of_site(workspace, None),
        edits=load_edits(workspace, site_map.site),
        reviewed=load_settings(workspace).shared_words,
    )


def known_site(workspace: Workspace, host_or_url: str) -> StoredSite:
    site = site_of(host_or_url)
    if stored := load_site(workspace, site):
        return stored
    raise NotFound(f"Nothing is known of {site}. `trodden sites` lists what was learned.")
