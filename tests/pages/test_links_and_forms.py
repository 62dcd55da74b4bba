import pytest

from trodden.content.pages import declared_form, read_page

SITE = "https://shop.example"


def numbers(*pages):
    return f'<div class="pagination">{"".join(f"<a href=?page={n}>{n}</a>" for n in pages)}</div>'


@pytest.mark.parametrize(
    ("here", "markup", "expected"),
    [
        ("/news", '<link rel="next" href="/news/page/2/">', "/news/page/2/"),
        ("/news", '<a href="?after=x9">Older posts »</a>', "/news?after=x9"),
        ("/news", '<ul class="pager"><li><a href="?p=2" aria-label="Next page"><svg></svg></a></ul>', "/news?p=2"),
        ("/news", numbers(2, 3, 9), "/news?page=2"),
        ("/news?page=5", numbers(1, 4, 6, 9), "/news?page=6"),
        ("/news?page=9", numbers(1, 7, 8), None),
        ("/news/tides", '<a rel="next" href="/news/winds">Next</a>', None),
    ],
)
def test_the_next_page(here, markup, expected):
    assert read_page(markup, SITE + here).next_url == (expected and SITE + expected)


def test_links_are_absolute_web_addresses():
    page = read_page(
        """<base href="/shop/"><a href="tea#top">Tea</a><a href="#top">Up</a><a href="javascript:go()">Go</a>
        <a href="mailto:a@shop.example">Mail</a><a href="http://[bad">Bad</a><a href="/a/../jam">Jam</a>
        <button hx-get="/cart" data-size="3">Cart</button>""",
        SITE,
    )
    assert [(link.url, link.is_anchor) for link in page.links] == [
        (f"{SITE}/shop/tea", True),
        (f"{SITE}/jam", True),
        (f"{SITE}/cart", False),
    ]


FORMS = """<form><input type="search" name="q"></form>
<form method="POST" action="../orders/7?notify=1" enctype="multipart/form-data">
<input type="hidden" name="csrf" value="abc"><input name="count" type="number" required><input name="old" disabled>
<input type="radio" name="pay" value="cash"><input type="radio" name="pay" value="card" checked>
<select name="size"><option>S<option value="m" selected>Medium</select><textarea name="note">a
b</textarea></form>"""


def test_forms_hold_what_a_browser_would_send():
    search, order = read_page(FORMS, f"{SITE}/cart/view").forms
    assert (search.method, search.action) == ("GET", f"{SITE}/cart/view")
    assert {control.name: control.values[0] for control in order.controls if control.values} == {
        "csrf": "abc",
        "count": "",
        "pay": "card",
        "size": "m",
        "note": "a\r\nb",
    }
    assert order.hidden == {"csrf": "abc"}


def test_a_form_that_posts_declares_a_route_without_its_values():
    route = declared_form(read_page(FORMS, f"{SITE}/cart/view").forms[1])
    assert (route.method, route.origin, route.path, route.encoding) == ("POST", SITE, "/orders/7", "multipart")
    assert [(param.place, param.name) for param in route.params][:2] == [("query", "notify"), ("body", "csrf")]
    assert [param.name for param in route.params if param.required] == ["csrf", "count"]
    assert all(param.default is None for param in route.params)


def test_tokens_have_a_stable_path_wherever_the_page_keeps_them():
    data = read_page(
        """<meta name="csrf-token" content="in-meta"><body hx-headers='{"X-CSRF": "in-a-header"}' data-nonce="in-data">
        <input type="hidden" name="_token" value="in-input">
        <script>window.config = {at: now(), csrfToken: 'in-a-script', colour: 'not-a-secret'}</script>""",
        SITE,
    ).data()
    assert data["meta"] == {"csrf-token": "in-meta"}
    assert data["hidden"] == {
        "X-CSRF": "in-a-header",
        "nonce": "in-data",
        "_token": "in-input",
        "csrfToken": "in-a-script",
    }
