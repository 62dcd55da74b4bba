"""The Celery app as those who send wake-ups need it."""

import ssl
from functools import cache

from celery import Celery
from kombu.exceptions import OperationalError

from trodden.config import logs
from trodden.model.errors import BadInput
from trodden.workers.queue.kinds import Queue

WORK_TASK = "trodden.work"
_CONNECT_SECONDS = 2


@cache
def celery_app(broker_url: str) -> Celery:
    if not broker_url.startswith(("redis://", "rediss://")):
        raise BadInput(
            "Celery workers need TRODDEN_BROKER_URL, such as redis://127.0.0.1:6379/0. "
            "Without it, `trodden serve` and every other command run their jobs themselves."
        )
    app = Celery("trodden", broker=broker_url, set_as_current=False)
    app.conf.update(
        broker_connection_max_retries=None,
        broker_connection_retry_on_startup=True,
        broker_transport_options={"socket_connect_timeout": _CONNECT_SECONDS, "socket_timeout": 5 * _CONNECT_SECONDS},
        task_default_queue="default",
        task_ignore_result=True,
        worker_enable_remote_control=False,
        worker_prefetch_multiplier=1,
        worker_redirect_stdouts=False,
        # The table's leases bring back the job of a worker that died, so the broker need not.
        task_acks_late=False,
    )
    if broker_url.startswith("rediss://"):
        # Left to itself, kombu checks no certificate. The URL's own options, such as ssl_ca_certs, come on top.
        app.conf.broker_use_ssl = {"ssl_cert_reqs": ssl.CERT_REQUIRED, "ssl_check_hostname": True}
    return app


def send_wake_up(broker_url: str, queue: Queue) -> None:
    """Tell a queue's workers that there is a job. A lost message only delays it until the next sweep."""
    try:
        app = celery_app(broker_url)
        with app.connection_for_write() as connection:
            connection.ensure_connection(max_retries=0)
            app.send_task(WORK_TASK, [queue], queue=queue, connection=connection, retry=False)
    except (OperationalError, BadInput) as error:
        logs.event("wake-up not sent", queue=queue, error=type(error).__name__)
