"""Fixtures for the sample shop: running, and running with a workspace that has learned it."""

import io
import os
import socket
from contextlib import closing
from pathlib import Path

import pytest

from trodden.config.settings import Environment
from trodden.demo.recording import repointed
from trodden.demo.shop.server import running_shop
from trodden.learn.recordings import Recording, learn
from trodden.store.preferences import change_settings
from trodden.store.workspace import Store

FIRST_VISIT = Path(__file__).parents[2] / "har_fixtures" / "first-visit.har"
SECOND_VISIT = FIRST_VISIT.with_name("second-visit.har")


@pytest.fixture(scope="session")
def shop_port():
    """One port for all of a worker's shops, so that what was learned of one fits the next.

    A socket that is bound but never listens keeps the port from others between tests.
    """
    with socket.socket() as reservation:
        reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        reservation.bind(("127.0.0.1", 0))
        yield reservation.getsockname()[1]


@pytest.fixture
def shop(shop_port):
    """A fresh shop, where nobody is signed in."""
    with running_shop(port=shop_port) as running:
        yield running


@pytest.fixture
def https_shop():
    with running_shop(https=True) as running:
        yield running


@pytest.fixture(scope="session")
def learned_home(shop_port, tmp_path_factory):
    """A home that has learned both visits. `home` starts as a copy of it in each test that uses `learned_shop`."""
    home = tmp_path_factory.mktemp("learned") / "home"
    _learn_both_visits(Environment(home=home, model="off"), f"http://127.0.0.1:{shop_port}")
    return home


@pytest.fixture
def learned_shop(shop, learned_home):
    """The shop, with both visits learned into the test's home. Their login holds until `shop.logins.wipe()`."""
    if "TRODDEN_DATABASE_URL" in os.environ:  # Then the copy of the home does not hold the store.
        _learn_both_visits(Environment.read(), shop.url)
    for visit in (FIRST_VISIT, SECOND_VISIT):
        shop.logins.resume(visit.stem)
    return shop


def _learn_both_visits(environment, url):
    visits = [Recording.from_stream(har.name, io.BytesIO(repointed(har, url))) for har in (FIRST_VISIT, SECOND_VISIT)]
    with closing(Store(environment)) as store:
        learn(store.workspace(), visits)
        # Or the number of requests that a test counts would depend on how late it runs.
        change_settings(store.workspace(), {"login_check_seconds": 86_400})


def recording_of(shop, folder, visit=FIRST_VISIT):
    """A HAR file of the visit at this shop's address. From now on the shop honours the login that it ends with."""
    har = folder / visit.name
    har.write_bytes(repointed(visit, shop.url))
    shop.logins.resume(visit.stem)
    return har
