from types import SimpleNamespace

import pytest

from testbed.cli import Trodden
from tests.support.shop import FIRST_VISIT, SECOND_VISIT
from tests.support.shop_truth import RECORDED_SITE
from trodden.engine.templates import anonymous
from trodden.exports.python.table import Table
from trodden.sharing.screening.sources import screened_site
from trodden.store.workspace import open_store


@pytest.fixture(scope="session")
def exported_shop(tmp_path_factory):
    """The shop's recordings, learned once: the screened site, its routes by signature, and its client's file."""
    folder, trodden = tmp_path_factory.mktemp("exported"), Trodden()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TRODDEN_HOME", str(folder / "home"))
        trodden("learn", FIRST_VISIT, SECOND_VISIT)
        trodden("export", RECORDED_SITE, "--format", "python", "-o", folder / "shop_client.py")
        store = open_store()
        site = screened_site(store.workspace(), RECORDED_SITE).site_map
        store.close()
    routes = {anonymous(route.signature): route for route in site.routes}
    return SimpleNamespace(site=site, routes=routes, plan=Table(site), python=folder / "shop_client.py")
