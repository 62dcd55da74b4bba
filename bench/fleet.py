"""200 uploads through a real fleet whose workers are killed and whose Redis is emptied, against a quiet run.

python -m bench.fleet
"""

import sys
import tempfile
from pathlib import Path

from tests.support.fleet import PLANTED, Fleet, quiet_run, routes_of, uploads
from tests.support.services import PostgreSQL, Redis
from workers.queue.listing import count_jobs, list_jobs

UPLOADS = 200
ROUNDS = 8


def main() -> None:
    visits = uploads(UPLOADS)
    with tempfile.TemporaryDirectory() as name, PostgreSQL() as postgresql, Redis() as redis:
        with Fleet(Path(name, "fleet"), postgresql.new_database(), redis) as fleet:
            fleet.start(workers=2)
            fleet.storm(visits, ROUNDS)
            states, routes = count_jobs(fleet.workspace), routes_of(fleet.workspace)
            repeated = sum(job.attempts > 1 for job in list_jobs(fleet.workspace, limit=UPLOADS))
            leaks = [place for place, content in fleet.everything_visible().items() if PLANTED in content]
        same = routes == quiet_run(Path(name, "quiet"), visits)
    print(f"{UPLOADS} uploads; {ROUNDS} times a worker was killed and Redis emptied")
    print(f"jobs: {states}, of which {repeated} were cut short and run again")
    print(f"routes: {len(routes)}, {'the same as' if same else 'DIFFERENT from'} a quiet run's")
    print(f"planted secrets found in: {', '.join(leaks) or 'nothing'}")
    sys.exit(not same or bool(leaks) or states != {"done": UPLOADS})


if __name__ == "__main__":
    main()
