"""trodden jobs and reindex"""

import sys
from typing import get_args

import click
import msgspec

from trodden.cli.output import json_option, note, print_json, print_table, say
from trodden.cli.progress import progress
from trodden.learn.reindex import await_reindex, queue_reindex
from trodden.sites.formatting import local_time
from trodden.store.jobs import State
from trodden.store.workspace import open_workspace
from trodden.workers.queue.listing import JobView, explain_job, list_jobs
from trodden.workers.queue.running import retry


@click.command()
@click.argument("job_id", metavar="[JOB]", required=False)
@click.option("--retry", "again", is_flag=True, help="Run JOB again or, without one, every parked job.")
@click.option("--state", type=click.Choice(get_args(State.__value__)))
@click.option("--limit", type=click.IntRange(1, 100_000), default=50, show_default=True)
@json_option
def jobs(job_id: str | None, again: bool, state: State | None, limit: int, as_json: bool) -> None:
    """List jobs, newest first, or explain one. A job that keeps failing is parked with its reason."""
    workspace = open_workspace()
    if job_id:
        found = [retry(workspace, job_id) if again else explain_job(workspace, job_id)]
    elif again:
        found = [retry(workspace, job.id) for job in list_jobs(workspace, "parked", limit)]
    else:
        found = list_jobs(workspace, state, limit)
    if as_json:
        print_json(found[0] if job_id else found)
    elif job_id:
        _print_job(found[0])
    elif found:
        rows = [(j.id, j.kind, j.subject, j.state, j.attempts, local_time(j.created_at), j.error) for j in found]
        print_table(["Job", "Kind", "Subject", "State", "Attempts", "Queued", "Error"], rows)
    else:
        note("There are no such jobs." if again or state else "There are no jobs.")
    if again and any(job.error for job in found):
        sys.exit(1)


@click.command()
@click.argument("sites", metavar="[SITE]...", nargs=-1)
@json_option
def reindex(sites: tuple[str, ...], as_json: bool) -> None:
    """Learn sites again from their kept captures, as after an upgrade. If it is interrupted, run it again to resume."""
    workspace = open_workspace()
    with progress() as status:
        done = await_reindex(workspace, queue_reindex(workspace, sites), status)
    problems = done.failures | {each.site: each.refusal for each in done.sites if each.refusal}
    if as_json:
        print_json(done)
    elif done.sites:
        rows = [
            (s.site, s.live_routes, *map(len, (s.new_routes, s.folded_routes, s.changed_routes))) for s in done.sites
        ]
        print_table(["Site", "Routes", "New", "Folded", "Changed"], rows)
    elif not problems:
        note("No site has been learned yet.")
    for site, problem in problems.items():
        note(f"{site} is as it was. {problem}")
    if problems:
        sys.exit(1)


def _print_job(job: JobView) -> None:
    say(f"{job.id}: {job.kind} {job.subject}, {job.state}")
    facts = {
        "Queued": f"{local_time(job.created_at)}, on the {job.queue} queue",
        "Attempts": job.attempts,
        "Next attempt": local_time(job.next_attempt_at),
        "Ended": local_time(job.finished_at),
        "Error": job.error,
        "To run it again": job.error and f"trodden jobs {job.id} --retry",
        "Result": job.result and msgspec.json.format(msgspec.json.encode(job.result)).decode(),
    }
    for name, value in facts.items():
        if value:
            say(f"{name}: {value}")
