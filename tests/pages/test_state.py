import json
from decimal import Decimal

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from trodden.content.pages import jsonp_payload, read_page
from trodden.content.pages.literals import literal_value

URL = "https://shop.example/"
TEA = {"name": "Tea", "price": 4.5, "tags": ["hot", "loose"]}


def script(source, attributes=""):
    return f"<script {attributes}>{source}</script>"


def json_script(name, value):
    return script(json.dumps(value), f'id="{name}" type="application/json"')


def flight(*chunks):
    return "".join(script(f"self.__next_f.push({json.dumps([1, chunk])})") for chunk in chunks)


ROW = "5:" + json.dumps(["$", "div", None, {"style": {"top": 1}, "children": ["$", "$L6", None, {"item": TEA}]}]) + "\n"
NUXT = [["Reactive", 1], {"data": 2}, {"name": 3, "price": 4, "tags": 5}, "Tea", 4.5, [6, 7], "hot", "loose"]


@pytest.mark.parametrize(
    ("markup", "state"),
    [
        (script(json.dumps({"@graph": [TEA]}), 'type="application/ld+json"'), {"json_ld": [TEA]}),
        (json_script("__NEXT_DATA__", {"props": {"pageProps": TEA}, "buildId": "x"}), {"next": TEA}),
        (flight("1:I[7,[]]\n2:T3,é\n" + ROW[:30], ROW[30:]), {"next": {"item": TEA}}),
        (json_script("__NUXT_DATA__", NUXT), {"nuxt": {"data": TEA}}),
        (
            script("window.__NUXT__=(function(a){return {data:{name:a,price:4.5,tags:['hot','loose']}}}('Tea'));"),
            {"nuxt": {"data": TEA}},
        ),
        (json_script("item-data-42", TEA), {"item_data": TEA}),
        (f"<div data-page='{json.dumps(TEA)}'></div>", {"props": TEA}),
        (script(f"window.__STATE__ = {json.dumps(TEA)}; a?.b()"), {"state": TEA}),
        (script(f"window.store = JSON.parse({json.dumps(json.dumps(TEA))})"), {"store": TEA}),
        (
            script("var pageData = {name: 'Tea', /* } */ price: 4.5, tags: ['hot', 'loose',], at: now()}"),
            {"page_data": TEA},
        ),
    ],
)
def test_embedded_state_is_data(markup, state):
    page = read_page(markup, URL)
    assert page.state == state
    assert page.has_data


@pytest.mark.parametrize(
    ("literal", "value"),
    [
        (
            r"{a: 'caf\xe9 \ud83c\udf75\u{1F375}', 'b c': [0x10, .5, -1e3, !0, 1e999]}",
            {"a": "café 🍵🍵", "b c": [16, 0.5, -1000, True]},
        ),
        ("{price: 0.10000000000000000001, [key]: 1, find: /a/, go() {}}", {"price": Decimal("0.10000000000000000001")}),
        ("(function(a){return {open:a}})(true)", {"open": True}),
        ("{a: 1 2}", None),
    ],
)
def test_a_literal_gives_what_needs_no_code_to_run(literal, value):
    assert literal_value(literal) == value


@pytest.mark.parametrize(
    "extra",
    [
        "<noscript>" + "Turn on JavaScript. " * 9 + "</noscript>",
        "<h1>Shop</h1><p>Loading…</p>",
        json_script("app-config", TEA),
        json_script("__NEXT_DATA__", {"props": {"pageProps": {}}, "page": "/"}),
        script('{"@type": "WebSite", "name": "Shop"}', 'type="application/ld+json"'),
        script(f"function start() {{ var data = {json.dumps(TEA)} }}"),
    ],
)
def test_a_shell_has_no_data(extra):
    assert not read_page(f'<div id="root"></div><script src="/app.js"></script>{extra}', URL).has_data


@pytest.mark.parametrize(
    ("text", "payload"),
    [
        ('cb({"a": ")"});', {"a": ")"}),
        (
            "/**/ typeof cb === 'function' && cb([{a: -1, b: !0, c: '\\ud83c\\udf75'}])",
            [{"a": -1, "b": True, "c": "🍵"}],
        ),
        ('cb({"a": 1}); more()', None),
        ("(function () { return 1 })()", None),
        ('{"a": 1}', None),
    ],
)
def test_jsonp(text, payload):
    assert jsonp_payload(text) == payload


@pytest.mark.parametrize(
    "markup",
    [
        "<div>" * 200_000,
        "<div></p></x>" * 100_000,
        script("window.a = " + "[" * 5000 + "]" * 5000),
        script("window.a = " + "[" * 85 + "b" + "]" * 85),
        script("window.a = {'" * 20_000),
        json_script("__NUXT_DATA__", [[0] * 1000]),
    ],
    ids=["deep", "misnested", "deep json", "deep script", "unclosed", "cyclic"],
)
def test_markup_past_the_bounds_costs_only_itself(markup):
    assert read_page("<h1>Tea</h1>" + markup, URL).headings == ("Tea",)


PIECES = st.sampled_from(
    [
        *[f"<{tag}>" for tag in ("table", "tr", "th", "td", "/table", "ul", "li", "dl", "dt", "dd", "main", "nav")],
        *["</div>", "<h1>", "<form>", "<select>", "<option>"],
        *[
            "<div class='list'>",
            "<div class='card item'>",
            "<div class=pager>",
            "<td colspan=3>",
            "<input name=a type>",
        ],
        *[
            "<a href=?p=2>",
            "<a href='//[x'>",
            "<a href>",
            "<base href=//:x>",
            "<form method=post action=//a:b>",
            "<img src>",
        ],
        *[
            "<script>",
            "</script>",
            "window.a=",
            "JSON.parse(",
            "{a:",
            "[",
            "1e999",
            "'\\ud800'",
            "}",
            "]",
            ")",
            "2",
            "²",
        ],
        *[
            "<script type=application/ld+json>",
            "<script type=application/json id=__NUXT_DATA__>",
            "Price:",
            "by",
            "Next",
        ],
    ]
)


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.lists(PIECES | st.text(max_size=4), max_size=40))
def test_any_markup_gives_json_with_the_same_keys(pieces):
    page = read_page("".join(pieces), URL)
    assert msgspec.json.decode(msgspec.json.encode(page.data())) == page.data()
    assert page.data().keys() == read_page("", URL).data().keys()
    assert all(link.url.startswith("http") for link in page.links)
