"""Record visit a of each live application, learn it alone, and check what replay makes of it.

reads        seen reads that replay with a recorded input
new objects  reads that answer as the application does for objects that only visit b opened
nonsense     such reads that fail, or answer with nothing, for an id that does not exist
signed out   reads that fail without a login, or else give what a signed-in user gets
signs in     after a restart has wiped the sessions, the next call works
added ms     the median time over the bare request on a kept connection
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from bench.apps import App, apps_in
from bench.replay.cases import exchanges_in, new_objects
from bench.replay.oracle import Oracle
from bench.replay.trial import Tally, Trial

NEEDED = {"reads": 0.98, "new objects": 0.9, "nonsense": 1, "signed out": 1, "signs in": 1}


def try_out(app: App, folder: Path) -> Trial:
    with app.running():
        first_har = app.record("a", folder / "a.har")
        environment = os.environ | {"TRODDEN_HOME": str(folder / "home")}
        subprocess.run(
            [sys.executable, "-m", "trodden", "learn", first_har], env=environment, check=True, stdout=sys.stderr
        )
        trial = Trial(app, folder / "home")
        trial.replay_reads()
        trial.call_signed_out()
        first, second = exchanges_in(first_har), exchanges_in(app.record("b", folder / "b.har"))
        cases = new_objects(app, first, second)
        trial.open_new_objects(cases, Oracle(first))
        trial.ask_for_nonsense(cases)
    with app.running():
        trial.call_after_wipe()
    return trial


def report(trials: list[Trial]) -> bool:
    """Prints the table. True if the totals reach what is needed."""
    totals = {}
    for check in NEEDED:
        tallies = [trial.tallies.get(check, Tally()) for trial in trials]
        totals[check] = Tally(sum(tally.passed for tally in tallies), sum(tally.total for tally in tallies))
    rows = [(trial.app.name, trial.tallies, trial.added_milliseconds) for trial in trials]
    rows.append(("all", totals, [added for trial in trials for added in trial.added_milliseconds]))
    print(f"{'app':12}" + "".join(f"{column:>13}" for column in (*NEEDED, "added ms")))
    for name, tallies_by_check, added in rows:
        cells = [*(str(tallies_by_check.get(check, "-")) for check in NEEDED), f"{median(added):.1f}" if added else "-"]
        print(f"{name:12}" + "".join(f"{cell:>13}" for cell in cells))
    return totals["reads"].total > 0 and all(
        tally.passed >= NEEDED[check] * tally.total for check, tally in totals.items()
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("apps", nargs="*")
    parser.add_argument("--installs", type=Path, default=Path(tempfile.gettempdir(), "trodden-apps"))
    arguments = parser.parse_args()
    trials = []
    for app in apps_in(arguments.corpus, arguments.installs, arguments.apps):
        with tempfile.TemporaryDirectory() as folder:
            trials.append(try_out(app, Path(folder)))
        for note in trials[-1].notes:
            print(app.name, note, flush=True)
    sys.exit(not report(trials))


if __name__ == "__main__":
    main()
