"""A session and a password belong to one account, and a refresh token is good once."""

import itertools
import json
from urllib.parse import urlencode

import pytest
from msgspec.structs import replace

from tests.support.learning import ORIGIN, SITE, call, learned, page
from trodden.auth.accounts import account_for, list_accounts
from trodden.auth.attribution import MOST_UNNAMED_ACCOUNTS
from trodden.auth.browser_state import keep_state, load_state
from trodden.auth.cookies import Cookie, keep_cookies
from trodden.auth.logins import list_logins, remove_login, save_login
from trodden.learn.recordings import Recording, learn
from trodden.model.errors import NotFound
from trodden.store import vault
from trodden.store.captures import CaptureWriter
from trodden.workers.indexing.queueing import Indexed, queue_index
from trodden.workers.queue.running import result_of

ANN, ANN_LATER, BOB = "a775e5510n0123456789", "a77a9a1n09876543210x", "b0b5e5510n0123456789"
RT1, RT2, RT3 = (f"rt{number}-8f3a9c1d7e5b2046" for number in (1, 2, 3))


def sign_in(user, session, carrying="", **options):
    return call(
        "POST /api/login",
        {"ok": True},
        body={"username": user, "password": f"{user}-Correct-horse-99"},
        headers={"cookie": f"sid={carrying}"} if carrying else {},
        answers_with={"set-cookie": f"sid={session}; Path=/; HttpOnly"} if session else {},
        **options,
    )


def browse(session, user=None, more=""):
    cookie = {"cookie": f"sid={session}{more}"}
    notes = [call(f"GET /api/notes/{number}", {"id": number, "text": "Hi"}, headers=cookie) for number in (71, 72)]
    return [*([call("GET /api/me", {"id": 7, "username": user}, headers=cookie)] if user else []), *notes]


def refresh(token, answer):
    return call("POST /oauth/token", answer, body={"grant_type": "refresh_token", "refresh_token": token})


@pytest.fixture
def visit(workspace):
    return lambda *exchanges, **options: learn(workspace, [Recording("visit", exchanges)], **options)


@pytest.fixture
def held(workspace):
    """An account's secrets by name: the default account's, unless another is named."""

    def held(name=""):
        return {each.name: each.value for each in vault.of_site(workspace, SITE, account_for(workspace, SITE, name))}

    return held


def login_of(user, session):
    return {"username": user, "password": f"{user}-Correct-horse-99", "sid": session}


@pytest.mark.parametrize("user", ["bob", None])
@pytest.mark.parametrize("captures", [1, 2])
def test_a_session_that_is_not_shown_to_be_anns_never_gets_her_password(visit, held, user, captures):
    anns, bobs = [sign_in("ann", ANN), *browse(ANN, "ann")], browse(BOB, user)
    for exchanges in [anns, bobs] if captures == 2 else [anns + bobs]:
        visit(*exchanges)
    assert held() == {"sid": BOB}
    assert held("ann") == login_of("ann", ANN)


def test_a_cookie_of_the_device_does_not_make_two_people_one(visit, held):
    device = "; device_session=d3v1c3-0123456789ab"
    visit(sign_in("ann", ANN), *browse(ANN, more=device))
    visit(*browse(BOB, more=device))
    assert "password" not in held()


@pytest.mark.parametrize(
    "later",
    [lambda: [sign_in("Ann", ANN_LATER)], lambda: browse(ANN), lambda: browse(ANN_LATER, "ann")],
    ids=["by sign-in", "by session", "by the site's word"],
)
def test_a_later_visit_of_hers_is_known(visit, held, workspace, later):
    visit(sign_in("ann", ANN), *browse(ANN, "ann"))
    visit(sign_in("bob", BOB), *browse(BOB, "bob"))
    visit(*later())
    assert [(each.name, each.default) for each in list_accounts(workspace)] == [("ann", True), ("bob", False)]
    assert held("bob") == login_of("bob", BOB)


def test_where_a_password_is_all_that_signs_in_it_tells_the_account(visit, held, workspace):
    for password, session in (("Open-sesame-1", ANN), ("Other-words-2", BOB), ("Open-sesame-1", ANN_LATER)):
        cookie = {"set-cookie": f"sid={session}; Path=/"}
        visit(call("POST /login", {"ok": True}, body={"password": password}, answers_with=cookie), *browse(session))
    assert [each.default for each in list_accounts(workspace)] == [True, False]
    assert held() == {"password": "Open-sesame-1", "sid": ANN_LATER}


def test_two_sign_ins_in_one_recording_are_two_accounts(visit, held):
    visit(sign_in("ann", ANN), *browse(ANN), sign_in("bob", BOB, carrying=ANN), *browse(BOB))
    assert held() == held("bob") == login_of("bob", BOB)
    assert held("ann")["password"] == "ann-Correct-horse-99" and BOB not in held("ann").values()


def test_a_session_that_outlasts_another_sign_in_is_nobodys(visit, held):
    visit(sign_in("ann", ANN), *browse(ANN), sign_in("bob", "", carrying=ANN), *browse(ANN))
    assert held() == {"sid": ANN}
    assert "sid" not in held("ann") | held("bob")


def test_a_refused_sign_in_and_a_stale_cookie_leave_no_account(visit, held, workspace):
    visit(*browse(BOB), sign_in("annn", "", BOB, status=401), sign_in("ann", ANN, carrying=BOB), *browse(ANN))
    assert [each.name for each in list_accounts(workspace)] == ["ann"]
    assert held() == login_of("ann", ANN)


@pytest.mark.parametrize("trigger", ["learn", "discovery"])
def test_a_signed_out_visit_displaces_nobody(visit, held, workspace, trigger):
    visit(sign_in("ann", ANN), *browse(ANN))
    method = "POST" if trigger == "discovery" else "GET"
    writer = CaptureWriter(workspace, "upload")
    for exchange in (call(f"{method} /api/news", [{"id": 1}], answers_with={"set-cookie": f"sid={BOB}"}), *browse(BOB)):
        writer.add(exchange)
    writer.flush()
    result_of(workspace, queue_index(workspace, writer.id, trigger), Indexed)
    assert held() == login_of("ann", ANN)


def test_a_person_names_chooses_and_removes_accounts(visit, held, trodden, tmp_path):
    visit(sign_in("ann", ANN), *browse(ANN))
    visit(*browse(BOB), account="work")
    (file := tmp_path / "cookies.json").write_text(json.dumps([{"domain": SITE, "name": "sid", "value": ANN_LATER}]))
    trodden("cookies", "import", SITE, "--file", file, "--account", "ann")
    assert held() == login_of("ann", ANN_LATER)
    trodden("accounts", "use", SITE, "work")
    assert [(each["name"], each["default"]) for each in trodden.json("accounts")] == [("ann", False), ("work", True)]
    assert held() == {"sid": BOB}
    trodden("accounts", "remove", SITE, "work")
    assert held() == {} and held("ann")
    assert "no such account" in trodden("accounts", "use", SITE, "work", exits=2).stderr


def test_imported_cookies_of_nobody_known_get_no_password_and_do_not_pile_up(visit, held, workspace):
    visit(sign_in("ann", ANN), *browse(ANN))
    for number in range(MOST_UNNAMED_ACCOUNTS + 2):
        keep_cookies(workspace, [Cookie(name="sid", value=f"{BOB}{number}", domain=SITE)])
        assert held() == {"sid": f"{BOB}{number}"}
    assert len(list_accounts(workspace)) == MOST_UNNAMED_ACCOUNTS + 1
    assert held("ann") == login_of("ann", ANN)


def test_an_origin_has_a_saved_login_for_each_account(visit, held, workspace):
    visit(sign_in("ann", ANN), *browse(ANN))
    bob, replaced = save_login(workspace, ORIGIN, username="bob", password="Bobs-password-1")
    assert not replaced and "sid" not in held()
    ann, replaced = save_login(workspace, ORIGIN, username="ANN", password="Anns-password-2")
    assert replaced and held()["sid"] == ANN
    assert list_logins(workspace) == [ann, bob]
    assert held(bob.ref)["saved password"] == vault.find(workspace, bob.ref).value == "Bobs-password-1"
    assert remove_login(workspace, bob.ref) == 1 and list_logins(workspace) == [ann]
    with pytest.raises(NotFound):
        held(bob.ref)


def test_each_account_gets_its_own_browser_state(visit, workspace):
    def state(session):
        return {"cookies": [], "origins": [{"localStorage": [{"name": "auth", "value": f'{{"id":"{session}"}}'}]}]}

    for user, session in (("ann", ANN), ("bob", BOB)):
        keep_state(workspace, SITE, state(session))
        visit(sign_in(user, session), *browse(session))
    for user, session in (("ann", ANN), ("bob", BOB)):
        assert load_state(workspace, SITE, account_for(workspace, SITE, user)).state == state(session)


@pytest.mark.parametrize(
    ("answer", "kept"),
    [
        ({"access_token": ANN, "refresh_token": RT2}, RT2),
        ({"data": {"accessToken": ANN, "refreshToken": RT2}}, RT2),
        ({"access_token": ANN}, RT1),
        (None, None),
    ],
    ids=["rotated", "under another name", "good again", "answer missing"],
)
def test_a_spent_refresh_token_is_not_kept(visit, held, answer, kept):
    visit(refresh(RT1, answer), call("GET /api/me", {"id": 7}, headers={"authorization": f"Bearer {ANN}"}))
    assert held().get("refresh_token") == kept


@pytest.mark.parametrize("order", list(itertools.permutations(range(2))))
def test_a_refresh_token_that_another_recording_spent_stays_spent(visit, workspace, order):
    visits = [refresh(RT1, {"access_token": ANN, "refresh_token": RT2}), refresh(RT2, None)]
    for index in (*order, 0):
        visit(visits[index])
    assert RT2 not in [each.value for each in vault.of_site(workspace, None)]


@pytest.mark.parametrize(
    "body",
    [
        "<Call><user>potter7</user><ns:Password Type='text'>Wedge 5527</ns:Password>",
        '<Call><field name="password">Wedge 5527</field>',
        "7|0|6|com.example.Accounts|login|potter7|Wedge 5527|1|2",
        "user: potter7\npwd: Wedge 5527",
    ],
)
@pytest.mark.parametrize("sent_as", ["text", "form", "field"])
def test_text_that_holds_a_password_is_not_kept(body, sent_as):
    in_a_field = sent_as == "field" and "|" not in body
    exchange = call("POST /rpc", {"ok": True}, body=urlencode({"message": body}) if in_a_field else body)
    if sent_as == "text":
        exchange = replace(exchange, request_headers=(("content-type", "text/plain"),))
    [route] = learned([exchange]).routes
    assert "Wedge" not in repr([route.examples, route.params])


def test_a_nonce_is_a_credential_only_if_the_site_gave_it():
    made, given = "5f0c1a9e7b3d4c62", "9d2e7a41c0b85f36"
    site_map = learned(
        [
            page("/", f"<script>start(() => use('{given}'))</script>"),
            call("POST /api/pay", {"ok": True}, body={"amount": 3, "nonce": made}),
            call("POST /api/save", {"ok": True}, body={"amount": 3, "nonce": given}),
        ]
    )
    credentials = {route.path: [each.slot.name for each in route.credentials] for route in site_map.routes}
    assert (credentials["/api/pay"], credentials["/api/save"]) == ([], ["nonce"])
