"""The job that a checkpoint queues."""

from trodden.model.publishing import Decision
from trodden.model.triggers import Trigger
from trodden.sharing.publishing.publisher import publish
from trodden.workers.queue.jobs import Job


def publish_checkpoint(job: Job) -> Decision:
    """The gates are read now, and again at each retry: what was allowed when it was queued counts for nothing."""
    return publish(job.workspace, job.subject, job.payload(Trigger))
