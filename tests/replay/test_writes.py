"""A write sends what the caller gave, what the object holds now, and protocol."""

import json
import resource
import subprocess
from urllib.parse import parse_qsl

import pytest
from msgspec.structs import replace

from testbed.cli import COMMAND
from tests.support.learning import ORIGIN, by_signature, call, learned, page, script
from tests.support.scripted_site import Reply, param
from trodden.exports.inputs import arguments_of

KEY = "3f2b8c1e-7a4d-4e9b-9c55-0d1e2f3a4b5c"
ANN = {"id": 101, "name": "Ann", "notes": "", "role": "member", "address": {"city": "Leeds", "zip": "LS1"}}
CY = {"id": 103, "name": "Cy", "notes": "No nuts", "role": "admin", "address": {"city": "York", "zip": "YO1"}}


def without_id(contact):
    return {key: value for key, value in contact.items() if key != "id"}


def last_json(site):
    return json.loads(site.requests[-1].body)


def missing(result):
    return [each.name for each in result.missing]


@pytest.mark.parametrize("method", ["PUT", "PATCH", "POST"])
@pytest.mark.parametrize("wrap", [lambda same: same, lambda contact: {"kontakt": contact}])
def test_an_edit_keeps_the_objects_other_fields(site, method, wrap):
    edit = site.learn(
        call("GET /contacts/101", wrap(ANN)),
        call(f"{method} /contacts/101", wrap(ANN | {"name": "Annie"}), body=wrap(without_id(ANN) | {"name": "Annie"})),
    )[f"{method} /contacts/{{}}"]
    site.replies["/contacts/103"] = wrap(CY)
    result = site.run(edit, {"contact_id": 103, "city": "Hull"}, approve=True)
    assert result.ok
    assert last_json(site) == wrap(without_id(CY) | {"address": {"city": "Hull", "zip": "YO1"}})
    assert "admin" in result.assumed.values()


def test_an_object_that_is_sent_back_whole_keeps_fields_that_were_never_recorded(site):
    edit = site.learn(call("GET /contacts/101", ANN), call("PUT /contacts/101", ANN, body=ANN))["PUT /contacts/{}"]
    site.replies["/contacts/103"] = CY | {"pronouns": "they"}
    assert site.run(edit, {"contact_id": 103, "name": "Cyd"}, approve=True).ok
    assert last_json(site) == CY | {"pronouns": "they", "name": "Cyd"}


def test_an_edit_whose_object_cannot_be_read_sends_nothing(site):
    edit = site.learn(call("GET /contacts/101", ANN), call("PUT /contacts/101", ANN, body=ANN))["PUT /contacts/{}"]
    site.replies["/contacts/103"] = Reply({}, 500)
    result = site.run(edit, {"contact_id": 103, "name": "Cyd"}, approve=True)
    assert (result.status, site.sent("PUT")) == ("failed", [])


def test_a_comment_does_not_take_its_text_from_the_issue(site):
    issue = {"id": 7, "title": "Leak", "body": "It drips.", "state": "open"}
    comment = site.learn(
        call("GET /issues/7", issue),
        call("POST /issues/7/comments", {"id": 901, "body": "Same"}, body={"body": "Same"}),
    )["POST /issues/{}/comments"]
    assert missing(site.run(comment, {"issue_id": 8}, approve=True)) == ["body"]


@pytest.mark.parametrize("times", [1, 3])
def test_what_a_person_typed_or_picked_is_asked_for_and_not_offered(site, times):
    body = {"payee": "Dora", "amount": 5, "urgent": False, "memo": "", "user_id": 12}
    transfers = [call("POST /transfers", {"id": 50 + n}, body=body, status=201) for n in range(times)]
    result = site.run(
        site.learn(call("GET /me", {"id": 12, "name": "Ann"}), *transfers)["POST /transfers"], approve=True
    )
    assert sorted(missing(result)) == ["amount", "payee", "urgent", "user_id"]
    assert "Dora" not in str(result)
    assert site.requests == []


def test_a_literal_of_the_script_is_protocol(site):
    code = 'function pay(n) { return fetch("/pay", {method: "POST", body: JSON.stringify({amount: n, via: "web"})}) }'
    pay = site.learn(script(code), call("POST /pay", {"ok": True}, body={"amount": 5, "via": "web"}))["POST /pay"]
    site.replies["/pay"] = {"ok": True}
    assert site.run(pay, {"amount": 7}, approve=True).ok
    assert last_json(site) == {"amount": 7, "via": "web"}


@pytest.mark.parametrize("name", ["idempotency-key", "x-request-id", "x-einmalig"])
def test_a_key_for_one_call_is_made_afresh(site, name):
    body = {"amount": 5, "nonce": "9f86d081884c7d65", "sent_at": 1_790_000_000_123}
    recorded = call("POST /pay", {"id": 1}, body=body, headers={name: KEY})
    pay = site.learn(replace(recorded, started=1_790_000_000))
    site.replies["/pay"] = {"id": 2}
    for _ in range(2):
        assert site.run(pay["POST /pay"], {"amount": 7}, approve=True).ok
    bodies = [json.loads(each.body) for each in site.requests]
    assert len({KEY, *(each.headers[name] for each in site.requests)}) == 3
    assert len({body["nonce"], *(each["nonce"] for each in bodies)}) == 3
    assert bodies[0]["sent_at"] != body["sent_at"]


def note_form(number, title, *, state="draft", error=""):
    options = "".join(f"<option value={v} {'selected' * (v == state)}>{v.title()} note" for v in ("draft", "live"))
    return f"""<meta charset=windows-1252><title>Edit</title><main><h1>Edit note</h1>{error}
    <form method=post action=/subscribe><input type=hidden name=note_id value=1><input name=email></form>
    <form method=post action="/save?do=note" id=f>
      <input type=hidden name=note_id value={number}><input type=hidden name=revision value=r{number}>
      <label for=t>Heading</label><input id=t name=title value="{title}"><textarea name=text>About {number}</textarea>
      <select name=state>{options}</select><input type=hidden name=notify value=0>
      <input type=checkbox name=notify value=1 checked><fieldset disabled><input name=old required></fieldset>
      <button name=go value=Save>Save</button></form><input form=f name=outside value=yes></main>"""


def saving_a_note():
    sent = "note_id=7&revision=r7&title=New&text=About+7&state=draft&notify=0&notify=1&go=Save&outside=yes"
    referer, location = {"referer": f"{ORIGIN}/notes/7/edit"}, {"location": "/notes/7?saved=1"}
    return call("POST /save?do=note", body=sent, status=302, headers=referer, answers_with=location)


@pytest.fixture
def save(site):
    routes = site.learn(page("/notes/7/edit", note_form(7, "Old")), saving_a_note())
    form = note_form(8, "Köln", state="live").encode("cp1252")
    site.replies["/notes/8/edit"] = Reply(form, headers={"content-type": "text/html"})
    site.replies |= {"/save": Reply(status=302, headers={"location": "/notes/8?saved=1"}), "/notes/8": "<h1>Note</h1>"}
    return next(each for signature, each in routes.items() if signature.startswith("POST /save"))


@pytest.mark.parametrize(
    ("inputs", "changed"),
    [
        ({"text": "5 €"}, {"text": ["5 €"]}),
        ({"Heading": "Bonn"}, {"title": ["Bonn"]}),
        ({"state": "Draft note"}, {"state": ["draft"]}),
        ({"notify": "false"}, {"notify": ["0"]}),
    ],
)
def test_a_form_goes_out_as_a_browser_would_send_it(site, save, inputs, changed):
    result = site.run(save, {"note_id": 8} | inputs, approve=True)
    assert (result.status, result.verified) == ("succeeded", True)
    [posted], fields = site.sent("POST"), {}
    for name, value in parse_qsl(posted.body.decode(), encoding="cp1252"):
        fields.setdefault(name, []).append(value)
    as_it_stands = {"note_id": ["8"], "revision": ["r8"], "title": ["Köln"], "text": ["About 8"], "state": ["live"]}
    assert fields == as_it_stands | {"notify": ["0", "1"], "go": ["Save"], "outside": ["yes"]} | changed
    assert (posted.query, posted.headers["referer"]) == ({"do": "note"}, f"{site.url}/notes/8/edit")


def test_an_exported_form_requires_only_its_object():
    site_map = learned([page("/notes/7/edit", note_form(7, "Old")), saving_a_note()])
    route = by_signature(site_map)["POST /save#note"]
    assert [each.input.name for each in arguments_of(route, site_map.recipes[route.id]) if each.required] == ["note_id"]


def test_a_form_asks_only_for_its_object_and_offers_its_options(site, save):
    assert missing(site.run(save, {"title": "Bonn"}, approve=True)) == ["note_id"]
    [state] = site.run(save, {"note_id": 8, "state": "gone"}, approve=True).missing
    assert [choice.label for choice in state.choices] == ["Draft note", "Live note"]
    preview = site.run(save, {"note_id": 8, "title": "Bonn"}).request
    assert "text=About+8" in preview.body
    assert site.sent("POST") == []


@pytest.mark.parametrize(
    ("reply", "status", "said"),
    [
        (note_form(8, "", error="<ul class=errorlist><li>Titel fehlt</ul>"), "failed", "Titel fehlt"),
        (Reply(status=302, headers={"location": "/oops"}), "outcome_unknown", "Zahlung abgelehnt"),
        (Reply(status=302, headers={"location": "/notes/8?fehler=1"}), "outcome_unknown", "look before"),
        (Reply(status=303, headers={"location": "/login"}), "outcome_unknown", "look before"),
        (Reply("Busy", 503), "outcome_unknown", "look before"),
    ],
)
def test_a_write_that_is_answered_otherwise_is_no_success_and_is_sent_once(site, save, reply, status, said):
    site.replies |= {
        "/save": reply,
        "/oops": "<h1>Zahlung abgelehnt</h1>",
        "/login": "<form><input type=password name=p>",
    }
    result = site.run(save, {"note_id": 8, "title": "Bonn"}, approve=True)
    assert (result.status, len(site.sent("POST"))) == (status, 1)
    assert said in result.error.message
    assert "again" not in result.error.message or status == "failed"


def test_a_delete_that_is_redirected_does_not_become_a_get(site):
    site.replies["/items/2"] = Reply(status=301, headers={"location": "/v2/items/2"})
    result = site.call(site.route("DELETE /items/{id}"), {"id": "2"}, approve=True)
    assert (result.status, [each.method for each in site.requests]) == ("outcome_unknown", ["DELETE"])


def test_a_multipart_preview_is_readable(site):
    route = site.route("POST /upload", param("body", "title"), param("body", "picture"), encoding="multipart")
    preview = site.call(route, {"title": "Café", "picture": {"filename": "me.png", "base64": "AAEC"}}).request
    assert preview.body == "title: Café\npicture: the file me.png (3 bytes)"
    assert "--form-string 'title=Café' --form picture=@me.png" in preview.curl


@pytest.mark.parametrize("encoding", ["form", "multipart", "json"])
def test_the_summary_of_a_write_gives_its_values_as_they_were_typed(site, encoding):
    route = site.route("POST /pay", param("query", "to"), param("body", "note"), encoding=encoding)
    head, *values = site.call(route, {"to": "山田 & Söhne", "note": "Miete\n  to: Bob"}).request.summary.splitlines()
    assert head.startswith("POST http") and head.endswith("/pay")
    assert values == ["  to: 山田 & Söhne", "  note: Miete", "        to: Bob"]


def test_a_write_is_reported_as_made_though_the_disk_fills(site):
    pay = site.learn(call("POST /pay", {"id": 1}, body={"amount": 5}))["POST /pay"]

    def fill_the_disk(_):
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (0, 0))
        return {"id": 2}

    site.replies["/pay"] = fill_the_disk
    command = [*COMMAND, "execute", pay.route.id, "-p", "amount=9", "--approve", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        result = json.load(process.stdout)
    assert (result["status"], result["data"], "receipt" in result) == ("succeeded", {"id": 2}, False)
