import time

import pytest

from trodden.learn import discovery
from trodden.tasks.ladder import answer_task
from trodden.tasks.task import Task


@pytest.fixture
def browsers(monkeypatch):
    """The URLs for which the ladder opened a browser. The browser is a real one."""
    opened, discover = [], discovery.discover

    def counted(workspace, url, *args, **options):
        opened.append(url)
        return discover(workspace, url, *args, **options)

    monkeypatch.setattr(discovery, "discover", counted)
    return opened


@pytest.fixture
def ask(workspace, browsers):
    return lambda words, url="", **options: answer_task(workspace, Task(words=words, url=url, **options))


@pytest.fixture
def let_days_pass(monkeypatch):
    now = time.time
    return lambda days: monkeypatch.setattr(time, "time", lambda: now() + days * 86_400)
