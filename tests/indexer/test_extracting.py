import msgspec
import pytest

from tests.support.learning import SITE, by_signature, call, edges, learned, page, signatures
from trodden.content.schemas import infer
from trodden.indexer.extract import extract
from trodden.indexer.scripts import read_script
from trodden.model.schema import json_schema

TOKEN = "k3J9xQ2mV8pL5tR7wZ1n"


def only_route(*exchanges):
    [route] = learned(exchanges).routes
    return route


def test_what_is_no_call_is_left_out_by_reason():
    noise = [
        call("GET /logo.png", "", media_type="image/png"),
        call("GET /static/words.json", {"a": 1}),
        call("GET /assets/row.ejs", "<td><%= name %></td>", media_type="text/plain", resource_type="xhr"),
        call("OPTIONS /api/boats"),
        call("POST /collect", status=204),
        call("GET /api/unanswered", status=0),
        page("/", "<div id=app></div>"),
    ]
    extraction = extract([*noise, call("GET /api/boats", [])], read_script)
    assert (extraction.used, sum(extraction.left_out.values()), len(extraction.left_out)) == (1, 7, 5)


@pytest.mark.parametrize(
    "recorded",
    [
        {"media_type": "text/javascript"},
        {"media_type": "application/javascript", "resource_type": "xhr"},
        {"media_type": "text/plain", "resource_type": "script"},
    ],
)
def test_a_script_with_no_extension_is_no_route(recorded):
    loader = call("GET /api/widgets/loader?v=3", "function start(){draw(1)}", **recorded)
    assert signatures(loader, call("GET /api/boats", [])) == {"GET /api/boats"}


def test_parameters_of_every_place_and_answers_by_status():
    route = only_route(
        call("POST /api/boats?draft=1", {"id": 1}, body={"name": "Gull", "crew": 2}, headers={"x-fleet": "north"}),
        call("POST /api/boats", {"detail": "no"}, body={"name": "Tern"}, headers={"x-fleet": "north"}, status=422),
    )
    assert {(param.place, param.name, param.required, param.default) for param in route.params} == {
        ("query", "draft", False, None),
        ("header", "x-fleet", True, "north"),
        ("body", "name", True, None),
        ("body", "crew", False, None),
    }
    assert route.answers.keys() == {200, 422}


def test_schemas_tell_maps_from_records_and_know_formats():
    samples = [{"at": "2026-03-02", "by_id": {"17": 1.5}, "note": None}, {"at": "2026-03-03", "by_id": {"18": 2}}]
    assert json_schema(infer(samples)) == {
        "type": "object",
        "properties": {
            "at": {"type": "string", "format": "date"},
            "by_id": {"type": "object", "additionalProperties": {"type": "number"}},
            "note": {"type": "null"},
        },
        "required": ["at", "by_id"],
    }


@pytest.mark.parametrize(
    "use",
    [
        lambda: call("GET /api/boats", [], headers={"authorization": f"Bearer {TOKEN}"}),
        lambda: call("GET /api/boats", [], headers={"x-harbour": TOKEN}),
        lambda: call("GET /api/boats", [], headers={"cookie": f"session={TOKEN}"}),
        lambda: call(f"GET /api/boats?t={TOKEN}", []),
        lambda: call(f"GET /api/feeds/{TOKEN}/boats", []),
        lambda: call("POST /api/boats", {}, body={"proof": {"of": TOKEN}}),
    ],
    ids=["bearer", "any header", "cookie", "query", "path", "body"],
)
def test_a_secret_is_found_wherever_it_flows(use):
    visit = [call("POST /api/login", {"token": TOKEN}, body={"user": "ann", "password": "open sesame"}), use()]
    extraction = extract(visit, read_script)
    assert {TOKEN, "open sesame"} <= {secret.value for secret in extraction.secrets}
    kept = msgspec.json.encode(extraction.sites[SITE]).decode()
    assert TOKEN not in kept and "open sesame" not in kept
    assert [producer for producer, _ in edges(learned(visit), "auth")] == ["POST /api/login"]


def test_a_form_that_was_never_sent_gets_its_hidden_fields_from_its_page():
    form = f"<form method=post action=/moorings><input type=hidden name=_csrf value={TOKEN}><input name=boat></form>"
    site_map = learned([page("/berths", f"<dl><dt>Free</dt><dd>4</dd><dt>Taken</dt><dd>9</dd></dl>{form}")])
    route = by_signature(site_map)["POST /moorings"]
    assert (route.seen, route.effect, [param.name for param in route.params]) == (0, "write", ["_csrf", "boat"])
    assert str(edges(site_map, "feeds")["GET /berths", "POST /moorings"].bindings[0].source) == "form"


def test_of_the_shells_that_hold_a_token_one_is_kept():
    visit = []
    for path in ("/", "/boats", "/ports"):
        shell = page(
            path, f'<meta name="csrf-token" content="{TOKEN}"><div id=app></div>', page_url=f"https://{SITE}{path}"
        )
        visit += [shell, call("POST /api/notes", {}, body={}, headers={"x-csrf-token": TOKEN}, page_url=shell.url)]
    assert signatures(*visit) == {"GET /", "POST /api/notes"}


@pytest.mark.parametrize("referer", ["android-app://com.example.mail/", "about:blank", "/boats", "http://["])
def test_a_referer_that_is_no_web_page_is_passed_over(referer):
    route = only_route(call("GET /api/boats", [{"id": 1}], headers={"referer": referer}))
    assert route.page_urls == (f"https://{SITE}/",)
