"""The job that a checkpoint queues."""

from core.model.publishing import Decision
from core.model.triggers import Trigger
from workers.publishing.outlet import publish
from workers.queue.jobs import Job


def publish_checkpoint(job: Job) -> Decision:
    """The gates are read now, and again at each retry: what was allowed when it was queued counts for nothing."""
    return publish(job.workspace, job.subject, job.payload(Trigger))
