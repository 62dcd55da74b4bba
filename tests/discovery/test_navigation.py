"""Which controls of a page, as Chromium lays it out, discovery would use. No word in them is on any list."""

import shlex

import pytest

from testbed.browser import LOOPBACK_ONLY
from tests.support.learning import ORIGIN, SITE, call, learned
from trodden.capture.browser.launch import open_browser
from trodden.capture.discovery.controls import Controls
from trodden.capture.discovery.frontier import Frontier
from trodden.config.settings import Environment
from trodden.indexer.roles.known import KnownRoutes


def rows(row, numbers=(7, 8, 9)):
    return "".join(row.format(number) for number in numbers)


NOTES = {"/n/7", "/n/8", "/n/9"}
TITLE = '<a href="/n/{0}">Notiz {0}</a>'
PAGES = {
    "row actions": (rows(f'<li>{TITLE} <a href="/n/{{0}}/weg">Weg</a> <a href="/?x={{0}}">×</a></li>'), NOTES),  # noqa: RUF001
    "actions that name their row": (rows(f'<li><a href="/n/{{0}}/weg">Weg mit Notiz {{0}}</a> {TITLE}</li>'), set()),
    "actions in a row's own menu": (rows(f'<li>{TITLE}<nav><a href="/weg/{{0}}">Weg</a></nav></li>'), NOTES),
    "a table": ("<table>" + rows(f'<tr><td>{{0}}<td>{TITLE}<td><a href="/w/{{0}}">Weg {{0}}</a>') + "</table>", NOTES),
    "cards": (rows(f'<div class=card><a href="/w/{{0}}">Weg {{0}}</a><h2>{TITLE}</h2></div>'), NOTES),
    "rows without links of their own": (rows('<li>Notiz {0} <a href="/w/{0}">Wegwerfen bitte</a></li>'), set()),
    "one row": (rows(f'<li>{TITLE} <a href="/n/{{0}}/weg">Weg</a></li>', [7]), set()),
    "titles with tokens": (rows('<li><a href="/n/{0}?k=9f86d081884c7d6{0}">Notiz {0}</a></li>'), set()),
    "titles that declare a method": (rows('<li><a href="/n/{0}" data-method="put">Notiz {0}</a></li>'), set()),
    "a toolbar": (rows('<li><a href="/n/7/{0}">{0}</a></li>', ("weg", "fort", "hin")), set()),
    "a link in the text": ('<p>Hier können Sie den <a href="/korb/leeren">Korb leeren</a>.</p>', set()),
    "a menu": (
        '<nav><a href="/preise">Preise</a> <a href="/n/7/weg">Weg</a> <a href="/abmelden">Ende</a>'
        '<a href="/aus?k=9f86d081884c7d65">Aus</a> <a hidden href="/konto/leeren">Leeren</a></nav>',
        {"/preise"},
    ),
    "a menu without a landmark": ('<a href="/">Start</a> | <a href="/preise">Preise</a>', {"/", "/preise"}),
    "tabs": ('<nav><a href="/here">Text</a> <a href="/n/7/verlauf">Verlauf</a></nav>', {"/n/7/verlauf"}),
    "a pager": ('<p>Es gibt mehr: <a href="?page=2">2</a>. Bewerten Sie: <a href="?sterne=3">3</a>', {"/here?page=2"}),
    "known routes": (
        '<p>Lesen Sie <a href="/b?id=5&do=zeigen">dies</a>, und nicht etwa <a href="/b?id=5&do=weg">das</a>.'
        '<nav><a href="/leeren">Leeren</a></nav>',
        {"/b?id=5&do=zeigen"},
    ),
    "buttons": (
        rows('<li>Notiz {0} <button>Weg</button> <button aria-label="Fort {0}">x</button></li>')
        + "<button>Mehr</button>",
        {"Mehr"},
    ),
}


@pytest.fixture(scope="module")
def browser():
    with open_browser(Environment.read(), arguments=shlex.split(LOOPBACK_ONLY)) as context:
        yield context


@pytest.fixture(scope="module")
def known():
    book = {"id": 4, "title": "Emma", "author": "Austen", "year": 1815}
    return KnownRoutes(learned([call("GET /b?id=4&do=zeigen", book), call("GET /leeren", {"ok": True})]).routes)


@pytest.mark.parametrize(("html", "expected"), PAGES.values(), ids=PAGES)
def test_only_navigation_is_used(browser, known, html, expected):
    page = browser.pages[0] if browser.pages else browser.new_page()
    page.route("**", lambda route: route.fulfill(body=html, content_type="text/html; charset=utf-8"))
    page.goto(f"{ORIGIN}/here")
    frontier, controls, used = Frontier(SITE, known, None, pages=20), Controls(page), set()
    frontier.note_page(page.url)
    while step := frontier.choose(controls.url, controls.all, set(), any_will_do=True):
        frontier.note_address(step.control.url)
        used.add(step.control.url.removeprefix(ORIGIN) or step.control.label)
    assert used == expected
