"""What a wrapper that was learned from some pages reads from others."""

import pytest

from tests.support.learning import ORIGIN, by_signature, learned, page, signatures
from trodden.content.pages import read_page
from trodden.engine.page import Page
from trodden.engine.scraping import scrape

CHROME = """<!doctype html><title> Corner  shop </title>
<nav><ul><li><a href="/products">Products</a><li><a href="/orders">Orders</a><li><a href="/help">Help</a></ul></nav>
<main>{}</main><footer><a href="/terms">Terms</a></footer>"""
TABLE = '<table id="order-table"><thead><tr><th>#<th>Customer<th>Unit price<th></thead><tbody>{}</table>'


def reader(*recorded, path="/products", others=()):
    """Learn the route from these contents. Returns a function that reads another content with its wrapper."""
    pages = [page(path.replace("{}", str(n)), CHROME.format(each)) for n, each in enumerate(recorded, 101)]
    wrapper = by_signature(learned([*pages, *others]))[f"GET {path}"].wrapper
    return lambda content: scrape(wrapper, Page(ORIGIN, CHROME.format(content)).tree, ORIGIN + path)


def rows_of(scraped):
    [rows] = scraped.data["records"].values()
    return rows


def card(slug, extra=""):
    return f"""<div class="product-card shadow-sm p-4" data-id="{slug}-1"><img src="/{slug}.png">
        <h3><a href="/products/{slug}">{slug.title()}</a></h3>{extra}<span class="text-muted price">4.50</span>
        <p>added <time datetime="2026-01-02">Friday</time> by <a href="/makers/ann">Ann</a></p>
        <button>Buy</button></div>"""


def cards(*slugs):
    return f'<div class="grid">{"".join(map(card, slugs))}</div>'


def orders(*numbers):
    cells = '<tr><td><a href="/orders/{0}">{0}</a><td>Ann {0}<td>9<td><a href="/orders/{0}/edit">Edit</a>'
    return TABLE.format("".join(map(cells.format, numbers)))


def test_cards_become_rows_with_named_columns_and_the_menu_does_not():
    assert reader(cards("tea", "oil", "ham"))(cards("jam")).data == {
        "title": "Corner shop",
        "records": {
            "products": [
                {
                    "image": f"{ORIGIN}/jam.png",
                    "title": "Jam",
                    "price": "4.50",
                    "added": "2026-01-02",
                    "maker": "Ann",
                    "url": f"{ORIGIN}/products/jam",
                    "id": "jam-1",
                }
            ]
        },
        "fields": {},
        "text": "",
    }


def test_an_optional_part_shifts_no_other_column():
    def plain(name, price, badge=""):
        link = f'<a href="/products/{name}">{name}</a>'
        return f'<div class="p-4 rounded">{link}{badge}<span class="font-bold">${price}</span></div>'

    sale = '<span class="bg-red">Sale</span>'
    read = reader(plain("tent", 240, sale) + plain("stove", 60) + plain("mat", 25))
    rows = rows_of(read(plain("pan", 12) + plain("cup", 3, sale)))
    assert [(row["text"], row["price"]) for row in rows] == [(None, "$12"), ("Sale", "$3")]
    assert rows_of(read(plain("pan", 12))) == rows[:1]


def test_the_rows_of_a_grid_are_one_list():
    grid = "".join(f'<div class="row">{card(f"a{n}")}{card(f"b{n}")}{card(f"c{n}")}</div>' for n in range(2))
    assert [row["title"] for row in rows_of(reader(grid)(grid))] == ["A0", "B0", "C0", "A1", "B1", "C1"]


def test_a_table_is_read_by_its_headings_without_the_actions_of_its_rows():
    assert reader(orders(1, 2, 3), path="/orders")(orders(8)).data["records"] == {
        "orders": [{"number": "8", "customer": "Ann 8", "unit_price": "9", "url": f"{ORIGIN}/orders/8"}]
    }


def test_a_column_that_moves_keeps_its_name_and_a_new_one_is_read_too():
    row = "<tr><td>Bo<td>Ely<td><a href=/orders/5>5</a>"
    moved = f"<table id=order-table><thead><tr><th>Customer<th>Town<th>#</thead>{row}</table>"
    scraped = reader(orders(1, 2, 3), path="/orders")(moved)
    assert rows_of(scraped) == [{"number": "5", "customer": "Bo", "url": f"{ORIGIN}/orders/5", "town": "Ely"}]
    assert scraped.drift == ("orders.unit_price is gone",)


@pytest.mark.parametrize("empty", [TABLE.format('<tr><td colspan="4">No orders'), "<p>No orders yet.</p>"])
def test_an_empty_list_has_no_rows(empty):
    scraped = reader(f"<h1>Orders</h1>{orders(1, 2, 3)}", path="/orders")(f"<h1>Orders</h1>{empty}")
    assert (scraped.data["records"], scraped.likeness != "unlike") == ({"orders": []}, True)


def test_a_list_that_the_selectors_no_longer_find_is_not_an_empty_one():
    redesigned = "".join(f"<section><b>{name}</b><i>4.50</i></section>" for name in ("tea", "jam", "oil"))
    scraped = reader(cards("tea", "oil", "ham"))(redesigned)
    assert scraped.likeness == "unlike"
    assert scraped.drift[0].startswith("rows are gone")


def test_a_menu_of_dishes_is_content_and_a_menu_of_links_is_not():
    dishes = "".join(f'<li class="dish"><h3>{name}</h3><span class="price">3</span>' for name in ("Soup", "Pie"))
    menus = f'<ul class="menu"><li><a href="/a">Lunch</a><li><a href="/b">Dinner</a></ul><ul class="menu">{dishes}</ul>'
    assert rows_of(reader(menus)(menus)) == [{"title": "Soup", "price": "3"}, {"title": "Pie", "price": "3"}]


def detail(name, stock, origin):
    return f"""<h1>{name}</h1><span class="price">4.5{stock}</span><dl><dt>In stock<dd>{stock}</dl>
        <table><tr><th>Origin<td>{origin}<tr><th>Net weight<td>250 g</table><p><b>Brewing time:</b> 4 minutes</p>
        <div hidden><b>Cost:</b> 1</div><label>Amount: <input name="amount"></label>"""


def test_a_page_about_one_object_gives_its_labelled_values():
    read = reader(detail("Tea", 1, "Assam"), detail("Mate", 2, "Misiones"), path="/products/{}")
    data = read(detail("Rooibos", 7, "Cederberg")).data
    assert data["records"] == {}
    assert data["fields"] == {
        "heading": "Rooibos",
        "price": "4.57",
        "in_stock": "7",
        "origin": "Cederberg",
        "net_weight": "250 g",
        "brewing_time": "4 minutes",
    }
    assert read("<h1>Sorry</h1><p>That is no longer sold.</p>").likeness == "unlike"


def test_what_all_of_a_sites_pages_share_is_left_out():
    box = '<div class="box"><h4>Also from us</h4><p>Sign up to our newsletter, and get a tenth off.</p></div>'
    others = [
        page(path, CHROME.format(content + box))
        for path, content in (("/orders", orders(1, 2)), ("/new", cards("a", "b")))
    ]
    read = reader("<h1>Help</h1><p>Ring us.</p><p>Or call in.</p>" + box, path="/help", others=others)
    assert read("<h1>Help</h1><p>Write to <b>us</b>.</p>" + box).data["text"] == "Help\nWrite to us."


def surveyed(content, path="/products"):
    return read_page(CHROME.format(content), ORIGIN + path)


def test_a_page_that_has_no_route_gives_all_its_lists_and_the_text_around_them():
    data = surveyed(f"<h1>Shelf</h1><p>All we <b>sell</b>.</p>{cards('tea', 'jam')}<h2>Orders</h2>{orders(1)}").data()
    assert sorted(map(len, data["records"].values())) == [1, 2]
    assert data["text"] == "Shelf\nAll we sell.\nOrders"


def test_skeletons_tell_templates_apart_within_the_same_chrome():
    assert surveyed(cards("tea")).skeleton == surveyed(cards("jam", "oil", "ham")).skeleton
    assert len(surveyed(cards("tea")).skeleton & surveyed(orders(1)).skeleton) <= 1


def test_links_know_where_they_sit():
    links = {link.url.removeprefix(ORIGIN): link for link in surveyed(cards("tea", "jam")).links}
    assert (links["/orders"].navigation, links["/terms"].navigation) == (True, True)
    assert (links["/products/tea"].navigation, links["/products/tea"].listing) == (False, "products")


def test_site_words_leave_out_a_users_data():
    words = surveyed(
        """<nav><a href="/x/reports">Reports</a><a href="/saltmarsh">Saltmarsh</a>
        <div class="dropdown"><a href="/ann">Ann</a></div></nav>
        <form><label>Remark <input name="gift_note"></label></form>"""
        + card("tea"),
        "/saltmarsh",
    ).site_words
    assert {"orders", "reports", "remark", "gift_note", "buy"} <= words
    assert not {"ann", "saltmarsh", "tea"} & words


def ticket(number, subject, status, due):
    return f"""<h2>Ticket {number}</h2><span class="status">open</span><div class="subject"><h3>{subject}</h3></div>
        <p class="byline">Filed <a title="03/0{number}/2026 09:15 AM" href="/day/{number}">{number} minutes</a> ago</p>
        <div class="facts"><div><div class="label">Status:</div><div class="value">{status}</div></div>
        <div><div class="label">Due:</div><div class="value">{due}</div></div>
        <div><div class="label">% Done:</div><div class="value">{number}0%</div></div></div>
        <div><p><strong>Description</strong></p><div class="wiki"><p>The {subject.lower()} again.</p></div></div>"""


@pytest.mark.parametrize("no_date", ["", "-"])
def test_a_labelled_value_outranks_a_badge_and_an_age_gives_way_to_its_date(no_date):
    read = reader(ticket(2, "Pump leaks", "New", ""), ticket(3, "Gate jams", "Held", "May"), path="/tickets/{}")
    assert read(ticket(4, "Weir is low", "Fixed", no_date)).data["fields"] == {
        "heading": "Ticket 4",
        "status_2": "open",
        "subject": "Weir is low",
        "filed": "03/04/2026 09:15 AM",
        "description": "The weir is low again.",
        "status": "Fixed",
        "due": None,
        "done": "40%",
    }


def test_a_page_from_before_the_main_element_has_its_content_by_its_id():
    html = """<div><div id="top">Signed in as <a href="/users/1">ann</a></div><div id="header"><h1>Shop</h1></div>
        <div id="content"><h2>Returns</h2><p>Send it back within a month, and we pay.</p></div></div>"""
    read = read_page(html, ORIGIN)
    assert (read.fields, read.text) == ({"heading": "Returns"}, "Returns\nSend it back within a month, and we pay.")
    assert "Shop" in read_page(html.replace('id="header"', ""), ORIGIN).text


def test_a_list_with_a_heading_for_each_day_is_one_list():
    def days(*counts):
        entry = '<li><a class="name" href="/products/p{0}">Part {0}</a> <span class="size">{0} kg</span> <i>new</i>'
        lists = (f"<h4>{n} May 2026</h4><ul>{''.join(entry.format(10 * n + k) for k in range(n))}</ul>" for n in counts)
        return "".join(lists)

    assert len(rows_of(reader(days(2, 3))(days(1, 2, 4)))) == 7


def hits(*names):
    hit = """<dt><a href="/products/{0}">{0}</a></dt>
        <dd><div class="excerpt">A jar of {0} that is <span class="match">sweet</span> and keeps well.</div></dd>"""
    return f"<h1>Search</h1><dl>{''.join(map(hit.format, names))}</dl>"


def test_a_search_that_was_recorded_with_one_hit_gives_rows_with_whole_sentences():
    rows = rows_of(reader(hits("jam"), path="/search")(hits("honey", "syrup")))
    assert [row["excerpt"] for row in rows] == [
        f"A jar of {name} that is sweet and keeps well." for name in ("honey", "syrup")
    ]


def test_an_article_with_a_few_tags_is_no_list_and_its_sentences_are_no_fields():
    def article(name):
        return f"""<h1>{name}</h1><p>The {name} is known all over the fen.</p>
            <p>See also <a href="/x?word={name}">{name}</a>.</p>
            <ul class="filed"><li><a rel="tag" href="/tags/{name}">{name}s</a></ul>"""

    data = reader(article("bittern"), article("snipe"), path="/birds/{}")(article("rail")).data
    assert data["fields"] == {"heading": "rail", "tag": "rails"}
    assert "See also rail." in data["text"]


def test_a_count_keeps_a_unit_that_is_not_its_columns():
    def jobs(*ages):
        return "".join(f'<li><a href="/products/{n}">Job {n}</a> <span>{age}</span>' for n, age in enumerate(ages))

    rows = rows_of(reader(f"<ul>{jobs('5 minutes', '9 minutes')}</ul>")(f"<ul>{jobs('1 minute', '2 days')}</ul>"))
    assert [row["minutes"] for row in rows] == ["1", "2 days"]


def test_pages_of_one_layout_behind_a_prefix_are_one_route_and_other_screens_are_not():
    shelves = [page(f"/wiki/Shelf:{name}", CHROME.format(cards("tea", "jam"))) for name in ("Top", "Low")]
    tools = [
        page("/wiki/Tool:Orders", CHROME.format(orders(1, 2))),
        page("/wiki/Tool:Tea", CHROME.format(detail("Tea", 1, "Assam"))),
    ]
    assert signatures(*shelves, *tools) == {"GET /wiki/Shelf:{}", "GET /wiki/Tool:Orders", "GET /wiki/Tool:Tea"}


def test_an_icon_or_an_input_that_is_all_of_a_cell_is_its_value():
    def stock(*rows):
        row = "<tr><td><a href=/products/{0}>{0}</a><td><img src=/{1}.svg alt={1}><td><input name=bin-{2} value={2}>"
        return f"<table><tr><th>Name<th>On sale<th>Bin</tr>{''.join(row.format(*each) for each in rows)}</table>"

    read = reader(stock(("tea", "Yes", 4), ("oil", "No", 7), ("ham", "Yes", 2), ("rye", "Yes", 9)))
    assert rows_of(read(stock(("jam", "No", 5)))) == [
        {"name": "jam", "on_sale": "No", "bin": "5", "url": f"{ORIGIN}/products/jam"}
    ]


def product_form(name):
    field = '<div><div><label for={0}>{0}:</label><input id={0} name={0} value="{1}"></div><p>Keep it short</p></div>'
    fields = "".join(field.format(key, f"{name} {key}") for key in ("title", "maker", "origin"))
    batch = f"<tr><td>Batch {{0}} of {name}, as it was delivered<td><input name=shelf-{{0}} value=S{{0}}>"
    batches = f"<table><tr><th>Batch<th>Shelf</tr>{''.join(map(batch.format, range(4)))}</table>"
    return f"<h1>Change</h1><form method=post>{fields}{batches}</form>"


def test_an_objects_form_gives_its_fields_without_their_hints_and_a_table_in_it_is_one_of_its_lists():
    read = reader(product_form("Tea"), product_form("Oil"), path="/products/{}/form")
    scraped = read(product_form("Jam"))
    fields = {"heading": "Change", "title": "Jam title", "maker": "Jam maker", "origin": "Jam origin"}
    assert scraped.data["fields"] == fields
    assert [row["shelf"] for row in rows_of(scraped)] == ["S0", "S1", "S2", "S3"]


def test_links_that_each_objects_page_has_are_not_what_a_short_page_is_for():
    def note(number):
        return f"""<h1>Note {number}</h1><p>Low tide {number}.</p><a href="?diff=1">Last modified</a>
            <div><ul><li><a href="/exports/{number}.txt">Plain text</a></ul></div>"""

    assert "Low tide 7." in reader(note(101), note(102), path="/notes/{}")(note(7)).data["text"]


def test_a_label_whose_value_is_blank_is_no_drift_and_one_that_is_gone_is():
    def facts(maker):
        return f"<h1>Tea</h1><dl><dt>Price<dd>4<dt>Origin<dd>Assam{maker}</dl>"

    read = reader(facts("<dt>Maker<dd>Ann"), facts("<dt>Maker<dd>Bo"), path="/products/{}")
    assert (read(facts("<dt>Maker<dd>")).drift, read(facts("")).drift) == ((), ("fields.maker is gone",))


def test_a_row_of_filters_under_the_headings_does_not_take_their_place():
    def filtered(*numbers):
        return orders(*numbers).replace("</thead>", f"<tr>{'<td><input name=q>' * 4}</thead>")

    assert rows_of(reader(filtered(1, 2, 3))(filtered(8)))[0]["customer"] == "Ann 8"


def test_a_headline_is_found_though_its_id_is_made_of_its_words():
    def note(word):
        return f"<h1 id={word}>{word.title()}</h1><p>All that we know of {word} is on this page.</p>"

    assert reader(note("beans"), note("leeks"), path="/notes/{}")(note("kale")).data["fields"] == {"heading": "Kale"}


def test_cards_that_each_hold_another_table_are_no_rows():
    def panel(caption, heading):
        table = f"<table><tr><th>Order<th>{heading}<tr><td><a href='/orders/7'>7</a><td>Ann</table>"
        return f"<div class='card'><div class='top'>{caption}, newest first</div>{table}<p>One order is listed.</div>"

    content = panel("Orders that wait for you", "Customer") + panel("Orders that are on their way", "Courier")
    rows = [row for each in reader(content)(content).data["records"].values() for row in each]
    assert any(row.get("customer") == "Ann" for row in rows)


@pytest.mark.parametrize("oddity", ["<!-- row -->", "<?php ?>", "<template><td>x</template>"])
def test_what_is_not_shown_between_a_tables_cells_changes_nothing(oddity):
    odd = orders(1001, 1002, 1003).replace("<th>", f"</th>{oddity}<th>").replace("<td>", f"</td>{oddity}<td>")
    expected = rows_of(reader(orders(1001, 1002, 1003))(orders(1001, 1002, 1003)))
    assert rows_of(reader(odd)(odd)) == expected


@pytest.mark.parametrize("tag", ["o:p", "ann@example.org"])
def test_a_tag_that_no_selector_can_name_is_read_through(tag):
    def odd(*slugs):
        return cards(*slugs).replace("<h3>", f"<{tag}><h3>").replace("</h3>", f"</h3></{tag}>")

    rows = rows_of(reader(odd("tea", "jam", "ale"))(odd("rye", "oat")))
    assert [row["url"] for row in rows] == [f"{ORIGIN}/products/rye", f"{ORIGIN}/products/oat"]


def test_a_link_that_is_no_address_is_left_out():
    rows = rows_of(reader(orders(1001, 1002, 1003))(orders(7, 8).replace("/orders/7", "http://[7")))
    assert [row["url"] for row in rows] == [None, f"{ORIGIN}/orders/8"]


def test_a_value_that_can_be_clicked_is_a_column_and_its_colours_are_one():
    def hosts(*states):
        cells = """<tr><td><a role="button" href="javascript:menu()">host-{0}</a><td><span class="{1}">{1}</span>
            <td><a href="/hosts/{0}/toggle?csrf=a{0}">{2}</a><td><a href="/hosts/{0}/edit">Edit</a>"""
        rows = "".join(cells.format(n, state, "Yes" if n % 2 else "No") for n, state in enumerate(states))
        return f"<table><thead><tr><th>Name<th>State<th>Watched<th>Change</thead>{rows}</table>"

    first, second = rows_of(reader(hosts("up", "down", "up", "down"))(hosts("down", "up")))
    assert (first["name"], first["state"], first["watched"], second["state"]) == ("host-0", "down", "No", "up")
    assert first.keys().isdisjoint(("change", "state_2"))
