"""Two visits to the shop, as a person would make them in Chromium."""

import os
import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from trodden.demo.shop.data import PASSWORD, USERNAME

LOOPBACK_ONLY = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
    "--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE localhost , EXCLUDE 127.0.0.1",
]


@contextmanager
def chromium_page(*, proxy=None, har=None):
    """A page that can reach only loopback. It takes any certificate, the shop's or a proxy's."""
    # Chromium skips a proxy for loopback unless told otherwise.
    proxying = [f"--proxy-server={proxy}", "--proxy-bypass-list=*;<-loopback>"] if proxy else []
    executable = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))))
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(
            executable_path=executable, args=[*LOOPBACK_ONLY, *proxying], chromium_sandbox=os.geteuid() != 0
        ) as browser,
        browser.new_context(record_har_path=har, ignore_https_errors=True, locale="en-US") as context,
    ):
        context.set_default_timeout(60_000)
        yield context.new_page()


def drive(shop, visit="first-visit", *, proxy=None, har=None):
    """Make one of the VISITS in a browser of its own, through the proxy's URL or into a HAR file if one is given."""
    with chromium_page(proxy=proxy, har=har) as page:
        VISITS[visit](page, shop)


def sign_in(page, shop):
    page.goto(f"{shop.url}/login")
    page.get_by_label("User name").fill(USERNAME)
    page.get_by_label("Password").fill(PASSWORD)
    _press(page, "Sign in", until="Your account")


def first_visit(page, shop):
    sign_in(page, shop)
    _follow(page, "Products", until="Basalt Tent")
    _press(page, "More products", until="Cirrus Tarp")
    _search(page, "stove")
    _read_reviews(page, "Alder Tent")
    _press(page, "Add to cart", until="1 in the cart")
    _follow(page, "Products", until="Basalt Tent")
    _read_reviews(page, "Alder Kettle")

    _follow(page, "Orders", until="Order 5005")
    _press(page, "More orders", until="Order 5010")
    _press(page, "Order 5002", until="Order 5002 is")
    shop.logins.expire_tokens()
    _press(page, "Order 5007", until="Order 5007 is")
    _press(page, "Open orders", until="Order 5009")

    _follow(page, "Stores", until="Coldwater")
    _press(page, "More stores", until="Foxbridge")
    _press(page, "Birchmere", until="Street, Birchmere")
    _press(page, "Follow", until="followers")

    _follow(page, "Customers", until="Ilse Marrowgate")
    _press(page, "More customers", until="Anselm Drummorie")
    _press(page, "Tobiah Vantongeren", until="tobiah.vantongeren@")

    _follow(page, "Help", until="policies/returns.txt")
    _press(page, "manuals/tents/pitching.txt", until="groundsheet")
    _press(page, "policies/returns.txt", until="sixty days")

    _follow(page, "Guides", until="Washing a down jacket")
    _follow(page, "Next", until="Reading a contour map")
    _follow(page, "Crossing rivers safely", until="hip belt")
    _comment(page, "We crossed at Wrenfield Ford.")

    _follow(page, "Cart", until="No more news")
    _press(page, "Empty the cart", until="The cart is empty")


def second_visit(page, shop):
    """Other objects, and three writes that the first visit leaves alone: a picture, an order's note, and feedback."""
    sign_in(page, shop)
    picture = {"name": "portrait.svg", "mimeType": "image/svg+xml", "buffer": b"<svg></svg>"}
    page.get_by_label("Picture").set_input_files(picture)
    _press(page, "Upload", until="11 bytes")

    _follow(page, "Products", until="Basalt Tent")
    _search(page, "jacket")
    _read_reviews(page, "Juniper Jacket")

    _follow(page, "Orders", until="Order 5005")
    shop.logins.expire_tokens()
    _press(page, "Order 5004", until="Order 5004 is")
    page.get_by_label("Note").fill("Leave it with Mrs Pellingham.")
    _press(page, "Save note", until="Saved:")

    _follow(page, "Customers", until="Ilse Marrowgate")
    _press(page, "Ilse Marrowgate", until="ilse.marrowgate@")
    _follow(page, "Stores", until="Coldwater")
    _press(page, "Coldwater", until="Street, Coldwater")
    _follow(page, "Help", until="policies/returns.txt")
    _press(page, "policies/warranty/zips.txt", until="five years")
    page.get_by_label("Topic").fill("Zips")
    page.get_by_label("Message").fill("Does that cover sleeping bags?")
    _press(page, "Send feedback", until="Your ticket is")
    _follow(page, "Guides", until="Washing a down jacket")
    _follow(page, "Washing a down jacket", until="mild soap")


VISITS = {"first-visit": first_visit, "second-visit": second_visit}


def _follow(page, link, *, until):
    with page.expect_navigation():
        page.get_by_role("link", name=link).first.click()
    page.get_by_text(until).first.wait_for()


def _press(page, button, *, until):
    page.get_by_role("button", name=button, exact=True).click()
    page.get_by_text(until).first.wait_for()


def _search(page, words):
    page.get_by_label("Search products").fill(words)
    _press(page, "Search", until="4 found")


def _read_reviews(page, product):
    _follow(page, product, until="A seam gave way")
    _press(page, "More reviews", until="Packs down")


def _comment(page, text):
    page.get_by_label("Comment").fill(text)
    with page.expect_navigation():
        page.get_by_role("button", name="Post comment").click()
