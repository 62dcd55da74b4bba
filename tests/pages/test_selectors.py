"""Selectors at work: shown, corrected, and run on pages and on rows within JSON."""

import json

import pytest
from click.testing import CliRunner

from tests.support.clients import imported
from tests.support.learning import call, page
from trodden.cli import cli


def shelf(*names):
    card = """<li class="product"><h3><a href="/products/{0}">{0}</a></h3><span class="price">{1}.50</span>
        <i class="flag" title="Flag of {0}"></i></li>"""
    cards = "".join(card.format(name, len(name)) for name in names)
    return f"<title>Products</title><main><h1>Products</h1><ul class='fleet'>{cards}</ul></main>"


def trodden(*words):
    return CliRunner().invoke(cli, words, catch_exceptions=False)


def rows_of(route):
    [rows] = json.loads(trodden("execute", route, "--json").stdout)["data"]["records"].values()
    return rows


@pytest.fixture
def products(site):
    site.replies["/products"] = shelf("Tern")
    return site.learn(page("/products", shelf("Auk", "Skua", "Petrel")))["GET /products"].route.id


def test_show_prints_the_selectors(products):
    lines = [" ".join(line.split()) for line in trodden("show", products).stdout.splitlines()]
    assert {"rows of products ul.fleet > li", "price > span.price", "url > h3 > a@href"} <= set(lines)


def test_corrected_selectors_outlast_a_later_visit_until_they_are_reset(site, products):
    learned = rows_of(products)
    edit = trodden(
        "edit", products, "--column", "flag=.flag@title", "--column", "url=", "--rename-column", "title=name"
    )
    assert edit.exit_code == 0
    site.learn(page("/products", shelf("Gull", "Shag")))
    assert rows_of(products) == [{"name": "Tern", "price": "4.50", "flag": "Flag of Tern"}]
    trodden("edit", products, "--reset-selectors")
    assert rows_of(products) == learned


def test_new_selectors_mend_a_route_after_a_redesign(site, products):
    site.replies["/products"] = "".join(
        f"<section><b>{name}</b><i>4</i></section>" for name in ("Ada", "Bee", "Cy", "Di")
    )
    assert trodden("execute", products).exit_code == 1
    trodden("edit", products, "--rows", "section", "--column", "title=b", "--column", "price=i", "--column", "url=")
    assert rows_of(products)[1] == {"title": "Bee", "price": "4"}


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["--rows", "li["], "not a CSS selector"),
        (["--rows", ""], "not a CSS selector"),
        (["--column", "price"], "NAME=CSS"),
        (["--column", "unit price=b"], "letters, digits and underscores"),
        (["--column", "crew.name=b"], "no list named crew"),
        (["--rename-column", "cost=fee"], "no column named cost"),
        (["--rename-column", "price=title"], "named title already"),
    ],
)
def test_a_wrong_correction_is_refused_with_its_cause(products, words, said):
    result = trodden("edit", products, *words)
    assert (result.exit_code, said in result.stderr) == (2, True)


def exported(site, tmp_path):
    assert trodden("export", site.name, "--format", "python", "-o", str(tmp_path / "api.py")).exit_code == 0
    return imported(tmp_path / "api.py").Client(), (tmp_path / "api.py").read_text()


def test_an_exported_client_runs_the_selectors(site, products, tmp_path):
    trodden("edit", products, "--name", "list_products", "--column", "flag=.flag@title")
    with exported(site, tmp_path)[0] as client:
        assert list(client.list_products().data["records"].values()) == [rows_of(products)]


def test_an_exported_client_reads_a_heading_that_it_does_not_hold(site, tmp_path):
    rows = "".join(f"<tr><td>{day}<td>{n}" for n, day in enumerate(("Monday", "Friday")))
    site.replies["/rota"] = rota = f"""<title>Rota of Quenby</title><main><table><thead><tr><th>Day<th>Quenby</thead>
        {rows}</table></main>"""
    trodden("edit", site.learn(page("/rota", rota))["GET /rota"].route.id, "--name", "get_rota")
    client, source = exported(site, tmp_path)
    assert "quenby" not in source.lower()
    with client:
        assert client.get_rota().data["records"]["items"][1] == {"day": "Friday", "quenby": "1"}


def test_an_export_holds_no_selector_that_is_made_of_the_users_data(site, tmp_path):
    site.learn(page("/products", shelf("Auk", "Skua", "Petrel").replace("fleet", "led-by-petrel")))
    assert "petrel" not in exported(site, tmp_path)[1].lower()


def table_rows(*names):
    row = '<tr><td><a href="/products/{0}">{0}</a></td><td class="price">{1}.50</td></tr>'
    return {"more": False, "html": "".join(row.format(name, len(name)) for name in names)}


def test_html_within_json_is_read_as_rows(site):
    route = site.learn(call("GET /rows", table_rows("Auk", "Skua", "Petrel")))["GET /rows"]
    site.replies["/rows"] = table_rows("Tern")
    assert list(site.run(route).data["records"].values()) == [
        [{"title": "Tern", "price": "4.50", "url": f"{site.url}/products/Tern"}]
    ]
    site.replies["/rows"] = table_rows()
    assert list(site.run(route).data["records"].values()) == [[]]
    site.replies["/rows"] = {"more": False, "html": "<div><b>Tern</b> costs <i>4.50</i> a day</div>" * 4}
    assert site.run(route).error.code == "schema_mismatch"


def test_what_someone_wrote_in_html_stays_as_it_is(site):
    site.replies["/post"] = post = {"id": 4, "body": f"<table>{table_rows('Auk', 'Skua', 'Petrel')['html']}</table>"}
    assert site.run(site.learn(call("GET /post", post))["GET /post"]).data == post


def script_rows(*names):
    rows = (json.dumps({"name": f"<b>{name} &amp; Co</b>", "berth": len(name)}) for name in names)
    return {"run": 'ui.title("Products");' + "".join(f"ui.add_product({n}, {row});" for n, row in enumerate(rows, 7))}


@pytest.mark.parametrize(("names", "rows"), [(["Tern"], [{"id": 7, "name": "Tern & Co", "berth": 4}]), ([], [])])
def test_script_calls_within_json_are_read_as_rows(site, names, rows):
    route = site.learn(call("GET /rows", script_rows("Auk", "Skua")))["GET /rows"]
    site.replies["/rows"] = script_rows(*names)
    outcome = site.run(route)
    assert (outcome.error, outcome.data) == (None, {"run": 'ui.title("Products");', "records": {"add_product": rows}})


def test_pages_of_one_route_may_each_have_their_own_labels_and_hide_them_in_a_tab(site):
    def card(*labels):
        rows = "".join(f"<tr><th>{each}</th><td>{each.lower()} of it</td></tr>" for each in labels)
        return f"<title>Card</title><main><section role=tabpanel hidden><table>{rows}</table></section></main>"

    kinds = [("Name", "Town"), ("Hull", "Mast", "Keel", "Flag"), ("Date", "Cost", "Yard", "Note")]
    site.learn(*(page(f"/cards/{number}", card(*labels)) for number, labels in enumerate(kinds, 1)))
    site.replies = {"/cards/9": card(*kinds[0])}
    answer = json.loads(trodden("execute", "get_card", "-p", "card_id=9", "--json").stdout)
    assert (answer["status"], answer["data"]["fields"]["town"]) == ("succeeded", "town of it")
