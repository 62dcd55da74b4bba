"""Fixtures for a real daemon on loopback."""

import pytest

from testbed.daemon import running_daemon


@pytest.fixture
def daemon(store, shop):
    """It can reach the test's shop, and nothing else."""
    with running_daemon(store, only=(shop.site,)) as running:
        yield running


@pytest.fixture
def api(daemon):
    return daemon.api
