import pytest

from tests.support.daemon import running_daemon


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def daemon(store, shop):
    """It can reach the test's shop, and nothing else."""
    with running_daemon(store, only=(shop.site,)) as running:
        yield running
