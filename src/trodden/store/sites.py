"""Site maps. One that was pulled from a registry is kept beside the one learned here, and never replaces it."""

import pkgutil
import time
from typing import Literal, cast
from weakref import WeakKeyDictionary

from msgspec import Struct
from msgspec.structs import replace

from trodden.model.route import Effect
from trodden.model.site import INDEXER_VERSION, Edits, SiteMap
from trodden.store.rows import Columns, Row, Table, new_id
from trodden.store.sql import given
from trodden.store.workspace import Workspace

SITES = Table("site", ("workspace", "site", "source"))
EDITS = Table("edits", ("workspace", "site"))

_UPGRADE = "trodden.workers.indexing.upgrade:upgrade_site"
"""Named as a job's function is, since learning lies above the store and is imported only when it is needed."""

type Source = Literal["learned", "pulled"]


class StoredSite(Struct, frozen=True, kw_only=True):
    map: SiteMap
    source: Source
    revision: str
    """New at every save. It never repeats, even after `forget`, so it can key what is derived from the map."""
    trusted: bool
    """A learned site always is."""
    updated_at: float


_opened: WeakKeyDictionary[Workspace, dict[tuple[str, str], StoredSite]] = WeakKeyDictionary()
"""By site and source, the revision that this process unsealed last."""


def load_site(workspace: Workspace, site: str, source: Source | None = None) -> StoredSite | None:
    """The site from that source. Without one: as it was learned, or else as it was pulled."""
    return next((stored for stored in load_sites(workspace, site) if source in (None, stored.source)), None)


def load_sites(workspace: Workspace, site: str | None = None) -> list[StoredSite]:
    """The sites by name, learned before pulled. A map is unsealed only when its revision is new to this process.

    One that an older indexer wrote is upgraded first, so that no call goes by an old role.
    """
    if not workspace.store.exists:
        return []
    rows = workspace.select(SITES, "site, source, revision", **given(site=site))
    heads = sorted(tuple(row.values()) for row in rows)
    opened = (_open(workspace, *head) for head in heads)
    return [current for stored in opened if stored and (current := _up_to_date(workspace, stored))]


def site_names(workspace: Workspace, source: Source | None = None) -> list[str]:
    """The sites' names, for which nothing is unsealed."""
    if not workspace.store.exists:
        return []
    return sorted({row["site"] for row in workspace.select(SITES, "site", **given(source=source))})


def save_site(workspace: Workspace, site_map: SiteMap, source: Source = "learned") -> None:
    """Seal the map as a new revision. A pulled site that was trusted stays so."""
    key, site_map = {"site": site_map.site, "source": source}, replace(site_map, indexer_version=INDEXER_VERSION)
    row = workspace.seal(SITES, site_map, **key, revision=new_id("v"), updated_at=time.time())
    with workspace.transaction() as db:
        trusted = source == "learned" or any(each["trusted"] for each in workspace.select(SITES, "trusted", **key))
        db.put(SITES, row.columns | {"trusted": trusted})


def revision_of(workspace: Workspace, site: str, source: Source = "learned") -> str | None:
    return next((row["revision"] for row in workspace.select(SITES, "revision", site=site, source=source)), None)


def set_trust(workspace: Workspace, site: str, *, trusted: bool) -> None:
    changes = {"trusted": trusted, "revision": new_id("v")}
    with workspace.transaction() as db:
        db.update(SITES, changes, workspace=workspace.name, site=site, source="pulled")


def load_edits(workspace: Workspace, site: str) -> Edits:
    return workspace.load(EDITS, Edits, site=site) or Edits()


def sealed_edits(workspace: Workspace, site: str, edits: Edits) -> Row:
    """The row to put in the transaction that saves the edited map."""
    return workspace.seal(EDITS, edits, site=site)


def _up_to_date(workspace: Workspace, stored: StoredSite) -> StoredSite | None:
    if not stored.map.is_outdated:
        return stored
    pkgutil.resolve_name(_UPGRADE)(workspace, stored)
    return load_site(workspace, stored.map.site, stored.source)


def _open(workspace: Workspace, site: str, source: str, revision: str) -> StoredSite | None:
    opened = _opened.setdefault(workspace, {})
    if (known := opened.get((site, source))) and known.revision == revision:
        return known
    row = next(iter(workspace.select(SITES, site=site, source=source)), None)
    if row is None:
        return None
    opened[site, source] = stored = StoredSite(
        map=_map_in(workspace, row),
        source=cast(Source, source),
        revision=row["revision"],
        trusted=bool(row["trusted"]),
        updated_at=row["updated_at"],
    )
    return stored


class _FirstRoute(Struct):
    effect: Effect = "write"


class _FirstMap(Struct):
    """What the first release stored in place of roles."""

    routes: tuple[_FirstRoute, ...] = ()


def _map_in(workspace: Workspace, row: Columns) -> SiteMap:
    site_map = workspace.unseal(SITES, row, SiteMap)
    if site_map.indexer_version:
        return site_map
    pairs = zip(site_map.routes, workspace.unseal(SITES, row, _FirstMap).routes, strict=True)
    return replace(site_map, routes=tuple(replace(route, role=first.effect) for route, first in pairs))
