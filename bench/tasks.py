"""Tasks in plain words on live applications: how often they are answered rightly, and at what cost."""

import argparse
import json
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import mean, median
from typing import NamedTuple

from bench.apps import App, apps_in
from trodden.config.settings import Environment
from trodden.engine.jsonpath import Json
from trodden.learn.recordings import Recording, learn
from trodden.model.encoding import encode_json
from trodden.model.errors import BadInput
from trodden.replay.call import Call, CallOptions, row_query
from trodden.replay.result import Offer, Result
from trodden.service.calls import perform
from trodden.sites.catalog import find_route
from trodden.store.workspace import Store, Workspace


class Outcome(NamedTuple):
    task: Json
    result: Result
    verdict: str
    """`right`, `wrong`, `declined`, or `unanswerable` where it rightly gave nothing."""
    is_offered: bool


def ask(workspace: Workspace, origin: str, task: Json) -> Outcome:
    options = CallOptions(may_browse=False, max_age=0, trim=True)
    result = perform(workspace, Call(task=task["text"], url=origin, options=options))
    if task.get("none"):
        verdict = "wrong" if result.ok and result.data not in ([], {}, None) else "unanswerable"
    else:
        verdict = "declined" if not result.ok else "right" if _is_right(task, result.data) else "wrong"
    answers = (_answer_to(workspace, each) for each in result.offers if verdict == "declined" and not each.missing)
    return Outcome(task, result, verdict, any(_is_right(task, each) for each in answers))


def _answer_to(workspace: Workspace, offer: Offer) -> Json:
    try:
        options = CallOptions(rows=row_query(offer.where))
        result = perform(
            workspace, Call(route=find_route(workspace, offer.route), inputs=offer.inputs, options=options)
        )
    except BadInput:
        return None
    return result.data if result.ok else None


def _is_right(task: Json, data: Json) -> bool:
    text = encode_json(data).decode().casefold()

    def holds(words: str) -> bool:
        return json.dumps(words, ensure_ascii=False)[1:-1].casefold() in text

    return all(map(holds, task["has"])) and not any(map(holds, task.get("lacks", ())))


def examine(app: App) -> Iterator[Outcome]:
    with tempfile.TemporaryDirectory() as scratch, app.running():
        workspace = Store(Environment(home=Path(scratch, "home"), model="off")).workspace()
        learn(workspace, [Recording.from_file(app.record("a", Path(scratch, "a.har")))])
        for task in json.loads((app.folder / "tasks.json").read_text()):
            yield ask(workspace, app.origin, task)


def figures(outcomes: Sequence[Outcome]) -> dict[str, float]:
    answerable = [each for each in outcomes if not each.task.get("none")]
    right = [each.result for each in answerable if each.verdict == "right"]
    return {
        "right": len(right) / len(answerable),
        "wrong": mean(each.verdict == "wrong" for each in outcomes),
        "characters": median([len(json.dumps(each.data, ensure_ascii=False, default=str)) for each in right] or [0]),
        "requests": median([each.requests for each in right] or [0]),
        "declined": sum(each.verdict == "declined" for each in answerable),
        "offered": sum(each.is_offered for each in answerable),
    }


def print_figures(by_app: dict[str, dict[str, float]]) -> None:
    """The last row has the mean over applications, and the sum of the two counts."""
    columns = list(next(iter(by_app.values())))
    cells = {column: [row[column] for row in by_app.values()] for column in columns}
    total = {column: (sum if column in ("declined", "offered") else mean)(cells[column]) for column in columns}
    print(f"{'':12}", *(f"{column:>10}" for column in columns))
    for name, row in (by_app | {"all": total}).items():
        print(f"{name:12}", *(f"{row[column]:10.{2 if column in ('right', 'wrong') else 0}f}" for column in columns))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.tasks", description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("apps", nargs="*", help="By default, all that have tasks.")
    parser.add_argument("--installs", type=Path, default=Path(tempfile.gettempdir(), "trodden-corpus"))
    arguments, by_app = parser.parse_args(), {}
    for app in apps_in(arguments.corpus, arguments.installs, arguments.apps):
        if (app.folder / "tasks.json").exists():
            outcomes = list(examine(app))
            for each in (each for each in outcomes if each.verdict in ("wrong", "declined")):
                print(f"{app.name} {each.verdict}: {each.task['text']!r} {each.result.command}")
            by_app[app.name] = figures(outcomes)
    print_figures(by_app)


if __name__ == "__main__":
    main()
