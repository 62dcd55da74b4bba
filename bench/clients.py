"""Learn visit a of each application, export its Python client, and use that on a fresh start of the application.

mypy         the client passes mypy --strict
signs in     a read that is refused without credentials works with the user name and password in the environment
iterators    iterators that run to their end, given the recorded arguments
past page 1  those of them that gave more than the first page holds
new objects  reads that answer for an object that the client found in a list, and that no recorded request names
"""

import argparse
import base64
import os
import runpy
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unittest.mock import patch
from urllib.parse import unquote, urlsplit

from bench.apps import App, apps_in
from bench.replay.cases import exchanges_in
from trodden.engine.jsonpath import Json, JsonPath, values_at, with_value
from trodden.engine.recipe import Producer
from trodden.engine.templates import match
from trodden.exports.python.methods import parameters_of
from trodden.exports.python.table import Table
from trodden.model.route import Inputs, Route
from trodden.model.urls import site_of
from trodden.sharing.screening.sources import screened_site
from trodden.sites.catalog import find_site
from trodden.store import vault
from trodden.store.workspace import open_workspace

APPS_NEEDED = 3


class Trial:
    """The recorded inputs come from the workspace, as a user would know theirs. All else comes from the client."""

    def __init__(self, app: App, folder: Path) -> None:
        unpacked = subprocess.check_output([sys.executable, app.folder.parent / "unpack.py", app.folder], text=True)
        har, site, self.file = Path(unpacked.strip(), "a.har"), site_of(app.origin), folder / "client.py"
        for command in (["learn", str(har)], ["export", site, "--format", "python", "-o", str(self.file)]):
            subprocess.run([sys.executable, "-m", "trodden", *command], check=True, capture_output=True)
        workspace = open_workspace()
        self.table = Table(screened_site(workspace, site).site_map)
        private = find_site(workspace, site).map.live_routes
        self.recorded = {each.id: each.examples[-1] for each in private if each.examples}
        self.reads = [each for each in self.table.routes if self._is_recorded_read(each)]
        self.requested = "\n".join(f"{unquote(each.url)} {each.request_body!r}" for each in exchanges_in(har))
        signing = [each for each in private if not self.table.login or each.id == self.table.login.id]
        login = login_of(signing, {secret.pointer: secret.value for secret in vault.of_site(workspace, site)})
        self.module = runpy.run_path(str(self.file))
        self.stranger = self.module["Client"]()
        with patch.dict(os.environ, {self.table.prefix + name: value for name, value in login.items()}):
            self.client = self.module["Client"]()

    def _is_recorded_read(self, route: Route) -> bool:
        is_plain = route.kind != "socket" and route.role != "sign_in"
        return is_plain and route.effect == "read" and route.id in self.recorded

    def passes_mypy(self) -> bool:
        command = [sys.executable, "-m", "mypy", "--strict", "--config-file=", self.file.name]
        return subprocess.run(command, cwd=self.file.parent, stdout=sys.stderr).returncode == 0

    def signs_in(self) -> bool:
        for route in self.reads:
            refused = isinstance(self._call(self.stranger, route), self.module["SignInError"])
            if refused and not isinstance(self._call(self.client, route), Exception):
                return True
        return False

    def page_through(self) -> Iterator[tuple[bool, bool]]:
        """For each iterator, whether it ran to its end, and whether that was past the first page."""
        for route in (each for each in self.reads if each.id in self.table.iterators):
            paging = self.table.site.recipes[route.id].pagination
            assert paging
            inputs, path = self.recorded[route.id], paging.rows
            if paging.slot:
                inputs = with_value(inputs, paging.slot, paging.first if paging.style in ("offset", "page") else None)
            first, items = self._call(self.client, route, inputs), self._call(self.client, route, inputs, each=True)
            if isinstance(items, Exception):
                print(f"  {route.signature}: {items}", file=sys.stderr)
                yield False, False
            else:
                yield True, len(items) > (1 if path is None else len([*values_at(first, (*path, "[]"))]))

    def open_new_objects(self) -> Iterator[bool]:
        """For the reads that one value from a list is enough for."""
        for route in self.reads:
            named = [each for each in self.table.site.recipes[route.id].inputs if each.lists]
            if len(named) != 1:
                continue
            slot = named[0].slot
            listed = (value for producer in named[0].lists for value in self._listed(producer, slot, route))
            if (value := next((each for each in listed if str(each) not in self.requested), None)) is not None:
                takes_several = isinstance(next(values_at(self.recorded[route.id], slot), None), list)
                inputs = with_value(self.recorded[route.id], slot, [value] if takes_several else value)
                answer = self._call(self.client, route, inputs)
                if isinstance(answer, Exception):
                    print(f"  {route.signature}: {answer}", file=sys.stderr)
                    yield False
                elif str(value) in str(getattr(answer, "html", answer)):  # Else nothing shows which object it is.
                    yield True

    def _listed(self, producer: Producer, slot: JsonPath, consumer: Route) -> list[Json]:
        """The list is asked for without the filters that the visit left in it, if it can be."""
        listing = next((each for each in self.reads if each.id == producer.route), None)
        if not listing:
            return []
        answer = self._call(self.client, listing, {"path": self.recorded[listing.id].get("path", {})})
        if isinstance(answer, Exception):
            answer = self._call(self.client, listing)
        if isinstance(answer, self.module["Page"]):
            fitting = (match(consumer.path, urlsplit(link.url).path) for link in answer.links)
            name, recorded = slot[1], self.recorded[consumer.id].get("path", {})
            others = {key: str(value) for key, value in recorded.items() if key != name}
            return [found[name] for found in fitting if found and name in found and others.items() <= found.items()]
        return [value for value in values_at(answer, producer.path) if isinstance(value, str | int)]

    def _call(self, client: Any, route: Route, inputs: Inputs | None = None, *, each: bool = False) -> Any:
        """The answer, or the error."""
        inputs, paging = inputs or self.recorded[route.id], self.table.site.recipes[route.id].pagination
        arguments = {
            argument.name: next(values_at(inputs, argument.slot), None)
            for argument in parameters_of(self.table, route)
            if not (each and paging and argument.slot == paging.slot)
        }
        try:
            if each:
                return list(getattr(client, self.table.iterators[route.id])(**arguments))
            return getattr(client, self.table.names[route.id])(**arguments)
        except self.module["SiteError"] as error:
            return error


def login_of(routes: list[Route], secrets: dict[str, str]) -> dict[str, str]:
    """The user name and password that the visit signed in with."""
    for credential in (each for route in routes for each in route.credentials if each.prefix == "Basic "):
        username, _, password = base64.b64decode(secrets[credential.pointer]).decode().partition(":")
        return {"USERNAME": username, "PASSWORD": password}
    typed = (each for route in routes for each in route.credentials if each.kind in ("username", "password"))
    return {each.kind.upper(): secrets[each.pointer] for each in typed}


def try_out(app: App) -> bool:
    """Prints the application's row. True if its client did all four things."""
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, TRODDEN_HOME=f"{folder}/home"):
        trial = Trial(app, Path(folder))
        typed = trial.passes_mypy()
        has_login = any(edge["type"] == "auth" for edge in app.truth["edges"])
        with app.running():
            signed_in = trial.signs_in() if has_login else None
            iterators, opened = list(trial.page_through()), list(trial.open_new_objects())
    ended, went_on = sum(ended for ended, _ in iterators), sum(went_on for _, went_on in iterators)
    verdicts = {True: "yes", False: "NO", None: "no login"}
    _print_row(
        app.name,
        verdicts[typed],
        verdicts[signed_in],
        f"{ended}/{len(iterators)}",
        went_on,
        f"{sum(opened)}/{len(opened)}",
    )
    return typed and signed_in is not False and went_on > 0 and any(opened)


def _print_row(name: str, *cells: object) -> None:
    print(f"{name:12}" + "".join(f"{cell:>13}" for cell in cells), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("apps", nargs="*")
    parser.add_argument("--installs", type=Path, default=Path(tempfile.gettempdir(), "trodden-apps"))
    arguments = parser.parse_args()
    apps = apps_in(arguments.corpus, arguments.installs, arguments.apps)
    _print_row("app", "mypy", "signs in", "iterators", "past page 1", "new objects")
    sys.exit(sum(map(try_out, apps)) < min(APPS_NEEDED, len(apps)))


if __name__ == "__main__":
    main()
