"""Writes and filters of server-rendered sites go out as the page, or its script, would send them."""

import time
from urllib.parse import parse_qs, urlencode

import pytest
from msgspec.structs import replace

from tests.support.learning import ORIGIN, call, page
from tests.support.scripted_site import Reply
from trodden.model.errors import BadInput

BOATS = {11: ("Auk", "north"), 12: ("Brant", "south"), 13: ("Coot", "north")}


def fields(request):
    return parse_qs(request.body.decode() or request.target.partition("?")[2], keep_blank_values=True)


def missing(result):
    return [each.name for each in result.missing]


def sent_from(path, signature, answer=None, **options):
    return call(signature, answer, headers={"referer": ORIGIN + path}, **options)


def document(title, content):
    return f"<title>{title}</title><main><h1>{title}</h1>{content}</main>"


def fleet(boats, token="a1b2c3", following=""):
    """A list whose rows have a Scrap link, and the values for a dialog that a script fills in and sends."""
    rows = "".join(
        f"""<tr id=boat-{id_}><td><a href="/boat.php?boat={id_}">{name}</a><td>{quay}<td>
        <a href="/boat.php?do=delete&boat={id_}&csrf={token}{id_}f9">Scrap</a>
        <button data-verdict=approved>Yes</button><button data-verdict=rejected>No</button>
        <div hidden><i class=name>{name}</i><i class=call_sign>{name.upper()}-{quay}</i><i class=quay>{quay}</i>
        <i class=rigs>{"1,2" if id_ > 20 else "2"}</i></div>"""
        for id_, (name, quay) in boats.items()
    )
    dialog = """<form hidden><input name=name><input name=call_sign>
        <select name=quay><option>north<option>south</select><input type=hidden name=boat_id>
        <input type=checkbox name=rigs[] value=1><input type=checkbox name=rigs[] value=2>
        <input type=hidden name=never_sent value=x></form>"""
    return document("Fleet", f"<table><tr><th>Name<th>Quay<th>Actions</tr>{rows}</table>{following}{dialog}")


@pytest.fixture
def fleet_routes(site):
    edit = "name=Brent&call_sign=BRANT-south&quay=south&rigs[]=2&boat_id=12&quick=true"
    routes = site.learn(
        page("/fleet", fleet(BOATS)),
        page("/boat.php?boat=12", document("Brant", "<p>A boat at the south quay.</p>")),
        sent_from("/fleet", "POST /quick-edit", {"ok": True}, body=edit),
        sent_from("/fleet", "POST /inspect", {"ok": True}, body="boat_id=12&verdict=approved"),
        sent_from(
            "/fleet",
            "GET /boat.php?do=delete&boat=13&csrf=a1b2c313f9",
            status=302,
            answers_with={"location": "/fleet?gone=1"},
        ),
    )
    first = fleet(BOATS, "d4e5f6", '<a rel=next href="/fleet?page=2">Next</a>')
    second = fleet({21: ("Dunlin", "south"), 22: ("Eider", "north")}, "d4e5f6")
    site.replies = {
        "/fleet": lambda request: second if "page" in request.query else first,
        "/quick-edit": {"ok": True},
        "/boat.php": Reply(status=302, headers={"location": "/fleet?page=2&gone=1"}),
    }
    return routes


@pytest.mark.parametrize("boat", [21, "Dunlin"])
def test_a_rows_link_is_sent_with_that_rows_token(site, fleet_routes, boat):
    assert site.run(fleet_routes["GET /boat.php#delete"], {"boat": boat}, approve=True).status == "succeeded"
    [sent] = (each for each in site.requests if each.path == "/boat.php")
    assert sent.query == {"do": "delete", "boat": "21", "csrf": "d4e5f621f9"}


def test_a_rows_token_is_not_shown_and_an_object_with_no_row_is_not_written_to(site, fleet_routes):
    scrap = fleet_routes["GET /boat.php#delete"]
    assert "d4e5f6" not in str(site.run(scrap, {"boat": 21}))
    assert site.run(scrap, {"boat": 99}, approve=True).error.code == "not_found"
    assert {each.path for each in site.requests} == {"/fleet"}


def test_a_dialog_is_filled_from_its_objects_row(site, fleet_routes):
    edit = fleet_routes["POST /quick-edit"]
    assert missing(site.run(edit, {"name": "Dipper"}, approve=True)) == ["boat_id"]
    assert site.run(edit, {"boat_id": 21, "quay": "north"}, approve=True).ok
    as_it_stands = {"boat_id": ["21"], "name": ["Dunlin"], "call_sign": ["DUNLIN-south"], "rigs[]": ["1", "2"]}
    assert fields(site.sent("POST")[0]) == as_it_stands | {"quay": ["north"], "quick": ["true"]}


def test_which_of_a_rows_buttons_was_pressed_is_asked_for(site, fleet_routes):
    assert missing(site.run(fleet_routes["POST /inspect"], {"boat_id": 11}, approve=True)) == ["verdict"]


def crew_form(number="", name="", phone=""):
    own = f"<input type=hidden name=crew_id value={number}>" * bool(number)
    controls = f'{own}<input name=name value="{name}"><input name=phone value="{phone}">'
    return document("Crew", f"<form method=post action=/crew/save>{controls}</form>")


def notice(text, kind):
    return f'<script>parent.app.loaded("x1"); parent.app.show("{text}", "{kind}", 0);</script>'


@pytest.fixture
def save_crew(site):
    saved = {"answer": notice("All is saved.", "confirmation"), "media_type": "text/html"}
    routes = site.learn(
        page("/crew/new", crew_form()),
        sent_from("/crew/new", "POST /crew/save", body="name=Ann&phone=5551", **saved),
        page("/crew/edit?crew_id=7", crew_form(7, "Ann", 5551)),
        sent_from("/crew/edit?crew_id=7", "POST /crew/save", body="crew_id=7&name=Ann&phone=5552", **saved),
    )
    site.replies = {"/crew/new": crew_form(), "/crew/edit": crew_form(8, "Bo", 5558), "/crew/save": saved["answer"]}
    return routes["POST /crew/save"]


@pytest.mark.parametrize(
    ("inputs", "expected"),
    [
        ({"name": "Cy"}, {"name": ["Cy"], "phone": [""]}),
        ({"crew_id": 8, "name": "Bob"}, {"crew_id": ["8"], "name": ["Bob"], "phone": ["5558"]}),
    ],
)
def test_a_route_that_creates_and_edits_starts_from_the_right_form(site, save_crew, inputs, expected):
    assert site.run(save_crew, inputs, approve=True).status == "succeeded"
    assert fields(site.sent("POST")[0]) == expected


@pytest.mark.parametrize(("kind", "status"), [("error", "failed"), ("fehler", "outcome_unknown")])
def test_a_scripts_notice_of_another_kind_is_no_success(site, save_crew, kind, status):
    site.replies["/crew/save"] = notice("Name schon vergeben", kind)
    result = site.run(save_crew, {"name": "Ann"}, approve=True)
    assert result.status == status
    assert "Name schon vergeben" in result.error.message


def test_a_script_within_json_is_judged_by_its_notice_and_a_timed_label_is_made_afresh(site):
    def said(text, kind):
        return {"run": f'this.show("{text}","{kind}");'}

    recorded = call("POST /move", said("It was moved.", "confirmation"), body="to=Bin&lock=busy1790000000123")
    move = site.learn(replace(recorded, started=1_790_000_000))["POST /move"]
    site.replies["/move"] = said("No such folder.", "error")
    result = site.run(move, {"to": "Nowhere"}, approve=True)
    assert (result.status, "No such folder." in result.error.message) == ("failed", True)
    assert abs(int(fields(site.requests[0])["lock"][0].removeprefix("busy")) / 1000 - time.time()) < 600


def test_a_password_is_confirmed_and_an_empty_file_input_is_not_asked_for(site):
    controls = "<input name=login><input type=password name=pass1><input type=password name=pass2>"
    form = document("New user", f"<form method=post>{controls}</form>")
    parts = 'name="title"\r\n\r\nHull', 'name="photo"; filename=""\r\nContent-Type: application/octet-stream\r\n\r\n'
    multipart = "".join(f"--b\r\nContent-Disposition: form-data; {part}\r\n" for part in parts) + "--b--\r\n"
    upload = call("POST /notes", {"id": 4}, body=multipart)
    routes = site.learn(
        page("/users/new", form),
        sent_from("/users/new", "POST /users/new", {"id": 3}, body="login=ann&pass1=Sea-4lark&pass2=Sea-4lark"),
        replace(upload, request_headers=(("content-type", "multipart/form-data; boundary=b"),)),
    )
    site.replies["/users/new"] = lambda request: {"id": 4} if request.body else form
    assert site.run(routes["POST /users/new"], {"login": "bo", "pass1": "Tern-7"}, approve=True).ok
    assert fields(site.sent("POST")[0]) == {"login": ["bo"], "pass1": ["Tern-7"], "pass2": ["Tern-7"]}
    assert missing(site.run(routes["POST /notes"])) == ["title"]


def test_a_form_that_was_never_sent_goes_out_as_a_browser_would_send_it(site):
    html = document(
        "Berth",
        """<form method=post action=/like><input type=hidden name=id value=11></form>
        <form method=post action="/admin?page=berths&do=store"><input type=hidden name=id value=777>
        <input name=title value=A4><textarea name=text>Deep</textarea>
        <select name=tags multiple><option value=1 selected>Wet<option value=2>Dry<option value=3 selected>Lit</select>
        <button formaction=/preview>Preview</button></form>""",
    )
    routes = site.learn(page("/berth", html))
    site.replies = {"/berth": html, "/admin": Reply(status=303, headers={"location": "/berth"})}
    for inputs in ({"title": "B1"}, {"tags": "Dry, Lit"}):
        assert site.run(routes["POST /admin#store"], inputs, approve=True).ok
    retitled, retagged = site.sent("POST")
    assert fields(retitled) == {"id": ["777"], "title": ["B1"], "text": ["Deep"], "tags": ["1", "3"]}
    assert (retitled.query, fields(retagged)["tags"]) == ({"page": "berths", "do": "store"}, ["2", "3"])
    assert "POST /preview" in routes


@pytest.fixture
def jobs(site):
    rows = "".join(f"<tr><td><a href=/jobs/{n}>Job {n}</a><td>Open" for n in (31, 32, 33))
    html = document(
        "Jobs",
        f"""<form><input type=hidden name=set_filter value=1><input name=f[]><input name=op[owner]>
        <select name=v[owner][]><option value="">Anyone<option value=5>Ann<option value=6>Bob</select>
        <input name=colour></form><table><tr><th>Job<th>State</tr>{rows}</table>""",
    )
    query = urlencode({"set_filter": 1, "f[]": "owner", "op[owner]": "=", "v[owner][]": 5, "colour": "red"})
    site.replies["/jobs"] = html
    filtered = page(f"/jobs?{query}", html, headers={"referer": f"{ORIGIN}/jobs"})
    return site.learn(page("/jobs", html), filtered)["GET /jobs"]


def test_a_filter_takes_a_label_and_brings_the_fields_that_it_needs(site, jobs):
    result = site.run(jobs, {"v[owner][]": "Bob"})
    assert site.requests[0].query == {"set_filter": "1", "f[]": "owner", "op[owner]": "=", "v[owner][]": "6"}
    assert result.assumed["op[owner]"] == "="


def test_half_a_filter_is_not_sent(site, jobs):
    assert missing(site.run(jobs, {"op[owner]": "!"})) == ["v[owner][]"]
    with pytest.raises(BadInput, match="one of: Anyone, Ann, Bob"):
        site.run(jobs, {"v[owner][]": "Cy"})
    assert site.requests == []


def test_a_menus_folders_are_choices_for_the_routes_that_take_one(site):
    menu = "".join(f'<li><a href="/mail?box={name}">{name}</a>' for name in ("Inbox", "Drafts", "Tides"))
    site.replies["/mail"] = html = f"<nav><ul>{menu}</ul></nav>" + document("Mail", "<p>Three new letters.</p>")
    empty = site.learn(page("/mail", html), call("POST /empty", {"ok": True}, body="box=Drafts"))["POST /empty"]
    assert [each.value for each in site.run(empty).missing[0].choices] == ["Inbox", "Drafts", "Tides"]


def test_a_page_that_the_site_completes_and_controls_outside_the_form_need_no_input(site):
    def compose(draft, urgency="normal"):
        form = f"<form method=post action=/send><input type=hidden name=draft_id value={draft}><input name=to></form>"
        return document("Write", f"<input name=urgency value={urgency}>{form}")

    send = site.learn(
        page("/write", None, status=302, answers_with={"location": "/write?draft_id=501"}),
        page("/write?draft_id=501", compose(501)),
        sent_from("/write?draft_id=501", "POST /send", {"ok": True}, body="draft_id=501&to=ann&urgency=normal"),
    )["POST /send"]
    completed = Reply(status=302, headers={"location": "/write?draft_id=502"})
    site.replies["/write"] = lambda request: compose(502, "low") if request.query else completed
    site.replies["/send"] = {"ok": True}
    assert site.run(send, {"to": "bo"}, approve=True).ok
    assert fields(site.sent("POST")[0]) == {"draft_id": ["502"], "to": ["bo"], "urgency": ["low"]}


def test_an_error_deep_in_an_answer_is_the_message(site):
    def said(**result):
        return {"responses": [{"action": "tag", "position": 1, "result": {"kind": "tag", "depth": 0} | result}]}

    tag = site.learn(call("POST /tags", said(html="<tr>"), body={"name": "Red"}))["POST /tags"]
    site.replies["/tags"] = said(error="Das gibt es schon")
    result = site.run(tag, {"name": "Red"}, approve=True)
    assert (result.status, "Das gibt es schon" in result.error.message) == ("failed", True)


def test_a_listed_name_with_a_slash_fills_two_parameters(site):
    site.replies["/repos/search"] = found = [{"full_name": "ann/tide-notes"}, {"full_name": "bob/sea-charts"}]
    site.replies["/repos/bob/sea-charts/stats"] = stats = {"stars": 3, "forks": 1, "size": 9}
    route = site.learn(call("GET /repos/search", found), call("GET /repos/ann/tide-notes/stats", stats))[
        "GET /repos/{}/{}/stats"
    ]
    assert site.run(route, {"owner": "bob"}).data == stats
    assert site.requests[-1].path == "/repos/bob/sea-charts/stats"


def log_form(number, said=""):
    buttons = "<input type=submit name=look value=Vorschau><input type=submit name=keep value=Sichern>"
    return document("Log", f"{said}<form method=post><input name=entry value='Day {number}'>{buttons}</form>")


@pytest.fixture
def log_after(site):
    """Learn the form from a visit in which it was first sent with those fields and came back, and then was saved."""

    def learn(fields):
        shown, led_on = {"answer": log_form(7), "media_type": "text/html"}, {"location": "/logs"}
        routes = site.learn(
            page("/logs/7", log_form(7)),
            sent_from("/logs/7", "POST /logs/7", body=f"entry=Calm&{fields}", **shown),
            sent_from("/logs/7", "POST /logs/7", body="entry=Calm&keep=Sichern", status=303, answers_with=led_on),
        )
        saved = Reply(status=303, headers=led_on)
        site.replies = {"/logs/8": lambda sent: saved if sent.body else log_form(8), "/logs": document("Logs", "")}
        return routes["POST /logs/{}"]

    return learn


def test_a_scripts_preview_leaves_the_button_that_a_person_pressed(site, log_after):
    assert site.run(log_after("look=1"), {"log_id": 8, "entry": "Gale"}, approve=True).ok
    assert fields(site.sent("POST")[0]) == {"entry": ["Gale"], "keep": ["Sichern"]}


def test_the_caller_chooses_where_a_person_pressed_several_buttons(site, log_after):
    save = log_after("look=Vorschau")
    assert sorted(missing(site.run(save, {"log_id": 8}, approve=True))) == ["keep", "look"]
    assert site.run(save, {"log_id": 8, "keep": "Sichern"}, approve=True).ok
    assert [fields(each) for each in site.sent("POST")] == [{"entry": ["Day 8"], "keep": ["Sichern"]}]


def test_the_callers_button_is_pressed_in_place_of_the_recorded_one(site, log_after):
    site.run(log_after("look=1"), {"log_id": 8, "look": "Vorschau"}, approve=True)
    assert fields(site.sent("POST")[0]) == {"entry": ["Day 8"], "look": ["Vorschau"]}


def test_a_form_that_comes_back_is_no_success_though_it_did_so_in_the_visit(site, log_after):
    save = log_after("keep=Sichern")
    site.replies["/logs/8"] = lambda sent: log_form(8, "<p>Zu kurz</p>" * bool(sent.body))
    result = site.run(save, {"log_id": 8, "entry": "x"}, approve=True)
    assert (result.status, 'It says: "Zu kurz"' in result.error.message) == ("outcome_unknown", True)


def scrapping(number, control=""):
    form = f"<form method=post><input type=hidden name=sure value=yes>{control}<button>Yes</button></form>"
    return document("Are you sure?", f"<p>Boat {number} and all of its logs will be gone for good.</p>{form}")


@pytest.mark.parametrize(("control", "role"), [("", "read"), ("<input name=name>", "write")])
def test_a_page_that_only_asks_for_confirmation_is_a_read_whatever_it_is_called(site, control, role):
    led_on = {"status": 302, "answers_with": {"location": "/boats"}}
    routes = site.learn(
        page("/boats/11/delete", scrapping(11, control)),
        sent_from("/boats/11/delete", "POST /boats/11/delete", body="sure=yes", **led_on),
    )
    assert [routes[f"{method} /boats/{{}}/delete"].route.role for method in ("GET", "POST")] == [role, "write"]


def test_an_action_on_ticked_rows_asks_for_the_rows_and_not_for_itself(site):
    boxes = "".join(f"<li><input type=checkbox name=ticked value={id_}>{name}" for id_, (name, _) in BOATS.items())
    actions = "<select name=action required><option value=''>-<option>withdraw<option>launch</select>"
    boats = document("Boats", f"<form method=post>{actions}<ul>{boxes}</ul></form>")
    led_on = {"location": "/boats"}
    routes = site.learn(
        page("/boats", boats),
        sent_from("/boats", "POST /boats", body="action=withdraw&ticked=12", status=302, answers_with=led_on),
    )
    site.replies["/boats"] = lambda sent: Reply(status=302, headers=led_on) if sent.body else boats
    withdraw = routes["POST /boats#withdraw"]
    assert missing(site.run(withdraw, {}, approve=True)) == ["ticked"]
    assert site.run(withdraw, {"ticked": "13"}, approve=True).ok
    assert fields(site.sent("POST")[0]) == {"action": ["withdraw"], "ticked": ["13"]}


def office(tool="", said=""):
    """Without a tool, the page has only a form that shares its hidden fields with the others."""
    hidden = "<input type=hidden name=view value=1><input type=hidden name=skin value=2>"
    own = f"<input type=hidden name=tool value={tool}><input name=name><input name=phone>"
    buttons = ("<button name=hire value=1>Hire</button>", "<button name=greet value=1>Greet</button>")
    forms = [f"{hidden}{own}{button}" for button in buttons] if tool else [hidden]
    return document("Office", said + "".join(f"<form method=post action=/office>{each}</form>" for each in forms))


@pytest.fixture
def office_route(site):
    done = {"answer": office("crew", "<div class=success>Alles erledigt</div>"), "media_type": "text/html"}
    body = "view=1&skin=2&tool=crew&name=Ann&phone=5551&"
    routes = site.learn(
        page("/office", office()),
        page("/office?tool=crew", office("crew")),
        sent_from("/office?tool=crew", "POST /office", body=f"{body}hire=1", **done),
        sent_from("/office?tool=crew", "POST /office", body=f"{body}greet=1", **done),
    )
    site.replies["/office"] = lambda sent: done["answer"] if sent.body else office(sent.query.get("tool", ""))
    return routes["POST /office"]


def test_a_form_without_the_callers_fields_is_not_sent_in_place_of_the_right_one(site, office_route):
    assert missing(site.run(office_route, {"name": "Bo"}, approve=True)) == ["tool"]
    assert site.sent("POST") == []


def test_of_two_forms_that_differ_in_their_button_the_callers_is_sent(site, office_route):
    assert site.run(office_route, {"tool": "crew", "name": "Bo", "greet": "1"}, approve=True).ok
    assert fields(site.sent("POST")[0]).keys() == {"view", "skin", "tool", "name", "phone", "greet"}


def test_a_page_without_the_recorded_message_of_success_is_no_success(site, office_route):
    site.replies["/office"] = office("crew")
    assert site.run(office_route, {"tool": "crew", "hire": "1"}, approve=True).status == "outcome_unknown"
