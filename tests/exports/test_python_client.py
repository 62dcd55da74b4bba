import ast
import csv
import io
import json
import sys

import pytest
from fastapi.responses import HTMLResponse, JSONResponse, RedirectResponse

from tests.support import shop_truth as truth
from tests.support.clients import imported, mypy_complaints
from tests.support.hostile_site import HOSTILE_TEXTS, site_saying
from trodden.demo.shop.data import PASSWORD, USERNAME
from trodden.demo.shop.server import running_shop
from trodden.exports import written

VARIABLE = "SITE_127_0_0_1_8321_{}"


@pytest.fixture
def api(exported_shop):
    return imported(exported_shop.python)


@pytest.fixture
def client(api, shop, monkeypatch):
    """For a shop that never knew the recording's login."""
    monkeypatch.setenv(VARIABLE.format("USERNAME"), USERNAME)
    monkeypatch.setenv(VARIABLE.format("PASSWORD"), PASSWORD)
    with api.Client(shop.url) as client:
        yield client


@pytest.fixture
def method(client, exported_shop):
    """The client's method for a route, or its iterator, whatever learning has named it."""

    def find(signature, *, iterator=False):
        plan = exported_shop.plan
        return getattr(client, (plan.iterators if iterator else plan.names)[exported_shop.routes[signature].id])

    return find


def count(shop, method, path):
    return sum((each.method, each.path) == (method, path) for each in shop.requests)


def test_clients_pass_strict_mypy(exported_shop, tmp_path):
    hostile = tmp_path / "hostile.py"
    hostile.write_text(written(site_saying(HOSTILE_TEXTS), "python"), encoding="utf-8")
    misuse = tmp_path / "misuse.py"
    get_order = exported_shop.plan.names[exported_shop.routes["GET /api/orders/{}"].id]
    misuse.write_text(f"import shop_client\nshop_client.Client().{get_order}(5001)['colour']\n")

    complaints = mypy_complaints(hostile, misuse, exported_shop.python).splitlines()

    assert [line.partition(":")[0] for line in complaints if ": error:" in line] == ["misuse.py"], complaints
    assert 'has no key "colour"' in complaints[0]


def test_it_needs_only_an_http_and_an_html_library_and_holds_nothing_private(exported_shop):
    source = exported_shop.python.read_text()
    imports = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Import | ast.ImportFrom)]
    packages = {getattr(node, "module", node.names[0].name).partition(".")[0] for node in imports}
    assert packages - sys.stdlib_module_names == {"httpx2", "selectolax"}
    assert [name for name, value in (truth.SECRETS | truth.PERSONAL_VALUES).items() if value in source] == []


def test_it_queries_and_writes_rows(api, method, shop):
    products, file = method("GET /api/products", iterator=True), io.StringIO()
    api.write_rows(api.query_rows(products(), "price>0", "-slug", 2), file)
    slugs = sorted((each["slug"] for each in products()), reverse=True)
    assert [row["slug"] for row in csv.DictReader(io.StringIO(file.getvalue()))] == slugs[:2]


def test_it_signs_in_once_and_fetches_objects_that_were_never_recorded(method, shop):
    assert method("GET /api/orders/{}")(5015) == shop.data.orders[5015]
    assert method("GET /api/customers/{}")(707)["name"] == "Perpetua Lindqvist"
    assert "burner" in method("GET /api/files/{+}")("manuals/stoves/cleaning.txt")["content"]
    assert "round the corners" in method("GET /guides/{}")("mending-a-torn-tarp").text
    assert method("POST /graphql#Store")(id=[*shop.data.stores][-1])["data"]["store"]["town"] == "Greystone"
    assert method("POST /api/search")(query="cirrus")["count"] == 5
    assert "alder-tent" in method("GET /api/stock")()["levels"]
    assert method("GET /api/orders/{}/invoice")(5015)["number"] == "INV-5015"
    assert (count(shop, "POST", "/login"), count(shop, "POST", "/api/token")) == (1, 1)


@pytest.mark.parametrize(
    ("signature", "key", "table"),
    [
        ("GET /api/products", "slug", "products"),
        ("GET /api/orders", "id", "orders"),
        ("GET /api/customers", "id", "customers"),
        ("POST /graphql#Stores", "id", "stores"),
    ],
)
def test_an_iterator_gives_every_item_once(method, shop, signature, key, table):
    assert [item[key] for item in method(signature, iterator=True)()] == list(getattr(shop.data, table))


def test_iterators_keep_their_arguments_and_go_through_html_pages(method, shop):
    assert (
        list(method("GET /api/products/{}/reviews", iterator=True)("cirrus-tarp")) == shop.data.reviews["cirrus-tarp"]
    )
    assert [order["status"] for order in method("GET /api/orders", iterator=True)(status="open")] == ["open"] * 9
    pages = list(method("GET /guides", iterator=True)())
    assert len(pages) == 3
    assert f"{shop.url}/guides/mending-a-torn-tarp" in [link.url for link in pages[-1].links]


def test_an_iterator_says_so_where_the_site_ignores_the_page(api, method, shop):
    first_page = method("GET /api/orders")()
    shop.overrides["/api/orders"] = JSONResponse(first_page)
    rows = []
    with pytest.raises(api.SiteError, match="only a part"):
        rows.extend(method("GET /api/orders", iterator=True)())
    assert rows == first_page["orders"]


@pytest.mark.parametrize("loss", ["expire_tokens", "wipe", "rotate_csrf"])
def test_it_carries_on_when_the_login_is_lost(method, shop, loss):
    calls = [
        lambda: method("GET /api/orders/{}")(5001),
        lambda: method("GET /account")(),
        lambda: method("POST /api/cart/items")(product="basalt-tarp", quantity=2),
        lambda: method("POST /guides/{}/comments")("packing-for-three-days", text="Thank you & goodbye"),
        lambda: method("POST /graphql#FollowStore")(id=next(iter(shop.data.stores))),
    ]
    answers = []
    for call in calls:
        method("GET /api/orders/stats")()
        getattr(shop.logins, loss)()
        answers.append(call())

    assert answers[0]["id"] == 5001
    assert "Tamarack" in answers[1].text
    assert shop.data.cart == {"basalt-tarp": 2}
    assert shop.data.guides["packing-for-three-days"]["comments"][2:] == ["Thank you & goodbye"]
    assert answers[4]["data"]["follow"]["followers"] == 41


def test_csrf_is_fetched_afresh_without_signing_in_again(method, shop):
    for _ in range(2):
        method("POST /api/cart/items")(product="basalt-tarp", quantity=1)
        shop.logins.rotate_csrf()
    assert (count(shop, "POST", "/login"), count(shop, "POST", "/api/cart/items")) == (1, 2)


def test_multipart_and_event_streams(method, shop):
    assert method("POST /api/feedback")(topic="Pegs", message="Größer, please")["message"] == "Größer, please"
    method("POST /account/avatar")(picture=("me.png", b"\x89PNG\x00"))
    assert shop.data.avatar == b"\x89PNG\x00"
    events = method("GET /api/events")(extra={"follow": True})
    assert json.loads(next(events)) == {"restocked": "alder-tent"}
    events.close()


def test_a_wrong_password_is_tried_once_and_named(api, shop):
    client = api.Client(shop.url, credentials={"username": USERNAME, "password": "guess"})
    with pytest.raises(api.SignInError, match=VARIABLE.format("PASSWORD")):
        client.sign_in()
    assert count(shop, "POST", "/login") == 1


def test_with_no_password_public_routes_work_and_others_say_what_to_set(api, shop, exported_shop):
    def call(client, signature):
        return getattr(client, exported_shop.plan.names[exported_shop.routes[signature].id])()

    assert call(api.Client(shop.url), "GET /api/products")["total"] == 20
    for signature in ("GET /api/orders", "GET /account"):
        with pytest.raises(api.SignInError, match=VARIABLE.format("PASSWORD")):
            call(api.Client(shop.url), signature)
    assert count(shop, "POST", "/login") == 0

    session = shop.logins.open_session(signed_in=True)
    borrowed = api.Client(shop.url, credentials={"cookie": f"theme=dark; shop_session={session.id}"})
    assert call(borrowed, "GET /api/orders")["pages"] == 4


def test_a_failure_is_raised(api, method, shop):
    with pytest.raises(api.SiteError, match="404"):
        method("GET /api/orders/{}")(1)
    with pytest.raises(api.SiteError, match="no such store"):
        method("POST /graphql#Store")(id="nowhere")
    shop.overrides["/api/products"] = HTMLResponse("<h1>Are you human?</h1>")
    with pytest.raises(api.SiteError, match="with a page"):
        method("GET /api/products")()


@pytest.mark.parametrize(
    ("answer", "error"),
    [
        (JSONResponse({}, 503), "OutcomeUnknown"),
        (RedirectResponse("/login", 303), "OutcomeUnknown"),
        (JSONResponse({}, 401), "SignInError"),
        (JSONResponse({}, 403), "SignInError"),
    ],
)
def test_a_write_is_never_sent_twice(api, method, shop, answer, error):
    shop.overrides["/api/cart/items"] = answer
    with pytest.raises(getattr(api, error)):
        method("POST /api/cart/items")(product="basalt-tarp", quantity=1)
    assert count(shop, "POST", "/api/cart/items") == 1


def test_a_value_cannot_change_the_route(api, method, shop):
    with pytest.raises(api.SiteError):
        method("GET /api/products/{}")("a/b?c#d")
    assert shop.requests[-1].path == "/api/products/a%2Fb%3Fc%23d"
    with pytest.raises(ValueError, match="part of the path"):
        method("GET /api/files/{+}")("../cart/clear")


def test_no_redirect_or_next_link_takes_it_to_another_origin(api, method, shop):
    with running_shop() as other:
        shop.overrides["/api/orders/5001"] = RedirectResponse(f"{other.url}/api/products")
        shop.overrides["/api/customers"] = JSONResponse([{"id": 1}], headers={"link": f'<{other.url}/>; rel="next"'})
        with pytest.raises(api.SiteError, match="307"):
            method("GET /api/orders/{}")(5001)
        with pytest.raises(api.SiteError, match="another origin"):
            list(method("GET /api/customers", iterator=True)())
        assert other.requests == []
