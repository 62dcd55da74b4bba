import graphql
import msgspec
import pytest

from tests.support.sharing import SITE, evidence, route, site_map
from trodden.model.edges import Binding, Edge, Graph, Paging, Source
from trodden.model.route import Credential, Param, Slot
from trodden.model.schema import INTEGER, STRING
from trodden.model.secrets import Secret
from trodden.sharing.manifest import manifest_of
from trodden.sharing.screening.shareable import shareable


def screen(*routes, data=(), scripts=(), secrets=(), **fields):
    sealed = [
        Secret(site=SITE, origin=f"https://{SITE}", kind=kind, name="n", value=value, seen_at=0)
        for kind, value in secrets
    ]
    return shareable(site_map(*routes, **fields), evidence(data, scripts), sealed)


def text_of(screened):
    return msgspec.json.encode(screened.site_map).decode().lower()


def only(screened):
    [shared] = screened.site_map.routes
    return shared


def test_nothing_that_was_recorded_is_copied():
    private = route(
        "POST /api/bookings",
        {"id": 1},
        params=[Param(place="body", name="passenger", schema=STRING, default="canary-default")],
        content_type="multipart/form-data; boundary=canary-boundary",
        envelope={"clientId": "canary-envelope"},
        examples=({"body": {"passenger": "canary-example"}},),
        page_urls=("https://ferries.example/canary-page",),
        page_words=("canary-word",),
        reasons=("It followed canary-reason.",),
        credentials=(Credential(Slot("header", "x-key"), "api_key", "vault://canary-pointer", "canary-1234 "),),
    )
    screened = screen(private, lazy_chunks=("https://ferries.example/canary.js",))
    assert [param.name for param in only(screened).params] == ["passenger"]
    assert "canary" not in text_of(screened)


def test_another_visit_leaves_the_digest_as_it_was():
    once, often = (screen(route("GET /api/ports", [{"id": 1}], seen=seen)) for seen in (1, 40))
    assert manifest_of(once.site_map).digest() == manifest_of(often.site_map).digest()


@pytest.mark.parametrize(
    ("answer", "value"),
    [
        ({"name": "x"}, "name"),
        ({"created_at": "x", "title": "y"}, "created_at"),
        ([{"id": 1, "vessel": "x"}], "vessel"),
        ({"vesselName": "x", "harbourCode": "y"}, "vesselName"),
        ({"total": 1, "sailings": []}, "sailings"),
        ([{"berth": 1, "vessel": "x"}], "berth"),
        ({"id": 1, "deck_plan": {}}, "Deck Plan"),
    ],
)
def test_an_honest_field_stays_though_it_was_also_a_value_and_there_are_no_scripts(answer, value):
    screened = screen(route("GET /api/ports", answer), data=[value])
    assert only(screened).answers == route("GET /api/ports", answer).answers
    assert screened.notices == ()


@pytest.mark.parametrize(
    "answer",
    [
        {"balances": {"ingrid": 3}},
        {"balances": {"ingrid": 3, "tobenna": 5}},
        {"owners": {"ingrid": {"id": 1}, "tobenna": {"id": 2}}},
        [{"day": "Mon", "ingrid": 3, "marisol": 5}],
        {"total": 3, "Ingrid": {"id": 1}},
        {"total": 3, "ingrid.halvorsen@example.org": {"id": 1}},
        {"by_name": {"marisol_quintero": 1}},
        {"by_name": {"Tobenna Okonkwo": 1}},
    ],
)
def test_keys_that_are_data_become_a_map(answer):
    screened = screen(route("GET /api/ports", answer), data=["ingrid", "marisol", "Marisol Quintero"])
    assert not any(name in text_of(screened) for name in ("ingrid", "tobenna", "marisol"))
    assert '"values"' in text_of(screened)
    assert screened.notices[0].change == "Keys that may be your data became a map."


def test_a_key_that_picked_out_an_object_is_data_wherever_it_stands():
    detail = route("GET /api/crew/{login}", {"id": 1}, examples=({"path": {"login": "ingrid"}},))
    screened = screen(detail, route("GET /api/rota", {"total": 3, "ingrid": {"id": 1}}))
    assert "ingrid" not in text_of(screened)


@pytest.mark.parametrize(
    ("path", "shared"),
    [
        ("/api/users/ingrid/settings", "/api/users/{name}/settings"),
        ("/api/avatars/ingrid.png", "/api/avatars/{name}"),
        ("/@ingrid/{ingrid_id}", "/{name}/{name2}"),
        ("/api/files/Marisol%20Quintero", "/api/files/{name}"),
        ("/api/users/marisol-quintero", "/api/users/{name}"),
        ("/api/files/Never%20Echoed.txt", "/api/files/{name}"),
        ("/api/users/tobenna@example.org", "/api/users/{name}"),
        ("/api/files/saltmarsh/merger", "/api/files/{name}/{name2}"),
        ("/api/users/james", "/api/users/{name}"),
    ],
)
def test_a_private_segment_becomes_a_parameter_and_leaves_no_trace(path, shared):
    private = route(f"GET {path}", [{"id": 1}])
    screened = screen(private, data=["ingrid", "Marisol Quintero", "saltmarsh/merger", "james"])
    assert only(screened).path == shared
    assert only(screened).id != private.id
    for word in ("ingrid", "marisol", "echoed", "tobenna", "saltmarsh", "jame"):
        assert word not in text_of(screened)
    assert screened.notices[0].route == private.id


@pytest.mark.parametrize(
    ("path", "value", "scripts"),
    [
        ("/api/channel", "ann", []),
        ("/api/settings", "settings", []),
        ("/api/timetable", "timetable", ["timetable"]),
        ("/v2/ferries", "ferries", []),
    ],
)
def test_an_honest_segment_stays(path, value, scripts):
    assert only(screen(route(f"GET {path}", [{"id": 1}]), data=[value], scripts=scripts)).path == path


def test_the_user_name_is_private_even_where_the_sites_menus_show_it():
    screened = screen(route("GET /ingrid/settings", {"id": 1}), scripts=["ingrid"], secrets=[("username", "ingrid")])
    assert only(screened).path == "/{name}/settings"


def test_a_key_that_the_scripts_hold_is_still_a_secret():
    key = "pk7Hq2Lm9Xw4Tz"
    screened = screen(route(f"GET /v1/key{key}/ports"), scripts=[f"key{key}"], secrets=[("api_key", key)])
    assert key.lower() not in text_of(screened)


@pytest.mark.parametrize(
    "secret", [("password", "password"), ("username", "admin"), ("cookie", "/admin/password"), ("cookie", SITE)]
)
def test_an_ordinary_word_in_the_vault_costs_nothing(secret):
    screened = screen(route("POST /admin/password", {"password": "x", "admin": True}), secrets=[secret])
    assert (only(screened).path, screened.notices) == ("/admin/password", ())


@pytest.mark.parametrize("said", ["Trips of Marisol Quintero.", "Send Hunter-2-Hunter first.", "Ask a@b.example."])
def test_a_hit_in_a_description_drops_it(said):
    screened = screen(
        route("GET /api/trips", description=said),
        data=["Marisol Quintero"],
        secrets=[("password", "Hunter-2-Hunter")],
        title=said,
    )
    assert (only(screened).description, screened.site_map.title) == (
        only(screen(route("GET /api/trips"))).description,
        "",
    )
    assert "description" in screened.notices[0].change


def test_a_route_on_the_users_own_host_is_withheld_with_its_edges():
    ports, own = route("GET /api/ports", [{"id": 1}]), route("GET /{id}", origin="https://ingrid.storage.example")
    graph = Graph(edges=(Edge(type="list_detail", producer=ports.id, consumer=own.id),))
    screened = screen(ports, own, data=["ingrid"], graph=graph)
    assert (only(screened).id, screened.site_map.graph) == (ports.id, Graph())
    assert "withheld" in screened.notices[0].change


def test_routes_that_generalise_to_one_are_shared_once():
    routes = [route(f"GET /api/users/{name}", {"id": 1}) for name in ("ingrid", "marisol", "{login}")]
    assert only(screen(*routes, data=["ingrid", "marisol"])).path == "/api/users/{login}"


def test_edges_follow_what_was_generalised():
    crew = route("GET /api/crew", {"by_name": {"ingrid": {"id": 1}}})
    shift = route("GET /api/users/ingrid/{ingrid_id}", {"id": 1})
    binding = Binding(Source("body", ("by_name", "ingrid", "id")), Slot("path", "ingrid_id"))
    graph = Graph(edges=(Edge(type="feeds", producer=crew.id, consumer=shift.id, bindings=(binding,)),))
    shared = screen(crew, shift, data=["ingrid"], graph=graph).site_map
    [edge] = shared.graph.edges
    assert edge.consumer == shared.routes[1].id
    assert edge.bindings == (Binding(Source("body", ("by_name", "{*}", "id")), Slot("path", "name2")),)


def test_folded_disabled_and_withdrawn_routes_are_left_out():
    hidden = [route("GET /a", folded_into="r_1"), route("GET /b", disabled=True), route("GET /c", withdrawn=True)]
    assert only(screen(route("GET /api/ports"), *hidden)).path == "/api/ports"


def test_the_protocols_constants_stay_for_clients_and_out_of_the_manifest():
    params = [
        Param(place="header", name="x-api-version", default="v2"),
        Param(place="header", name="x-tenant", default="thistledown"),
        Param(place="query", name="limit", schema=INTEGER, default=25),
        Param(place="query", name="deck", schema=INTEGER, default=7),
    ]
    ports = route("GET /api/ports", [{"id": 1}], params=params)
    paging = Paging(style="offset", slot=Slot("query", "offset"), size=Slot("query", "limit"))
    graph = Graph(edges=(Edge(type="pagination", producer=ports.id, consumer=ports.id, paging=paging),))
    screened = screen(ports, graph=graph)
    assert [param.default for param in only(screened).params] == ["v2", None, 25, None]
    assert b"default" not in manifest_of(screened.site_map).canonical()


def graphql_route(document):
    return route("POST /graphql#Trips", {"data": {}}, encoding="graphql", document=document)


def test_values_inside_a_graphql_document_become_variables():
    document = """
        # Asked by Ingrid
        query Trips($after: String = "ingrid-cursor", $open: Boolean = true) {
          user(login: "ingrid", id: 90417) { trips(first: 20, sort: "departure", in: [{port: "Saltmarsh"}]) { id } }
          other: user(login: "tobenna") { id }
        }"""
    shared = only(screen(graphql_route(document), scripts=["departure"]))
    for value in ("ingrid", "90417", "saltmarsh", "tobenna"):
        assert value not in shared.document.lower()
    assert 'first: 20, sort: "departure"' in shared.document
    declared = {each.variable.name.value for each in graphql.parse(shared.document).definitions[0].variable_definitions}
    assert {param.name for param in shared.params} == {"login", "id", "port", "login_"} == declared - {"after", "open"}


@pytest.mark.parametrize("document", ["query Trips { ingrid: user { id } }", 'query Trips { user(login: "ingrid"'])
def test_a_document_that_cannot_be_cleared_withholds_its_route(document):
    screened = screen(graphql_route(document), data=["ingrid"])
    assert screened.site_map.routes == ()
    assert "withheld" in screened.notices[0].change
