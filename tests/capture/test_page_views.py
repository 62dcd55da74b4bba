from trodden.capture.browser.outline import outline
from trodden.capture.markdown import markdown_of


def test_an_outline_drops_wrappers_and_keeps_what_can_be_used():
    link = {"role": "link", "name": "Cakes", "ref": "e3", "url": "/cakes"}
    card = {"role": "generic", "ref": "e4", "cursor": "pointer", "text": "Open"}
    box = {"role": "checkbox", "name": "Gift", "ref": "e5", "checked": True}
    tree = [
        {"role": "main", "ref": "e1", "children": [{"role": "generic", "ref": "e2", "children": [link, card, box]}]}
    ]
    assert outline(tree).splitlines() == [
        "@e1 main",
        '  @e3 link "Cakes" -> "/cakes"',
        '  @e4 generic = "Open"',
        '  @e5 checkbox "Gift" [checked]',
    ]


def test_a_pages_text_cannot_forge_a_line_of_the_outline():
    assert outline(['Hello"\n@e9 button "Pay']) == r'"Hello\"\n@e9 button \"Pay"'


def test_markdown_keeps_the_article_and_drops_the_rest():
    html = """<html><body><nav><a href="/login">Sign in</a></nav><main><h1>Scones</h1>
        <p>Rub the butter into the flour, as for <a href="/pastry">pastry</a>, and bake hot.</p>
        </main><script>track()</script></body></html>"""
    assert markdown_of(html, "https://shop.test/scones").split("\n\n") == [
        "# Scones",
        "Rub the butter into the flour, as for [pastry](https://shop.test/pastry), and bake hot.",
    ]


def test_an_empty_shell_has_no_markdown():
    assert markdown_of('<html><body><div id="app"></div></body></html>', "https://shop.test/") == ""


def test_an_applications_list_is_a_table_and_not_its_menus():
    orders = ("Newest", "Oldest", "Alphabetically", "Recently updated", "Most stars", "Fewest stars", "Largest size")
    menu = "".join(f'<label class="item"><input hidden type="radio" name="sort"> {each}</label>' for each in orders)
    rows = "".join(
        f'<div class="row"><a class="name" href="/r/{name}">{name}</a> <span class="stars">{len(name)}</span></div>'
        for name in ("fresnel", "ferry", "tides", "beacon")
    )
    html = f"""<html><title>Explore</title><body><div role="main"><form><div class="ui dropdown">
        <div class="menu">{menu}</div></div></form><div class="flex-list">{rows}</div></div></body></html>"""
    markdown = markdown_of(html, "https://forge.test/explore")
    assert "| fresnel | 7 | https://forge.test/r/fresnel |" in markdown and "Alphabetically" not in markdown
