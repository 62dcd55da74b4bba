"""trodden worker and beat"""

import click

from trodden.cli.output import json_option
from trodden.config.settings import Environment
from trodden.store.workspace import open_store
from trodden.workers.fleet.processes import run_beat, run_worker
from trodden.workers.queue.kinds import QUEUES, Queue


@click.command()
@click.option("--queue", "queues", type=click.Choice(QUEUES), multiple=True, help="By default, all of them.")
@click.option("--concurrency", type=click.IntRange(1), default=1, show_default=True, help="Jobs to run at once.")
@json_option
def worker(queues: tuple[Queue, ...], concurrency: int, as_json: bool) -> None:
    """Run jobs as a Celery worker on TRODDEN_BROKER_URL. It logs to standard error, always in JSON."""
    run_worker(open_store(), queues or QUEUES, concurrency)


@click.command()
@json_option
def beat(as_json: bool) -> None:
    """Have the workers sweep regularly, for watches that are due, lost jobs and expired captures. A fleet needs one."""
    run_beat(Environment.read().broker_url)
