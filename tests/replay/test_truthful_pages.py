"""Pages are judged by what the recorded ones had in common, whatever language they are in."""

import pytest

from tests.support.learning import ORIGIN, call, page
from tests.support.scripted_site import Reply

ORDERS = range(101, 106)
FORM = '<h1>Pagar</h1><form method="post" action="/pagar"><input name="para"><button>Pagar</button></form>'


def shell(main, title="Pedidos"):
    return f'<title>{title}</title><nav><a href="/">Inicio</a> <a href="/ayuda">Ayuda</a></nav><main>{main}</main>'


def table(numbers):
    rows = "".join(f'<tr><td><a href="/pedidos/{n}">{n}</a></td><td>{chr(n)} S.A.</td></tr>' for n in numbers)
    return f"<h1>Pedidos</h1><table><thead><tr><th>Número</th><th>Cliente</th></tr></thead>{rows}</table>"


def cards(numbers):
    rows = "".join(f'<li><a href="/pedidos/{n}">Pedido {chr(n)}</a> <span>{n}.50</span></li>' for n in numbers)
    return f"<h1>Pedidos</h1><ul>{rows}</ul>"


@pytest.mark.parametrize("listed", [table, cards])
@pytest.mark.parametrize(
    ("main", "ok"),
    [
        ("<h1>Pedidos</h1><p>No hay pedidos.</p>", True),
        ("<h1>Pedidos</h1><p>Su sesión ha caducado.</p>", False),
        ("<h1>Pedidos</h1><div>Keine Verbindung zur Datenbank</div>", False),
        ("<h1>Ups</h1><p>Volvemos pronto</p>", False),
        ("<p>しばらくお待ちください</p>", False),
    ],
)
def test_a_page_without_rows_is_not_always_an_empty_list(site, listed, main, ok):
    route = site.learn(page("/pedidos", shell(listed(ORDERS))))["GET /pedidos"]
    site.replies["/pedidos"] = shell(main)
    assert site.run(route).ok == ok


@pytest.mark.parametrize(
    ("pager", "complete"),
    [
        ("", True),
        ('<a href="/ayuda?tema=2">Ayuda</a>', True),
        ('<a href="/pedidos?p=x7">Siguiente</a>', False),
        ('<a href="/pedidos?desde=105">Más antiguos</a>', False),
        ('<a href="/pedidos/pagina/2">2</a>', False),
        ('<button data-url="/pedidos?p=2">Cargar más</button>', False),
        ("<p>Mostrando 1 a 5 de 48</p>", False),
    ],
)
def test_a_pager_that_the_visit_never_used_shows_that_there_is_more(site, pager, complete):
    site.replies["/pedidos"] = html = shell(table(ORDERS) + pager)
    assert site.run(site.learn(page("/pedidos", html))["GET /pedidos"]).complete == complete


def flash(text, kind=""):
    return f'<div class="flash {kind}">{text}</div>' * bool(text)


def paid(site, answer, *recorded):
    pay = site.learn(page("/pagar", shell(FORM, "Pagar")), *[each() for each in recorded])["POST /pagar"]
    site.replies["/pagar"] = lambda request: answer if request.method == "POST" else shell(FORM, "Pagar")
    return site.run(pay, {"para": "la luz"}, approve=True)


def payment(answer=None, **fields):
    sent = {"body": "para=el+agua", "headers": {"referer": f"{ORIGIN}/pagar"}, "resource_type": "document"}
    return lambda: call("POST /pagar", answer, media_type="text/html", **sent | fields)


@pytest.mark.parametrize(
    ("usual", "now", "status"),
    [
        ("Pago 7 para el agua aceptado por Ana", flash("Pago 82 para la luz aceptado por Eva"), "succeeded"),
        ("Pago aceptado", flash("Pago guardado para mañana", "success"), "succeeded"),
        ("", "", "succeeded"),
        ("Pago aceptado", flash("Pago rechazado"), "outcome_unknown"),
        ("支払いが完了しました", flash("支払いに失敗しました"), "outcome_unknown"),
        ("Pago aceptado", "", "outcome_unknown"),
        ("", flash("Fondos insuficientes"), "outcome_unknown"),
    ],
)
def test_a_write_that_leads_to_the_usual_page_must_be_confirmed_as_usual(site, usual, now, status):
    redirect = {"status": 302, "answers_with": {"location": "/pedidos"}}
    site.replies["/pedidos"] = shell(now + table(ORDERS))
    landing = lambda: page("/pedidos", shell(flash(usual) + table(ORDERS)))  # noqa: E731
    answer = Reply(status=302, headers={"location": "/pedidos"})
    assert paid(site, answer, payment(**redirect), landing).status == status


@pytest.mark.parametrize(("said", "ok"), [("Su pago X9Z ha sido aceptado", True), ("Su pago ha sido rechazado", False)])
def test_a_page_of_a_few_words_is_itself_the_confirmation(site, said, ok):
    usual = shell("<h1>Resultado</h1><p>Su pago A7B ha sido aceptado</p>")
    result = paid(site, shell(f"<h1>Resultado</h1><p>{said}</p>"), payment(usual))
    assert result.ok == ok
    assert ok or said in result.error.message
