"""Learn visit a of Gitea and WordPress, and use rows and watches as a person would.

csv     rows of the CSV that hold the API's values, of the API's rows. A row too many fails it too
count   --count, and the API's number
saved   a saved watch's webhook, across a restart of the daemon and a session that the application has ended
cron    the same for one command, run again after the session has been ended once more

A watch passes if it reports one added row with the new comment, nothing else, and nothing at the check after that.
"""

import argparse
import csv
import io
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import httpx2

from bench.apps import App, apps_in
from bench.pages.__main__ import login_in
from bench.rows.apps import Gitea, WordPress
from testbed.cli import COMMAND, Trodden
from trodden.engine.jsonpath import Json
from trodden.model.urls import site_of
from trodden.store import vault
from trodden.store.workspace import open_store

ORACLES = {"gitea": Gitea, "wordpress": WordPress}
COMMENT = "The sluice gate sticks at low water."
PATIENCE_SECONDS = 600

type Oracle = Gitea | WordPress
type Finding = tuple[str, bool, str]

trodden = Trodden()


class Webhook(HTTPServer):
    def __init__(self) -> None:
        self.reports = reports = list[Json]()

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                reports.append(json.loads(self.rfile.read(int(self.headers["content-length"]))))
                self.send_response_only(204)
                self.end_headers()

        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, daemon=True).start()


def words_for(path: str, inputs: dict[str, str]) -> list[str]:
    """The page's route and its inputs, as a command takes them."""
    pages = (each for each in trodden.json("routes") if each["kind"] == "page")
    route = next(each for each in pages if re.sub(r"\{\w+\}", "{}", each["path"]) == path)
    return [route["name"], *(word for name, value in inputs.items() for word in ("-p", f"{name}={value}"))]


def shown(*words: str) -> str:
    """Run a command, and print it with the start of its output."""
    printed = trodden(*words).stdout
    print(f"$ trodden {shlex.join(words)}", *printed.splitlines()[:4], sep="\n", file=sys.stderr)
    return str(printed)


def try_rows(oracle: Oracle) -> Iterator[Finding]:
    _, *rows = csv.reader(io.StringIO(shown("execute", *words_for(*oracle.listed), "--format", "csv")))
    wanted = oracle.rows()
    right = sum(any(set(values) <= set(row) for row in rows) for values in wanted)
    yield "csv", right == len(wanted) == len(rows) > 0, f"{right} of {len(wanted)}, in {len(rows)} rows"
    counted, true_count = int(shown("execute", *words_for(*oracle.counted), "--count")), oracle.count()
    yield "count", counted == true_count > 0, f"{counted} of {true_count}"


def try_watches(app: App, oracle: Oracle) -> Iterator[Finding]:
    watch = ("watch", *words_for(*oracle.watched))
    with Webhook() as webhook:
        trodden(*watch)
        trodden(*watch, "--save", "comments", "--every", "1s", "--webhook", webhook.url)
        with daemon(app.origin, webhook.url):
            wait_for_checks(1)
        end_session(app, oracle)
        oracle.comment(COMMENT)
        with daemon(app.origin, webhook.url):
            wait_for_checks(2)
        webhook.shutdown()
    is_exact = [is_the_comment(each) for each in webhook.reports] == [True]
    yield "saved", is_exact, "; ".join(each["text"] for each in webhook.reports)
    end_session(app, oracle)
    news, after = shown(*watch).splitlines(), trodden(*watch).output
    yield "cron", news[:1] == ["1 added"] and COMMENT in news[1] and not after, f"{news[:1]}, then {after!r}"


def is_the_comment(report: Json) -> bool:
    return [COMMENT in json.dumps(row) for row in report["added"]] == [True] and not (
        report["changed"] or report["removed"]
    )


@contextmanager
def daemon(*urls: str) -> Iterator[None]:
    command = [*COMMAND, "serve", "--port", "0", *(f"--only={site_of(url)}" for url in urls)]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        try:
            yield
        finally:
            process.terminate()


def wait_for_checks(checks: int) -> None:
    times, deadline = set(), time.monotonic() + PATIENCE_SECONDS
    while len(times) <= checks:
        if time.monotonic() > deadline:
            sys.exit("The daemon did not check the watch.")
        times.add(trodden.json("watches", "comments")["checked_at"])
        time.sleep(1)


def end_session(app: App, oracle: Oracle) -> None:
    """Have the application end the very session that trodden holds, and see that it has."""
    with closing(open_store()) as store:
        secrets = vault.of_site(store.workspace(), site_of(app.origin))
    live = (each for each in secrets if each.cookie and (each.cookie.expires or float("inf")) > time.time())
    cookies = {each.name: each.value for each in live}

    def session() -> httpx2.Client:
        return httpx2.Client(base_url=app.origin, cookies=cookies, trust_env=False, timeout=60)

    before = session().get(oracle.private_page)
    oracle.end_session(session())
    if not (before.is_success and session().get(oracle.private_page).is_redirect):
        sys.exit(f"The session of {app.name} did not work before, or was not ended.")


def examine(app: App, folder: Path) -> Iterator[Finding]:
    os.environ["TRODDEN_HOME"] = str(folder / "home")
    with app.running():
        trodden("learn", har := app.record("a", folder / "a.har"))
        oracle = ORACLES[app.name](app.origin, login_in(har))
        yield from try_rows(oracle)
        yield from try_watches(app, oracle)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("apps", nargs="*", help=f"of {' and '.join(ORACLES)}")
    parser.add_argument("--installs", type=Path, default=Path(tempfile.gettempdir(), "trodden-apps"))
    arguments, failures = parser.parse_args(), 0
    for app in apps_in(arguments.corpus, arguments.installs, arguments.apps or list(ORACLES)):
        with tempfile.TemporaryDirectory() as folder:
            for name, passed, detail in examine(app, Path(folder)):
                print(f"{app.name:11}{name:7}{'passed' if passed else 'FAILED':8}{detail}", flush=True)
                failures += not passed
    sys.exit(failures > 0)


if __name__ == "__main__":
    main()
