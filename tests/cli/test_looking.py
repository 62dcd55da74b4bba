import pytest
from msgspec.structs import replace

from testbed.visits import browsing, recording
from trodden.learn.recordings import learn
from trodden.model.edges import Edge, Graph
from trodden.model.route import Route
from trodden.model.site import SiteMap
from trodden.sites.catalog import capability_id, find_route
from trodden.store.sites import load_site, save_site


@pytest.fixture(autouse=True)
def learned(workspace):
    learn(workspace, [recording(browsing(site, "orders")) for site in ("shop.test", "other.test:8443")])


def test_routes_have_exactly_the_documented_fields(trodden):
    listing, detail = trodden.json("routes", "https://www.shop.test/any/page")
    fields = "id site name kind method origin path operation effect role seen folded_into description"
    assert list(detail) == fields.split()
    assert (detail["path"], detail["operation"], detail["folded_into"]) == ("/api/orders/{order_id}", None, None)
    assert listing["name"] in trodden("routes").stdout


def test_a_route_is_found_by_any_of_its_names(workspace):
    located = find_route(workspace, "other.test:8443/get_order")
    assert capability_id(located) == "learned.other_test_8443.get_order"
    assert find_route(workspace, located.route.id) == find_route(workspace, capability_id(located)) == located


@pytest.mark.parametrize(
    ("command", "hint"),
    [
        (("routes", "other.test"), "Did you mean other.test:8443?"),
        (("graph", "shpo.test"), "Did you mean shop.test?"),
        (("show", "shop.test/get_ordr"), "Did you mean get_order?"),
        (("show", "get_order"), "other.test:8443/get_order, shop.test/get_order"),
        (("forget", "nowhere.example"), "Nothing is known of nowhere.example"),
    ],
)
def test_a_wrong_name_gets_a_hint(trodden, command, hint):
    assert hint in trodden(*command, exits=2).stderr


def test_show_gives_structure_and_evidence_but_no_recorded_value(trodden):
    text, details = trodden("show", "shop.test/get_order").stdout, trodden.json("show", "shop.test/get_order")
    assert "orders_label" in text
    assert details["evidence"][0] in text
    assert [param["name"] for param in details["params"]] == ["order_id"]
    assert "4100" not in text + str(details)


def test_the_graph_in_each_form(trodden):
    listing, detail = (route["id"] for route in trodden.json("routes", "shop.test"))
    graph = trodden.json("graph", "shop.test")
    assert set(graph["nodes"]) == {listing, detail}
    assert [(edge["type"], edge["from"], edge["to"]) for edge in graph["edges"]] == [("list_detail", listing, detail)]
    assert "body [].id -> path order_id" in trodden("graph", "shop.test").stdout
    assert f"{listing} -->|list_detail| {detail}" in trodden("graph", "shop.test", "--format", "mermaid").stdout
    assert f'"{listing}" -> "{detail}"' in trodden("graph", "shop.test", "--format", "dot").stdout


def test_captured_text_stays_text_in_a_diagram(trodden, workspace):
    route = Route(id="r_1", site="odd.test", method="GET", origin="https://odd.test", path="/", operation='"]\n<b>\\')
    graph = Graph(edges=(Edge(type="pagination", producer="r_1", consumer="r_1"),))
    save_site(workspace, SiteMap(site="odd.test", routes=(route,), graph=graph))
    assert '["GET /#35;#34;#93;#10;#60;b#62;#92;"]' in trodden("graph", "odd.test", "--format", "mermaid").stdout
    assert r'[label="GET /#\"] <b>\\"]' in trodden("graph", "odd.test", "--format", "dot").stdout
    assert trodden.json("graph", "odd.test")["edges"][0]["bindings"] == []


def test_a_pulled_route_never_hides_a_learned_one(trodden, workspace):
    ours = load_site(workspace, "shop.test").map
    theirs = (replace(ours.routes[0], description="Theirs."), replace(ours.routes[0], id="r_new", name="extra"))
    save_site(workspace, replace(ours, routes=theirs), "pulled")
    routes = trodden.json("routes", "shop.test")
    assert len(routes) == 3
    assert "Theirs." not in [route["description"] for route in routes]
    assert find_route(workspace, ours.routes[0].id).site.source == "learned"
    assert "pulled, untrusted" in trodden("sites").stdout
    assert "pulled" in trodden("edit", "r_new", "--name", "mine", exits=2).stderr
