"""Asking, rows, watches and columns, in Chromium."""

import csv
import re

from fastapi.responses import JSONResponse
from playwright.sync_api import expect

from tests.support.dashboard import press, visit


def ask(page, task):
    visit(page, "/ui/ask").get_by_label("Task").fill(task)
    press(page, "Ask")


def column(page, name):
    position = page.locator("#answer th").all_text_contents().index(name)
    return page.locator(f"#answer td:nth-child({position + 1})").all_text_contents()


def test_a_task_shows_its_plan_and_its_rows_and_never_writes(page, learned_shop):
    ask(page, "all shipped orders")
    expect(page.locator("#plan")).to_contain_text(re.compile("trodden execute .*/list_orders .*status=shipped"))
    assert set(column(page, "status")) == {"shipped"}
    shipped = len(column(page, "id"))
    ask(page, "how many shipped orders")
    expect(page.locator("#answer pre")).to_have_text(str(shipped))

    ask(page, "cancel order 5012")
    expect(page.get_by_role("alert")).to_be_visible()
    assert learned_shop.data.orders[5012]["status"] != "cancelled"


def test_rows_are_narrowed_and_only_a_whole_list_is_downloaded(page, learned_shop):
    press(visit(page, f"/ui/sites/{learned_shop.site}/routes/list_orders"), "Send")
    expect(page.locator("#answer h2")).to_contain_text("a part of the list")
    page.get_by_label("Condition 1").fill("colour=red")
    press(page, "Apply to the whole list")
    expect(page.get_by_role("alert")).to_contain_text("status")

    page.get_by_label("Condition 1").fill("total>100")
    page.get_by_label("Sort").select_option("-id")
    press(page, "Apply to the whole list")
    wanted = [str(id_) for id_, order in reversed(learned_shop.data.orders.items()) if order["total"] > 100]
    expect(page.locator("#answer h2")).to_contain_text(f"{len(wanted)} rows, the whole list")
    assert column(page, "id") == wanted
    with page.expect_download() as download:
        press(page, "Download CSV")
    assert download.value.suggested_filename == "list_orders.csv"
    assert [row["id"] for row in csv.DictReader(download.value.path().read_text().splitlines())] == wanted

    learned_shop.overrides["/api/orders"] = JSONResponse({"error": "down"}, 500)
    press(page, "Download CSV")
    expect(page.get_by_role("alert")).to_contain_text("500")


def test_a_list_is_watched_and_its_changes_are_shown(page, learned_shop):
    products = learned_shop.data.products
    for _ in range(2):
        press(visit(page, f"/ui/sites/{learned_shop.site}/routes/list_products"), "Send")
        press(page, "Watch")
    expect(page.get_by_role("alert")).to_contain_text("already")
    visit(page, "/ui/watches").get_by_role("link", name="list_products").click()
    expect(page.get_by_role("status")).to_contain_text(f"{len(products)} rows")

    products["basalt-tent"]["name"] = "<b id=injected>Granite Tent"
    press(page, "Check now")
    expect(page.locator("summary")).to_contain_text("1 changed")
    expect(page.locator("details td")).to_contain_text(["name", "Basalt Tent", "<b id=injected>Granite Tent"])
    press(page, "Remove")
    expect(page.get_by_text("Nothing is being watched")).to_be_visible()


def test_a_pages_columns_are_corrected_and_reset(page, learned_shop):
    visit(page, f"/ui/sites/{learned_shop.site}/routes/list_guides")
    page.get_by_label("Column date").fill("published")
    page.get_by_label("Column minutes").fill("")
    page.get_by_label("New column").fill("link")
    page.get_by_label("Its selector").fill("a >>@href")
    press(page, "Save columns")
    expect(page.get_by_role("alert")).to_contain_text("not a CSS selector")
    page.get_by_label("Its selector").fill("a@href")
    press(page, "Save columns")
    press(page, "Send")
    expect(page.locator("#answer th")).to_have_text(["title", "published", "url", "link"])
    assert column(page, "link") == column(page, "url")

    press(page, "Use the learned columns")
    press(page, "Send")
    expect(page.locator("#answer th")).to_have_text(["title", "date", "minutes", "url"])
