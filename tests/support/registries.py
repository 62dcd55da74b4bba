"""Fixtures for a second store, and for a daemon that is the first one's registry."""

from urllib.parse import urlsplit

import pytest

from testbed.daemon import running_daemon
from tests.support.sharing import Wiretap
from trodden.config.settings import Environment
from trodden.store.preferences import change_settings, load_settings
from trodden.store.workspace import Store


@pytest.fixture
def other_store(tmp_path):
    """Makes a store with a home and a wallet of its own."""
    stores = []

    def make():
        stores.append(Store(Environment(home=tmp_path / f"other-{len(stores)}")))
        return stores[-1]

    yield make
    for store in stores:
        store.close()


@pytest.fixture
def far(other_store, workspace):
    """Another daemon, which is the workspace's registry and trusts it. `far.tap` hears all that passes between them."""
    with running_daemon(other_store(), port=0) as daemon:
        daemon.tap = Wiretap(urlsplit(daemon.url).port)
        change_settings(daemon.store.workspace(), {"trusted_publishers": [workspace.public_key]})
        change_settings(workspace, {"registry_url": daemon.tap.url, "registry_key": daemon.key})
        yield daemon
        daemon.tap.close()


@pytest.fixture
def stranger(other_store, far, workspace):
    """Makes a workspace with another wallet, and the same registry."""

    def make():
        theirs, settings = other_store().workspace(), load_settings(workspace)
        change_settings(theirs, {"registry_url": settings.registry_url, "registry_key": settings.registry_key})
        return theirs

    return make
