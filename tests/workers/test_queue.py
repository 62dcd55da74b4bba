import subprocess
import threading
import time

import pytest

from testbed.services import wait_until
from trodden.model.errors import BadInput, Conflict, NotFound
from trodden.store.holders import this_process
from trodden.store.jobs import JOBS
from trodden.workers.embedded import EmbeddedWorkers
from trodden.workers.queue import leases, running
from trodden.workers.queue.jobs import LeaseLost, enqueue
from trodden.workers.queue.kinds import KINDS, Kind
from trodden.workers.queue.listing import count_jobs, explain_job
from trodden.workers.queue.running import JobFailed, result_of, run_next


@pytest.fixture
def kind(monkeypatch):
    """Makes a function a kind of job."""

    def register(function, queue="default"):
        monkeypatch.setattr(running, function.__name__, function, raising=False)
        monkeypatch.setitem(KINDS, function.__name__, Kind(f"{running.__name__}:{function.__name__}", queue))
        return function.__name__

    return register


def double(job):
    return job.payload(int) * 2


def crash(job):
    raise ValueError("canary-7f3a")


def change_jobs(workspace, **values):
    with workspace.transaction() as db:
        db.update(JOBS, values)


def test_a_job_is_committed_with_its_transaction_and_equal_ones_are_one(either_database, workspace, kind):
    with pytest.raises(ZeroDivisionError), workspace.transaction():
        enqueue(workspace, kind(double), "lost", 1)
        raise ZeroDivisionError
    first, same, other = (enqueue(workspace, "double", "a", number) for number in (4, 4, 5))
    assert first == same != other
    assert count_jobs(workspace) == {"queued": 2}
    assert result_of(workspace, other, int) == 10
    assert count_jobs(workspace) == {"queued": 1, "done": 1}


def test_threads_run_each_job_once(either_database, store, workspace, kind):
    ran = []

    def note(job):
        ran.append(job.subject)

    def work():
        while run_next(store):
            pass

    for number in range(20):
        enqueue(workspace, kind(note), str(number))
    threads = [threading.Thread(target=work) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert sorted(map(int, ran)) == list(range(20))


def test_jobs_of_one_subject_run_one_at_a_time(store, workspace, kind):
    jobs = [enqueue(workspace, kind(double), subject, number) for number, subject in enumerate("aab")]
    first = leases.claim(store)
    assert [first.id, leases.claim(store).id, leases.claim(store)] == [jobs[0], jobs[2], None]
    first.finish(None)
    assert leases.claim(store).id == jobs[1]


def test_a_worker_that_lost_its_lease_commits_nothing(either_database, store, workspace, kind):
    job_id = enqueue(workspace, kind(double), "a", 1)
    slow = leases.claim(store)
    change_jobs(workspace, due_at=0)
    assert run_next(store)
    with pytest.raises(LeaseLost):
        slow.finish("late")
    assert explain_job(workspace, job_id).result == 2


def test_a_lease_is_renewed_while_the_job_runs(store, workspace, kind, monkeypatch):
    monkeypatch.setattr(leases, "LEASE_SECONDS", 0.2)

    def outlast(job):
        first_end = running.load_job(workspace, job.id).due_at
        return wait_until(lambda: running.load_job(workspace, job.id).due_at > first_end)

    assert result_of(workspace, enqueue(workspace, kind(outlast), "a"), bool)


def test_the_lease_of_a_dead_process_is_not_waited_for(store, workspace, kind):
    job_id = enqueue(workspace, kind(double), "a", 1)
    leases.claim(store)
    leases.end_leases_of_the_dead(store)
    assert not run_next(store)
    with subprocess.Popen(["true"]) as ended:
        change_jobs(workspace, holder=f"{this_process().rpartition(':')[0]}:{ended.pid}")
    assert result_of(workspace, job_id, int, seconds=30) == 2


def test_a_failing_job_backs_off_is_parked_and_blocks_nothing(store, workspace, kind, trodden):
    job_id, waits = enqueue(workspace, kind(crash), "a"), []
    while run_next(store) and (job := explain_job(workspace, job_id)).state == "queued":
        waits.append(job.next_attempt_at - time.time())
        assert not run_next(store)
        change_jobs(workspace, due_at=0)
    assert waits == sorted(waits)
    assert (job.state, job.attempts) == ("parked", leases.MAX_ATTEMPTS)
    assert result_of(workspace, enqueue(workspace, kind(double), "a", 2), int) == 4
    explained = trodden("jobs", job_id).stdout
    assert "ValueError at workers/test_queue.py" in explained
    assert "canary" not in explained
    assert [each["id"] for each in trodden.json("jobs", "--state", "parked")] == [job_id]


def test_bad_input_is_parked_at_once_and_can_be_retried(workspace, kind, trodden):
    answers = [None, "mended"]

    def fussy(job):
        if not (answer := answers.pop(0)):
            raise BadInput("Set the thing first.")
        return answer

    job_id = enqueue(workspace, kind(fussy), "a")
    with pytest.raises(JobFailed, match="Set the thing first"):
        result_of(workspace, job_id, str)
    assert [job["result"] for job in trodden.json("jobs", "--retry")] == ["mended"]
    with pytest.raises(Conflict):
        running.retry(workspace, job_id)


def test_a_job_that_keeps_killing_its_worker_is_parked(store, workspace, kind):
    job_id = enqueue(workspace, kind(double), "a", 1)
    while leases.claim(store):
        change_jobs(workspace, due_at=0)
    assert "stopped 5 times" in explain_job(workspace, job_id).error


def test_a_job_belongs_to_its_workspace(store, workspace, kind):
    with pytest.raises(NotFound):
        explain_job(store.workspace("other"), enqueue(workspace, kind(double), "a", 1))


def test_embedded_browser_work_does_not_hold_up_other_jobs(store, workspace, kind):
    released = threading.Event()

    def browse(job):
        return released.wait(90)

    threads_before = set(threading.enumerate())
    with EmbeddedWorkers(store):
        slow, quick = enqueue(workspace, kind(browse, "browser"), "a"), enqueue(workspace, kind(double), "a", 1)
        wait_until(lambda: explain_job(workspace, quick).result == 2)
        assert explain_job(workspace, slow).state != "done"
        released.set()
        wait_until(lambda: explain_job(workspace, slow).result)
    wait_until(lambda: set(threading.enumerate()) <= threads_before)
