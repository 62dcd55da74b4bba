import asyncio

from playwright.async_api import async_playwright

from testbed.sessions import seen_routes
from tests.support.examples import example
from trodden import Trodden
from trodden.adapters.playwright import answer_reads, teach
from trodden.demo.shop.data import PASSWORD, USERNAME

STATUS = "([url, options]) => fetch(url, options).then(answer => answer.status, () => 'blocked')"


def test_the_example(shop, workspace, chromium):
    exec(example("adapters.md", "Playwright", shop).replace("launch()", "launch(**chromium)"), {"chromium": chromium})
    assert {"GET /api/products", "GET /api/products/{slug}"} <= seen_routes(workspace, shop.site)


def test_an_async_script_teaches_its_login_with_which_another_contexts_reads_are_answered(
    shop, site, workspace, home, chromium
):
    site.replies = {"/": "<h1>Another site</h1>", "/api/things": {"things": [{"id": 1}]}}

    async def sign_in(context):
        lesson, page = teach(context, shop.url), await context.new_page()
        await page.goto(site.url)
        await page.evaluate(STATUS, ["/api/things"])
        await page.goto(f"{shop.url}/login")
        await page.fill("[name=username]", USERNAME)
        await page.fill("[name=password]", PASSWORD)
        await page.click("button")
        await page.wait_for_load_state("networkidle")
        await page.goto(f"{shop.url}/orders", wait_until="networkidle")
        await context.close()
        return await asyncio.to_thread(lesson.finish)

    async def read_signed_out(context):
        await answer_reads(context)
        page, orders = await context.new_page(), f"{shop.url}/api/orders?page=2"
        await page.goto(f"{shop.url}/guides")
        answer = await page.evaluate("url => fetch(url).then(answer => answer.json())", orders)
        assert (answer["page"], answer["orders"][0]["id"]) == (2, 5006)
        assert await page.evaluate(STATUS, [orders, {"headers": {"authorization": "Bearer mine"}}]) == 401
        assert await page.evaluate(STATUS, ["/api/orders/5012", {"method": "PATCH"}]) == 401
        await page.goto(site.url)
        assert await page.evaluate(STATUS, [orders]) == "blocked"

    async def script():
        async with async_playwright() as playwright:
            browser = await playwright.chromium.launch(**chromium)
            learned = await sign_in(await browser.new_context())
            assert [(each.site, each.login_kept, each.decision) for each in learned.sites] == [(shop.site, True, None)]
            await read_signed_out(await browser.new_context())
            await browser.close()

    asyncio.run(script())
    shop.logins.wipe()
    with Trodden() as web:
        [orders] = (route.id for route in web.routes() if route.path == "/api/orders")
        assert web.execute(orders, count=True).data == len(shop.data.orders)
    assert not any(PASSWORD.encode() in file.read_bytes() for file in home.rglob("*") if file.is_file())
