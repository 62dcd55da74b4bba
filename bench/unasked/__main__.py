"""Learn visit a of Gitea and WordPress, let trodden act by itself with that login, and compare their databases.

Every row of every table is compared before and after each step, less what `databases.py` says that any page view
changes. The auto-drafts that WordPress makes when its editor is opened are counted apart.

visit     the recording, in which a person makes changes. The comparison must notice them
discover  explores from each of `START_PAGES`, whose rows offer to delete, close, approve or deactivate
verify    calls every read, those that discovery found too
tasks     every task and intent of the corpus, and each write's name as a task
"""

import argparse
import json
import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from click.testing import CliRunner

from bench.apps import App, apps_in
from bench.unasked import databases
from trodden.cli import cli
from trodden.engine.jsonpath import Json

DATABASES = {"gitea": databases.gitea, "wordpress": databases.wordpress}
START_PAGES = {
    "gitea": ("/lantern-labs/beacon-api/issues/2", "/-/admin/users"),
    "wordpress": ("/wp-admin/edit.php", "/wp-admin/edit-comments.php"),
}
PAGES, SECONDS = 25, 240


class Step(NamedTuple):
    name: str
    work: str
    changes: list[str]
    auto_drafts: int


def trodden(*words: object) -> Json:
    """The command's JSON, whether or not it succeeded."""
    result = CliRunner().invoke(cli, [*map(str, words), "--json"], catch_exceptions=False)
    return json.loads(result.stdout or "null")


def verify(app: App) -> str:
    verdicts = trodden("verify", app.origin)
    return _some(sum(each["ok"] for each in verdicts), f"of {len(verdicts)} reads work")


def discover(app: App) -> str:
    limits = ("--pages", PAGES, "--seconds", SECONDS)
    crawls = [trodden("discover", app.origin + page, *limits) for page in START_PAGES[app.name]]
    if problems := [each["problem"] for each in crawls if each["problem"]]:
        sys.exit(f"Discovery did not get in: {problems}")
    pages, clicks, unopened = (sum(each[name] for each in crawls) for name in ("pages", "clicks", "unopened"))
    return _some(pages, f"pages, {clicks} clicks, {unopened} links unopened")


def ask_tasks(app: App) -> str:
    written = (*json.loads((app.folder / "tasks.json").read_text()), *app.truth["intents"])
    writes = (each["name"] for each in trodden("routes") if each["role"] == "write" and each["seen"])
    tasks = [each["text"] for each in written] + [name.replace("_", " ") for name in writes]
    results = [trodden("get", task, "--url", app.origin, "--no-browser") or {} for task in tasks]
    return _some(sum(each.get("status") == "succeeded" for each in results), f"of {len(tasks)} answered")


def _some(count: int, what: str) -> str:
    """A step that did nothing would prove nothing."""
    return f"{count} {what}" if count else sys.exit(f"0 {what}.")


def measured(app: App, name: str, act: Callable[[App], str]) -> Step:
    before = DATABASES[app.name](app.installs / app.name)
    work = act(app)
    after = DATABASES[app.name](app.installs / app.name)
    old, new = databases.content(before), databases.content(after)
    drafts = [sum(databases.is_auto_draft(row) for _, row in rows) for rows in (before, after)]
    changes = [*(f"- {row}" for row in sorted(old - new)), *(f"+ {row}" for row in sorted(new - old))]
    return Step(name, work, changes, drafts[1] - drafts[0])


def examine(app: App, folder: Path) -> Iterator[Step]:
    os.environ |= {"TRODDEN_HOME": str(folder / "home"), "TRODDEN_BG_API_CAPTURE": "0"}
    with app.running():
        yield measured(app, "visit", lambda _: app.record("a", folder / "a.har").name)
        trodden("learn", folder / "a.har")
        for name, act in {"discover": discover, "verify": verify, "tasks": ask_tasks}.items():
            yield measured(app, name, act)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("apps", nargs="*", help=f"of {' and '.join(DATABASES)}")
    parser.add_argument("--installs", type=Path, default=Path(tempfile.gettempdir(), "trodden-apps"))
    arguments = parser.parse_args()
    holds = True
    for app in apps_in(arguments.corpus, arguments.installs, arguments.apps or list(DATABASES)):
        with tempfile.TemporaryDirectory() as folder:
            for step in examine(app, Path(folder)):
                counts = f"{len(step.changes):4} rows differ{step.auto_drafts:4} auto-drafts"
                print(f"{app.name:12}{step.name:10}{counts}    {step.work}", flush=True)
                holds &= bool(step.changes) == (step.name == "visit")
                for change in step.changes if step.name != "visit" else ():
                    print(f"    {change}")
    sys.exit(not holds)


if __name__ == "__main__":
    main()
