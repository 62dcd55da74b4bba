import re

import httpx2
from fastapi.responses import JSONResponse
from msgspec.structs import replace
from playwright.sync_api import expect

from testbed.visits import browsing, entry, har_file
from tests.support.dashboard import other_tab, press, settled, visit
from tests.support.sharing import route, site_map
from tests.support.shop import FIRST_VISIT, SECOND_VISIT, recording_of
from trodden.model.edges import Binding, Edge, Graph, Source
from trodden.model.route import Slot
from trodden.sites.catalog import find_route
from trodden.store import route_stats
from trodden.store.preferences import change_settings, load_settings
from trodden.store.sharing import load_sharing
from trodden.store.sites import save_site

MARKUP = "<img src=x onerror=alert(1)><b id=injected>"


def open_route(page, shop, name):
    return visit(page, f"/ui/sites/{shop.site}/routes/{name}")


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


def test_a_read_is_tried_by_keyboard_and_its_drift_is_shown(page, learned_shop):
    open_route(page, learned_shop, "get_product")
    press(page, "Send")
    expect(page.locator("datalist option[value=basalt-tent]")).to_be_attached()
    page.get_by_label("slug").focus()
    page.keyboard.type("basalt-tent")
    page.keyboard.press("Enter")
    expect(page.locator("#answer")).to_contain_text('"name": "Basalt Tent"')

    learned_shop.overrides["/api/products/basalt-tent"] = JSONResponse({"unheard_of": 1})
    press(page, "Send")
    visit(page, f"/ui/sites/{learned_shop.site}/history")
    expect(page.get_by_text("Its last call failed")).to_be_visible()


def test_a_route_is_corrected(page, learned_shop, workspace):
    route_id = find_route(workspace, "get_customer").route.id
    open_route(page, learned_shop, route_id)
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

    open_route(page, learned_shop, "get_cart")
    page.get_by_role("textbox", name="Template").fill("/api/{thing}")
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text(re.compile(r"would also fold \d+ other routes: .*list_orders"))
    assert find_route(workspace, "list_orders").route.live
    page.get_by_label("Fold those routes too").check()
    press(page, "Save")
    open_route(page, learned_shop, "get_cart")
    press(page, "Undo the fold")
    expect(page.get_by_text("It was folded into")).to_have_count(0)
    assert find_route(workspace, "get_cart").route.live


def test_the_review_shows_the_difference_and_takes_a_decision(page, shop, trodden, tmp_path):
    trodden("learn", recording_of(shop, tmp_path))
    visit(page, f"/ui/sites/{shop.site}/review")
    page.get_by_label("Publish it all the same").check()
    press(page, "Approve and publish")
    expect(page.get_by_text("Routes: 0 added, 0 changed")).to_be_visible()

    trodden("learn", recording_of(shop, tmp_path, SECOND_VISIT))
    page.reload()
    expect(page.locator("#state")).to_contain_text("You have not reviewed")
    expect(page.locator(".changed", has_text="/api/feedback")).to_be_visible()
    press(page, "Refuse")
    expect(page.get_by_role("heading", name="Published in this machine's registry as version 1")).to_be_visible()
    expect(page.locator("#state")).to_contain_text("served until you withdraw it")
    press(page, "Withdraw")
    expect(page.get_by_role("heading", name="Withdrawn from this machine's registry")).to_be_visible()
    expect(page.locator("main")).not_to_contain_text(re.compile("gates passed|Never published"))


def test_settings_are_changed(page, workspace):
    page.get_by_role("link", name="Settings").click()
    page.get_by_label("Registry URL").fill("not a URL")
    page.get_by_label("Sites may be published").uncheck()
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("“Registry URL” takes")
    page.get_by_label("Registry URL").fill("")
    page.get_by_label("Never publish").fill("bank.test, clinic.test")
    press(page, "Save")
    expect(page.get_by_role("status")).to_be_visible()
    settings = load_settings(workspace)
    assert (settings.share_pointers, settings.publish_domain_blacklist) == (False, ("bank.test", "clinic.test"))


def test_markup_stays_text_on_every_page(page, daemon, shop, trodden, workspace, tmp_path):
    rows = [{"id": 4100 + number, "title": MARKUP, "note": MARKUP, MARKUP: 1} for number in range(2)]
    listing = f"{shop.url}/api/things"
    entries = [entry(f"{listing}?{MARKUP}=1", rows), entry(f"{listing}/4100", rows[0], at=1)]
    trodden("learn", har_file(tmp_path / f"{MARKUP}.har", entries), "--title", MARKUP)
    trodden("edit", "list_things", "--description", MARKUP)
    route = find_route(workspace, "list_things").route
    route_stats.change(workspace, route.site, route.id, lambda _: route_stats.RouteStats(calls=1, drift=(MARKUP,)))
    shop.overrides["/api/things"] = JSONResponse(rows)

    seen, pending, with_markup = set(), [f"{daemon.url}/"], 0
    while pending:
        if (url := pending.pop()) not in seen:
            seen.add(url)
            page.emulate_media(color_scheme="dark" if len(seen) % 2 else "light")
            visit(page, url)
            assert page.get_by_text("That did not work").count() == 0
            assert page.locator("#injected, main img").count() == 0
            with_markup += MARKUP in page.locator("main").text_content()
            pending += page.eval_on_selector_all(
                "a[href^='/']:not([download])", "all => all.map(a => new URL(a.getAttribute('href'), location).href)"
            )
    assert (len(seen), with_markup >= 8) == (13, True)
    open_route(page, shop, route.id)
    press(page, "Send")
    expect(page.locator("#answer")).to_contain_text(MARKUP)
    visit(page, f"/ui/sites/{shop.site}/export")
    with page.expect_download() as download:
        page.get_by_text("Python client").click()
    assert download.value.suggested_filename.endswith("_client.py")


def test_the_cookie_that_another_local_server_is_sent_opens_nothing(page, daemon, learned_shop):
    visit(page, f"/ui/sites/{learned_shop.site}")
    expect(page.get_by_text("Workspace default")).to_be_visible()
    expect(page.get_by_role("link", name="list_orders")).to_be_visible()
    learned_shop.overrides["/neighbour/page"] = JSONResponse({})
    request = page.goto(f"{learned_shop.url}/neighbour/page").request
    cookie = request.all_headers()["cookie"]
    assert cookie.startswith("trodden_") and page.evaluate("localStorage.length") == 0

    with httpx2.Client(base_url=daemon.url, headers={"cookie": cookie}, trust_env=False) as neighbour:
        assert neighbour.post("/ui/settings", data={"shown.keep_logins": "on"}).status_code == 401
        as_a_browser = neighbour.get(f"/ui/sites/{learned_shop.site}", headers={"accept": "text/html"}).text
    assert "list_orders" not in as_a_browser and 'data-token=""' in as_a_browser


def test_a_key_signs_in_where_the_person_was_going(page, daemon):
    press(page, "Sign out")
    visit(page, "/ui/settings")
    page.get_by_label("Key").fill(daemon.key)
    press(page, "Sign in")
    expect(page.get_by_role("heading", name="Settings")).to_be_visible()


def test_corrections_follow_a_route_to_another_template(page, learned_shop, workspace):
    open_route(page, learned_shop, "list_product_reviews")
    page.get_by_role("textbox", name="Name").fill("touch_reviews")
    page.get_by_label("Effect").select_option("write")
    press(page, "Disable")
    page.get_by_role("textbox", name="Template").fill("/api/products/{slug}/{part}")
    press(page, "Save")
    expect(page.locator(".signature")).to_contain_text("{part}")
    expect(page.get_by_role("button", name="Send")).to_have_count(0)
    route = find_route(workspace, "touch_reviews").route
    assert (route.path, route.role, route.disabled) == ("/api/products/{slug}/{part}", "write", True)

    press(page, "Unpin")
    route = find_route(workspace, "touch_reviews").route
    assert (route.path, route.role, route.disabled) == ("/api/products/{slug}/reviews", "write", True)


def test_an_old_tab_changes_only_what_was_changed_in_it(page, learned_shop, workspace):
    change_settings(workspace, {"publish_domain_blacklist": "gym.test"})
    old, new = visit(page, "/ui/settings"), other_tab(page, "/ui/settings")
    new.get_by_label("Sites may be published").uncheck()
    new.get_by_label("Never publish").fill("gym.test, bank.test")
    press(new, "Save")
    old.get_by_label("Days to keep captures").fill("7")
    old.get_by_label("Never publish").fill("clinic.test")
    press(old, "Save")
    settings = load_settings(workspace)
    assert (settings.share_pointers, settings.capture_retention_days) == (False, 7)
    assert settings.publish_domain_blacklist == ("bank.test", "clinic.test")

    for tab in (old, new):
        open_route(tab, learned_shop, "get_customer")
    new.get_by_role("textbox", name="Name").fill("get_buyer")
    new.get_by_label("Effect").select_option("write")
    press(new, "Save")
    old.get_by_role("textbox", name="Description").fill("One buyer.")
    press(old, "Save")
    route = find_route(workspace, "get_buyer").route
    assert (route.role, route.description) == ("write", "One buyer.")


def test_an_approval_covers_the_registry_that_was_shown(page, learned_shop, workspace):
    visit(page, f"/ui/sites/{learned_shop.site}/review")
    press(page, "Approve")
    expect(page.locator("#state")).to_contain_text("You approved")
    change_settings(workspace, {"registry_url": learned_shop.url})
    page.get_by_label("Publish it all the same").check()
    press(page, "Approve and publish")
    expect(page.get_by_role("alert")).to_contain_text("out of date")
    assert (learned_shop.requests, load_sharing(workspace, learned_shop.site).decisions) == ([], ())

    page.reload()
    expect(page.locator("#state")).to_contain_text(f"You have not reviewed this manifest for {learned_shop.url}")
    page.get_by_label("Publish it all the same").check()
    press(page, "Approve and publish")  # The shop is no registry.
    expect(page.get_by_role("alert")).to_be_visible()
    expect(page.get_by_role("button", name="Refuse")).to_be_visible()


def test_each_file_is_accounted_for(page, tmp_path):
    (tmp_path / "notes.har").write_text("not a recording")
    (tmp_path / "cut.har").write_bytes(FIRST_VISIT.read_bytes()[:90_000])
    page.set_input_files("input[type=file]", [tmp_path / "notes.har", tmp_path / "cut.har"])
    expect(page.get_by_role("heading", name="Learned")).to_be_visible(timeout=60_000)
    expect(page.get_by_role("alert")).to_contain_text("notes.har")
    expect(page.locator("main")).to_contain_text(re.compile("cut off|truncated"))


def test_a_template_that_is_changed_back_leaves_the_site_as_it_was(page, learned_shop, workspace):
    before = find_route(workspace, "get_order")
    open_route(page, learned_shop, "get_order")
    page.get_by_role("textbox", name="Template").fill("/api/orders/{id}")
    press(page, "Save")
    page.get_by_label("Fold those routes too").check()
    press(page, "Save")
    assert not find_route(workspace, "get_order_stats").route.live
    page.get_by_role("textbox", name="Template").fill(before.route.path)
    press(page, "Save")
    after = find_route(workspace, "get_order")
    # Only the name `id` stays, for a script that has come to use it.
    routes = [replace(each, former_inputs=()) if each == after.route else each for each in after.site.map.live_routes]
    assert routes == before.site.map.live_routes


def test_a_narrow_window_keeps_names_whole_and_errors_in_view(page, learned_shop, trodden, tmp_path):
    page.set_viewport_size({"width": 375, "height": 667})
    visit(page, f"/ui/sites/{learned_shop.site}")
    assert page.get_by_role("link", name="list_product_reviews").evaluate("link => link.getClientRects().length") == 1
    assert page.evaluate("document.documentElement.scrollWidth") == 375

    open_route(page, learned_shop, "get_order")
    page.get_by_role("textbox", name="Name").fill("Not A Name")
    press(page, "Save")
    expect(page.get_by_role("alert")).to_be_in_viewport()

    jobs = visit(page, "/ui/activity").locator(".flush")
    count = jobs.locator("tr").count()
    jobs.evaluate("table => table.scrollLeft = 60")
    trodden("learn", har_file(tmp_path / "more.har", browsing("other.test", "boats")))
    expect(jobs.locator("tr")).to_have_count(count + 1)
    assert jobs.evaluate("table => table.scrollLeft") == 60


def test_history_names_routes_that_were_first_called_and_new_inputs(page, learned_shop):
    latest = visit(page, f"/ui/sites/{learned_shop.site}/history").locator("details").first
    expect(latest.locator("h3:text('Called for the first time') + ul li")).to_have_count(3)
    expect(latest.locator("h3:text('New inputs') + ul code").first).to_be_visible()


def test_what_was_typed_is_kept(page, learned_shop, workspace):
    open_route(page, learned_shop, "get_order")
    page.get_by_role("textbox", name="Description").fill("One order.\nWith its lines.")
    page.get_by_role("textbox", name="Name").fill("Not A Name")
    press(page, "Save")
    expect(page.get_by_role("textbox", name="Description")).to_have_value("One order.\nWith its lines.")
    for name in ("get_purchase", "get_sale"):
        page.get_by_role("textbox", name="Name").fill(name)
        press(page, "Save")
    assert find_route(workspace, "get_sale").route.description == "One order.\nWith its lines."


def test_going_back_finds_the_filter_applied_and_a_tried_route_reloads(page, learned_shop):
    visit(page, f"/ui/sites/{learned_shop.site}").get_by_label("Filter routes").fill("list_product_reviews")
    page.get_by_role("link", name="list_product_reviews").click()
    press(page, "Send")
    page.reload()
    expect(page.get_by_role("heading", name="list_product_reviews")).to_be_visible()
    page.go_back()
    settled(page)
    expect(page.locator("[data-row]:visible a")).to_have_text(["list_product_reviews"])


def test_settings_refuse_in_their_own_words_and_a_key_can_be_removed(page, workspace):
    change_settings(workspace, {"registry_key": "kept-key"})
    for label, value in {"Registry URL": "http://a b", "Never publish": "not a domain!!", "Days to keep": "x"}.items():
        visit(page, "/ui/settings").get_by_label(label).fill(value)
        press(page, "Save")
        expect(page.get_by_role("alert")).to_contain_text(f"“{label}")
    visit(page, "/ui/settings").get_by_label("Remove the key").check()
    press(page, "Save")
    assert load_settings(workspace).registry_key == ""


def test_an_object_hangs_from_its_own_list_and_not_from_its_parents(page, workspace):
    repos, issues, issue = map(route, ("GET /repos", "GET /{repo}/issues", "GET /{repo}/issues/{number}"))

    def edge(listing, detail, name):
        return Edge(
            type="list_detail",
            producer=listing.id,
            consumer=detail.id,
            bindings=(Binding(Source("link"), Slot("path", name)),),
        )

    edges = (edge(repos, issue, "repo"), edge(repos, issues, "repo"), edge(issues, issue, "number"))
    save_site(workspace, site_map(repos, issues, issue, graph=Graph(edges=edges)))
    visit(page, f"/ui/sites/{repos.site}/graph")
    columns = [page.locator(f"a[href$='{each.id}'] rect").bounding_box()["x"] for each in (repos, issues, issue)]
    assert columns == sorted(set(columns))
