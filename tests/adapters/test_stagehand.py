"""The real Stagehand, in Chromium, with a scripted model. It sends no telemetry unless it is given an endpoint."""

import asyncio
import json

from stagehand import Stagehand, local_browser

from tests.support.examples import example
from trodden.adapters.stagehand import extract

MODELS_ANSWER = {"name": "From the model", "price": 1}


async def model(request):
    asks_for_data = "price" in request.response_format.model_dump_json()
    answer = MODELS_ANSWER if asks_for_data else {"progress": "Done", "completed": True}
    content = {"type": "text", "text": json.dumps(answer)}
    return {"role": "assistant", "content": content, "output_format": "json_schema", "structured_content": answer}


def test_trodden_answers_what_the_page_shows_and_the_model_the_rest(learned_shop, chromium):
    names = {}
    exec(example("adapters.md", "Stagehand", learned_shop), names)
    product = names["Product"]

    async def script(stagehand):
        result = await names["read_product"](stagehand)
        assert (result.data, result.metadata.action_id) == (product(name="Alder Tent", price=24.5), "trodden")

        narrowed = await extract(stagehand, "the name and price of the cheapest product", product)
        page = await stagehand.browser.context.active_page()
        await page.evaluate("document.querySelector('main').innerHTML = '<h1>Alder Tent</h1> Now $19'")
        changed = await extract(stagehand, "the name and price", product)
        assert narrowed.data == changed.data == product(**MODELS_ANSWER)

    async def in_a_browser():
        browser = await local_browser.launch(**chromium, headless=True, chromium_sandbox=False)
        try:
            stagehand = await Stagehand.create(browser=browser, model=model)
            await script(stagehand)
            await stagehand.close()
        finally:
            await browser.close()

    asyncio.run(in_a_browser())
