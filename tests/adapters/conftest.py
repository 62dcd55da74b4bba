import pytest


@pytest.fixture
def pointed_at_daemon(daemon, monkeypatch):
    """The variables from which the examples take the daemon's URL and key."""
    monkeypatch.setenv("TRODDEN_URL", daemon.url)
    monkeypatch.setenv("TRODDEN_API_KEY", daemon.key)
