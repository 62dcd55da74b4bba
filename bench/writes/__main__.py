"""Learn both visits to Gitea, WordPress and Roundcube, and repeat each write that a person made on another object.

A write is given only which object is meant, and what a person would type or pick. Before and after it, all of the
application's data is read by other means: its own API, its database or its mail server. Some writes are such that the
site must refuse them.

effect   writes that should work, and did
harm     writes that changed any other field or object
false    writes that did not work, and were called a success
"""

import argparse
import json
import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from click.testing import CliRunner

from bench.apps import App, apps_in
from bench.writes import gitea, roundcube, wordpress
from bench.writes.scoring import Outcome, Suite, outcome_of
from trodden.cli import cli
from trodden.engine.jsonpath import Json
from trodden.engine.templates import anonymous

NEEDED_SHARE = 0.9
SUITES = {"gitea": gitea.suite, "roundcube": roundcube.suite, "wordpress": wordpress.suite}


def trodden(*words: str) -> Json:
    result = CliRunner().invoke(cli, [*words, "--json"], catch_exceptions=False)
    return json.loads(result.stdout or result.stderr)


def repeat(suite: Suite) -> Iterator[Outcome]:
    """Run the writes in order, on the site that the present home has learned."""
    routes = {
        anonymous(f"{each['method']} {each['path']}#{each['operation'] or ''}").removesuffix("#"): each["id"]
        for each in trodden("routes")
    }
    after = suite.read()
    for write in suite.writes:
        inputs = (f"--param={name}={value}" for name, value in write.inputs.items())
        result = trodden("execute", routes.get(write.route, write.route), *inputs, "--approve")
        before, after = after, suite.read()
        said = (result.get("error") or {}).get("message", "")
        yield outcome_of(write, result.get("status", "refused"), said, before, after)


def examine(app: App, recordings: Path) -> list[Outcome]:
    with tempfile.TemporaryDirectory() as home:
        os.environ["TRODDEN_HOME"] = home
        for visit in "ab":
            trodden("learn", str(next(recordings.glob(f"{app.name}*/{visit}.har"))))
        with app.running():
            return list(repeat(SUITES[app.name](app)))


def report(name: str, outcomes: list[Outcome]) -> bool:
    """Print the counts, and return whether they are good enough."""
    meant = [each for each in outcomes if each.write.changes]
    worked, harmful = sum(each.took_effect for each in meant), sum(bool(each.harmed) for each in outcomes)
    false = sum(each.is_false_success for each in outcomes)
    told = sum(each.took_effect and each.status == "succeeded" for each in meant)
    effect = f"effect {worked}/{len(meant)} ({told} called a success)"
    print(f"{name:10} {effect}, harm {harmful}, false {false}/{len(outcomes)}")
    return worked >= NEEDED_SHARE * len(meant) and not harmful and not false


def explain(outcome: Outcome) -> None:
    verdict = "worked" if outcome.took_effect else "MISSED" if outcome.write.changes else "no effect"
    harm = f"HARMED {', '.join(outcome.harmed)}. " if outcome.harmed else ""
    print(f"  {outcome.write.about:34}{verdict:10}{outcome.status:16}{harm}{outcome.said}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("recordings", type=Path, help="the folder into which the corpus's unpack.py writes")
    parser.add_argument("apps", nargs="*", help=f"of {', '.join(SUITES)}")
    parser.add_argument("--installs", type=Path, default=Path(tempfile.gettempdir(), "trodden-apps"))
    arguments = parser.parse_args()
    everything = []
    for app in apps_in(arguments.corpus, arguments.installs, arguments.apps or list(SUITES)):
        everything += (outcomes := examine(app, arguments.recordings))
        for outcome in outcomes:
            explain(outcome)
        report(app.name, outcomes)
    sys.exit(not report("all", everything))


if __name__ == "__main__":
    main()
