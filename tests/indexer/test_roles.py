"""A route is a read only on evidence. Most cases are in other languages, so that no word list can pass them."""

import json

import pytest
from msgspec.structs import replace

from tests.support.learning import ORIGIN, SITE, by_signature, call, evidence_of, graphql, learned, page
from trodden.indexer.merge import merge
from trodden.model.site import Edits

TOKEN = "k3J9x7Qw2Lm8Zp4Rt6Vb"
NOTE = {"id": 7, "titulo": "Compras", "autor": "Ana", "color": "rojo"}
BOOKS = [{"id": 7, "titel": "Emma und Jane"}, {"id": 8, "titel": "Kim"}]
SHELF = [*BOOKS, {"id": 9, "titel": "Momo"}]
NOTICE = "<title>Hecho</title><nav><a href=/>Inicio</a></nav><main><h1>Hecho</h1><p>La nota ya no está.</p></main>"
TABLE = "<title>Notas</title><table><tr><th>Nombre<th>Lugar" + "<tr><td>Ana<td>Vigo<tr><td>Eva<td>Lugo" * 2 + "</table>"


def route_of(*exchanges):
    """The route of the last call."""
    path = exchanges[-1].url.removeprefix(ORIGIN).partition("?")[0].replace("/7", "/{}")
    [route] = [r for name, r in by_signature(learned(exchanges)).items() if name.split("#")[0].split()[1] == path]
    return route


def after(first, seconds, exchange, screen="/"):
    headers = (*exchange.request_headers, ("referer", ORIGIN + screen))
    return replace(exchange, started=first.started + seconds, request_headers=headers, duration_ms=20)


def redirect(target, to, **options):
    return page(target, "", status=302, answers_with={"location": to}, **options)


@pytest.mark.parametrize(
    "answer",
    [
        {"ok": True, "id": 7},
        {"exito": True, "id": 9001},
        {"mensaje": "Nota archivada"},
        {"code": 0, "msg": "已归档", "data": None},
        {"estado": "correcto", "texto": "La nota fue guardada."},
        {"id": 7, "estado": "lista"},
        {"ok": True, "borradas": [7], "errors": []},
        {"datos": {"hecho": True}},
        [{"hecho": True}],
        {},
        True,
        1,
        "OK",
        "<p>Nota archivada</p>",
    ],
    ids=str,
)
def test_a_get_that_is_only_acknowledged_is_a_write(answer):
    media_type = "text/html" if str(answer).startswith("<") else "application/json"
    route = route_of(call("GET /api/notas/7/guardar", answer, media_type=media_type))
    assert route.role == "write" and "acknowledgement" in route.reasons[-1]


@pytest.mark.parametrize(
    "answer", [{"balance": 1.5}, {"id": 1, "username": "bob"}, [], {"ok": True, "filas": []}, NOTE, '"3.9.8"'], ids=str
)
def test_a_get_that_answers_with_data_is_a_read(answer):
    assert route_of(call("GET /api/cuenta", answer)).only_reads


@pytest.mark.parametrize("exchange", [call("GET /api/cuenta"), call("GET /api/cuenta", {"error": "no"}, status=500)])
def test_a_get_whose_answer_is_unknown_is_sent_only_when_named(exchange):
    route = route_of(exchange)
    assert (route.role, route.only_reads) == ("read", False)


@pytest.mark.parametrize(
    "visit",
    [
        [call("GET /api/notas/7/quitar", status=204)],
        [redirect("/notas/7/quitar", "/notas")],
        [redirect("/quitar.php?nota=7", "/lista.php?hecho=1", headers={"referer": f"{ORIGIN}/lista.php"})],
        [page("/notas", TABLE), redirect("/notas?quitar=7", "/notas")],
        [page("/notas", TABLE), page("/notas/7/quitar", TABLE)],
        [call("GET /api/notas/7", NOTE), call("GET /api/notas/7/fijar", NOTE)],
        [call("GET /api/notas/7/archivar", NOTE | {"archivada": True})],
        [call(f"GET /api/nota?n=7&_wpnonce={TOKEN}", NOTE)],
        [call("GET /api/notas", [NOTE]), call("GET /api/notas?n=7", {"hecho": True})],
        [call("GET /api/notes?delete=7", [NOTE])],
        [call("GET /api/orders/7/refund", NOTE | {"id": 9})],
        [call("GET /index.php?route=account/logout", NOTE)],
        [call("GET /api/buecher", SHELF), call("GET /api/buecher?weg=7", SHELF[1:])],
        [call("GET /api/buecher", SHELF), call("GET /api/buecher/7/weg", SHELF[1:])],
        [call("GET /api/buecher", SHELF), call("GET /api/buecher/7/merken", SHELF)],
        [call("GET /api/speicher/leeren", {"geleert": True, "eintraege": 42})],
        [call("GET /api/buecher/7/weg", {"entfernt": 1})],
        [call("GET /api/zahlungen/7/erstatten", {"id": 991, "betrag": 10.5, "stand": "erstattet"})],
        [page("/notas/7/quitar", NOTICE)],
        [page("/quitar.php?nota=7", NOTICE)],
        [page("/boletin/baja?correo=ana@vigo.test", NOTICE)],
    ],
    ids=lambda visit: visit[-1].url.removeprefix(ORIGIN),
)
def test_a_get_that_acts_is_a_write(visit):
    assert route_of(*visit).role == "write"


def test_a_page_is_not_harmless_for_coming_soon_after_another():
    notes = page("/notas", TABLE)
    assert route_of(notes, after(notes, 0.1, page("/notas/7/quitar", NOTICE))).role == "write"


def test_a_redirect_that_leads_on_is_no_action():
    visit = [redirect("/notas/7/ver", "/entrar?volver=/notas/7/ver"), redirect("/notas?q=a", "/notas/?q=a")]
    assert list(by_signature(learned([*visit, page("/notas/?q=a", TABLE)]))) == ["GET /notas/"]


def test_a_part_of_an_object_and_a_blank_form_are_reads():
    part = call("GET /api/notas/7/resumen", {"id": 7, "palabras": 120, "lecturas": 31, "idioma": "es"})
    assert route_of(call("GET /api/notas/7", NOTE), part).only_reads
    assert route_of(call("GET /api/pedidos/7/estado", {"estado": "enviado"})).only_reads
    assert route_of(page("/buscar?q=ana", TABLE), page("/buscar?q=zoe", NOTICE)).only_reads
    assert route_of(page("/notes/add", TABLE + "<form method=post action=/notes><input name=text></form>")).only_reads


@pytest.mark.parametrize(
    ("body", "answer"),
    [
        ({"symbol": "ACME", "qty": 5, "limit_price": 10.5}, {"order_id": 7001, "fills": [{"price": 10.5, "qty": 5}]}),
        ({"symbol": "ACME", "qty": 5}, [{"symbol": "ACME", "qty": 2}, {"symbol": "ACME", "qty": 3}]),
        ({"artikel": "Milch"}, [{"artikel": "Milch"}]),
        ({"filter": {}, "limit": 5}, BOOKS),
    ],
    ids=str,
)
def test_a_post_that_a_person_sent_once_is_a_write(body, answer):
    home = page("/", TABLE)
    assert route_of(home, after(home, 3, call("POST /api/search", answer, body=body))).role == "write"


def test_a_post_sent_as_a_page_or_a_screen_loads_is_a_read():
    home, listing = page("/", TABLE), call("POST /api/buecher", BOOKS, body={"regal": 3})
    assert "as a page loaded" in route_of(home, after(home, 0.2, listing)).reasons[-1]
    screen = after(home, 5, call("GET /api/regale", BOOKS), "/regale")
    assert route_of(home, screen, after(home, 5.1, listing, "/regale")).only_reads
    assert route_of(home, after(home, 5, listing, "/formular")).role == "write"


@pytest.mark.parametrize(
    ("body", "answer"),
    [
        ({"artikel": "Milch"}, [{"artikel": "Brot"}, {"artikel": "Milch"}]),
        ({"geraet": "tablet"}, {"id": 7001, "offen": True, "eintraege": []}),
        ({"abfrage": "SELECT titel FROM buecher"}, BOOKS),
        ({"seite": "start"}, {"gespeichert": True}),
        ({"operationName": "Plan", "extensions": {"persistedQuery": {"sha256Hash": "ab12"}}}, {"data": {"a": BOOKS}}),
    ],
    ids=["new row", "new id", "sql", "acknowledged", "persisted"],
)
def test_a_post_that_shows_a_change_is_a_write_even_as_a_page_loads(body, answer):
    home = page("/", TABLE)
    assert route_of(home, after(home, 0.2, call("POST /api/liste", answer, body=body))).role == "write"


def posts(*pairs):
    return route_of(*(call("POST /api/buecher", answer, body=body) for body, answer in pairs))


def test_a_post_that_is_repeated_paged_or_searches_is_a_read():
    assert posts(({"regal": 3}, BOOKS), ({"regal": 3}, BOOKS)).only_reads
    assert posts(({"page": 1}, BOOKS[:1]), ({"page": 2}, BOOKS[1:])).only_reads
    assert posts(({"wort": "emma"}, {"treffer": BOOKS[:1]}), ({"wort": "xyz"}, {"treffer": []})).only_reads
    assert posts(({"wort": "kim"}, BOOKS[1:])).only_reads
    assert posts(*(({"seite": n + 1}, {"zeilen": SHELF[n : n + 1], "gesamt": 3}) for n in range(2))).only_reads
    assert posts(({"wort": "emma"}, {"js": f"zeige({json.dumps(BOOKS[:1])});"})).only_reads
    assert not posts(({"titel": "Kim"}, {"js": f"zeige({json.dumps(BOOKS[1:])});"})).only_reads


def test_a_list_that_was_paged_is_still_a_read_with_fewer_filters_but_not_with_others():
    paged = ({"page": 1, "regal": 3}, BOOKS[:1]), ({"page": 2, "regal": 3}, BOOKS[1:])
    assert posts(*paged, ({"page": 1}, SHELF)).only_reads
    assert not posts(*paged, ({"page": 1, "weg": 7}, SHELF)).only_reads


def test_repeats_that_grow_and_samples_that_disagree_make_a_write():
    assert posts(({"regal": 3}, BOOKS[:1]), ({"regal": 3}, BOOKS)).role == "write"
    assert posts(({"menge": 1}, BOOKS[:1]), ({"menge": 2}, BOOKS[1:])).role == "write"
    assert posts(({"wort": "emma"}, BOOKS[:1]), ({"weg": 7}, BOOKS[1:])).role == "write"


def test_what_was_sent_and_comes_back_was_saved_and_not_found():
    assert posts(({"text": "Sehr gut"}, [{"id": 5, "html": "<p>Sehr gut</p>"}])).role == "write"
    assert posts(*[({"autor": "Ana Lopez"}, NOTE | {"autor": "Ana Lopez"})] * 2).role == "write"


def test_a_word_that_all_rows_share_does_not_make_a_search_of_a_save():
    linked = [book | {"link": f"{ORIGIN}/verwaltung/{book['id']}"} for book in SHELF]
    assert posts(({"bereich": "verwaltung", "weg": 4}, linked)).role == "write"
    shelved = [book | {"ort": "Regal oben"} for book in SHELF]
    assert posts(({"ort": "regal", "titel": "Momo"}, shelved)).role == "write"


def test_the_protocol_decides_where_it_says():
    assert route_of(graphql("Boats", "query Boats { id }", {}, {})).only_reads
    assert route_of(graphql("GetRid", "mutation GetRid { id }", {}, {})).role == "write"
    twice = [call("POST /api/trpc/list.select", {"result": {"data": BOOKS}}, body={"a": 1}) for _ in range(2)]
    assert [route.role for route in learned(twice).routes] == ["write"]


def test_what_hands_out_the_login_signs_in_and_what_ends_it_does_not():
    tokens = {"access_token": TOKEN, "refresh_token": TOKEN[::-1]}
    visit = [
        call("POST /api/login", tokens, body={"user": "ann", "password": "open sesame"}),
        call("POST /api/erneuern", {"access_token": TOKEN + "2"}, body={"refresh_token": TOKEN[::-1]}),
        call("GET /api/buecher", BOOKS, headers={"authorization": f"Bearer {TOKEN}2"}),
        call("POST /api/abmelden", {"ok": True}, body={"refresh_token": TOKEN[::-1]}),
    ]
    routes = by_signature(learned(visit))
    assert {name: (route.role, route.effect) for name, route in routes.items()} == {
        "POST /api/login": ("sign_in", "write"),
        "POST /api/erneuern": ("sign_in", "write"),
        "GET /api/buecher": ("read", "read"),
        "POST /api/abmelden": ("write", "write"),
    }


def test_evidence_without_signs_is_judged_by_its_schemas():
    found = evidence_of([
        call("GET /api/notas", [NOTE]),
        call("GET /api/notas/7/guardar", {"mensaje": "Nota guardada"}),
        call("POST /api/buscar", BOOKS[:1], body={"wort": "emma"}),
    ])  # fmt: skip
    bare = replace(found, shapes={key: replace(shape, signs=frozenset()) for key, shape in found.shapes.items()})
    assert [route.path for route in merge(SITE, bare, Edits(), ()).routes if route.role == "read"] == ["/api/notas"]
