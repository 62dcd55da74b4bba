import json
import re
import shlex

import pytest
import yaml

from tests.support import shop_truth as truth
from trodden.exports import written
from trodden.exports.harness import as_harness
from trodden.exports.skill import as_skill
from trodden.model.site import SiteMap
from trodden.sharing.screening.sources import screened_site


@pytest.mark.parametrize("format_name", ["skill", "harness"])
def test_it_names_every_route_and_nothing_private(exported_shop, format_name):
    text = written(exported_shop.site, format_name)
    assert [route.name for route in exported_shop.site.routes if route.kind != "socket" and route.id not in text] == []
    assert [name for name, value in (truth.SECRETS | truth.PERSONAL_VALUES).items() if value in text] == []


@pytest.mark.parametrize("format_name", ["python", "skill", "harness"])
def test_a_site_whose_routes_were_all_withheld_is_still_written(format_name):
    assert "empty.example" in written(SiteMap(site="empty.example"), format_name)


def test_a_skill_has_the_front_matter_that_agents_want(exported_shop):
    matter = yaml.safe_load(as_skill(exported_shop.site).split("---\n")[1])
    assert re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", matter["name"])
    assert truth.RECORDED_SITE in matter["description"]


def test_the_command_in_a_route_s_skill_runs(learned_shop, trodden, workspace):
    site = screened_site(workspace, learned_shop.site).site_map
    skill = as_skill(site, next(route for route in site.routes if route.path.startswith("/api/customers/")))

    assert skill.count("\n### ") == 1
    assert "see `[].id` of `list_customers`" in skill
    command = re.search(r"^trodden (execute .*)=1$", skill, re.MULTILINE)[1]
    assert json.loads(trodden(*shlex.split(f"{command}=707")).stdout)["data"]["name"] == "Perpetua Lindqvist"


def test_a_route_s_harness_holds_what_it_depends_on_and_no_more(exported_shop):
    routes = exported_shop.routes
    order, orders, token, login = (
        routes[each].name for each in ("GET /api/orders/{}", "GET /api/orders", "POST /api/token", "POST /login")
    )
    harness = yaml.safe_load(as_harness(exported_shop.site, routes["GET /api/orders/{}"]))
    operations = harness["operations"]

    assert harness["apiVersion"] == "unbrowse/v1alpha1"
    assert list(operations)[-1] == order
    assert {orders, token, login} <= operations.keys()
    assert routes["GET /api/products"].name not in operations
    assert operations[order]["bindings"] == [
        {"to": "path order_id", "from": orders, "source": "body orders[].id", "choose": True},
        {"to": "header authorization", "from": token, "source": "body access_token", "prefix": "Bearer "},
    ]
    assert {"to": "body password", "value": "{{password}}"} in operations[login]["bindings"]
    assert operations[orders]["paging"] == {"style": "page", "slot": "query page", "first": 1, "items": "orders[]"}
    assert "approval" not in operations[token]["guards"]
    assert {each["from"] for one in operations.values() for each in one.get("bindings", ()) if "from" in each} <= {
        *operations
    }
