"""A real fleet: the daemon, the beat and Celery workers, on PostgreSQL and Redis.

python -m bench.fleet storm   200 uploads while workers are killed and Redis is emptied, against a quiet run
python -m bench.fleet speed   jobs per second on two workers, against one
"""

import argparse
import io
import sys
import tempfile
import time
from pathlib import Path

from testbed.fleet import PLANTED, Fleet, quiet_run, routes_of, uploads
from testbed.services import PostgreSQL, Redis
from trodden.demo.recording import FIRST_VISIT, repointed
from trodden.learn.recordings import Recording, submit
from trodden.workers.queue.listing import count_jobs, list_jobs

LEAST_SPEED_UP = 1.6


def storm(fleet: Fleet, *, small: bool) -> bool:
    visits, rounds = (uploads(40), 2) if small else (uploads(200), 8)
    fleet.start(workers=2)
    fleet.storm(visits, rounds)
    states, routes = count_jobs(fleet.workspace), routes_of(fleet.workspace)
    jobs = list_jobs(fleet.workspace, limit=len(visits))
    repeated = sum(job.attempts > 1 for job in jobs)
    leaks = [place for place, content in fleet.everything_visible().items() if PLANTED in content]
    same = routes == quiet_run(fleet.folder / "quiet", visits)
    print(f"{len(visits)} uploads; {rounds} times a worker was killed and Redis emptied")
    print(f"jobs: {states}, of which {repeated} were cut short and run again")
    for job in (each for each in jobs if each.state == "parked"):
        print(f"parked: {job.error}")
    print(f"routes: {len(routes)}, {'the same as' if same else 'DIFFERENT from'} a quiet run's")
    print(f"planted secrets found in: {', '.join(leaks) or 'nothing'}")
    return same and not leaks and states == {"done": len(visits)}


def speed(fleet: Fleet, *, small: bool) -> bool:
    """Each job is the sample visit, to a site of its own."""
    rates = []
    for workers in (1, 2):
        fleet.add_worker()
        fleet.wait_for_workers()
        _jobs_per_second(fleet, f"warm{workers}", 2 * workers)
        rates.append(_jobs_per_second(fleet, f"shop{workers}", 12 if small else 100))
    one, two = rates
    print(f"{one:.1f} jobs a second on one worker, {two:.1f} on two: {two / one:.2f} times")
    return two >= LEAST_SPEED_UP * one and count_jobs(fleet.workspace).keys() == {"done"}


def _jobs_per_second(fleet: Fleet, name: str, jobs: int) -> float:
    """They are queued all at once, when the last has been stored."""
    visits = (repointed(FIRST_VISIT, f"http://{name}-{n}.test") for n in range(jobs))
    submit(fleet.workspace, (Recording.from_stream(name, io.BytesIO(visit)) for visit in visits))
    started = time.time()
    fleet.wait_for_jobs()
    return jobs / (max(job.finished_at or 0 for job in list_jobs(fleet.workspace, limit=jobs)) - started)


def main() -> None:
    trials = {trial.__name__: trial for trial in (storm, speed)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("trial", choices=trials)
    parser.add_argument("--small", action="store_true")
    arguments = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        PostgreSQL() as postgresql,
        Redis() as redis,
        Fleet(Path(folder, "fleet"), postgresql.new_database(), redis) as fleet,
    ):
        sys.exit(not trials[arguments.trial](fleet, small=arguments.small))


if __name__ == "__main__":
    main()
