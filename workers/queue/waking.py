"""Telling workers that there is a job. It may fail, since they also look by themselves."""

import threading

from trodden.config.settings import Environment
from trodden.workers.queue.kinds import QUEUES, Queue

NEWS = {queue: threading.Event() for queue in QUEUES}
"""For the workers in this process."""


def wake(environment: Environment, queue: Queue) -> None:
    if environment.broker_url:
        from trodden.workers.fleet.broker import send_wake_up  # Here, because only a fleet has a need of Celery.

        send_wake_up(environment.broker_url, queue)
    else:
        NEWS[queue].set()
