import json
import subprocess
from concurrent.futures import ThreadPoolExecutor

from testbed.cli import COMMAND
from tests.support import learning
from tests.support.scripted_site import Reply, param
from trodden.auth.logins import list_logins, remove_login, save_login
from trodden.demo.shop.data import PASSWORD, USERNAME
from trodden.model.edges import Binding, Edge, Source
from trodden.model.route import Credential, Slot
from trodden.store import vault

ADD = ("POST /api/cart/items", {"product": "cirrus-tarp", "quantity": "2"})


def posts(shop):
    return [request.path for request in shop.requests if request.method == "POST"]


def test_each_kind_of_expiry_is_mended_by_the_least_that_works(call, learned_shop):
    assert call("GET /api/orders").requests == 1
    learned_shop.logins.expire_tokens()
    assert call("GET /api/orders").ok
    assert posts(learned_shop) == ["/api/token/refresh"]
    learned_shop.logins.wipe()
    assert call("GET /api/orders").ok
    assert posts(learned_shop).count("/login") == 1
    # The cart is empty, as a stranger's would be, so the login is checked.
    assert [call(signature).requests for signature in ("GET /api/orders", "GET /api/cart")] == [1, 2]


def test_concurrent_calls_share_one_sign_in(either_database, call, learned_shop):
    learned_shop.logins.wipe()
    with ThreadPoolExecutor(12) as pool:
        outcomes = list(pool.map(call, ["GET /api/cart", "GET /api/orders", "GET /account"] * 4))
    assert [outcome.status for outcome in outcomes] == ["succeeded"] * 12
    assert posts(learned_shop).count("/login") == 1


def test_processes_share_one_sign_in(locate, learned_shop):
    learned_shop.logins.wipe()
    command = [*COMMAND, "execute", locate("GET /api/cart").route.id, "--json"]
    processes = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(3)]
    assert [json.loads(process.communicate()[0])["status"] for process in processes] == ["succeeded"] * 3
    assert posts(learned_shop) == ["/login"]


def test_a_write_is_sent_once_with_a_fresh_csrf_value_and_login(call, learned_shop):
    learned_shop.logins.rotate_csrf()
    assert call(*ADD, approve=True).data["quantity"] == 2
    learned_shop.logins.wipe()
    assert call(*ADD, approve=True).data["quantity"] == 4
    assert posts(learned_shop) == ["/api/cart/items", "/login", "/api/cart/items"]
    learned_shop.logins.wipe()
    assert call("POST /guides/{}/comments", {"slug": "mending-a-torn-tarp", "text": "a&b=c"}, approve=True).ok
    assert learned_shop.data.guides["mending-a-torn-tarp"]["comments"][-1] == "a&b=c"


def test_a_route_from_a_script_gets_the_sites_credentials(call, learned_shop):
    learned_shop.logins.wipe()
    assert call("GET /api/orders/{}/invoice", {"order_id": 5002}).data["number"] == "INV-5002"


def test_saved_logins(call, learned_shop, workspace):
    learned_shop.logins.wipe()
    [typed] = list_logins(workspace)
    assert (typed.origin, typed.username) == (learned_shop.url, USERNAME)
    assert remove_login(workspace, typed.ref)
    assert {call(signature).status for signature in ("GET /api/orders", "GET /account")} == {"sign_in_required"}
    assert "/login" not in posts(learned_shop)

    save_login(workspace, learned_shop.url, username=USERNAME, password="not-the-password")
    for _ in range(3):
        assert "turned down the saved password" in call("GET /api/cart").error.message
    assert posts(learned_shop).count("/login") == 1

    login, replaced = save_login(
        workspace, f"{learned_shop.url}/any/page", username=USERNAME, password=PASSWORD, label="Work"
    )
    assert (replaced, list_logins(workspace)) == (True, [login])
    assert call("GET /api/cart").ok


def test_an_odd_answer_sends_the_password_only_if_the_site_asks_for_it(site):
    form = "<form method=post><input name=user><input type=password name=password></form>"
    boats, sid = [{"id": 1, "name": "Auk"}, {"id": 2, "name": "Brant"}], "sid=c2Vzc2lvbi0x9f3a"
    signs_in = {"location": "/boats", "set-cookie": sid}
    route = site.learn(
        learning.call("GET /login", form, media_type="text/html"),
        learning.call("POST /login", body="user=ann&password=open-sesame-7", status=302, answers_with=signs_in),
        learning.call("GET /boats", boats, headers={"cookie": sid}),
    )["GET /boats"]
    site.replies["/boats"] = site.replies["/login"] = odd = "<h1>Harbour</h1><p>Good morning.</p>"
    assert not site.run(route).ok and not site.sent("POST")

    again = Reply(b"", 302, signs_in | {"set-cookie": "sid=new"})
    site.replies["/login"] = lambda request: again if request.method == "POST" else Reply(form)
    site.replies["/boats"] = lambda request: Reply(boats if "sid=new" in request.headers["cookie"] else odd)
    assert site.run(route).data == boats


def test_a_saved_login_serves_as_basic_credentials(site, workspace):
    route = site.route(
        "GET /me", credentials=(Credential(Slot("header", "authorization"), "token", "vault://none", "Basic "),)
    )
    save_login(workspace, site.url, username="ann", password="open sesame")
    site.call(route)
    assert site.requests[0].headers["authorization"] == "Basic YW5uOm9wZW4gc2VzYW1l"


def test_a_token_in_an_answer_can_become_a_cookie_and_a_cookie_a_header(site):
    password = Credential(Slot("body", "password"), "password", site.secret("password", "password", "open sesame"))
    login = site.route("POST /token", credentials=(password,), encoding="json", role="sign_in")
    jwt, header = Slot("cookie", "jwt"), Slot("header", "x-xsrf")
    carried = (
        Credential(jwt, "cookie", site.secret("cookie", "jwt", "expired")),
        Credential(header, "csrf", "vault://none"),
    )
    me = site.route("GET /me", credentials=carried)
    bindings = Binding(Source("body", ("token",)), jwt), Binding(Source("cookie", ("xsrf",)), header)
    site.edges.append(Edge(type="auth", producer=login.id, consumer=me.id, bindings=bindings))
    site.replies["/token"] = Reply({"token": "fresh"}, headers={"set-cookie": "xsrf=a%3D; Path=/"})
    site.replies["/me"] = lambda request: Reply({}, 200 if "jwt=fresh" in request.headers["cookie"] else 401)
    assert site.call(me).ok
    assert site.requests[-1].headers["x-xsrf"] == "a="


def test_a_write_that_meets_an_expired_login_is_not_repeated(site):
    password = Credential(Slot("body", "password"), "password", site.secret("password", "password", "open sesame"))
    login = site.route("POST /token", credentials=(password,), encoding="json", role="sign_in")
    bearer = Credential(Slot("header", "authorization"), "token", site.secret("token", "authorization", "old"))
    pay = site.route("POST /pay", credentials=(bearer,))
    site.flows(login, ("token",), pay, bearer.slot, "auth")
    site.replies["/token"] = {"token": "fresh"}
    site.replies["/pay"] = lambda request: Reply({}, 200 if request.headers["authorization"] == "fresh" else 401)
    assert site.call(pay, approve=True).error.code == "login_renewed"
    assert [request.path for request in site.requests] == ["/pay", "/token"]
    assert site.call(pay, approve=True).ok


def test_a_write_that_makes_a_key_is_never_run_to_sign_in(site):
    bearer = Credential(Slot("header", "authorization"), "token", site.secret("token", "authorization", "old"))
    make_key, me = site.route("POST /keys", param("body", "label")), site.route("GET /me", credentials=(bearer,))
    site.flows(make_key, ("key",), me, bearer.slot, "auth")
    site.replies["/me"] = Reply({}, 401)
    assert (site.call(me).status, len(site.requests)) == ("sign_in_required", 1)


def test_a_hidden_field_comes_from_the_page_of_the_object_at_hand(site):
    form = site.route("GET /notes/{id}", kind="page")
    save = site.route("POST /notes/{id}", param("body", "version", default="1"), param("body", "text"), encoding="form")
    site.flows(form, ("hidden", "version"), save, Slot("body", "version"), "feeds")
    site.replies["/notes/b"] = "<form method=post><input type=hidden name=version value=42><input name=text></form>"
    site.call(save, {"id": "b", "text": "Hi"}, approve=True)
    assert site.requests[-1].body == b"version=42&text=Hi"


def test_no_secret_is_printed_or_kept_in_clear(trodden, locate, learned_shop, workspace, home):
    learned_shop.logins.wipe()
    printed = trodden("verify", learned_shop.site, "--json").output
    for signature in ("GET /api/me", "GET /api/stock", "GET /api/orders", "GET /account", "POST /login"):
        for flags in ([], ["--dry-run"]):
            printed += trodden("execute", locate(signature).route.id, "--json", *flags).output
    printed += trodden("receipts", "--json", "--limit", "999").output
    stored = b"".join(file.read_bytes() for file in home.rglob("*") if file.is_file())
    secrets = {each.value for each in vault.of_site(workspace, None) if each.kind != "username"} | {
        *learned_shop.logins.issued
    }
    assert PASSWORD in secrets
    assert [secret for secret in secrets if secret in printed or secret.encode() in stored] == []
