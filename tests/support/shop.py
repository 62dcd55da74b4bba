"""Fixtures for the sample shop: running, and running with a workspace that has learned it."""

from pathlib import Path

import pytest

from trodden.demo.recording import repointed
from trodden.demo.shop.server import running_shop

FIRST_VISIT = Path(__file__).parents[2] / "har_fixtures" / "first-visit.har"
SECOND_VISIT = FIRST_VISIT.with_name("second-visit.har")


@pytest.fixture
def shop():
    """A fresh shop, where nobody is signed in."""
    with running_shop() as running:
        yield running


@pytest.fixture
def https_shop():
    with running_shop(https=True) as running:
        yield running


@pytest.fixture
def learned_shop(shop, trodden, tmp_path):
    """The shop, with both visits learned into the test's home. Their login holds until `shop.logins.wipe()`."""
    hars = [recording_of(shop, tmp_path, visit) for visit in (FIRST_VISIT, SECOND_VISIT)]
    trodden("learn", *hars)
    return shop


def recording_of(shop, folder, visit=FIRST_VISIT):
    """A HAR file of the visit at this shop's address. From now on the shop honours the login that it ends with."""
    har = folder / visit.name
    har.write_bytes(repointed(visit, shop.url))
    shop.logins.resume(visit.stem)
    return har
