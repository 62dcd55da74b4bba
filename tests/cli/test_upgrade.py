import json
import os
import shlex
import subprocess
from importlib.metadata import Distribution, distributions
from pathlib import Path
from sys import executable

import pytest

from trodden.config.installation import Installation

UV_FOLDER = Path(__file__).parents[2] / ".tools/bin"
PROJECT = """
project = {{ name = "trodden", version = "{}", scripts.trodden = "trodden:main" }}
build-system = {{ requires = ["uv_build"], build-backend = "uv_build" }}
"""


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """Makes trodden seem to be installed with these records."""

    def install(installer, origin, *markers):
        (records := tmp_path / "env/trodden-1.dist-info").mkdir(parents=True)
        (records / "INSTALLER").write_text(f"{installer}\n")
        (tmp_path / "my clone/.git").mkdir(parents=True)
        if origin:
            (records / "direct_url.json").write_text(json.dumps(origin).replace("HERE", tmp_path.as_uri()))
        for marker in markers:
            (tmp_path / "env" / marker).touch()
        installation = Installation(Distribution.at(records), tmp_path / "env", "python")
        monkeypatch.setattr(Installation, "current", lambda: installation)

    return install


@pytest.mark.parametrize(
    ("records", "ending"),
    [
        (("pip", None), "python -m pip install --upgrade trodden"),
        (
            ("pip", {"url": "HERE/my%20clone", "dir_info": {}}, "pipx_metadata.json"),
            "--ff-only\npipx reinstall trodden",
        ),
        (("uv", {"url": "HERE/my%20clone", "dir_info": {"editable": True}}), "--editable 'HERE/my clone'"),
        (
            ("pip", {"url": "https://git.example/t", "vcs_info": {"vcs": "git", "requested_revision": "main"}}),
            "--upgrade git+https://git.example/t@main",
        ),
    ],
)
def test_it_keeps_to_the_installer_and_the_source(trodden, installed, tmp_path, records, ending):
    installed(*records)
    assert trodden("upgrade", "--dry-run").stdout.replace(str(tmp_path), "HERE").endswith(f"{ending}\n")


@pytest.mark.parametrize(
    ("records", "cause"),
    [
        (("conda", None), "installed by conda"),
        (("pip", {"url": "HERE/gone", "dir_info": {}}), "no git clone"),
        (("pip", {"url": "HERE/trodden.whl", "archive_info": {}}), "one file"),
    ],
)
def test_what_it_cannot_upgrade_is_named(trodden, installed, records, cause):
    installed(*records)
    assert cause in trodden("upgrade", "--dry-run", exits=1).stderr


def test_a_tool_from_a_clone_is_upgraded_and_the_skill_refreshed(trodden, tmp_path, monkeypatch):
    def run(command):
        subprocess.run(shlex.split(command), cwd=tmp_path, check=True, capture_output=True)

    def release(version):
        (tmp_path / "origin/pyproject.toml").write_text(PROJECT.format(version))
        run("git -C origin add .")
        run("git -C origin -c user.name=t -c user.email=t@example.org commit -m release")

    def package():
        return next(distributions(name="trodden", path=[str(*tmp_path.glob("tools/trodden/lib/*/site-packages"))]))

    monkeypatch.setenv("PATH", f"{os.environ['PATH']}:{UV_FOLDER}")
    monkeypatch.setenv("UV_OFFLINE", "1")
    for name, folder in {"UV_TOOL_DIR": "tools", "UV_TOOL_BIN_DIR": "bin", "UV_CACHE_DIR": "cache"}.items():
        monkeypatch.setenv(name, str(tmp_path / folder))
    for file in ("origin/src/trodden/__init__.py", "skills/trodden/SKILL.md"):
        (tmp_path / file).parent.mkdir(parents=True)
        (tmp_path / file).touch()
    run("git init origin")
    release("1.0")
    run("git clone origin clone")
    run(f"uv tool install --python {executable} ./clone")
    monkeypatch.setattr(Installation, "current", lambda: Installation(package(), tmp_path / "tools/trodden", ""))
    release("2.0")

    assert trodden.json("upgrade", "--skills", tmp_path / "skills")["ran"]
    assert package().version == "2.0"
    assert "`upgrade`" in (tmp_path / "skills/trodden/SKILL.md").read_text()
    (tmp_path / "origin").rename(tmp_path / "moved")
    assert "git exited with 1" in trodden("upgrade", "--skills", tmp_path / "skills", exits=1).stderr
