import asyncio

import pytest

from tests.support.examples import example
from trodden import BadInput, Browser, CallFailed
from trodden.learn.sessions.address import SessionAddress
from trodden.learn.sessions.client import sessions
from trodden.workers.queue.listing import list_jobs


def test_the_example_runs_inside_an_event_loop_as_in_a_notebook(learned_shop, workspace, capsys):
    async def cell():
        exec(example("python.md", "In place of a browser", learned_shop), {})

    asyncio.run(cell())
    read, _, searched = capsys.readouterr().out.partition("\nbrowser ")
    assert read.startswith("routes {'get_product': {'slug': 'alder-tent'") and "- name: Alder Tent" in read
    assert " found" in searched and "Jacket" in searched
    assert sessions(SessionAddress(workspace.environment)) == []


def test_a_miss_opens_the_browser_once_and_publishes_nothing(shop, workspace, monkeypatch):
    def product(slug):
        with Browser.launch() as browser:
            page = browser.new_page()
            page.goto(f"{shop.url}/products/{slug}")
            return page.source, page.data["get_product"]["name"]

    first, second = list(shop.data.products.values())[:2]
    assert product(first["slug"]) == ("routes", first["name"])
    monkeypatch.setenv("TRODDEN_BROWSER", "no-such-browser")
    assert product(second["slug"]) == ("routes", second["name"])
    assert {job.kind for job in list_jobs(workspace)} == {"index"}


def test_a_page_with_its_own_content_needs_no_browser_and_failures_are_raised(shop, monkeypatch):
    monkeypatch.setenv("TRODDEN_BROWSER", "no-such-browser")
    with Browser.launch() as browser:
        page = browser.new_page()
        page.goto(f"{shop.site}/guides")
        assert (page.source, page.url, page.title()) == (
            "page",
            f"{shop.url}/guides",
            "Trail guides - Switchback Supply",
        )
        assert page.data["records"] and "<h1>Trail guides</h1>" in page.content()

        for path, code in {"logout": "approval_required", "account": "login_required", "nowhere": "not_found"}.items():
            with pytest.raises(CallFailed) as failure:
                page.goto(f"{shop.url}/{path}")
            assert failure.value.code == code
        with pytest.raises(BadInput, match="Call goto first"):
            page.text()
    assert "/logout" not in {request.path for request in shop.requests}
