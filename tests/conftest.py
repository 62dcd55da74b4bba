import gc
import os
import shutil
import sys

import pytest

from testbed import services
from testbed.browser import FOR_TESTS
from testbed.cli import Trodden
from trodden.store.workspace import open_store

pytest_plugins = [
    "tests.support.shop",
    "tests.support.scripted_site",
    "tests.support.daemon",
    "tests.support.registries",
]

# Many images turn bytecode files off. Each process that a test starts would then compile all that it imports.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False
gc.set_threshold(50_000)  # As in the command line: what is imported stays, and searching it for garbage is slow.

QUICK_FOLDERS = {"capture", "describe", "engine", "graph", "indexer", "pages", "replay", "scripts"}
SLOW_FIXTURES = {"postgresql", "either_database", "redis", "daemon"}


def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.parent.name in QUICK_FOLDERS and SLOW_FIXTURES.isdisjoint(item.fixturenames):
            item.add_marker("quick")


def pytest_collection_finish():
    gc.freeze()


@pytest.fixture(autouse=True)
def home(request, tmp_path, monkeypatch):
    """A home of the test's own, and none of the developer's variables. Only for `learned_shop` does it exist yet."""
    for name in [name for name in os.environ if name.startswith("TRODDEN_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("TRODDEN_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("TRODDEN_BROWSER_ARGS", FOR_TESTS)
    monkeypatch.setenv("TRODDEN_MODEL", "off")
    monkeypatch.setenv("TRODDEN_BG_API_CAPTURE", "0")
    if "learned_home" in request.fixturenames:
        shutil.copytree(request.getfixturevalue("learned_home"), tmp_path / "home")
    return tmp_path / "home"


@pytest.fixture
def store(home):
    store = open_store()
    yield store
    store.close()


@pytest.fixture
def workspace(store):
    return store.workspace()


@pytest.fixture
def trodden(home):
    """The command line, in this process, on the same home as `workspace`."""
    return Trodden()


@pytest.fixture(scope="session")
def postgresql():
    with services.PostgreSQL() as server:
        yield server


@pytest.fixture
def redis():
    with services.Redis() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgresql"])
def either_database(request, home, monkeypatch):
    """Runs the test on both. Name it before `store` or `workspace`."""
    if request.param == "postgresql":
        monkeypatch.setenv("TRODDEN_DATABASE_URL", request.getfixturevalue("postgresql").new_schema())
