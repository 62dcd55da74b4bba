"""Words that stood only in a path, a key or a heading, on sites whose scripts were not recorded."""

import json
import random
import string
from urllib.parse import quote

import pytest

from testbed.visits import entry, har_file
from tests.support.learning import SITE, call, evidence_of, learned, page, script
from trodden.exports import FORMATS, written
from trodden.sharing.screening.shareable import shareable
from trodden.sharing.screening.words import is_spelled_as_name

ROWS = {"rows": [{"day": 1}, {"day": 2}]}
ENVELOPE = '<?xml version="1.0"?><note to="Winterbottom"><text>Okonkwo</text></note>'


def table(*headings):
    head = "".join(f"<th>{heading}</th>" for heading in headings)
    rows = "".join("<tr>" + f"<td>entry {row}</td>" * len(headings) + "</tr>" for row in range(4))
    return f"<html><body><main><table><thead><tr>{head}</tr></thead><tbody>{rows}</tbody></table></main></body></html>"


def cards(name):
    card = f'<li><h3><a href="/notes/{{0}}">Note {{0}}</a></h3><b class="{name}">{{0}}.50</b></li>'
    return f'<title>Notes</title><div id="{name}" role="main"><ul>{"".join(map(card.format, range(4)))}</ul></div>'


def shared(*exchanges):
    return shareable(learned(exchanges), evidence_of(exchanges), []).site_map


def exported(*exchanges):
    site_map = shared(*exchanges)
    assert len(site_map.routes) == len(learned(exchanges).live_routes)
    return "\n".join(written(site_map, name) for name in FORMATS).lower()


@pytest.mark.parametrize(
    ("exchange", "private"),
    [
        (call("GET /hooks/xKqzPwLmNvRtYbHcDfGjSaEu", ROWS), "xkqz"),
        (call("POST /webhook/qobelitanurasofe", ROWS, body={"text": "hi"}), "qobeli"),
        (call("GET /api/xKqzPwLmNvRtYbHcDfGjSaEu/feed", ROWS), "xkqz"),
        (call("GET /api/report?s3cr3tT0kenValue99", ROWS), "s3cr3t"),
        (call("GET /api/report?opensesame&page=1", ROWS), "sesame"),
        (call("GET /files/divorce-settlement-smith", ROWS), "smith"),
        (call("GET /files/smith.pdf", ROWS), "smith"),
        (call("GET /api/projects/larkspur/plan", ROWS), "larkspur"),
        (call("GET /dateien/scheidung-mueller", ROWS), "mueller"),
        (call("GET /benutzer/mueller", ROWS), "mueller"),
        (call("GET /questions/17/leaving-my-husband", ROWS), "husband"),
        (call(f"GET /files/{quote('развод')}", ROWS), quote("развод").lower()),
        (page("/divorce-smith", table("Date", "Amount")), "smith"),
        (call("GET /api/salaries", {"salaries": {"hwinterbottom": 91000, "mokonkwo": 87000.5}}), "winterbottom"),
        (call("GET /api/salaries", {"salaries": {"admin": 1, "hwinterbottom": 2}}), "winterbottom"),
        (call("GET /api/roles", {"h.winterbottom": "owner", "m_okonkwo": "member"}), "okonkwo"),
        (call("GET /api/lohn", {"summe": "9", "köstlin": {"brutto": 1}, "jäger": {"brutto": 2}}), "stlin"),
        (call("GET /api/rota", [{"day": "Mon", "winterbottom": 3, "okonkwo": 5}] * 2), "okonkwo"),
        (call("GET /api/rota", [{"day": "Mon", "Winterbottom": "early"}] * 2), "winterbottom"),
        (call("PUT /api/salaries", {"ok": True}, body={"hwinterbottom": 1, "mokonkwo": 2}), "okonkwo"),
        (call("POST /api/hours", {"ok": True}, body="hours[winterbottom]=3&hours[okonkwo]=5"), "okonkwo"),
        (call("POST /api/notes", {"ok": True}, body=quote('{"to":"Winterbottom"}') + "="), "winterbottom"),
        (call("POST /api/notes", {"ok": True}, body="text=hi&share_winterbottom=on&share_okonkwo=on"), "okonkwo"),
        (call("GET /api/notes?hours.winterbottom=3&hours.okonkwo=4", ROWS), "okonkwo"),
        (call("GET /@winterbottom/notes", ROWS), "winterbottom"),
        (call("POST /api/notes", {"ok": True}, body=ENVELOPE), "winterbottom"),
        (page("/shifts", table("Day", "Winterbottom", "Hours of Okonkwo")), "winterbottom"),
        (page("/shifts", table("Day", "Winterbottom", "Hours of Okonkwo")), "okonkwo"),
        (page("/schichten", table("Tag", "Lehmann", "Krause")), "lehmann"),
        (
            page("/shifts", table("Day", "Okonkwo").replace("1</td></tr>", '<b class="by-okonkwo">1</b></tr>')),
            "okonkwo",
        ),
        (page("/files/divorce-settlement-smith", cards("page-smith")), "smith"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_no_export_holds_it_and_the_route_stays(exchange, private):
    assert private not in exported(exchange)


def test_xml_whose_elements_are_a_table_of_people_is_withheld():
    bodies = {"hours": "<winterbottom>3</winterbottom><okonkwo>5</okonkwo>", "trips": "<vessel>Tern</vessel><km>5</km>"}
    as_xml = {"content-type": "text/xml"}
    calls = (call(f"POST /api/{name}", ROWS, body=f"<m>{body}</m>", headers=as_xml) for name, body in bodies.items())
    assert [route.path for route in shared(*calls).routes] == ["/api/trips"]


def test_a_forms_page_does_not_repeat_an_input_that_was_withheld():
    ticks = "".join(f"<input type=checkbox name=share_{name}>" for name in ("winterbottom", "okonkwo"))
    assert "okonkwo" not in exported(page("/notes/new", f"<main><form method=post action=/notes>{ticks}</form></main>"))


def test_an_inline_script_vouches_for_nothing():
    html = table("Day", "Total") + "<script>fetch('/api/files/divorce-settlement-smith', {method: 'DELETE'})</script>"
    assert "smith" not in exported(page("/shifts", html), call("GET /api/files", ROWS))


@pytest.mark.parametrize(
    "paths",
    [
        ["/api/gehaelter"],
        ["/api/v2/tide-tables"],
        ["/kilns/7/firings"],
        ["/studio/kilns/7"],
        ["/pottery/Glaze.aspx"],
        ["/service/pottery/getKiln"],
        ["/cms/admin-ajax.php"],
    ],
)
def test_a_segment_that_stands_where_a_resource_does_stays(paths):
    exchanges = [call(f"GET {path}", ROWS) for path in paths]
    assert {route.path for route in shared(*exchanges).routes} == {route.path for route in learned(exchanges).routes}


def test_the_members_of_a_namespace_stay():
    answers = {"preheat": {"degrees": 1, "id": 1}, "vent": {"percent": 1, "id": 1}, "lamp": {"lit": True, "id": 1}}
    site_map = shared(*(call(f"GET /api/oven/{name}", answer) for name, answer in answers.items()))
    assert {route.path for route in site_map.routes} == {f"/api/oven/{name}" for name in answers}


def test_commands_and_the_things_that_each_have_their_own_stay():
    paths = {"/go/pump/start-flow", "/go/pump/set-pressure", "/go/gate/open-latch", "/go/gate/close-latch"}
    assert {route.path for route in shared(*(call(f"POST {path}", {"ok": True}) for path in paths)).routes} == paths


def test_the_fields_of_records_and_forms_stay_in_any_language():
    text = exported(
        call("GET /api/kunden?stadt=Ulm", [{"id": 1, "vorname": "Ute", "umsatz": 3, "letzteBestellung": "gestern"}]),
        call("POST /api/kunden", {"id": 2}, body="kunde[vorname]=Udo&kunde[gruppe_id]=4&notiz=neu"),
    )
    for name in ("stadt", "vorname", "umsatz", "letztebestellung", "kunde[gruppe_id]", "notiz"):
        assert name in text


def test_the_sites_scripts_vouch_for_a_segment_and_a_heading():
    text = exported(script("const words = ['larkspur', 'vessel']"), page("/fleets/larkspur", table("Day", "Vessel")))
    assert "/fleets/larkspur" in text
    assert "vessel" in text


def test_a_word_that_a_person_reviewed_is_shared(trodden, tmp_path):
    trodden("learn", har_file(tmp_path / "visit.har", [entry(f"https://{SITE}/api/reports/forecast", ROWS)]))
    before = trodden("export", SITE)
    assert list(json.loads(before.stdout)["paths"]) == ["/api/reports/{name}"]
    assert "shared_words" in before.stderr
    trodden("config", "set", "shared_words", "forecast")
    assert list(json.loads(trodden("export", SITE).stdout)["paths"]) == ["/api/reports/forecast"]


def test_random_letters_are_seldom_taken_for_a_name():
    chance = random.Random(7)
    tokens = ["".join(chance.choices(string.ascii_letters, k=24)) for _ in range(2000)]
    assert sum(map(is_spelled_as_name, tokens)) <= 2
