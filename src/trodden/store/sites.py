"""Site maps. One that was pulled from a registry is kept beside the one learned here, and never replaces it."""

import time
from typing import Literal, cast
from weakref import WeakKeyDictionary

from msgspec import Struct
from msgspec.structs import replace
from sqlmodel import Field, select, update

from trodden.model.route import Effect
from trodden.model.site import INDEXER_VERSION, Edits, SiteMap
from trodden.store import direct
from trodden.store.rows import Columns, SealedRow, new_id
from trodden.store.workspace import Workspace

type Source = Literal["learned", "pulled"]


class SiteRow(SealedRow, table=True):
    __tablename__ = "site"

    site: str = Field(primary_key=True)
    source: str = Field(primary_key=True)
    revision: str
    trusted: bool
    updated_at: float


class EditsRow(SealedRow, table=True):
    __tablename__ = "edits"

    site: str = Field(primary_key=True)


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
    """Without a source: the learned one, or else the pulled one."""
    return next((stored for stored in load_sites(workspace, site) if source in (None, stored.source)), None)


def load_sites(workspace: Workspace, site: str | None = None) -> list[StoredSite]:
    """By name, learned before pulled. A map is unsealed only when its revision is new to this process."""
    if not workspace.store.exists:
        return []
    equal = {"workspace": workspace.name} | ({"site": site} if site else {})
    with workspace.reading() as db:
        heads = sorted(tuple(row.values()) for row in direct.rows(db, SiteRow, "site", "source", "revision", **equal))
    return [stored for head in heads if (stored := _open(workspace, *head))]


def site_names(workspace: Workspace, source: Source | None = None) -> list[str]:
    """Nothing is unsealed for this."""
    if not workspace.store.exists:
        return []
    query = select(SiteRow.site).filter_by(workspace=workspace.name).distinct()
    with workspace.reading() as db:
        return sorted(db.exec(query.filter_by(source=source) if source else query))


def save_site(workspace: Workspace, site_map: SiteMap, source: Source = "learned") -> None:
    """A pulled site that was trusted stays so."""
    address: Columns = {"workspace": workspace.name, "site": site_map.site, "source": source}
    row = SiteRow(**address, revision=new_id("v"), trusted=source == "learned", updated_at=time.time())
    workspace.seal(row, replace(site_map, indexer_version=INDEXER_VERSION))
    with workspace.transaction() as db:
        row.trusted = row.trusted or bool(db.exec(select(SiteRow.trusted).filter_by(**address)).first())
        db.merge(row)


def revision_of(workspace: Workspace, site: str, source: Source = "learned") -> str | None:
    with workspace.reading() as db:
        return db.exec(select(SiteRow.revision).filter_by(workspace=workspace.name, site=site, source=source)).first()


def set_trust(workspace: Workspace, site: str, *, trusted: bool) -> None:
    pulled = update(SiteRow).filter_by(workspace=workspace.name, site=site, source="pulled")
    with workspace.transaction() as db:
        db.exec(pulled.values(trusted=trusted, revision=new_id("v")))


def load_edits(workspace: Workspace, site: str) -> Edits:
    with workspace.reading() as db:
        row = db.get(EditsRow, {"workspace": workspace.name, "site": site})
    return workspace.unseal(row, Edits) if row else Edits()


def sealed_edits(workspace: Workspace, site: str, edits: Edits) -> EditsRow:
    """A row to merge in the transaction that saves the edited map."""
    return workspace.seal(EditsRow(workspace=workspace.name, site=site), edits)


def _open(workspace: Workspace, site: str, source: str, revision: str) -> StoredSite | None:
    opened = _opened.setdefault(workspace, {})
    if (known := opened.get((site, source))) and known.revision == revision:
        return known
    with workspace.reading() as db:
        row = db.get(SiteRow, {"workspace": workspace.name, "site": site, "source": source})
    if row is None:
        return None
    opened[site, source] = stored = StoredSite(
        map=_map_in(workspace, row),
        source=cast(Source, source),
        revision=row.revision,
        trusted=row.trusted,
        updated_at=row.updated_at,
    )
    return stored


class _FirstRoute(Struct):
    effect: Effect = "write"


class _FirstMap(Struct):
    """What the first release stored in place of roles."""

    routes: tuple[_FirstRoute, ...] = ()


def _map_in(workspace: Workspace, row: SiteRow) -> SiteMap:
    site_map = workspace.unseal(row, SiteMap)
    if site_map.indexer_version:
        return site_map
    pairs = zip(site_map.routes, workspace.unseal(row, _FirstMap).routes, strict=True)
    return replace(site_map, routes=tuple(replace(route, role=first.effect) for route, first in pairs))
