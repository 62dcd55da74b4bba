import time

import pytest

from trodden.learn import discovery
from trodden.replay.call import Call, CallOptions
from trodden.tasks.ladder import answer_task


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
    def asking(words, url="", inputs=(), **options):
        return answer_task(workspace, Call(task=words, url=url, inputs=dict(inputs), options=CallOptions(**options)))

    return asking


@pytest.fixture
def let_days_pass(monkeypatch):
    now = time.time
    return lambda days: monkeypatch.setattr(time, "time", lambda: now() + days * 86_400)
