import json
from functools import reduce
from urllib.parse import quote

import pytest
from msgspec.structs import replace

from tests.support.learning import SITE, by_signature, call, evidence_of, learned, page, signatures
from trodden.indexer.evidence import join
from trodden.indexer.extract import extract
from trodden.indexer.merge import merge
from trodden.indexer.scripts import read_script
from trodden.model.route import Selector, Slot
from trodden.model.site import Edits

BOATS = [{"id": 71, "berth": "A4", "length": 12}, {"id": 72, "berth": "B1", "length": 9}]
TIDES = [{"high": "06:10", "low": "12:25", "metres": 3}]
XML = {"content-type": "text/xml"}


def inputs(route):
    return {param.name for param in route.params}


def soap(action, fields, answer="<done>true</done>"):
    envelope = '<s:Envelope xmlns:s="http://schemas.xmlsoap.org/soap/envelope/"><s:Body>{}</s:Body></s:Envelope>'
    sent = call(
        "POST /Port.asmx",
        envelope.format(f"<{action}Response>{answer}</{action}Response>"),
        body=envelope.format(f'<{action} xmlns="urn:port">{fields}</{action}>'),
        media_type="text/xml",
    )
    return replace(sent, request_headers=(*XML.items(), ("soapaction", f'"urn:port/{action}"')))


def test_a_selector_is_a_constant_of_its_route_and_no_input():
    [route] = learned([call("GET /?_task=boats&_action=list&berth=A4", BOATS)]).routes
    assert route.operation == "list.boats"
    assert route.selectors == (Selector(Slot("query", "_action"), "list"), Selector(Slot("query", "_task"), "boats"))
    assert inputs(route) == {"berth"}
    assert route.examples == ({"query": {"berth": "A4"}},)


@pytest.mark.parametrize(
    "send",
    [
        lambda value, answer: call(f"GET /hafen?was={value}", answer),
        lambda value, answer: call("POST /hafen", answer, body=f"was={value}"),
        lambda value, answer: call("POST /hafen", {"code": 0, "daten": answer}, body={"was": value}),
        lambda value, answer: call("POST /hafen", answer, body={}, headers={"x-ziel": value}),
    ],
    ids=["query", "form", "json in an envelope", "header"],
)
def test_a_field_of_any_name_selects_if_its_values_are_answered_differently(send):
    first, second = [send("boote", BOATS)], [send("gezeiten", TIDES)]
    for captures in ([first + second], [first, second], [second, first]):
        assert {route.operation for route in learned(*captures).routes} == {"boote", "gezeiten"}


def test_acknowledged_posts_with_other_inputs_are_other_actions():
    bodies = ("que=borrar&barco=71", "que=crear&nombre=Gaviota&eslora=12")
    assert signatures(*(call("POST /puerto", {"ok": True}, body=body) for body in bodies)) == {
        "POST /puerto#borrar",
        "POST /puerto#crear",
    }


@pytest.mark.parametrize(
    "visit",
    [
        [("zustand=offen", BOATS), ("zustand=geschlossen", BOATS), ("zustand=neu", [])],
        [("action=login", [{"action": "login", "at": "06:10"}])],
        [("action=login", TIDES), ("action=delete", TIDES)],
        [("suche=moewe", BOATS), ("suche=nichts", {"error": "nothing found"})],
    ],
    ids=["same rows", "a column", "customary name with the same rows", "a search that failed"],
)
def test_a_filter_is_no_selector(visit):
    assert signatures(*(call(f"GET /api/log?{query}", answer) for query, answer in visit)) == {"GET /api/log"}


def test_a_filter_beside_a_selector_stays_an_input():
    visit = [("was=boote&art=segel", BOATS), ("was=boote&art=motor", BOATS), ("was=gezeiten&art=alle", TIDES)]
    routes = by_signature(learned([call(f"GET /hafen.php?{query}", answer) for query, answer in visit]))
    assert set(routes) == {"GET /hafen.php#boote", "GET /hafen.php#gezeiten"}
    assert inputs(routes["GET /hafen.php#boote"]) == {"art"}


def test_a_selector_of_one_program_selects_in_the_sites_others():
    visit = [call("GET /a.php?was=boote", BOATS), call("GET /a.php?was=gezeiten", TIDES)]
    assert "GET /b.php#leeren" in signatures(*visit, call("GET /b.php?was=leeren", {"ok": True}))


def test_a_route_that_is_split_stays_with_its_inputs():
    first = evidence_of([call("POST /hafen/search", BOATS, body="was=boote&q=a")])
    second = evidence_of([call("POST /hafen/search", {"ok": True}, body="was=leeren&id=71")])
    [old] = merge(SITE, first, Edits(), ()).routes
    merged = merge(SITE, reduce(join, (first, second)), Edits(), [old])
    routes = {route.id: route for route in merged.routes}
    assert merged.refusal is None
    assert routes[routes[old.id].folded_into].operation == "boote"
    assert inputs(routes[old.id]) == {"was", "q"}


def test_forms_that_were_never_sent_are_told_apart_by_method_field_and_query():
    form = '<form method="post" action="{}"><input type="hidden" name="{}" value="{}"><input name="note"></form>'
    forms = [
        ("/boats/7", "_method", "patch"),
        ("/boats/7", "_method", "delete"),
        ("/admin?do=invite", "team", "1"),
    ]
    routes = by_signature(learned([page("/", "".join(form.format(*each) for each in forms))]))
    assert set(routes) == {"GET /", "POST /boats/{}#patch", "POST /boats/{}#delete", "POST /admin#invite"}
    assert routes["POST /admin#invite"].selectors == (Selector(Slot("query", "do"), "invite"),)


def test_a_password_in_xml_is_sealed():
    visit = [soap("SignIn", '<user>ann</user><Password Type="text">Tiller-Rope-4410</Password>')]
    visit += [soap("GetBoat", "<boatId>71</boatId>", "<berth>A4</berth>")]
    routes = by_signature(learned(visit))
    assert {each.kind for each in routes["POST /Port.asmx#SignIn"].credentials} == {"username", "password"}
    assert inputs(routes["POST /Port.asmx#GetBoat"]) == {"boatId"}
    assert set(routes["POST /Port.asmx#GetBoat"].success.schema.properties) == {"berth"}
    assert "Tiller-Rope" not in repr(routes)


@pytest.mark.parametrize(
    "body",
    [
        "<a><password>Tiller-Rope-4410</password>",
        '<a><field name="password">Tiller-Rope-4410</field></a>',
        "<methodCall><methodName>login</methodName><params><param>Tiller-Rope-4410</param></params></methodCall>",
    ],
)
def test_xml_whose_secret_is_in_no_named_field_is_not_kept(body):
    assert "Tiller-Rope" not in repr(learned([call("POST /door", {"ok": True}, body=body)]).routes)


def test_xml_roots_select_only_where_there_are_several():
    bodies = ("<moor><boat>71</boat></moor>", "<unmoor><boat>71</boat></unmoor>")
    moor, unmoor = (call("POST /xml", {"ok": True}, body=body) for body in bodies)
    assert signatures(moor) == {"POST /xml"}
    assert signatures(moor, unmoor) == {"POST /xml#moor", "POST /xml#unmoor"}


def test_each_member_of_a_trpc_batch_has_its_own_path_inputs_and_status():
    sent = quote(json.dumps({"0": {"json": None}, "1": {"json": {"id": 71}}}))
    refused = {"error": {"json": {"code": -32001, "data": {"httpStatus": 401}}}}
    answer = [refused, {"result": {"data": {"json": BOATS[0]}}}]
    routes = by_signature(learned([call(f"GET /trpc/user.me,boat.byId?batch=1&input={sent}", answer, status=207)]))
    assert set(routes["GET /trpc/user.me"].answers) == {401}
    assert inputs(routes["GET /trpc/boat.byId"]) == {"id"}
    assert "berth" in routes["GET /trpc/boat.byId"].answers[200].schema.properties


def test_a_json_rpc_batch_is_paired_by_id():
    sent = [{"jsonrpc": "2.0", "id": id_, "method": name} for id_, name in ((1, "boats"), (2, "tides"))]
    answer = [{"id": 2, "result": TIDES}, {"id": 1, "result": BOATS}]
    route = by_signature(learned([call("POST /rpc", answer, body=sent)]))["POST /rpc#boats"]
    assert "berth" in route.success.schema.properties["result"].items.properties


def test_a_persisted_query_and_its_retry_are_one_route():
    extensions = {"persistedQuery": {"version": 1, "sha256Hash": "ab12" * 16}}
    unknown = {"errors": [{"message": "PersistedQueryNotFound"}]}
    retry = {"operationName": "Boats", "query": "query Boats { boats { id } }", "extensions": extensions}
    [route] = learned(
        [
            call(f"GET /graphql?operationName=Boats&extensions={quote(json.dumps(extensions))}", unknown),
            call("POST /graphql", {"data": {"boats": BOATS}}, body=retry),
        ]
    ).routes
    assert (route.signature, route.document) == ("GET /graphql#Boats", retry["query"])
    assert set(route.success.schema.properties) == {"data"}


def test_document_ids_and_server_actions_name_their_operations():
    visit = [call("POST /graphql", {"data": {}}, body={"documentId": id_, "variables": {}}) for id_ in ("a1", "b2")]
    visit += [call("POST /cart", "", body=["x"], headers={"next-action": id_}) for id_ in ("7f01", "7f02")]
    visit += [call("POST /print", {"ok": True}, body={"documentId": 12})]
    assert signatures(*visit) == {
        "POST /graphql#a1",
        "POST /graphql#b2",
        "POST /cart#7f01",
        "POST /cart#7f02",
        "POST /print",
    }


def test_a_304_with_its_cached_body_is_a_200():
    rows = "".join(f'<tr><td>Boat {n}</td><td><a href="/boats/{n}">open</a></td></tr>' for n in range(6))
    visit = [call("GET /api/boats", BOATS, status=304), page("/boats", f"<table>{rows}</table>", status=304)]
    assert [set(route.answers) for route in learned(visit).routes] == [{200}, {200}]


def test_headers_that_the_pages_code_set_are_inputs_and_the_browsers_are_not():
    own = {"content-profile": "north", "if-match": '"v7"', "range": "0-9"}
    browsers = {"if-none-match": '"v6"', "if-modified-since": "Mon, 03 Mar 2025 09:00:00 GMT", "range": "bytes=0-"}
    routes = by_signature(learned([call("PUT /a", {}, body={}, headers=own), call("GET /b", BOATS, headers=browsers)]))
    assert (inputs(routes["PUT /a"]), inputs(routes["GET /b"])) == (set(own), set())


@pytest.mark.parametrize("sends_referer", [True, False])
def test_a_header_that_repeats_the_pages_address_is_no_input(sends_referer):
    address = f"https://{SITE}/boats/7"
    headers = {"x-current-url": address} | ({"referer": address} if sends_referer else {})
    [route] = learned([call("POST /star", {"ok": True}, headers=headers, page_url=address)]).routes
    assert inputs(route) == set()


@pytest.mark.parametrize(
    ("declared", "sent", "charset", "text"),
    [
        ("gb2312", "%B1%B1%BE%A9", "gbk", "北京"),
        ("iso-8859-1", "K%F6ln%80", "cp1252", "Köln€"),
        ("gbk", "K%C3%B6ln", "", "Köln"),
    ],
)
def test_a_form_is_read_in_its_pages_charset_unless_it_is_utf8(declared, sent, charset, text):
    visit = [page("/", f'<meta charset="{declared}">'), call("POST /find", BOATS, body=f"city={sent}")]
    route = by_signature(learned(visit))["POST /find"]
    assert (route.charset, route.examples[0]["body"]["city"]) == (charset, text)


def test_the_host_header_names_a_site_whose_urls_hold_an_address():
    at_address = {"headers": {"host": "www.harbour.test"}, "page_url": "https://192.0.2.7/"}
    home = call("GET https://192.0.2.7/", "<p>Hi</p>", media_type="text/html", **at_address)
    sites = extract([home, call("GET https://192.0.2.7/api/boats", BOATS, **at_address)], read_script).sites
    assert list(sites) == [SITE]
    assert {shape.origin for shape in sites[SITE].shapes.values()} == {"https://www.harbour.test"}


def screen(title, content):
    return f"<title>{title}</title><main><h1>{title}</h1>{content}</main>"


@pytest.mark.parametrize("name", ["do", "@action", "was"])
@pytest.mark.parametrize("path", ["/wiki.php", "/wiki/Tides"])
def test_a_pages_search_history_and_forms_are_routes_with_their_own_roles(path, name):
    def table(*headings):
        rows = "".join(f"<tr><td><a href=/read/{n}>Spring tide {n}</a><td>Ann<td>{n} May" for n in range(1, 5))
        return f"<table><tr><th>{'<th>'.join(headings)}</tr>{rows}</table>"

    def form(action, controls):
        return f'<form method=post action="{path}"><input type=hidden name="{name}" value={action}>{controls}</form>'

    site_map = learned(
        [
            page(f"{path}?{name}=search&q=tide", screen("Search", table("Page", "Author", "Changed"))),
            page(f"{path}?{name}=history", screen("History", table("Version", "Author", "Date"))),
            page(f"{path}?{name}=edit", screen("Edit", form("save", "<textarea name=text>Low</textarea>"))),
            call(f"POST {path}", body=f"{name}=save&text=High", status=303, answers_with={"location": path}),
            call(f"GET {path}?{name}=delete", status=303, answers_with={"location": path}),
        ]
    )
    roles = {route.operation: route.role for route in site_map.live_routes}
    assert roles == {"search": "read", "history": "read", "edit": "read", "save": "write", "delete": "write"}


@pytest.mark.parametrize("dialog", ["<dialog>", "<div role=dialog>", '<div class="small modal">', "<div hidden>"])
def test_a_dialogs_form_that_names_no_action_is_not_taken_to_post_to_its_page(dialog):
    forms = f"<form method=post action=/moor><input name=berth></form>{dialog}<form method=post><input name=why></form>"
    found = signatures(page("/boats", screen("Boats", forms)))
    assert {each for each in found if each.startswith("POST")} == {"POST /moor"}
