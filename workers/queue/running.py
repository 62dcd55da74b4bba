"""Running jobs. A command, the daemon's threads and Celery's workers all come here."""

import pkgutil
import time
from contextlib import suppress
from dataclasses import replace
from typing import Any, overload

import msgspec

from trodden.config import logs
from trodden.model.errors import BadInput, Conflict, NotAllowed, TroddenError
from trodden.store.errors import Damaged
from trodden.store.jobs import change_job, contents_of
from trodden.store.workspace import Store, Workspace
from trodden.workers.queue import leases
from trodden.workers.queue.jobs import Job, LeaseLost, Progress, quietly
from trodden.workers.queue.kinds import KINDS
from trodden.workers.queue.listing import JobView, explain_job, load_job
from trodden.workers.queue.waking import wake

_HOPELESS = (BadInput, NotAllowed, Damaged)
_LONGEST_PAUSE_SECONDS = 0.25


class JobFailed(TroddenError):
    code = "job_failed"


class StillRunning(TroddenError):
    """The caller's time is up. The job goes on."""

    code = "job_timeout"
    http_status = 504


def run_next(store: Store, progress: Progress = quietly, /, **equal: str) -> bool:
    """Run the oldest job that is due and whose columns have those values. False if there is none."""
    job = leases.claim(store, **equal)
    if job:
        with leases.renewing(job), suppress(LeaseLost):
            _run(replace(job, progress=progress))
    return job is not None


@overload
def result_of[Result](
    workspace: Workspace, job_id: str, kind: type[Result], *, seconds: float = ..., progress: Progress = ...
) -> Result: ...
@overload
def result_of(
    workspace: Workspace, job_id: str, kind: Any, *, seconds: float = ..., progress: Progress = ...
) -> Any: ...
def result_of(
    workspace: Workspace, job_id: str, kind: Any, *, seconds: float = 1800, progress: Progress = quietly
) -> Any:
    """Wait for the job. With no broker it runs in this thread, unless another has taken it."""
    started = time.monotonic()
    while (row := load_job(workspace, job_id)).state != "done":
        if row.error and row.state != "running" and (row.state == "parked" or row.due_at > time.time()):
            raise JobFailed(f"The {row.kind} job failed: {row.error.rstrip('.')}. See `trodden jobs {job_id}`.")
        if not workspace.environment.broker_url and run_next(workspace.store, progress, id=job_id):
            continue
        if (waited := time.monotonic() - started) > seconds:
            raise StillRunning(f"The {row.kind} job is still {row.state}. Follow it with `trodden jobs {job_id}`.")
        time.sleep(min(0.01 + waited / 10, _LONGEST_PAUSE_SECONDS))
        leases.end_leases_of_the_dead(workspace.store)
    return msgspec.convert(contents_of(workspace, row).result, kind)


def retry(workspace: Workspace, job_id: str) -> JobView:
    """Give a job all its attempts again. With no broker the first is made now, in this thread."""
    with workspace.transaction():
        row = load_job(workspace, job_id)
        if row.state in ("running", "done"):
            raise Conflict(f"Job {job_id} is {row.state}. Only one that is parked or waiting can be retried.")
        change_job(workspace, job_id, state="queued", attempts=0, error="", due_at=time.time(), finished_at=None)
    if workspace.environment.broker_url:
        wake(workspace.environment, KINDS[row.kind].queue)
    else:
        run_next(workspace.store, id=job_id)
    return explain_job(workspace, job_id)


def _run(job: Job) -> None:
    started = time.monotonic()
    about: dict[str, logs.Field] = {"job": job.id, "kind": job.kind, "subject": job.subject, "attempt": job.attempt}
    try:
        job.finish(pkgutil.resolve_name(KINDS[job.kind].function)(job))
    except LeaseLost:
        logs.event("job lost its lease", **about)
    except Exception as error:
        logs.failure("job failed", error, **about)
        leases.give_back(job, logs.explain(error), may_retry=not isinstance(error, _HOPELESS))
    else:
        logs.event("job done", **about, milliseconds=round((time.monotonic() - started) * 1000))
