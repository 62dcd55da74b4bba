"""The job that a checkpoint queues."""

from trodden.model.publishing import Decision
from trodden.model.triggers import Trigger
from trodden.sharing.publishing.publisher import publish
from trodden.workers.queue.jobs import Job


def publish_checkpoint(job: Job) -> Decision:
    """Publish a site if the gates allow it now. They are read again at each retry."""
    return publish(job.workspace, job.subject, job.payload(Trigger))
