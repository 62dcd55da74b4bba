"""Captures: the exchanges of one session or file, sealed in parts so that they can be written and read as a stream."""

import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Literal

from msgspec import Struct, convert
from msgspec.structs import replace

from trodden.model.errors import NotFound
from trodden.model.exchange import Exchange
from trodden.store import scripts
from trodden.store.holders import this_process
from trodden.store.rows import Table, new_id
from trodden.store.workspace import Store, Workspace

CAPTURES = Table("capture", ("workspace", "id"))
PARTS = Table("capture_part", ("workspace", "capture_id", "number"))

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


class Capture(Struct, frozen=True, kw_only=True):
    workspace: str
    id: str
    kind: CaptureKind
    state: Literal["open", "closed", "expired"]
    """`expired` when only its evidence is left."""
    holder: str
    parts: int
    exchanges: int
    written_at: float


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
        part = workspace.seal(PARTS, entries, capture_id=self.id, number=self.parts)
        now, exchanges = time.time(), self._written + len(entries)
        progress = {"state": "open", "parts": self.parts + 1, "exchanges": exchanges, "written_at": now}
        with workspace.transaction() as db:
            # Put, not inserted: a flush that lost its connection may have been committed after all.
            if self.parts:
                db.update(CAPTURES, progress, workspace=workspace.name, id=load_capture(workspace, self.id).id)
            else:
                about = {"id": self.id, "kind": self._kind, "holder": this_process(), "created_at": now}
                workspace.save(CAPTURES, self._labels, **about, **progress)
            workspace.put(part)
            scripts.keep_bodies(workspace, self.id, bodies)
        self.parts += 1
        self._written += len(entries)
        self.waiting, self._bytes_waiting = [], 0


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

    def scripts(self, digests: set[str]) -> Iterator[tuple[str, Exchange]]:
        """For each of those scripts, an exchange that fetched it."""
        wanted = set(digests)
        for entry in (entry for number in range(self.parts) for entry in self._entries(number)):
            if entry.script in wanted:
                wanted.remove(entry.script)
                yield (
                    entry.script,
                    replace(entry.exchange, response_body=scripts.load_body(self.workspace, entry.script)),
                )

    def _entries(self, number: int) -> list[_Entry]:
        entries = self.workspace.load(PARTS, list[_Entry], capture_id=self.capture_id, number=number)
        if entries is None:
            raise NotFound(f"The traffic of capture {self.capture_id} is no longer kept.")
        return entries


def find_capture(workspace: Workspace, capture_id: str) -> Capture | None:
    return next((convert(row, Capture) for row in workspace.select(CAPTURES, id=capture_id)), None)


def load_capture(workspace: Workspace, capture_id: str) -> Capture:
    if capture := find_capture(workspace, capture_id):
        return capture
    raise NotFound(f"Capture {capture_id} is no longer kept. Record the visit again.")


def load_labels(workspace: Workspace, capture_id: str) -> Labels:
    return workspace.load(CAPTURES, Labels, id=capture_id) or Labels()


def open_captures(store: Store) -> list[Capture]:
    with store.reading() as db:
        return convert(db.select(CAPTURES, state="open"), list[Capture])


def close_capture(workspace: Workspace, capture_id: str) -> None:
    with workspace.transaction() as db:
        if load_capture(workspace, capture_id).state == "open":
            db.update(CAPTURES, {"state": "closed"}, workspace=workspace.name, id=capture_id)


def drop_traffic(workspace: Workspace, capture_id: str) -> None:
    """Remove the capture's exchanges. Its row and its evidence stay."""
    with workspace.transaction() as db:
        workspace.delete(PARTS, capture_id=capture_id)
        scripts.release(workspace, capture_id)
        db.update(CAPTURES, {"state": "expired"}, workspace=workspace.name, id=capture_id)


def discard_capture(workspace: Workspace, capture_id: str) -> None:
    with workspace.transaction():
        drop_traffic(workspace, capture_id)
        workspace.delete(CAPTURES, id=capture_id)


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
