"""A script that names a route and its inputs goes on working, with the same meaning, whatever is learned later."""

import pytest

from tests.support.learning import call, script
from trodden.model.errors import BadInput
from trodden.model.site import RouteEdit
from trodden.sites.catalog import find_route
from trodden.sites.editing import edit_route

BOAT = {"id": 7, "berth": "A4", "length": 12, "colour": "red"}
NUMBERS = [{"number": 4711}, {"number": 4712}]
ROWS = [{"id": 7, "title": "Emma"}, {"id": 8, "title": "Kim"}]


def run(site, located, **inputs):
    """Call the route as it is now, by the name that it had. Returns the request."""
    result = site.run(find_route(site.workspace, located.route.name), inputs, approve=True)
    assert result.error is None
    return site.requests[-1]


def test_a_path_parameter_that_is_renamed_and_turns_out_numeric(site):
    source = script("fetch('/api/ping'); function show(e) { return fetch(`/api/boats/${e}`) }")
    first = site.learn(source, call("GET /api/ping", BOAT))["GET /api/boats/{}"]
    later = site.learn(call("GET /api/boats", NUMBERS), call("GET /api/boats/4711", BOAT))
    assert first.route.path == "/api/boats/{boat_id}"
    assert later["GET /api/boats/{}"].route.path == "/api/boats/{boat_number}"
    site.learn(call("GET /api/ports", ROWS))
    site.replies |= {"/api/boats": NUMBERS, "/api/boats/gull": BOAT, "/api/boats/7": BOAT}
    assert run(site, first, boat_id="gull").path == "/api/boats/gull"
    assert run(site, first, boat_number=7).path == "/api/boats/7"


def test_a_new_input_takes_no_name_over(site):
    first = site.learn(call("POST /api/boats", BOAT, body={"colour": "red"}))["POST /api/boats"]
    site.learn(call("POST /api/boats?colour=dark", BOAT, body={"colour": "blue"}))
    site.replies["/api/boats"] = BOAT
    sent = run(site, first, **{"colour": "green", "query.colour": "light"})
    assert (sent.body, sent.query) == (b'{"colour":"green"}', {"colour": "light"})


def test_a_path_parameter_takes_no_name_over(site):
    source = script("fetch('/api/ping'); function show(e, n) { return fetch(`/api/boats/${e}?boat_number=${n}`) }")
    first = site.learn(source, call("GET /api/ping", BOAT))["GET /api/boats/{}"]
    later = site.learn(call("GET /api/boats", NUMBERS), call("GET /api/boats/4711", BOAT))
    site.replies["/api/boats/7"] = BOAT
    assert later["GET /api/boats/{}"].route.path == first.route.path
    assert run(site, first, boat_id="7", boat_number="9").target == "/api/boats/7?boat_number=9"


def test_a_pinned_template_names_its_parameters_as_the_person_says(site):
    [first] = site.learn(call("GET /api/boats/4711/trips/815", BOAT)).values()
    edit_route(site.workspace, first.route.id, RouteEdit(), template="/api/boats/{trip_id}/trips/{number}")
    site.replies["/api/boats/1/trips/2"] = BOAT
    assert run(site, first, trip_id=1, number=2).path == run(site, first, boat_id=1, number=2).path


def test_a_name_that_a_person_gave_stays_with_a_route_that_is_folded(site):
    [ann] = site.learn(call("GET /api/crew/ann", BOAT)).values()
    edit_route(site.workspace, ann.route.id, RouteEdit(name="get_ann"))
    site.learn(call("GET /api/crew/bob", BOAT), call("GET /api/crew/cyd", BOAT))
    site.replies["/api/crew/ann"] = BOAT
    ann = find_route(site.workspace, "get_ann")
    assert ann.route.folded_into and run(site, ann).path == "/api/crew/ann"


def test_an_input_that_turns_out_to_select_the_action(site):
    [first] = site.learn(call("GET /api", BOAT), call("GET /api?was=buecher", ROWS)).values()
    later = site.learn(call("GET /api?was=wetter", {"wind": 4, "sky": "grey", "rain": 0.5}))
    assert set(later) == {"GET /api", "GET /api#buecher", "GET /api#wetter"}
    site.replies["/api"] = ROWS
    assert run(site, first, was="buecher").target == "/api?was=buecher"


def test_no_input_makes_a_read_send_a_known_write(site):
    routes = site.learn(call("GET /notes.php", ROWS), call("GET /notes.php?do=weg&id=7", {"ok": True}))
    with pytest.raises(BadInput, match=routes["GET /notes.php#weg"].route.name):
        site.run(routes["GET /notes.php"], {"query.do": "weg", "query.id": "8"})
    assert site.requests == []
