import base64
import gzip
import io
import json
import zipfile
import zlib
from collections import Counter
from email import message_from_bytes

import brotli
import msgspec
import pytest
import zstandard
from hypothesis import given, settings
from hypothesis import strategies as st
from mitmproxy.io import FlowWriter
from mitmproxy.test import tflow

from trodden.capture.readers import exchange_from_har_entry, json_cursor, limits, read_capture
from trodden.engine.http import header
from trodden.indexer.costs import page_cost
from trodden.model.errors import BadInput, TooLarge
from trodden.model.exchange import MAX_BODY_BYTES, Exchange
from trodden.model.route import PageCost
from trodden.model.urls import origin_of

BODY = '{"name": "Café 🍰"}'
HASH_NAME = "ab" * 20 + ".json"


def fields(**named):
    return [{"name": name.replace("_", "-"), "value": value} for name, value in named.items()]


def entry(url="https://api.test/cakes", request=(), response=(), content=(), **extra):
    content = {"mimeType": "application/json", "text": BODY, **dict(content)}
    return {
        "startedDateTime": "2025-01-02T03:04:05.000Z",
        "request": {"method": "GET", "url": url, **dict(request)},
        "response": {"status": 200, "content": content, **dict(response)},
        **extra,
    }


def har(*entries, pages=()):
    return json.dumps({"log": {"pages": list(pages), "entries": entries}}, indent=1, ensure_ascii=False)


def zipped(files):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as writer:
        for name, data in files.items():
            writer.writestr(name, data)
    return archive.getvalue()


def dumped(*flows):
    dump = io.BytesIO()
    for flow in flows:
        FlowWriter(dump).add(flow)
    return dump.getvalue()


class Pipe(io.BytesIO):
    def seekable(self):
        return False

    def seek(self, *_):
        raise io.UnsupportedOperation


def read(data, source=io.BytesIO, **options):
    left_out = Counter()
    stream = source(data.encode() if isinstance(data, str) else data)
    return list(read_capture(stream, left_out, **options)), left_out


SAVED_AS = {
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "PowerShell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 without a mark": lambda text: text.encode("utf-16-be"),
    "blank lines": lambda text: f"\n\n{text}\n\n".encode(),
    "sorted keys": lambda text: json.dumps(json.loads(text), sort_keys=True).encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
    "zip": lambda text: zipped({"visit.har": text, "__MACOSX/._visit.har": b"\0\5"}),
}


@pytest.mark.parametrize("source", [io.BytesIO, Pipe])
@pytest.mark.parametrize("form", SAVED_AS)
def test_a_file_reads_the_same_however_it_was_saved(form, source):
    clean = har(entry(), entry("https://api.test/pies"))
    exchanges, left_out = read(SAVED_AS[form](clean), source)
    assert (exchanges, left_out) == read(clean)
    assert [exchange.response_body.decode() for exchange in exchanges] == [BODY, BODY]


def test_files_joined_by_cat_are_all_read():
    exchanges, _ = read(har(entry()) + har(entry("https://api.test/pies")))
    assert [exchange.url for exchange in exchanges] == ["https://api.test/cakes", "https://api.test/pies"]


@pytest.mark.parametrize("chunk", [1, 2, 3, 7])
def test_a_value_may_straddle_two_reads(chunk, monkeypatch):
    document = json.dumps({"log": {"_took": -12.5e-7, "_ok": False, "entries": [entry(time=1.5), entry()]}})
    whole = read(document)
    monkeypatch.setattr(json_cursor, "_CHUNK", chunk)
    assert read(document) == whole


@pytest.mark.parametrize(
    ("written", "kept"), [(rb"\ud83d", "?"), (rb"\udc00", "?"), (b"\xff", "\ufffd"), (b"\t", "\t")]
)
def test_a_broken_character_costs_only_itself(written, kept):
    [exchange], left_out = read(har(entry(content={"text": "a@b"})).encode().replace(b"@", written))
    assert (exchange.response_body.decode(), left_out) == (f"a{kept}b", {})


def test_unusable_entries_are_counted_by_reason():
    tunnel = entry("api.test:443", request={"method": "CONNECT"})
    damaged = entry(content={"_isBinary": True, "text": "[1]"})
    exchanges, left_out = read(har(None, {}, tunnel, entry("data:,x"), entry("http://a:b/"), damaged, entry()))
    assert [exchange.url for exchange in exchanges] == ["https://api.test/cakes"]
    assert left_out == {"no request": 2, "proxy tunnel": 1, "no web address": 2, "damaged body": 1}


def test_a_file_cut_anywhere_gives_its_complete_entries():
    document = json.dumps({"log": {"entries": [entry(time=-1.5, _cached=None), entry(time=2e-9, _slow=True)]}})
    first_end, second_end = document.index("null}") + 5, document.index("true}") + 5
    for length in range(1, first_end):
        with pytest.raises(BadInput, match="cut off"):
            read(document[:length])
    for length in range(first_end, len(document)):
        exchanges, left_out = read(document[:length])
        assert len(exchanges) == (2 if length >= second_end else 1)
        assert left_out == {"cut off where the file ends too early": 1}


def test_a_gzip_that_is_cut_off_gives_its_complete_entries():
    packed = gzip.compress(har(*(entry(f"https://api.test/{number**9}") for number in range(900))).encode())
    exchanges, left_out = read(packed[: len(packed) // 2])
    assert 300 < len(exchanges) < 900
    assert left_out == {"cut off where the file ends too early": 1}


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"<html>canary</html>", "neither HAR"),
        (b'{"canary": []}', "not HAR"),
        (b'{"log": {"entries": [\n{},\n{"token": canary-and-some-more}\n]}}', "not valid JSON at line 3"),
        (b'{"log": {"entries": [' + b"[" * 200_000, "nests"),
        (zipped({"canary.txt": "x"}), "no .har file"),
        (zipped({"canary.har": har(entry())})[:-30], "damaged"),
        (b"\x1f\x8bcanary canary canary", "damaged"),
        (b"999999999999:canary", "One entry"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_the_cause_and_repeats_nothing(data, cause):
    with pytest.raises(BadInput, match=cause) as refusal:
        read(data)
    assert "canary" not in str(refusal.value)


@pytest.mark.parametrize("pack", [gzip.compress, lambda data: zipped({"visit.har": data})])
def test_a_bomb_is_refused(pack):
    with pytest.raises(TooLarge, match="times its size"):
        read(pack(b'{"log": "' + b"a" * 24 * 2**20))


@pytest.mark.parametrize("source", [io.BytesIO, Pipe])
@pytest.mark.parametrize("limit", ["MAX_FILE_BYTES", "MAX_ENTRY_BYTES"])
def test_sizes_past_a_limit_are_refused(limit, source, monkeypatch):
    monkeypatch.setattr(limits, limit, 2**20)
    with pytest.raises(TooLarge, match="more than 1 MB"):
        read(har(entry(content={"text": "a" * 5 * 2**20})), source)


def test_the_first_entry_comes_before_the_file_is_read():
    stream = Pipe(har(*[entry(content={"text": "a" * 100_000})] * 100).encode())
    next(read_capture(stream, Counter()))
    assert stream.tell() < 2 * 2**20


@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize(
    ("encoding", "pack"), [("gzip", gzip.compress), ("br", brotli.compress), ("zstd", zstandard.compress)]
)
def test_a_base64_body_is_unpacked_if_it_still_needs_to_be(encoding, pack, packed):
    raw = pack(BODY.encode()) if packed else BODY.encode()
    content = {"encoding": "base64", "text": base64.encodebytes(raw).decode()}
    exchange = exchange_from_har_entry(entry(response={"headers": fields(Content_Encoding=encoding)}, content=content))
    assert exchange.response_body.decode() == BODY
    assert exchange.response_headers == (("content-type", "application/json"),)


def test_a_body_in_hex_chunks_is_joined():
    digits = gzip.compress(BODY.encode()).hex()
    content = {"_isBinary": True, "text": json.dumps([digits[:20], digits[20:]])}
    exchange = exchange_from_har_entry(entry(response={"headers": fields(content_encoding="gzip")}, content=content))
    assert exchange.response_body.decode() == BODY


def test_a_body_that_unpacks_past_the_limit_is_cut():
    content = {"encoding": "base64", "text": base64.b64encode(zstandard.compress(b"a" * 2 * MAX_BODY_BYTES)).decode()}
    exchange = exchange_from_har_entry(entry(response={"headers": fields(content_encoding="zstd")}, content=content))
    assert (len(exchange.response_body), exchange.truncated) == (MAX_BODY_BYTES, True)


def test_text_in_another_charset_becomes_utf8():
    content = {"mimeType": "text/html; charset=ISO-8859-1", "encoding": "base64", "text": "Q2Fm6Q"}
    assert exchange_from_har_entry(entry(content=content)).response_body.decode() == "Café"


def test_attached_bodies_come_from_the_zip_or_the_folder(tmp_path):
    document = har(*(entry(content={"text": None, "_file": name}) for name in (HASH_NAME, "notes.txt")))
    (tmp_path / HASH_NAME).write_text(BODY)
    (tmp_path / "notes.txt").write_text("the user's own")
    for exchanges, _ in (read(zipped({"har.har": document, HASH_NAME: BODY})), read(document, folder=tmp_path)):
        assert [(found.response_body.decode(), found.truncated) for found in exchanges] == [(BODY, False), ("", True)]


def test_headers_take_the_promised_form():
    sent = [{"name": ":path", "value": "/"}, *fields(Cookie="a=1", cookie="b=2", X_Count=3)]
    received = fields(Set_Cookie="a=1\nb=2; Expires=Wed, 21 Oct 2037 07:28:00 GMT, c=3", Vary=["a", "b"])
    recorded = entry(
        "https://api.test/#top", {"method": "get", "headers": sent}, {"headers": received, "status": "201"}
    )
    exchange = exchange_from_har_entry(recorded)
    assert (exchange.method, exchange.url, exchange.status) == ("GET", "https://api.test/", 201)
    assert exchange.request_headers == (("x-count", "3"), ("cookie", "a=1; b=2"))
    assert [value for _, value in exchange.response_headers] == [
        *("a=1", "b=2; Expires=Wed, 21 Oct 2037 07:28:00 GMT", "c=3", "a", "b", "application/json")
    ]


def test_cookie_lists_stand_in_for_missing_headers():
    cookie = {"name": "sid", "value": "7", "path": "/", "expires": "2037-10-21T07:28:00Z", "httpOnly": True}
    exchange = exchange_from_har_entry(entry(request={"cookies": cookie}, response={"cookies": [cookie]}))
    assert header(exchange.request_headers, "cookie") == "sid=7"
    assert header(exchange.response_headers, "set-cookie") == (
        "sid=7; Path=/; Expires=Wed, 21 Oct 2037 07:28:00 GMT; HttpOnly"
    )


def test_a_form_is_rebuilt_from_its_fields():
    exchange = exchange_from_har_entry(entry(request={"postData": {"params": fields(q="a&b c", page=2)}}))
    assert exchange.request_body == b"q=a%26b+c&page=2"
    assert header(exchange.request_headers, "content-type") == "application/x-www-form-urlencoded"


def test_a_multipart_form_is_rebuilt_from_its_fields():
    params = [*fields(title="Tart"), {"name": "photo", "fileName": "tart.png", "contentType": "image/png"}]
    exchange = exchange_from_har_entry(
        entry(request={"postData": {"mimeType": "multipart/form-data", "params": params}})
    )
    content_type = header(exchange.request_headers, "content-type")
    title, photo = message_from_bytes(
        f"Content-Type: {content_type}\n\n".encode() + exchange.request_body
    ).get_payload()
    assert (title.get_param("name", header="content-disposition"), title.get_payload()) == ("title", "Tart")
    assert (photo.get_filename(), photo.get_content_type()) == ("tart.png", "image/png")


@pytest.mark.parametrize(
    ("main", "framed"),
    [
        (
            {"request": {"headers": fields(Sec_Fetch_Dest="document")}},
            {"request": {"headers": fields(Sec_Fetch_Dest="iframe")}},
        ),
        ({"_resourceType": "document", "_frameref": "top"}, {"_resourceType": "document", "_frameref": "inner"}),
        (
            {"request": {"headers": fields(Accept="text/html")}},
            {"request": {"headers": fields(Accept="text/html", Referer="https://shop.test/")}},
        ),
    ],
)
def test_a_call_belongs_to_the_top_document_of_its_tab(main, framed):
    exchanges, _ = read(
        har(
            entry("https://shop.test/", pageref="1", **main),
            entry("https://ads.test/", pageref="1", **framed),
            entry("https://blog.test/", pageref="2", **main),
            entry(pageref="1"),
            entry("https://shop.test/cart", pageref="1", **main),
            entry(pageref="1"),
        )
    )
    shop, blog, cart = "https://shop.test/", "https://blog.test/", "https://shop.test/cart"
    assert [exchange.page_url for exchange in exchanges] == [shop, shop, blog, shop, cart, cart]


def test_without_a_document_the_title_or_the_referrer_names_the_page():
    referred = entry(pageref="gone", request={"headers": fields(Referer="https://blog.test/")})
    exchanges, _ = read(har(entry(pageref="1"), referred, entry(), pages=[{"id": "1", "title": "https://shop.test/"}]))
    assert [exchange.page_url for exchange in exchanges] == ["https://shop.test/", "https://blog.test/", ""]


def test_a_flow_dump_loses_only_what_is_unusable():
    packed = tflow.tflow(resp=True)
    packed.response.text = BODY
    packed.response.headers["content-type"] = "application/json"
    packed.response.encode("br")
    dump = dumped(packed, tflow.ttcpflow()) + b"5:1:a,?}" + dumped(tflow.twebsocketflow(), tflow.tflow())
    (answered, socket), left_out = read(gzip.compress(dump[:-9]), Pipe)
    assert (answered.url, answered.response_body.decode()) == ("http://address:22/path", BODY)
    assert socket.resource_type == "websocket"
    assert left_out == {
        "not HTTP": 1,
        "flow that is damaged or from a newer mitmproxy": 1,
        "cut off where the file ends too early": 1,
    }


def full_entry():
    cookies = [{"name": "sid", "value": "7", "expires": "2037-10-21T07:28:00Z"}]
    posted = {"mimeType": "multipart/form-data", "params": [{"name": "a", "fileName": "b", "contentType": "c/d"}]}
    request = {"headers": fields(Referer="https://shop.test/"), "cookies": cookies, "postData": posted}
    response = {"headers": fields(Content_Encoding="br", Content_Type="text/html"), "bodySize": 3}
    return json.loads(json.dumps(entry("https://api.test/", request, response, {"encoding": "base64"}, time=1)))


def slots(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from slots(value[key])


def assert_sound(exchanges):
    for exchange in exchanges:
        assert origin_of(exchange.url)
        assert exchange.method.isupper()
        assert msgspec.msgpack.decode(msgspec.msgpack.encode(exchange), type=Exchange) == exchange


odd_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(codec=None), max_size=8),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["name", "value"]), inner),
    max_leaves=3,
) | st.sampled_from(["\ud800", "http://[", "9999-12-31T23:59:59-23:00", "text/x; charset=\0", "text/x; charset=idna"])


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(st.lists(st.tuples(st.integers(0, 99), odd_values), min_size=1, max_size=4))
def test_a_changed_entry_never_costs_another(changes):
    changed = full_entry()
    for position, value in changes:
        places = list(slots(changed))
        holder, key = places[position % len(places)]
        holder[key] = value
    exchanges, left_out = read(json.dumps({"log": {"entries": [changed, entry()]}}))
    assert len(exchanges) + left_out.total() == 2
    assert exchanges[-1] == exchange_from_har_entry(entry())
    assert_sound(exchanges)


SAMPLES = [
    har(full_entry(), entry()).encode(),
    gzip.compress(har(entry()).encode(), mtime=0),
    zipped({zipfile.ZipInfo("visit.har"): har(entry())}),
    dumped(tflow.tflow(resp=True)),
]


@settings(derandomize=True, database=None, deadline=None, max_examples=500)
@given(st.sampled_from(SAMPLES), st.randoms(use_true_random=False))
def test_changed_bytes_are_read_or_refused(sample, random):
    data = bytearray(sample)
    for _ in range(random.randint(1, 3)):
        data[random.randrange(len(data))] = random.randrange(256)
    try:
        exchanges, _ = read(bytes(data))
    except BadInput as refusal:
        assert "api.test" not in str(refusal)
    else:
        assert_sound(exchanges)


@pytest.mark.parametrize("body", [zlib.compress(BODY.encode(), wbits=-15), zlib.compress(BODY.encode()), BODY.encode()])
def test_deflate_with_or_without_its_wrapper_or_unpacked_already(body):
    content = {"text": base64.b64encode(body).decode(), "encoding": "base64"}
    recorded = entry(response={"headers": fields(content_encoding="deflate")}, content=content)
    assert exchange_from_har_entry(recorded).response_body == BODY.encode()


def test_a_page_costs_all_that_came_before_its_recorded_load_event():
    def cost(**timings):
        page = {"id": "p", "startedDateTime": "2025-01-02T03:04:05.000Z", "pageTimings": timings}
        entries = [entry(pageref="p", time=100, startedDateTime=f"2025-01-02T03:04:0{at}.000Z") for at in (5, 7, 9)]
        return page_cost(read_capture(io.BytesIO(har(*entries, pages=[page]).encode()), Counter()))

    assert (cost(onLoad=2500), cost(onLoad=-1)) == (PageCost(2500, 2, 0), PageCost(100, 1, 0))
