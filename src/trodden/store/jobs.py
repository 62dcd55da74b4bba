"""The jobs table, which is the truth about work to do. `trodden.workers.queue` moves its rows from state to state."""

from sqlalchemy import Index
from sqlmodel import Field

from trodden.store.rows import SealedRow

UNFINISHED = ("queued", "running")


class JobRow(SealedRow, table=True):
    """The seal holds the job's payload and its result."""

    __tablename__ = "job"
    __table_args__ = (Index("ix_job_due", "state", "due_at"),)

    id: str = Field(primary_key=True)
    kind: str
    queue: str
    subject: str = Field(index=True)
    """A site, or a capture's id. Jobs of one kind and subject run one at a time."""
    state: str = "queued"
    """`queued`, `running`, `done` or `parked`."""
    attempts: int = 0
    due_at: float
    """When a queued job may start, or a running one's lease ends."""
    holder: str = ""
    error: str = ""
    created_at: float
    finished_at: float | None = None
