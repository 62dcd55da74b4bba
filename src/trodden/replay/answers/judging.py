"""Deciding whether an answer is the route's data. A 200 alone does not make it so."""

import re
from collections.abc import Collection
from urllib.parse import urlsplit

from trodden.model.route import Route
from trodden.model.schema import UNKNOWN, Schema
from trodden.model.templates import match
from trodden.replay.answers import refusals
from trodden.replay.answers.complaints import NO_SUCH_THING, complaint, is_hollow
from trodden.replay.answers.fit import compare
from trodden.replay.answers.reading import Reading
from trodden.replay.outcome import Problem

_MISMATCH = Problem(
    "schema_mismatch", "The answer is not like those that were learned. If the site has changed, record it again."
)
_FORM_AGAIN = Problem("rejected", "The site showed a page where it used to move on, so it did not accept the form.")
_NOT_FOUND_TITLE = re.compile(r"^\W*(?:error\W*)?404\b|\b(?:page )?not found\W*$|^page not found", re.IGNORECASE)
_HEADING = ("fields", "heading")
"""An error page has one too."""
_PAGE_CONTENT = ("records", "fields")


def judge(route: Route, reading: Reading, login_urls: Collection[str]) -> None:
    """Sets the reading's problem, or else its drift and whether it was verified."""
    response = reading.response
    moved_on = route.role != "read" and reading.trail[0].status in {301, 302, 303}
    if moved_on:
        reading.problem = refusals.LOGIN_PAGE if refusals.is_login_page(reading, login_urls) else None
        reading.verified = not reading.problem and reading.trail[0].status in route.answers
        return
    reading.problem = refusals.by_status(response) or complaint(route, reading.data) or _misfit(route, reading)
    if reading.problem is None and (reading.page is None or (reading.verified and _has_most_parts(route, reading))):
        return
    if refusals.is_challenge(response) and not refusals.is_login_page(reading, login_urls):
        reading.problem = refusals.CHALLENGE
    elif response.status < 500 and response.status != 429 and _wants_login(route, reading, login_urls):
        reading.problem = refusals.LOGIN_PAGE


def _has_most_parts(route: Route, reading: Reading) -> bool:
    """A home page that was recorded before and after signing in has two sets of parts, of which a stranger gets one."""
    schema = route.success.schema if route.success else UNKNOWN
    expected = _parts(schema, required=False) - {_HEADING}
    return not expected or 2 * sum(name in reading.data[part] for part, name in expected) > len(expected)


def _wants_login(route: Route, reading: Reading, login_urls: Collection[str]) -> bool:
    if reading.problem is None and (route.origin + route.path.rstrip("/") in login_urls and route.only_reads):
        return False
    if refusals.is_login_page(reading, login_urls):
        return True
    return bool(route.credentials) and refusals.links_to_login(reading, login_urls)


def _misfit(route: Route, reading: Reading) -> Problem | None:
    response, learned = reading.response, route.success
    if response.status >= 300:
        return refusals.ELSEWHERE
    strayed = len(reading.trail) > 1 and match(route.path, urlsplit(response.url).path) is None
    if strayed and reading.page and not any(300 <= status < 400 for status in route.answers):
        return refusals.ELSEWHERE
    if route.role != "read" and reading.page and _always_moved_on(route):
        return _FORM_AGAIN
    if reading.page:
        return _page_misfit(route, reading)
    if learned is None or not learned.schema.types:
        is_garbled = "json" in response.media_type and isinstance(reading.data, str) and response.body[:1] != b'"'
        return _MISMATCH if is_garbled else None
    if not response.body:
        return None if response.status in {201, 202, 204, 205} or route.method == "HEAD" else _MISMATCH
    if route.role != "write" and is_hollow(reading.data, learned.schema):
        return NO_SUCH_THING
    fit = compare(reading.data, learned.schema)
    reading.drift, reading.verified = fit.drift, fit.fits
    return None if fit.fits else _MISMATCH


def _always_moved_on(route: Route) -> bool:
    worked = [status for status in route.answers if 200 <= status < 400]
    return bool(worked) and min(worked) >= 300


def _page_misfit(route: Route, reading: Reading) -> Problem | None:
    page, learned = reading.page, route.success
    assert page is not None
    if learned and learned.media_type and "html" not in learned.media_type:
        return _MISMATCH
    # An app that routes in the browser answers any path at all with its shell.
    if learned is None and (not page.has_data or (route.kind == "api" and route.provenance == "script" and page.title)):
        return _MISMATCH
    schema = learned.schema if learned else UNKNOWN
    expected, always = _parts(schema, required=False), _parts(schema, required=True)
    found = {(part, name) for part in _PAGE_CONTENT for name in reading.data[part]}
    if found & expected - {_HEADING}:
        reading.verified = 2 * len(found & always) >= len(always)
        return None
    if any(_NOT_FOUND_TITLE.search(text) for text in (page.title, *page.headings[:1])):
        return NO_SUCH_THING
    if expected and not page.has_data:
        return _MISMATCH
    # A list with nothing in it leaves no trace, but the site's menus are still round it.
    if expected - {_HEADING} and route.kind == "page" and not any(link.navigation for link in page.links):
        return _MISMATCH
    reading.drift = tuple(f"{part}.{name} is gone" for part, name in sorted(always - found))
    return None


def _parts(schema: Schema, *, required: bool) -> set[tuple[str, str]]:
    contents = {part: schema.properties.get(part, UNKNOWN) for part in _PAGE_CONTENT}
    return {
        (part, name) for part, each in contents.items() for name in (each.required if required else each.properties)
    }
