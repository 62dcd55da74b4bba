"""Where a session is found.

Its supervisor holds a lock on a file in the home, which names its socket. The socket lies in a private temporary
folder, because a socket's path may have only about a hundred bytes.
"""

import fcntl
import hashlib
import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from trodden.config.settings import Environment
from trodden.model.errors import BadInput, Conflict

_NAME = re.compile(r"[A-Za-z0-9][\w-]{0,39}", re.ASCII)


@dataclass(frozen=True)
class SessionAddress:
    environment: Environment
    workspace: str = "default"
    name: str = ""
    """Empty stands for the session called `default`, or else the only one that is open."""

    def __post_init__(self) -> None:
        if self.name and not _NAME.fullmatch(self.name):
            raise BadInput("A session's name has up to 40 letters, digits, dashes and underscores.")

    def siblings(self) -> list[Self]:
        """The workspace's sessions, which may include some that were killed."""
        names = sorted(file.name for file in self._folder.glob("*"))
        return [replace(self, name=name) for name in names if _NAME.fullmatch(name)]

    def socket_path(self) -> Path | None:
        with suppress(OSError):
            path = Path((self._folder / self.name).read_text() or "/")
            # Once a killed session's folder is gone, another user could make one of that name.
            if path.is_socket() and path.parent.stat().st_uid == os.getuid():
                return path
        return None

    @contextmanager
    def claim(self) -> Iterator[Path]:
        """Own the name, and get the path to listen on. Raises Conflict if a live supervisor has it."""
        self.environment.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        for neighbour in self.siblings():
            with suppress(Conflict), neighbour._locked():
                neighbour._remove_socket()
        with self._locked(), tempfile.TemporaryDirectory(prefix="trodden-") as private:
            path = Path(private, "socket")
            (self._folder / self.name).write_text(str(path))
            yield path

    @property
    def _folder(self) -> Path:
        return self.environment.home / "sessions" / hashlib.sha256(self.workspace.encode()).hexdigest()[:16]

    @contextmanager
    def _locked(self) -> Iterator[None]:
        path = self._folder / self.name
        with path.open("a") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                is_ours = os.path.samestat(os.fstat(file.fileno()), path.stat())  # Its last owner may have removed it.
            except (BlockingIOError, FileNotFoundError):
                is_ours = False
            if not is_ours:
                raise Conflict(f"The session '{self.name}' is open or still closing. Try again, or use another name.")
            try:
                yield
            finally:
                path.unlink(missing_ok=True)

    def _remove_socket(self) -> None:
        if path := self.socket_path():
            path.unlink()
            path.parent.rmdir()
