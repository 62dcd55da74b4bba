"""Captures: the exchanges of one session or file, sealed in parts so that they can be written and read as a stream."""

import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace
from sqlmodel import Field, delete, select

from trodden.model.errors import NotFound
from trodden.model.exchange import Exchange
from trodden.store import scripts
from trodden.store.holders import this_process
from trodden.store.rows import Columns, SealedRow, new_id
from trodden.store.workspace import Store, Workspace

type CaptureKind = Literal["upload", "session"]
"""If its writer dies, an open upload is thrown away and an open session is indexed."""

PART_BYTES = 4 * 1024 * 1024
_BYTES_BESIDE_BODIES = 2048
_SCRIPTS_IN_MEMORY = 8


class Labels(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What a person said of a capture."""

    name: str = ""
    """The file's name, or the session's."""
    title: str = ""
    account: str = ""
    """The name of the account that made the visit."""


class CaptureRow(SealedRow, table=True):
    """The seal holds its `Labels`."""

    __tablename__ = "capture"

    id: str = Field(primary_key=True)
    kind: str
    state: str = Field(default="open", index=True)
    """`open` while it is written, then `closed`, and `expired` when only its evidence is left."""
    holder: str
    parts: int = 0
    exchanges: int = 0
    created_at: float
    written_at: float


class PartRow(SealedRow, table=True):
    __tablename__ = "capture_part"

    capture_id: str = Field(primary_key=True)
    number: int = Field(primary_key=True)


class _Entry(Struct, array_like=True):
    exchange: Exchange
    script: str = ""
    """The digest under which the answer's body is kept instead."""


class CaptureWriter:
    """Holds exchanges in memory until a part is full or `flush` is called. Nothing is stored before that.

    Use it from one thread at a time. If a flush fails, its exchanges are written by the next.
    """

    def __init__(self, workspace: Workspace, kind: CaptureKind, labels: Labels | None = None) -> None:
        self.workspace = workspace
        self.id = new_id("c")
        self.parts = self._written = 0
        self._kind = kind
        self._labels = labels or Labels()
        self.waiting: list[Exchange] = []
        self._bytes_waiting = 0

    def add(self, exchange: Exchange) -> None:
        self.waiting.append(exchange)
        self._bytes_waiting += len(exchange.request_body) + len(exchange.response_body) + _BYTES_BESIDE_BODIES
        if self._bytes_waiting >= PART_BYTES:
            self.flush()

    def flush(self) -> None:
        if not self.waiting:
            return
        workspace = self.workspace
        entries, bodies = _without_scripts(self.waiting)
        part = workspace.seal(PartRow(workspace=workspace.name, capture_id=self.id, number=self.parts), entries)
        with workspace.transaction() as db:
            # Merged, not added: a flush that lost its connection may have been committed after all.
            capture = load_capture(workspace, self.id) if self.parts else db.merge(self._new_row())
            capture.parts, capture.exchanges = self.parts + 1, self._written + len(entries)
            capture.state, capture.written_at = "open", time.time()
            db.merge(part)
            scripts.keep_bodies(workspace, self.id, bodies)
        self.parts += 1
        self._written += len(entries)
        self.waiting, self._bytes_waiting = [], 0

    def _new_row(self) -> CaptureRow:
        now = time.time()
        address: Columns = {"workspace": self.workspace.name, "id": self.id}
        row = CaptureRow(**address, kind=self._kind, holder=this_process(), created_at=now, written_at=now)
        return self.workspace.seal(row, self._labels)


@dataclass(frozen=True)
class StoredExchanges:
    """The first parts of a capture. Each iteration reads them afresh, one part in memory at a time."""

    workspace: Workspace
    capture_id: str
    parts: int

    def __iter__(self) -> Iterator[Exchange]:
        # With the browser's cache off, each page loads the same scripts again.
        load_script = lru_cache(_SCRIPTS_IN_MEMORY)(partial(scripts.load_body, self.workspace))
        for number in range(self.parts):
            for entry in self._entries(number):
                if entry.script:
                    yield replace(entry.exchange, response_body=load_script(entry.script))
                else:
                    yield entry.exchange

    def _entries(self, number: int) -> list[_Entry]:
        with self.workspace.reading() as db:
            part = db.get(PartRow, {"workspace": self.workspace.name, "capture_id": self.capture_id, "number": number})
        if part is None:
            raise NotFound(f"The traffic of capture {self.capture_id} is no longer kept.")
        return self.workspace.unseal(part, list[_Entry])


def find_capture(workspace: Workspace, capture_id: str) -> CaptureRow | None:
    with workspace.reading() as db:
        return db.get(CaptureRow, {"workspace": workspace.name, "id": capture_id})


def load_capture(workspace: Workspace, capture_id: str) -> CaptureRow:
    if capture := find_capture(workspace, capture_id):
        return capture
    raise NotFound(f"Capture {capture_id} is no longer kept. Record the visit again.")


def open_captures(store: Store) -> list[CaptureRow]:
    with store.reading() as db:
        return list(db.exec(select(CaptureRow).filter_by(state="open")))


def close_capture(workspace: Workspace, capture_id: str) -> None:
    with workspace.transaction():
        capture = load_capture(workspace, capture_id)
        if capture.state == "open":
            capture.state = "closed"


def drop_traffic(workspace: Workspace, capture_id: str) -> None:
    """The capture's row and its evidence stay."""
    with workspace.transaction() as db:
        db.exec(delete(PartRow).filter_by(workspace=workspace.name, capture_id=capture_id))
        scripts.release(workspace, capture_id)
        if capture := find_capture(workspace, capture_id):
            capture.state = "expired"


def discard_capture(workspace: Workspace, capture_id: str) -> None:
    with workspace.transaction() as db:
        drop_traffic(workspace, capture_id)
        db.exec(delete(CaptureRow).filter_by(workspace=workspace.name, id=capture_id))


def _without_scripts(exchanges: Iterable[Exchange]) -> tuple[list[_Entry], dict[str, bytes]]:
    entries, bodies = [], {}
    for exchange in exchanges:
        if exchange.response_body and (exchange.resource_type == "script" or "script" in exchange.media_type):
            digest = scripts.digest_of(exchange.response_body)
            bodies[digest] = exchange.response_body
            entries.append(_Entry(replace(exchange, response_body=b""), digest))
        else:
            entries.append(_Entry(exchange))
    return entries, bodies
