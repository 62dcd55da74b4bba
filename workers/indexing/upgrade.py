"""Bringing a site that an older indexer wrote up to date. The store asks for it before it hands the site out."""

from collections.abc import Sequence

from msgspec.structs import replace

from trodden.config import logs
from trodden.graph.recipes import with_recipes
from trodden.indexer.edits import with_edit
from trodden.indexer.roles.routes import judge_again, judge_pulled
from trodden.model.site import SiteMap
from trodden.store import cache, sites
from trodden.store.rows import Row
from trodden.store.sites import StoredSite
from trodden.store.workspace import Workspace
from trodden.workers.indexing.extracting import extract_again
from trodden.workers.indexing.merging import draft_site


def upgrade_site(workspace: Workspace, stored: StoredSite) -> None:
    """Replace the site with what today's indexer makes of it, unless somebody has replaced it meanwhile."""
    site = stored.map.site
    logs.event("site upgrading", site=site, source=stored.source)
    site_map, rows = _learned_again(workspace, stored) if stored.source == "learned" else (_judged_again(stored), ())
    with workspace.transaction():
        if sites.revision_of(workspace, site, stored.source) == stored.revision:
            cache.drop_site(workspace, site)
            sites.save_site(workspace, site_map, stored.source)
            workspace.put(*rows)


def _learned_again(workspace: Workspace, stored: StoredSite) -> tuple[SiteMap, Sequence[Row]]:
    """Learn the site from its kept captures and the others' evidence. Routes that neither gives go by their schemas."""
    site, edits = stored.map.site, sites.load_edits(workspace, stored.map.site)
    routes = tuple(with_edit(judge_again(route), edits) for route in stored.map.routes)
    judged = with_recipes(replace(stored.map, routes=routes))
    found = extract_again(workspace, site, skip_damaged=True)
    draft = draft_site(workspace, site, found=found, stored=replace(stored, map=judged))
    return judged if draft.change.refusal else draft.map, draft.rows


def _judged_again(pulled: StoredSite) -> SiteMap:
    judged = replace(pulled.map, routes=tuple(map(judge_pulled, pulled.map.routes)))
    return with_recipes(judged, across_origins=pulled.trusted)
