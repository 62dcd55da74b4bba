"""The official clients of Exa, Tavily and Firecrawl, unmodified, against the real daemon."""

import subprocess
from pathlib import Path
from typing import NamedTuple

import pytest
from exa_py import Exa
from firecrawl import Firecrawl
from firecrawl.v2.utils import error_handler as firecrawl_errors
from tavily import TavilyClient
from tavily import errors as tavily_errors

from testbed.daemon import running_daemon
from tests.support.examples import example
from trodden.store import runs
from trodden.store.keys import create_key
from trodden.store.preferences import change_settings

HERE = Path(__file__).parent
SECTION = "adapters.md", "Exa, Tavily and Firecrawl"


class Clients(NamedTuple):
    exa: Exa
    tavily: TavilyClient
    firecrawl: Firecrawl


def clients(daemon, key=None):
    key, url = key or daemon.key, daemon.url
    return Clients(Exa(key, f"{url}/exa"), TavilyClient(key, api_base_url=f"{url}/tavily"), Firecrawl(key, api_url=url))


def test_the_python_example(learned_shop, pointed_at_daemon, capsys):
    exec(example(*SECTION, learned_shop), {})
    printed = capsys.readouterr().out
    assert "- name: Alder Tent" in printed
    assert f"{learned_shop.url}/products/" in printed
    assert "Crossing rivers safely - Switchback Supply" in printed


def test_the_javascript_clients(learned_shop, pointed_at_daemon):
    script = example(*SECTION, learned_shop, "js") + (HERE / "vendors.js").read_text()
    command = ["node", "--input-type=module", "-", learned_shop.url]
    ran = subprocess.run(command, input=script, cwd=HERE, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    assert all(each in ran.stdout for each in (f"{learned_shop.url}/products/", "# Trail guides", "- name: Alder Tent"))


def test_pages_are_read_and_each_failure_is_named(learned_shop, daemon):
    exa, tavily, firecrawl = clients(daemon)
    guide, gone = f"{learned_shop.url}/guides/washing-a-down-jacket", f"{learned_shop.url}/products/no-such-thing"

    contents = exa.get_contents([guide, gone], text={"max_characters": 23}, highlights={"query": "washing"})
    [result] = contents.results
    assert (result.text, result.highlights[0]) == ("# Washing a down jacket", "# Washing a down jacket")
    assert [status.status for status in contents.statuses] == ["success", "error"]

    extracted = tavily.extract([guide, gone, "http://"], format="text")
    assert [each["raw_content"][:21] for each in extracted["results"]] == ["Washing a down jacket"]
    assert [each["url"] for each in extracted["failed_results"]] == [gone, "http://"]

    schema = {"properties": {"name": {"type": "string"}, "price": {"type": "number"}, "colour": {"type": "string"}}}
    page = firecrawl.scrape(
        f"{learned_shop.url}/products/alder-tent", formats=["links", {"type": "json", "schema": schema}]
    )
    assert page.json == {"name": "Alder Tent", "price": learned_shop.data.products["alder-tent"]["price"]}
    assert "no single value for colour" in page.warning
    assert f"{learned_shop.url}/guides" in page.links

    batch = firecrawl.start_batch_scrape([guide, gone])
    assert [each.metadata.source_url for each in firecrawl.get_batch_scrape_status(batch.id).data] == [guide]
    assert [(each.url, each.code) for each in firecrawl.get_batch_scrape_errors(batch.id).errors] == [
        (gone, "NOT_FOUND")
    ]
    with pytest.raises(firecrawl_errors.FirecrawlError, match="no such job"):
        clients(daemon, create_key(daemon.store.workspace())).firecrawl.get_batch_scrape_status(batch.id)


def test_logins_are_used_only_for_a_key_that_may_and_nothing_is_changed(learned_shop, daemon, workspace):
    shop, private = learned_shop, [f"{learned_shop.url}/{path}" for path in ("account", "orders", "api/orders/5012")]
    refused = clients(daemon).tavily.extract(private)
    assert ["--may logins" in each["error"] for each in refused["failed_results"]] == [True] * 3
    assert not any({"cookie", "authorization"} & request.headers.keys() for request in shop.requests)

    _, tavily, firecrawl = clients(daemon, create_key(workspace, rights=["logins"]))
    shop.logins.wipe()
    for url, said in zip(private, ("# Your account", "| 5001 | open |", "- id: 5012"), strict=True):
        assert said in firecrawl.scrape(url).markdown

    shop.requests.clear()
    writes = tavily.extract([f"{shop.url}/logout", f"{shop.url}/api/cart/clear"])
    assert ["might change something" in each["error"] for each in writes["failed_results"]] == [True] * 2
    crawl = firecrawl.crawl(shop.url, limit=12)
    assert {f"{shop.url}/orders", f"{shop.url}/account"} < {page.metadata.url for page in crawl.data}
    assert {"/logout", "/api/cart/clear"}.isdisjoint(request.path for request in shop.requests)


def test_a_search_uses_the_sites_own_or_searxng_or_is_refused(learned_shop, daemon, workspace, site):
    exa, tavily, firecrawl = clients(daemon)
    found = firecrawl.search(f"jacket site:{learned_shop.site}", limit=2, scrape_options={"formats": ["markdown"]}).web
    assert ["jacket" in each.markdown and "/products/" in each.metadata.url for each in found] == [True] * 2
    assert exa.search("xylophone", include_domains=[learned_shop.site]).results == []
    with pytest.raises(ValueError, match="no index of the web"):
        exa.search("jacket")

    results = [{"url": f"{learned_shop.url}/account", "title": "Private", "content": "A snippet"}, {"url": "file:///x"}]
    site.replies["/search"] = {"results": results}
    change_settings(workspace, {"searxng_url": site.url})
    learned_shop.requests.clear()
    [hit] = tavily.search("jacket", include_raw_content=True)["results"]
    assert (hit["title"], hit["content"], hit["raw_content"]) == ("Private", "A snippet", None)
    assert learned_shop.requests == []  # A stranger's result does not lead to a private address.
    assert tavily.search("jacket", exclude_domains=["127.0.0.1"])["results"] == []


def test_each_client_understands_a_refusal(daemon, shop, workspace):
    exa, tavily, firecrawl = clients(daemon)
    strangers = clients(daemon, "trodden_wrong")
    refusals = [
        (lambda: strangers.exa.search("x"), ValueError, "401.*no key of this daemon"),
        (lambda: strangers.tavily.search("x"), tavily_errors.InvalidAPIKeyError, "no key of this daemon"),
        (lambda: strangers.firecrawl.scrape(shop.url), firecrawl_errors.UnauthorizedError, "no key of this daemon"),
        (lambda: exa.answer("why"), ValueError, "no language model"),
        (lambda: exa.get_contents(shop.url, summary=True), ValueError, "`summary` cannot be served"),
        (lambda: tavily.search("x", time_range="day"), tavily_errors.BadRequestError, "`time_range` cannot be served"),
        (lambda: tavily.map(shop.url, select_paths=["(a+)+$"]), tavily_errors.BadRequestError, "path pattern"),
        (lambda: firecrawl.scrape(shop.url, formats=["screenshot"]), firecrawl_errors.BadRequestError, "no browser"),
        (lambda: firecrawl.scrape(shop.url), firecrawl_errors.FirecrawlError, "422.*empty until its scripts run"),
    ]
    for call, kind, reason in refusals:
        with pytest.raises(kind, match=reason):
            call()

    runs.set_quota(workspace, 1)
    assert tavily.extract(f"{shop.url}/guides")["results"]
    with pytest.raises(tavily_errors.UsageLimitExceededError, match="quota"):
        tavily.extract(f"{shop.url}/guides")


def test_a_crawl_follows_only_navigation_and_says_what_it_left_out(store, site):
    rows = "".join(
        f'<li class="note"><a class="title" href="/notizen/{n}">Notiz Nummer {n}</a> <span>vom {n}. Mai</span>'
        f' <a href="/notizen/{n}/weg">Entfernen</a></li>'
        for n in (1, 2, 3)
    )
    menu = '<a href="/hilfe">Hilfe</a> <a href="/intern">Intern</a> <a href="/x?t=9fK2mQ7xLp4Rv8Tz1Wc5">Abmelden</a>'
    site.replies = {
        "/": f'<nav>{menu}</nav><main><h1>Notizen</h1><ul>{rows}</ul><p>Alles <a href="/leeren">leeren</a></p></main>',
        "/robots.txt": b"User-agent: *\nDisallow: /*tern$",
        "/sitemap.xml": f"<urlset><url><loc>{site.url}/archiv</loc></url></urlset>".encode(),
    } | {path: f"<h1>{path}</h1><p>Ein Text.</p>" for path in ("/hilfe", "/archiv", "/notizen/1", "/notizen/2")}
    with running_daemon(store, only=(site.name,)) as daemon:
        _, tavily, firecrawl = clients(daemon)
        job = firecrawl.crawl(site.url)
        assert {request.path for request in site.requests} == {*site.replies, "/notizen/3"}
        assert (job.status, job.completed, job.total) == ("completed", 5, 6)
        assert job.warning.endswith("disallows 1 link. Not shown to be navigation, and so not followed: 5 links.")
        assert firecrawl.get_crawl_errors(job.id).robots_blocked == [f"{site.url}/intern"]

        assert [link.title for link in firecrawl.map(site.url, search="Nummer").links][:1] == ["Notiz Nummer 1"]
        assert tavily.map(site.url, select_paths=["^/notizen/.*2$"])["results"] == [site.url, f"{site.url}/notizen/2"]
        cut = tavily.crawl(site.url, limit=2)
        assert len(cut["results"]) == 2 and "stopped at its bound of 2 pages" in cut["warning"]
