"""Routes that were learned from a protocol's traffic are sent as that protocol wants them."""

import hashlib
import json
from urllib.parse import parse_qsl, quote
from xml.etree import ElementTree

import pytest
from msgspec.structs import replace

from tests.support.learning import call, page
from tests.support.scripted_site import Reply
from trodden.capture.messages import plain_body
from trodden.engine.flight import flight_answer
from trodden.model.errors import BadInput

BOATS = [{"id": 7101, "berth": "A4", "length": 12}, {"id": 7102, "berth": "B1", "length": 9}]
TIDES = [{"high": "06:10", "low": "12:25", "metres": 3}]
ENVELOPE = '<s:Envelope xmlns:s="http://schemas.xmlsoap.org/soap/envelope/"><s:Body>{}</s:Body></s:Envelope>'
XML = {"content-type": "text/xml; charset=utf-8"}


def form_of(request, charset="utf-8"):
    return dict(parse_qsl(request.body.decode(), encoding=charset))


def test_a_selector_is_always_sent_and_cannot_be_changed(site):
    routes = site.learn(
        call("GET /api.php?action=list_boats", {"boats": BOATS}),
        call("POST /ajax.php", {"removed": True}, body="action=remove_boat&boat=7101"),
    )
    site.replies = {"/api.php": {"boats": BOATS}, "/ajax.php": {"removed": True}}
    assert site.run(routes["GET /api.php#list_boats"]).data == {"boats": BOATS}
    assert site.run(routes["POST /ajax.php#remove_boat"], {"boat": 7102}, approve=True).status == "succeeded"
    for name in ("query.action", "body.action"):
        with pytest.raises(BadInput, match="selects the route's action"):
            site.run(routes["GET /api.php#list_boats"], {name: "remove_boat"})
    listing, removal = site.requests
    assert (listing.query, form_of(removal)) == ({"action": "list_boats"}, {"action": "remove_boat", "boat": "7102"})


def soap(action, fields, answer):
    sent = call(
        "POST /Port.asmx",
        ENVELOPE.format(f"<{action}Response>{answer}</{action}Response>"),
        body=ENVELOPE.format(f'<{action} xmlns="urn:port">{fields}</{action}>'),
        media_type="text/xml",
    )
    return replace(sent, request_headers=(*XML.items(), ("soapaction", f'"urn:port/{action}"')))


def soap_reply(content, status=200):
    return Reply(ENVELOPE.format(content).encode(), status, XML)


def boats_in_xml(*ids):
    return "".join(f"<boat><id>{id_}</id><berth>A4</berth></boat>" for id_ in ids)


@pytest.fixture
def port(site):
    return site.learn(
        soap("FindBoats", "<pier>north</pier>", boats_in_xml(7101, 7102)),
        soap("FindBoats", "<pier>south</pier>", boats_in_xml(7103)),
        soap("Unmoor", "<boatId>7101</boatId><note>gone</note>", "<done>true</done>"),
    )


@pytest.mark.parametrize("ids", [(), ("1",), ("1", "2")])
def test_soap_is_written_in_its_namespaces_and_a_list_is_a_list_however_short(site, port, ids):
    site.replies["/Port.asmx"] = soap_reply(f"<FindBoatsResponse>{boats_in_xml(*ids)}</FindBoatsResponse>")
    result = site.run(port["POST /Port.asmx#FindBoats"], {"pier": "<east> & Öl"}, approve=True)
    assert (result.status, result.data) == ("succeeded", {"boat": [{"id": id_, "berth": "A4"} for id_ in ids]})
    [request] = site.requests
    assert (request.headers["soapaction"], request.headers["content-type"]) == (
        '"urn:port/FindBoats"',
        XML["content-type"],
    )
    assert ElementTree.fromstring(request.body).findtext("*/{urn:port}FindBoats/{urn:port}pier") == "<east> & Öl"


@pytest.mark.parametrize(("blamed", "status"), [("s:Client", "failed"), ("s:Server", "outcome_unknown")])
def test_a_soap_fault_is_the_message(site, port, blamed, status):
    fault = f"<s:Fault><faultcode>{blamed}</faultcode><faultstring>No such boat</faultstring></s:Fault>"
    site.replies["/Port.asmx"] = soap_reply(fault, 500)
    result = site.run(port["POST /Port.asmx#Unmoor"], {"boatId": 9, "note": "x"}, approve=True)
    assert (result.status, result.error.code) == (status, "rpc_error")
    assert "No such boat" in result.error.message


def test_what_xml_cannot_hold_is_refused_before_sending(site, port):
    with pytest.raises(BadInput, match="XML"):
        site.run(port["POST /Port.asmx#Unmoor"], {"boatId": 9, "note": "\x01"}, approve=True)
    assert not site.requests


def trpc(data):
    return {"result": {"data": {"json": data}}}


def test_a_trpc_procedure_is_sent_alone_and_judged_by_its_own_status(site):
    sent = quote(json.dumps({"0": {"json": None}, "1": {"json": {"id": 7101}}}))
    dated = {"json": {"id": 7101, "on": "2025-03-01T00:00:00.000Z"}, "meta": {"values": {"on": ["Date"]}}}
    routes = site.learn(
        call(f"GET /trpc/boat.list,boat.byId?batch=1&input={sent}", [trpc(BOATS), trpc(BOATS[0])]),
        call("POST /trpc/boat.book?batch=1", [trpc({"ok": True})], body={"0": dated}),
    )
    refusal = {"error": {"json": {"message": "Boat is booked", "code": -32009, "data": {"httpStatus": 409}}}}
    site.replies = {
        "/trpc/boat.list": [trpc(BOATS)],
        "/trpc/boat.byId": [trpc(BOATS[1])],
        "/trpc/boat.book": Reply([refusal], 207),
    }
    assert site.run(routes["GET /trpc/boat.list"]).data == BOATS
    assert site.run(routes["GET /trpc/boat.byId"], {"id": 7102}).data == BOATS[1]
    assert site.requests[-1].query == {"batch": "1", "input": '{"0":{"json":{"id":7102}}}'}
    booked = site.run(routes["POST /trpc/boat.book"], dated["json"], approve=True)
    assert (booked.status, json.loads(site.sent("POST")[0].body)) == ("failed", {"0": dated})
    assert "Boat is booked" in booked.error.message


def test_a_json_rpc_method_that_was_recorded_in_a_batch_is_sent_alone(site):
    sent = [{"jsonrpc": "2.0", "id": id_, "method": name} for id_, name in ((8, "boats.list"), (9, "tides.list"))]
    routes = site.learn(call("POST /rpc", [{"id": 9, "result": TIDES}, {"id": 8, "result": BOATS}], body=sent))
    site.replies["/rpc"] = lambda request: {"id": json.loads(request.body)["id"], "result": TIDES}
    result = site.run(routes["POST /rpc#tides.list"], approve=True)
    assert (result.data["result"], result.verified) == (TIDES, True)
    assert json.loads(site.requests[0].body)["method"] == "tides.list"


def test_a_persisted_query_sends_its_text_only_when_the_server_has_forgotten_it(site):
    document = "query Boats { boats { id berth length } }"
    extensions = {"persistedQuery": {"version": 1, "sha256Hash": hashlib.sha256(document.encode()).hexdigest()}}
    unknown, data = {"errors": [{"message": "PersistedQueryNotFound"}]}, {"data": {"boats": BOATS}}
    retry = {"operationName": "Boats", "query": document, "extensions": extensions}
    route = site.learn(
        call(f"GET /graphql?operationName=Boats&extensions={quote(json.dumps(extensions))}", unknown),
        call("POST /graphql", data, body=retry),
    )["GET /graphql#Boats"]
    site.replies["/graphql"] = lambda _: data if site.sent("POST") else unknown
    assert [site.run(route).data for _ in range(2)] == [data, data]
    assert [each.method for each in site.requests] == ["GET", "POST", "GET"]
    assert "query" not in site.requests[0].query
    assert json.loads(site.requests[1].body) == retry | {"variables": {}}


def action_result(row):
    return f'0:{{"a":"$@1","f":"","b":"build"}}\n1:{row}\n'


def test_a_server_action_is_named_in_its_header_and_answers_with_its_result(site):
    def action(id_):
        answer = action_result('{"items":1}')
        return call("POST /cart", answer, body=["sku-1"], headers={"next-action": id_}, media_type="text/x-component")

    routes = site.learn(action("7f01"), action("7f02"))
    site.replies["/cart"] = Reply(action_result('{"items":2}').encode(), headers={"content-type": "text/x-component"})
    result = site.run(routes["POST /cart#7f01"], {"$body": ["sku-9"]}, approve=True)
    assert (result.status, result.data) == ("succeeded", {"items": 2})
    assert (site.requests[0].headers["next-action"], site.requests[0].body) == ("7f01", b'["sku-9"]')


@pytest.mark.parametrize(
    ("row", "result"),
    [
        ('{"at":"$D2025-03-01","price":"$$4","gone":"$undefined"}', {"at": "2025-03-01", "price": "$4", "gone": None}),
        ('{"note":"$2"}\n2:T3,abc', {"note": "abc"}),
        ('E{"digest":"91"}', {"error": {"digest": "91"}}),
        ('["$1"]', ["$1"]),
    ],
)
def test_flight_values_are_read_as_plain_data(row, result):
    assert flight_answer(action_result(row)) == result


def test_a_new_build_id_is_read_from_the_page(site):
    def home(build):
        state = json.dumps({"props": {"pageProps": {}}, "page": "/", "buildId": build})
        return f'<title>Boats</title><script id="__NEXT_DATA__" type="application/json">{state}</script>'

    def boat(slug):
        return {"pageProps": {"boat": {"slug": slug, "berth": "A4", "length": 12}}}

    old, new = "Qm7xLp2Rt9Vb4Kc8Wn3Zd", "Hs5jYe1Ua6Fg0Dk7Xo2Mi"
    visit = (
        call(f"GET /_next/data/{old}/boats/{slug}.json?slug={slug}", boat(slug)) for slug in ("sea-gull", "old-tern")
    )
    route = site.learn(page("/", home(old)), *visit)["GET /_next/data/{}/boats/{}.json"]
    site.replies = {"/": home(new), f"/_next/data/{new}/boats/red-kite.json": boat("red-kite")}
    assert site.run(route, {"slug": "red-kite"}).data == boat("red-kite")
    assert site.requests[-1].query == {"slug": "red-kite"}


def test_values_go_out_and_answers_are_read_in_the_sites_charset(site):
    shops = {"rows": [{"名字": "陶器店", "price": 120}]}
    visit = [call("POST /find", shops, body=f"city={quote(city, encoding='gbk')}") for city in ("北京", "西安")]
    route = site.learn(page("/", '<meta charset="gb2312">'), *visit)["POST /find"]
    in_gbk = json.dumps(shops, ensure_ascii=False).encode("gbk")
    site.replies["/find"] = Reply(in_gbk, headers={"content-type": "application/json; charset=GBK"})
    assert site.run(route, {"city": "上海"}, approve=True).data == shops
    assert form_of(site.requests[0], "gbk") == {"city": "上海"}


def test_a_recorded_page_is_read_in_the_charset_that_only_its_markup_names():
    html = '<meta charset="Shift_JIS"><p>港の船</p>'
    assert plain_body(html.encode("cp932"), "", "text/html").decode() == html


def test_guarded_json_keys_in_brackets_and_a_cached_answer_replay(site):
    routes = site.learn(
        call("GET /odata/Boats", ")]}',\n" + json.dumps({"value": BOATS}), status=304),
        call("GET /odata/Owners('ada')", {"login": "ada", "berth": "A4"}),
    )
    site.replies = {
        "/odata/Boats": b"for (;;);" + json.dumps({"value": BOATS}).encode(),
        "/odata/Owners('o''hara')": {"login": "o'hara", "berth": "B1"},
    }
    listed = site.run(routes["GET /odata/Boats"])
    assert (listed.data, listed.verified) == ({"value": BOATS}, True)
    assert site.run(routes["GET /odata/Owners('{}')"], {"login": "o'hara"}).data["berth"] == "B1"


def test_a_conditional_write_sends_the_objects_present_version(site):
    sent = {"if-match": '"v1"', "content-profile": "north"}
    route = site.learn(
        call("GET /api/boats/7101", BOATS[0], answers_with={"etag": '"v1"'}),
        call("PUT /api/boats/7101", BOATS[0], body={"berth": "A4", "length": 12}, headers=sent),
    )["PUT /api/boats/{}"]
    site.replies["/api/boats/7102"] = Reply(BOATS[1], headers={"etag": '"v8"'})
    assert site.run(route, {"boat_id": 7102, "berth": "C2"}, approve=True).status == "succeeded"
    [write] = site.sent("PUT")
    assert (write.headers["if-match"], write.headers["content-profile"]) == ('"v8"', "north")
    assert (json.loads(write.body), len(site.sent("GET"))) == ({"berth": "C2", "length": 9}, 1)


def test_a_list_is_paged_by_its_range_header(site):
    boats = [{"id": 7100 + n, "berth": f"A{n}"} for n in range(7)]

    def in_range(request):
        first, last = map(int, request.headers["range"].split("-"))
        return Reply(boats[first : last + 1], 206, {"content-range": f"{first}-{min(last, 6)}/7"})

    visit = (call("GET /boats", boats[n : n + 3], headers={"range": f"{n}-{n + 2}"}) for n in (0, 3))
    route = site.learn(*visit)["GET /boats"]
    site.replies["/boats"] = in_range
    result = site.run(route, all_pages=True)
    assert (result.data, result.complete) == (boats, True)


def test_a_token_is_taken_from_its_own_object_among_several_of_its_name(site):
    def home(token):
        return (
            '<title>Boats</title><input type=hidden name=nonce value="0a1b2c3d4e"><script>'
            f'var pulse = {{"nonce":"9f8e7d6c5b"}}; var apiSettings = {{"root":"/api","nonce":"{token}"}};</script>'
        )

    boats = [{"id": 7, "name": "Gull"}, {"id": 8, "name": "Tern"}]
    visit = page("/", home("5c1e9a7f3b")), call("GET /api/boats", boats, headers={"x-api-nonce": "5c1e9a7f3b"})
    route = site.learn(*visit)["GET /api/boats"]
    site.replies["/"] = home("d4f6a8c0e2")
    site.replies["/api/boats"] = lambda sent: boats if sent.headers["x-api-nonce"] == "d4f6a8c0e2" else Reply({}, 403)
    assert site.run(route).data == boats
