from trodden.content.pages import read_page

URL = "https://shop.example/products"
CHROME = """<!doctype html><title> Corner  shop </title>
<nav><ul><li><a href="/products">Products</a><li><a href="/orders">Orders</a><li><a href="/help">Help</a></ul></nav>
<main>{}</main><footer><a href="/terms">Terms</a></footer>"""


def page(content, url=URL):
    return read_page(CHROME.format(content), url)


def card(slug, extra=""):
    return f"""<div class="product-card shadow-sm p-4" data-id="{slug}-1"><img src="/{slug}.png">
        <h3><a href="/products/{slug}">{slug.title()}</a></h3>{extra}<span class="text-muted price">4.50</span>
        <p>added <time datetime="2026-01-02">Friday</time> by <a href="/makers/ann">Ann</a></p>
        <button>Buy</button></div>"""


def cards(*slugs):
    return page(f'<div class="grid">{"".join(map(card, slugs))}</div>')


def test_cards_become_rows_with_named_fields_and_the_menu_does_not():
    records = cards("tea", "jam").records
    assert list(records) == ["products"]
    assert records["products"][1] == {
        "image": "https://shop.example/jam.png",
        "title": "Jam",
        "price": "4.50",
        "added": "2026-01-02",
        "author": "Ann",
        "author_url": "https://shop.example/makers/ann",
        "url": "https://shop.example/products/jam",
        "id": "jam-1",
    }


def test_a_list_of_one_has_the_keys_of_a_list_of_many():
    assert cards("tea").records["products"] == cards("tea", "jam", "oil").records["products"][:1]


def test_an_optional_part_shifts_no_other_field():
    rows = page(card("tea", '<span class="tag">New</span>') + card("jam") + card("oil")).records["products"]
    assert [(row.get("tag"), row["price"]) for row in rows] == [("New", "4.50"), (None, "4.50"), (None, "4.50")]


def test_the_rows_of_a_grid_are_one_list():
    rows = "".join(f'<div class="row">{card(f"a{n}")}{card(f"b{n}")}{card(f"c{n}")}</div>' for n in range(2))
    assert [row["title"] for row in page(rows).records["products"]] == ["A0", "B0", "C0", "A1", "B1", "C1"]


TABLE = '<table id="order-table"><thead><tr><th>#<th>Customer<th>Unit price<th></thead><tbody>{}</table>'


def test_a_table_is_read_by_its_headings():
    rows = "".join(f'<tr><td><a href="/orders/{n}">{n}</a><td>Ann<td>9<td><button>Drop</button>' for n in (7, 8))
    assert page(TABLE.format(rows)).records["orders"][1] == {
        "number": "8",
        "url": "https://shop.example/orders/8",
        "customer": "Ann",
        "unit_price": "9",
    }


def test_an_empty_table_is_an_empty_list():
    assert page(TABLE.format('<tr><td colspan="4">No orders')).records == {"orders": []}


def test_a_menu_of_dishes_is_content_and_a_menu_of_links_is_not():
    dishes = '<li class="dish"><h3>Soup</h3><span class="price">3</span>' * 2
    tabs = '<li><a href="/a">Lunch</a><li><a href="/b">Dinner</a>'
    assert page(f'<ul class="menu">{tabs}</ul><ul class="menu">{dishes}</ul>').records == {
        "dishes": [{"title": "Soup", "price": "3"}] * 2
    }


def test_a_detail_page_gives_its_labelled_values():
    detail = page("""<h1>Tea</h1><span class="price">4.50</span><dl><dt>In stock<dd>12</dl>
        <table><tr><th>Origin<td>Assam<tr><th>Net weight<td>250 g</table><p><b>Brewing time:</b> 4 minutes</p>
        <div hidden><b>Cost:</b> 1</div><label>Amount: <input name="amount"></label>""")
    assert detail.records == {}
    assert detail.fields == {
        "heading": "Tea",
        "price": "4.50",
        "in_stock": "12",
        "origin": "Assam",
        "net_weight": "250 g",
        "brewing_time": "4 minutes",
    }


def test_the_text_leaves_out_chrome_and_what_the_records_hold():
    data = page("<h1>Shelf</h1><p>All we <b>sell</b>.</p>" + card("tea") + card("jam")).data()
    assert (data["title"], data["text"]) == ("Corner shop", "Shelf All we sell.")


def test_skeletons_tell_templates_apart_within_the_same_chrome():
    assert cards("tea").skeleton == cards("jam", "oil", "ham").skeleton
    assert len(cards("tea").skeleton & page(TABLE.format("<tr><td>1<td>Ann")).skeleton) <= 1


def test_links_know_where_they_sit():
    links = {link.url.removeprefix("https://shop.example"): link for link in cards("tea", "jam").links}
    assert (links["/orders"].navigation, links["/terms"].navigation) == (True, True)
    assert (links["/products/tea"].navigation, links["/products/tea"].listing) == (False, "products")


def test_site_words_leave_out_a_users_data():
    words = page(
        """<nav><a href="/x/reports">Reports</a><a href="/saltmarsh">Saltmarsh</a>
        <div class="dropdown"><a href="/ann">Ann</a></div></nav>
        <form><label>Remark <input name="gift_note"></label></form>"""
        + card("tea"),
        "https://shop.example/saltmarsh",
    ).site_words
    assert {"orders", "reports", "remark", "gift_note", "buy"} <= words
    assert not {"ann", "saltmarsh", "tea"} & words
