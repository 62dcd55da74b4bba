"""Finding the routes that fit an intent, in the workspace and in the registry. Nothing is sent to any site."""

from typing import Literal

from msgspec import Struct

from trodden.model.errors import TroddenError
from trodden.model.route import Effect, Route
from trodden.model.urls import site_of
from trodden.ranking.index import FITS
from trodden.ranking.routes import rank_routes
from trodden.sharing.registry import listings
from trodden.sharing.registry.remote import registry_of
from trodden.store.workspace import Workspace

type Place = Literal["here", "registry"]


class Hit(Struct, frozen=True, kw_only=True):
    id: str
    site: str
    name: str
    signature: str
    description: str
    effect: Effect
    score: float
    place: Place


class Found(Struct, frozen=True):
    routes: list[Hit]
    """The workspace's own come first."""
    notes: list[str]


def search(workspace: Workspace, intent: str, url: str | None = None, *, limit: int = 10) -> Found:
    """A registry that does not answer costs only its own routes."""
    ranking = rank_routes(workspace, intent, url, limit=limit)
    hits = {match.route.id: _hit(match.route, match.score, "here") for match in ranking.matches if match.fits}
    notes = [ranking.note] if ranking.note else []
    try:
        for match in registry_of(workspace).search(intent, site_of(url) if url else None, limit=limit):
            if match.score >= FITS:
                hits.setdefault(match.id, _hit(match, match.score, "registry"))
    except TroddenError as error:
        notes.append(f"The registry was not searched. {error}")
    return Found(list(hits.values())[:limit], notes)


def _hit(route: Route | listings.Match, score: float, place: Place) -> Hit:
    about = {name: getattr(route, name) for name in ("id", "site", "name", "signature", "description", "effect")}
    return Hit(**about, score=score, place=place)
