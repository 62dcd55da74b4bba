"""Putting a job in the queue, and a job as its function sees it."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, overload

import msgspec
from sqlalchemy import event
from sqlmodel import select

from trodden.model.jsonpath import Json
from trodden.store.jobs import JobRow
from trodden.store.rows import Columns, new_id
from trodden.store.workspace import Workspace
from trodden.workers.queue.kinds import KINDS
from trodden.workers.queue.waking import wake


class LeaseLost(Exception):
    """The job was given to another worker, or removed. What this one computed must not be committed."""


class Contents(msgspec.Struct, frozen=True):
    payload: Json = None
    result: Json = None


@dataclass
class Job:
    workspace: Workspace
    id: str
    kind: str
    subject: str
    attempt: int
    holder: str
    contents: Contents

    @overload
    def payload[Payload](self, kind: type[Payload]) -> Payload: ...
    @overload
    def payload(self, kind: Any) -> Any: ...
    def payload(self, kind: Any) -> Any:
        return msgspec.convert(self.contents.payload, kind)

    def finish(self, result: object) -> None:
        """Call it inside the transaction that commits the job's work, where both must happen exactly once."""
        with self.own_row() as row:
            if row.state == "running":
                row.state, row.error, row.finished_at = "done", "", time.time()
                self.workspace.seal(row, Contents(self.contents.payload, msgspec.to_builtins(result)))

    @contextmanager
    def own_row(self) -> Iterator[JobRow]:
        with self.workspace.transaction() as db:
            row = db.get(JobRow, {"workspace": self.workspace.name, "id": self.id})
            if row is None or (row.attempts, row.holder) != (self.attempt, self.holder):
                raise LeaseLost
            yield row


def enqueue(workspace: Workspace, kind: str, subject: str, payload: object = None) -> str:
    """Returns the job's id, which is that of an equal job if one is still waiting to start.

    Inside a transaction it is committed with that. `subject` is kept in clear, and `payload` sealed.
    """
    contents = Contents(msgspec.json.decode(msgspec.json.encode(payload)))
    about: Columns = {"workspace": workspace.name, "kind": kind, "subject": subject}
    with workspace.transaction() as db:
        for waiting in db.exec(select(JobRow).filter_by(**about, state="queued", attempts=0)).all():
            if workspace.unseal(waiting, Contents) == contents:
                return waiting.id
        now, queue = time.time(), KINDS[kind].queue
        row = JobRow(**about, id=new_id("j"), queue=queue, due_at=now, created_at=now)
        db.add(workspace.seal(row, contents))
        event.listen(db, "after_commit", lambda _: wake(workspace.environment, queue))
        return row.id
