"""This store's registry: the signed manifests that it holds, for all its workspaces and for other daemons."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from sqlmodel import Field, SQLModel, col, delete, select

from trodden.model.errors import Conflict, NotFound
from trodden.model.publishing import Signed, Statement
from trodden.store.holders import has_died, this_process
from trodden.store.rows import SealedRow
from trodden.store.workspace import Store, Workspace

VERSIONS_KEPT = 20


class VersionRow(SealedRow, table=True):
    """The workspace is the one that submitted it, and the seal holds the `Signed`."""

    __tablename__ = "registry_version"

    host: str = Field(primary_key=True)
    publisher: str = Field(primary_key=True)
    version: int = Field(primary_key=True)
    site: str
    """The host again, for a manifest that was made in this store, so that `forget` takes it along. Else empty."""
    digest: str = Field(index=True)
    """Empty for a withdrawal, which is kept so that no older statement is taken after it."""
    signed_at: float
    reviewed_at: float | None = None
    exposed: bool
    """It was published to the network knowingly: over HTTP, or while a daemon listened beyond loopback."""


class CorroborationRow(SQLModel, table=True):
    __tablename__ = "registry_corroboration"

    fingerprint: str = Field(primary_key=True)


class ExposureRow(SQLModel, table=True):
    """One for each daemon that listens beyond loopback."""

    __tablename__ = "registry_exposure"

    holder: str = Field(primary_key=True)


class Version(NamedTuple):
    """A `VersionRow` without its manifest."""

    workspace: str
    host: str
    publisher: str
    version: int
    site: str
    digest: str
    signed_at: float
    reviewed_at: float | None


def shelve(workspace: Workspace, signed: Signed, *, over_http: bool) -> int:
    """Returns its version. The same manifest again makes no new one, and a withdrawal removes all before it."""
    statement = signed.statement
    exposed = over_http or is_exposed(workspace.store)
    publishers = {"host": statement.site, "publisher": statement.publisher}
    with workspace.store.transaction(lock="registry") as db:
        last = db.exec(select(VersionRow).filter_by(**publishers).order_by(col(VersionRow.version).desc())).first()
        version = _version_after(last, statement)
        row = VersionRow(
            workspace=workspace.name,
            host=statement.site,
            publisher=statement.publisher,
            version=version,
            site="" if over_http else statement.site,
            digest=statement.digest or "",
            signed_at=statement.signed_at,
            reviewed_at=statement.reviewed_at,
            exposed=exposed or bool(last and last.version == version and last.exposed),
        )
        oldest_kept = version - VERSIONS_KEPT + 1 if statement.digest else version
        outdated = ~col(VersionRow.version).between(oldest_kept, version - 1)
        db.exec(delete(VersionRow).filter_by(**publishers).where(outdated))
        db.add(workspace.seal(row, signed))
    return version


def _version_after(last: VersionRow | None, statement: Statement) -> int:
    if last is None:
        return 1
    is_same = last.digest == (statement.digest or "")
    if statement.signed_at < last.signed_at or (statement.signed_at == last.signed_at and not is_same):
        raise Conflict("The registry has a later statement on this site from this publisher. Check the clock.")
    return last.version if is_same or not statement.digest else last.version + 1


def visible_versions(store: Store, viewer: str | None, **equal: str) -> list[Version]:
    """Oldest first. `viewer` is a workspace, or None for a caller without a key."""
    if not store.exists:
        return []
    columns = [getattr(VersionRow, name) for name in Version._fields]
    query = select(*columns).filter_by(**equal).where(VersionRow.digest != "").order_by(VersionRow.version)
    if is_exposed(store):
        query = query.where(col(VersionRow.exposed) | (col(VersionRow.workspace) == viewer))
    with store.reading() as db:
        return [Version(*row) for row in db.exec(query)]


def open_version(store: Store, version: Version) -> Signed:
    query = select(VersionRow).filter_by(host=version.host, publisher=version.publisher, digest=version.digest)
    with store.reading() as db:
        row = db.exec(query.filter_by(version=version.version)).first()
    if row is None:
        raise NotFound(f"That version of {version.host} has just been withdrawn.")
    return store.workspace(row.workspace).unseal(row, Signed)


def take_down(store: Store, **equal: str) -> int:
    """Remove versions without their publisher's word. Returns how many."""
    with store.transaction(lock="registry") as db:
        return db.exec(delete(VersionRow).filter_by(**equal).where(col(VersionRow.digest) != "")).rowcount


def corroborated(store: Store) -> set[str]:
    with store.reading() as db:
        return set(db.exec(select(CorroborationRow.fingerprint)))


def corroborate(store: Store, fingerprints: Iterable[str]) -> None:
    with store.transaction(lock="registry") as db:
        for fingerprint in fingerprints:
            db.merge(CorroborationRow(fingerprint=fingerprint))


def is_exposed(store: Store) -> bool:
    with store.reading() as db:
        return not all(map(has_died, db.exec(select(ExposureRow.holder))))


@contextmanager
def exposure(store: Store) -> Iterator[None]:
    """While it lasts, what is published here goes to the network, and what was published before is hidden from it."""
    with store.transaction(lock="registry") as db:
        db.merge(ExposureRow(holder=this_process()))
    try:
        yield
    finally:
        with store.transaction(lock="registry") as db:
            db.exec(delete(ExposureRow).filter_by(holder=this_process()))
