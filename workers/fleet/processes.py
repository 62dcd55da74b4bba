"""The fleet's two processes: a worker, and the beat that has workers sweep."""

from collections.abc import Sequence

from celery import Celery, signals

from trodden.config import logs
from trodden.store.jobs import due_jobs
from trodden.store.workspace import Store
from trodden.workers.fleet.broker import WORK_TASK, celery_app
from trodden.workers.maintenance import SWEEP_SECONDS, sweep
from trodden.workers.queue.kinds import QUEUES, Queue
from trodden.workers.queue.running import run_next
from trodden.workers.queue.waking import wake

SWEEP_TASK = "trodden.sweep"
_MOST_WAKE_UPS = 32
_CHILD_KILOBYTES = 600_000
"""A child that a large capture has grown past this is replaced after its job."""


def run_worker(store: Store, queues: Sequence[Queue], concurrency: int) -> None:
    app = _with_logging(celery_app(store.environment.broker_url))

    def work(queue: Queue) -> None:
        # One job for each message, so that a worker which is told to stop ends after the job at hand.
        if run_next(store, queue=queue):
            _wake_for_due_jobs(store, [queue], most=1)

    def sweep_and_wake() -> None:
        sweep(store)
        _wake_for_due_jobs(store, QUEUES)

    sweep_and_wake()
    store.close()  # Connections must not be inherited by the children.
    app.task(work, name=WORK_TASK)
    app.task(sweep_and_wake, name=SWEEP_TASK)
    signals.worker_ready.connect(lambda **_: logs.event("worker ready", queues=",".join(queues)), weak=False)
    alone = dict.fromkeys(("without_gossip", "without_mingle", "without_heartbeat", "quiet"), True)
    app.Worker(queues=list(queues), concurrency=concurrency, max_memory_per_child=_CHILD_KILOBYTES, **alone).start()


def run_beat(broker_url: str) -> None:
    app = _with_logging(celery_app(broker_url))
    options = {"expires": 4 * SWEEP_SECONDS}
    app.conf.beat_schedule = {"sweep": {"task": SWEEP_TASK, "schedule": SWEEP_SECONDS, "options": options}}
    logs.event("beat ready", seconds=SWEEP_SECONDS)
    app.Beat(scheduler="celery.beat:Scheduler", quiet=True).run()  # This scheduler keeps no file.


def _wake_for_due_jobs(store: Store, queues: Sequence[Queue], most: int = _MOST_WAKE_UPS) -> None:
    for queue in queues:
        for _ in due_jobs(store, most, queue=queue):
            wake(store.environment, queue)


def _with_logging(app: Celery) -> Celery:
    logs.start_logging()
    signals.setup_logging.connect(lambda **_: None, weak=False)  # With a receiver, Celery leaves logging alone.
    return app
