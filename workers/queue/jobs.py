"""Putting a job in the queue, and a job as its function sees it."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, overload

import msgspec

from trodden.store.jobs import Contents, add_job, change_job, find_job
from trodden.store.workspace import Workspace
from trodden.workers.queue.kinds import KINDS
from trodden.workers.queue.waking import wake

type Progress = Callable[[str], None]
"""Takes a line on what is being done."""


def quietly(status: str) -> None:
    """The Progress of work that nobody watches."""


class LeaseLost(Exception):
    """The job was given to another worker, or removed. What this one computed must not be committed."""


@dataclass
class Job:
    workspace: Workspace
    id: str
    kind: str
    subject: str
    attempt: int
    holder: str
    contents: Contents
    progress: Progress = quietly

    @overload
    def payload[Payload](self, kind: type[Payload]) -> Payload: ...
    @overload
    def payload(self, kind: Any) -> Any: ...
    def payload(self, kind: Any) -> Any:
        return msgspec.convert(self.contents.payload, kind)

    def finish(self, result: object) -> None:
        """Mark the job done. Call it in the transaction that commits its work, where both must happen exactly once."""
        contents = Contents(self.contents.payload, msgspec.to_builtins(result))
        self.change(contents=contents, state="done", error="", finished_at=time.time())

    def change(self, **changes: Any) -> None:
        """Change the job's row, if it is still running. Raises LeaseLost if it is no longer this worker's."""
        with self.workspace.transaction():
            stored = find_job(self.workspace, self.id)
            if stored is None or (stored.attempts, stored.holder) != (self.attempt, self.holder):
                raise LeaseLost
            if stored.state == "running":
                change_job(self.workspace, self.id, **changes)


def enqueue(workspace: Workspace, kind: str, subject: str, payload: object = None) -> str:
    """Queue a job and return its id, which is that of an equal job if one is still waiting to start.

    Inside a transaction it is committed with that. `subject` is kept in clear, and `payload` sealed.
    """
    contents, queue = Contents(msgspec.json.decode(msgspec.json.encode(payload))), KINDS[kind].queue
    return add_job(workspace, kind, subject, contents, queue, lambda: wake(workspace.environment, queue))
