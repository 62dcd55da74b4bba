"""How this copy of trodden was installed, and the commands that upgrade it."""

import json
import sys
from dataclasses import dataclass
from importlib.metadata import Distribution, distribution
from pathlib import Path
from typing import Self
from urllib.parse import urlsplit
from urllib.request import url2pathname

from trodden.model.errors import TroddenError

type Command = tuple[str, ...]

NAME = "trodden"


@dataclass(frozen=True)
class Installation:
    package: Distribution
    environment: Path
    python: str

    @classmethod
    def current(cls) -> Self:
        return cls(distribution(NAME), Path(sys.prefix), sys.executable)

    def upgrade_commands(self) -> list[Command]:
        """Each keeps to the source that was installed from. An index may hold a stranger's package of the same name."""
        origin = json.loads(self.package.read_text("direct_url.json") or "{}")
        if not origin:
            return [self._install(NAME)]
        if vcs := origin.get("vcs_info"):
            revision = f"@{vcs['requested_revision']}" if "requested_revision" in vcs else ""
            return [self._install(f"{vcs['vcs']}+{origin['url']}{revision}")]
        if "dir_info" not in origin:
            raise TroddenError("trodden was installed from one file. Install a newer one in the same way.")
        folder = Path(url2pathname(urlsplit(origin["url"]).path))
        if not (folder / ".git").exists():
            raise TroddenError(
                f"trodden was installed from {folder}, which is no git clone now. "
                "Get the newer source, and install it or build your image again."
            )
        pull = ("git", "-C", str(folder), "pull", "--ff-only")
        if self.environment.resolve() == (folder / ".venv").resolve():
            return [pull, ("make", "-C", str(folder), "install")]
        editable = ("--editable",) if origin["dir_info"].get("editable") else ()
        return [pull, self._install(*editable, str(folder))]

    def _install(self, *source: str) -> Command:
        """uv's tools and pipx remember the source, and its extras."""
        if (self.environment / "uv-receipt.toml").exists():
            return "uv", "tool", "upgrade", "--reinstall-package", NAME, NAME
        if (self.environment / "pipx_metadata.json").exists():
            return "pipx", "reinstall", NAME
        installer = (self.package.read_text("INSTALLER") or "").strip()
        if installer == "uv":
            anew = ("--upgrade-package", NAME, "--reinstall-package", NAME)
            return "uv", "pip", "install", "--python", self.python, *anew, *source
        if installer == "pip":
            return self.python, "-m", "pip", "install", "--upgrade", *source
        raise TroddenError(f"trodden was installed by {installer or 'another tool'}. Upgrade it with that.")
