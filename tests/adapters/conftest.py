import shlex

import pytest

from testbed.browser import LOOPBACK_ONLY
from trodden.capture.browser.installed import require_browser
from trodden.config.settings import Environment


@pytest.fixture
def pointed_at_daemon(daemon, monkeypatch):
    """The variables from which the examples take the daemon's URL and key."""
    monkeypatch.setenv("TRODDEN_URL", daemon.url)
    monkeypatch.setenv("TRODDEN_API_KEY", daemon.key)


@pytest.fixture
def chromium(home):
    """The options with which another tool launches the machine's Chromium, and keeps it on loopback."""
    return {"executable_path": require_browser(Environment.read()), "args": shlex.split(LOOPBACK_ONLY)}
