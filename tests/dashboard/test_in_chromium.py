from fastapi.responses import JSONResponse
from playwright.sync_api import expect

from testbed.visits import entry, har_file
from tests.support.shop import SECOND_VISIT, recording_of
from trodden.sites.catalog import find_route
from trodden.store import route_stats
from trodden.store.preferences import load_settings

MARKUP = "<img src=x onerror=alert(1)><b id=injected>"


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def open_route(page, daemon, shop, name):
    page.goto(f"{daemon.url}/ui/sites/{shop.site}/routes/{name}")


def test_a_har_is_dropped_in_learned_and_browsed(page, shop, tmp_path):
    expect(page.get_by_text("No site has been learned yet")).to_be_visible()
    (tmp_path / "notes.har").write_text("not a recording")
    page.set_input_files("input[type=file]", tmp_path / "notes.har")
    expect(page.get_by_role("alert")).to_contain_text("notes.har")

    page.set_input_files("input[type=file]", recording_of(shop, tmp_path))
    page.get_by_role("link", name=shop.site).click(timeout=60_000)
    page.get_by_label("Filter routes").fill("orders")
    page.get_by_label("Effect").select_option("write")
    expect(page.locator("[data-row]:visible a")).to_have_text(["annotate_order", "cancel_order"])


def test_a_read_is_tried_by_keyboard_and_its_drift_is_shown(page, daemon, learned_shop):
    open_route(page, daemon, learned_shop, "get_product")
    press(page, "Send")
    expect(page.locator("datalist option[value=basalt-tent]")).to_be_attached()
    page.get_by_label("slug").focus()
    page.keyboard.type("basalt-tent")
    page.keyboard.press("Enter")
    expect(page.locator("#answer")).to_contain_text('"name": "Basalt Tent"')

    learned_shop.overrides["/api/products/basalt-tent"] = JSONResponse({"unheard_of": 1})
    press(page, "Send")
    page.goto(f"{daemon.url}/ui/sites/{learned_shop.site}/history")
    expect(page.get_by_text("Its last call failed")).to_be_visible()


def test_a_route_is_corrected(page, daemon, learned_shop, workspace):
    route_id = find_route(workspace, "get_customer").route.id
    open_route(page, daemon, learned_shop, route_id)
    page.get_by_role("textbox", name="Name").fill("Not A Name")
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("lower-case")
    page.get_by_role("textbox", name="Name").fill("get_buyer")
    page.get_by_label("Effect").select_option("write")
    press(page, "Save")
    press(page, "Disable")
    expect(page.get_by_role("button", name="Enable")).to_be_visible()
    route = find_route(workspace, route_id).route
    assert (route.name, route.effect, route.disabled) == ("get_buyer", "write", True)

    open_route(page, daemon, learned_shop, "get_cart")
    page.get_by_role("textbox", name="Template").fill("/api/{thing}")
    press(page, "Save")
    press(page, "Undo the fold")
    expect(page.get_by_text("It was folded into")).to_have_count(0)
    assert find_route(workspace, "get_cart").route.live


def test_the_review_shows_the_difference_and_takes_a_decision(page, daemon, shop, trodden, tmp_path):
    trodden("learn", recording_of(shop, tmp_path))
    page.goto(f"{daemon.url}/ui/sites/{shop.site}/review")
    page.get_by_label("Publish it all the same").check()
    press(page, "Approve and publish")
    expect(page.get_by_text("Routes: 0 added, 0 changed")).to_be_visible()

    trodden("learn", recording_of(shop, tmp_path, SECOND_VISIT))
    page.reload()
    expect(page.get_by_text("This manifest is unreviewed")).to_be_visible()
    expect(page.locator(".changed", has_text="/api/feedback")).to_be_visible()
    press(page, "Refuse")
    expect(page.get_by_text("This manifest is refused")).to_be_visible()


def test_settings_are_changed(page, workspace):
    page.get_by_role("link", name="Settings").click()
    page.get_by_label("Registry URL").fill("not a URL")
    page.get_by_label("Sites may be published").uncheck()
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("registry_url")
    page.get_by_label("Registry URL").fill("")
    page.get_by_label("Never publish").fill("bank.test, clinic.test")
    press(page, "Save")
    expect(page.get_by_role("status")).to_be_visible()
    settings = load_settings(workspace)
    assert (settings.share_pointers, settings.publish_domain_blacklist) == (False, ("bank.test", "clinic.test"))


def test_markup_stays_text_on_every_page(page, daemon, shop, trodden, workspace, tmp_path):
    rows = [{"id": 4100 + number, "title": MARKUP, "note": MARKUP, MARKUP: 1} for number in range(2)]
    listing = f"{shop.url}/api/things"
    visit = [entry(f"{listing}?{MARKUP}=1", rows), entry(f"{listing}/4100", rows[0], at=1)]
    trodden("learn", har_file(tmp_path / f"{MARKUP}.har", visit), "--title", MARKUP)
    trodden("edit", "list_things", "--description", MARKUP)
    route = find_route(workspace, "list_things").route
    route_stats.change(workspace, route.site, route.id, lambda _: route_stats.Standing(calls=1, drift=(MARKUP,)))
    shop.overrides["/api/things"] = JSONResponse(rows)

    seen, pending, with_markup = set(), [f"{daemon.url}/"], 0
    while pending:
        if (url := pending.pop()) not in seen:
            seen.add(url)
            page.emulate_media(color_scheme="dark" if len(seen) % 2 else "light")
            assert page.goto(url).ok
            assert page.locator("#injected, main img").count() == 0
            with_markup += MARKUP in page.locator("main").text_content()
            pending += page.eval_on_selector_all(
                "a[href^='/']:not([download])", "all => all.map(a => new URL(a.getAttribute('href'), location).href)"
            )
    assert (len(seen), with_markup >= 8) == (10, True)
    open_route(page, daemon, shop, route.id)
    press(page, "Send")
    expect(page.locator("#answer")).to_contain_text(MARKUP)
    page.goto(f"{daemon.url}/ui/sites/{shop.site}/export")
    with page.expect_download() as download:
        page.get_by_text("Python client").click()
    assert download.value.suggested_filename.endswith("_client.py")
