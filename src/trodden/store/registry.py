"""This store's registry: the signed manifests that it holds, for all its workspaces and for other daemons."""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

import msgspec

from trodden.model.errors import Conflict, NotFound
from trodden.model.publishing import Signed, Statement
from trodden.store.holders import has_died, this_process
from trodden.store.route_reports import ROUTE_REPORTS
from trodden.store.rows import Columns, Table
from trodden.store.sql import Connection, where
from trodden.store.workspace import Store, Workspace

VERSIONS = Table("registry_version", ("workspace", "host", "publisher", "version"))
CORROBORATIONS = Table("registry_corroboration", ("fingerprint",))
EXPOSURES = Table("registry_exposure", ("holder",))

VERSIONS_KEPT = 20


class Version(NamedTuple):
    """One version of a site in the registry, without its manifest."""

    workspace: str
    host: str
    publisher: str
    version: int
    site: str
    digest: str
    signed_at: float
    reviewed_at: float | None


class Debut(NamedTuple):
    """When a publisher first had a route. The time is the registry's own, since a statement can be backdated."""

    version: int
    at: float


def add_version(workspace: Workspace, signed: Signed, *, over_http: bool) -> int:
    """Store a manifest and return its version. The same again makes no new one; a withdrawal removes all before."""
    statement = signed.statement
    exposed = over_http or is_exposed(workspace.store)
    with workspace.store.transaction(lock="registry") as db:
        last = next(iter(db.newest(VERSIONS, "version", 1, host=statement.site, publisher=statement.publisher)), None)
        version = _version_after(last, statement)
        earlier = _debuts(workspace.store, db, statement.site, statement.publisher)
        row = workspace.seal(
            VERSIONS,
            signed,
            host=statement.site,
            publisher=statement.publisher,
            version=version,
            site="" if over_http else statement.site,
            digest=statement.digest or "",
            signed_at=statement.signed_at,
            reviewed_at=statement.reviewed_at,
            exposed=exposed or bool(last and last["version"] == version and last["exposed"]),
            debuts=msgspec.json.encode(_carried(earlier, signed, Debut(version, time.time()))).decode(),
        )
        oldest_kept = version - VERSIONS_KEPT + 1 if statement.digest else version
        outdated = "DELETE FROM registry_version WHERE host = ? AND publisher = ? AND version NOT BETWEEN ? AND ?"
        db.run(outdated, statement.site, statement.publisher, oldest_kept, version - 1)
        db.insert(*row)
        if not statement.digest:
            db.delete(ROUTE_REPORTS, host=statement.site, publisher=statement.publisher)
    return version


def _version_after(last: Columns | None, statement: Statement) -> int:
    if last is None:
        return 1
    is_same = last["digest"] == (statement.digest or "")
    if statement.signed_at < last["signed_at"] or (statement.signed_at == last["signed_at"] and not is_same):
        raise Conflict("The registry has a later statement on this site from this publisher. Check the clock.")
    return int(last["version"] if is_same or not statement.digest else last["version"] + 1)


def debuts_of(store: Store, version: Version) -> dict[str, Debut]:
    """By id, the debut of each route that the version's publisher has now."""
    with store.reading() as db:
        return _debuts(store, db, version.host, version.publisher)


def _debuts(store: Store, db: Connection, host: str, publisher: str) -> dict[str, Debut]:
    last = db.newest(VERSIONS, "version", 1, host=host, publisher=publisher)
    if last and last[0]["debuts"]:
        return msgspec.json.decode(last[0]["debuts"], type=dict[str, Debut])
    debuts: dict[str, Debut] = {}
    for row in reversed(db.newest(VERSIONS, "version", VERSIONS_KEPT, host=host, publisher=publisher)):
        signed = store.workspace(row["workspace"]).unseal(VERSIONS, row, Signed)
        debuts = _carried(debuts, signed, Debut(row["version"], row["signed_at"]))
    return debuts


def _carried(earlier: dict[str, Debut], signed: Signed, now: Debut) -> dict[str, Debut]:
    routes = msgspec.json.decode(signed.manifest)["routes"] if signed.manifest else ()
    return {route["id"]: earlier.get(route["id"], now) for route in routes}


def visible_versions(store: Store, viewer: str | None, **equal: str) -> list[Version]:
    """The versions that a workspace, or with None a caller without a key, may see. Oldest first."""
    if not store.exists:
        return []
    sql = f"""
        SELECT {", ".join(Version._fields)} FROM registry_version
        WHERE {where(equal)} AND digest != '' AND (? OR exposed OR workspace = ?) ORDER BY version
    """
    with store.reading() as db:
        return [Version(**row) for row in db.rows(sql, *equal.values(), not is_exposed(store), viewer)]


def all_versions(store: Store) -> list[Version]:
    with store.reading() as db:
        rows = db.rows(f"SELECT {', '.join(Version._fields)} FROM registry_version WHERE digest != ''")
        return [Version(**row) for row in rows]


def open_version(store: Store, version: Version) -> Signed:
    key = {name: getattr(version, name) for name in ("host", "publisher", "digest", "version")}
    with store.reading() as db:
        for row in db.select(VERSIONS, **key):
            return store.workspace(row["workspace"]).unseal(VERSIONS, row, Signed)
    raise NotFound(f"That version of {version.host} has just been withdrawn.")


def take_down(store: Store, **equal: str) -> int:
    """Remove versions without their publisher's word. Returns how many."""
    with store.transaction(lock="registry") as db:
        db.delete(ROUTE_REPORTS, **equal)
        return db.run(f"DELETE FROM registry_version WHERE {where(equal)} AND digest != ''", *equal.values())


def corroborated(store: Store) -> set[str]:
    with store.reading() as db:
        return set(db.values("SELECT fingerprint FROM registry_corroboration"))


def corroborate(store: Store, fingerprints: Iterable[str], *, in_place_of: Iterable[str] = ()) -> None:
    with store.transaction(lock="registry") as db:
        for fingerprint in in_place_of:
            db.delete(CORROBORATIONS, fingerprint=fingerprint)
        for fingerprint in fingerprints:
            db.put(CORROBORATIONS, {"fingerprint": fingerprint})


def is_exposed(store: Store) -> bool:
    with store.reading() as db:
        return not all(has_died(row["holder"]) for row in db.select(EXPOSURES))


@contextmanager
def exposure(store: Store) -> Iterator[None]:
    """While it lasts, what is published here goes to the network, and what was published before is hidden from it."""
    with store.transaction(lock="registry") as db:
        db.put(EXPOSURES, {"holder": this_process()})
    try:
        yield
    finally:
        with store.transaction(lock="registry") as db:
            db.delete(EXPOSURES, holder=this_process())
