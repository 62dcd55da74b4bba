"""Starting an application of the corpus on loopback, and recording a visit to it."""

import json
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from urllib.parse import urlsplit

from trodden.engine.jsonpath import Json

VISIT_SECONDS = 900


@dataclass(frozen=True)
class App:
    folder: Path
    """Its folder in the corpus."""
    installs: Path
    """Where applications are installed, each once. Any user must be able to read it."""

    @property
    def name(self) -> str:
        return self.folder.name

    @cached_property
    def truth(self) -> Json:
        return json.loads((self.folder / "truth.json").read_text())

    @property
    def origin(self) -> str:
        return str(self.truth["origin"])

    @property
    def password(self) -> str:
        """That of the made-up account which the visits sign in with."""
        return str(next(each["value"] for each in self.truth["secrets"] if "password" in each["what"]))

    @contextmanager
    def running(self) -> Iterator[None]:
        """With fresh data, and with nobody signed in."""
        if self._is_listening():
            sys.exit(f"Something already listens at {self.origin}, which {self.name} needs.")
        command = ["bash", self.folder / "serve.sh", self.installs / self.name]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                if "ready\n" not in (server.stdout or ()):
                    sys.exit(f"{self.name} did not start. Its logs are under {self.installs / self.name}.")
                yield
            finally:
                server.terminate()

    def record(self, visit: str, har: Path) -> Path:
        """Visits change the application's data, so each can be made once per start."""
        command = [sys.executable, self.folder / "browse.py", visit, "--har", har]
        subprocess.run(command, check=True, timeout=VISIT_SECONDS)
        return har

    def _is_listening(self) -> bool:
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", urlsplit(self.origin).port or 80)) == 0


def apps_in(corpus: Path, installs: Path, names: list[str]) -> list[App]:
    """Those with the given names, or else all."""
    folders = [corpus / name for name in names] or sorted(truth.parent for truth in corpus.glob("*/truth.json"))
    if not folders or not all((folder / "serve.sh").exists() for folder in folders):
        sys.exit(f"{corpus} must hold a folder for each application, with its serve.sh.")
    return [App(folder.resolve(), installs.resolve()) for folder in folders]
