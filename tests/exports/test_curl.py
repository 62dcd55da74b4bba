import json
import subprocess

from tests.support import shop_truth as truth
from trodden.exports.curl import as_curl
from trodden.sites.catalog import find_site


def test_a_line_holds_no_secret_and_works_once_its_placeholders_are_filled(learned_shop, trodden, workspace):
    site = find_site(workspace, learned_shop.site).map
    every_line = "\n".join(as_curl(site, route) for route in site.routes)
    assert [name for name, value in truth.SECRETS.items() if value in every_line] == []

    line = trodden("show", "get_order", "--curl").stdout
    filled = line.replace("YOUR_ORDER_ID", "5015").replace("YOUR_AUTHORIZATION", truth.SECRETS["first-visit access 2"])
    assert json.loads(subprocess.check_output(["sh", "-c", filled])) == learned_shop.data.orders[5015]
