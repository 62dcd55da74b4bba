"""Ranks a workspace's routes for an intent. Nothing is sent to any site."""

from collections.abc import Collection, Sequence
from weakref import WeakKeyDictionary

from msgspec import Struct

from trodden.lookup.indexes import index_of
from trodden.model.urls import site_of
from trodden.ranking import Fit, Intent, Match, RouteIndex, best_of, judge_fit, read_intent
from trodden.ranking.directory import Directory
from trodden.ranking.documents import kinds_in
from trodden.ranking.meaning import SiteVectors
from trodden.ranking.semantic import Model, load_model
from trodden.replay.inputs import Reach, reach
from trodden.sites.catalog import Located, find_route
from trodden.store.sites import StoredSite, load_sites
from trodden.store.workspace import Workspace

SITES_SEARCHED = 3


class Ranking(Struct, frozen=True, kw_only=True):
    matches: list[Match]
    """Best first, those that do not fit included. Writes are here only if the intent asks for a change."""
    fit: Fit
    """Of the first match."""
    note: str = ""
    """Why meaning played no part, where the user may want it to."""


def rank_routes(workspace: Workspace, intent: str, url: str | None = None, *, limit: int = 10) -> Ranking:
    """Among the routes of the URL's site, learned or pulled; without a URL, of the sites that the intent speaks of.

    The URL may be a bare host. If it is a page, the routes that the page called rank higher.
    """
    wanted = read_intent(intent)
    known = _known.setdefault(workspace, _KnownSites())
    sites = known.at(workspace, site_of(url)) if url else known.likely_for(workspace, wanted)
    model = load_model(workspace.environment) if sites else ""
    usable = model if isinstance(model, Model) else None
    page = url if url and "://" in url else f"//{url or ''}"
    matches = best_of((match for site in sites for match in site.rank(workspace, wanted, page, usable, limit)), limit)
    return Ranking(matches=matches, fit=judge_fit(matches), note=model if isinstance(model, str) else "")


def within_reach(
    workspace: Workspace, ranking: Ranking, at_hand: Collection[str]
) -> list[tuple[Match, Located, Reach]]:
    """Each match, with how near it is to being callable with inputs of those names."""
    found = ((match, find_route(workspace, f"{match.route.site}/{match.route.id}")) for match in ranking.matches)
    return [(match, located, reach(located.site.map, located.route, at_hand)) for match, located in found]


class _Site:
    """The learned and the pulled routes of one site, as long as neither changes."""

    def __init__(self, workspace: Workspace, stored: Sequence[StoredSite]) -> None:
        self.stored = stored
        routes = {route.id: route for each in reversed(stored) for route in each.map.routes}
        self._index = RouteIndex(routes.values(), kinds_in(index_of(workspace, each) for each in stored))
        self._vectors: dict[str, SiteVectors] = {}

    def rank(self, workspace: Workspace, intent: Intent, url: str, model: Model | None, limit: int) -> list[Match]:
        if model is None or not self._index.routes:
            return self._index.rank(intent, url, limit=limit)
        if model.name not in self._vectors:
            self._vectors[model.name] = SiteVectors(model, workspace, self.stored[0].map.site, self._index)
        return self._index.rank(intent, url, meaning=self._vectors[model.name].meaning_of(intent), limit=limit)


class _KnownSites:
    """What this process has indexed of one workspace."""

    def __init__(self) -> None:
        self._sites: dict[str, _Site] = {}
        self._directory: tuple[list[str], Directory] = ([], Directory([]))

    def at(self, workspace: Workspace, name: str) -> list[_Site]:
        stored = load_sites(workspace, name)
        return [self._current(workspace, stored)] if stored else []

    def likely_for(self, workspace: Workspace, intent: Intent) -> list[_Site]:
        stored = load_sites(workspace)
        if (revisions := _revisions(stored)) != self._directory[0]:
            self._directory = revisions, Directory([each.map for each in stored])
        names = self._directory[1].likely_sites(intent, SITES_SEARCHED)
        return [self._current(workspace, [each for each in stored if each.map.site == name]) for name in names]

    def _current(self, workspace: Workspace, stored: Sequence[StoredSite]) -> _Site:
        site = self._sites.get(stored[0].map.site)
        if site is None or _revisions(site.stored) != _revisions(stored):
            site = self._sites[stored[0].map.site] = _Site(workspace, stored)
        return site


_known: WeakKeyDictionary[Workspace, _KnownSites] = WeakKeyDictionary()


def _revisions(stored: Sequence[StoredSite]) -> list[str]:
    return [each.revision for each in stored]
