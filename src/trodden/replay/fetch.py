"""A plain GET of a URL, with the site's cookies and within the same bounds as a route's call."""

from dataclasses import dataclass, field

from trodden.content.pages import Page
from trodden.model.errors import BadInput
from trodden.model.jsonpath import Json
from trodden.model.urls import origin_of, site_of
from trodden.replay.answers import refusals
from trodden.replay.answers.masking import shown_of
from trodden.replay.answers.reading import Reading, read
from trodden.replay.asking.encoding import USER_AGENT
from trodden.replay.auth.keyring import Keyring
from trodden.replay.line import Line
from trodden.replay.outcome import Halt, Problem
from trodden.replay.terms import Terms
from trodden.replay.wire.messages import Request, Response
from trodden.store import vault
from trodden.store.workspace import Workspace

_THIN_PAGE_CHARACTERS = 500
_HEADERS = (("user-agent", USER_AGENT), ("accept", "application/json, text/html;q=0.9, */*;q=0.5"))


@dataclass(frozen=True, slots=True, kw_only=True)
class Fetched:
    """The vault's values are masked throughout."""

    url: str
    """After any redirects."""
    problem: Problem | None
    http_status: int | None = None
    media_type: str = ""
    data: Json = field(default=None, repr=False)
    """JSON as it is, a page's data, or else the text."""
    page: Page | None = field(default=None, repr=False)
    html: str = field(default="", repr=False)
    transferred_bytes: int = 0


def fetch(workspace: Workspace, url: str, terms: Terms | None = None) -> Fetched:
    """Of the terms, the timeout, the sender and `public_only` apply."""
    terms = terms or Terms()
    if not _is_web_url(url):
        raise BadInput("That is not a web address. Give a URL that starts with http:// or https://.")
    keyring = Keyring(workspace, site_of(url), opened=terms.sender.may_use_vault and workspace.store.exists)
    line = Line(keyring, terms)
    try:
        *redirects, response = line.follow(Request(method="GET", url=url, headers=_HEADERS))
    except Halt as halt:
        return Fetched(url=url, problem=halt.problem)
    mask = keyring.mask()
    reading = read([*redirects, response])
    html = mask(response.text) if reading.page else ""
    if reading.page and html != response.text:
        headers = (("content-type", "text/html; charset=utf-8"),)
        reading = read(
            [*redirects, Response(url=response.url, status=response.status, headers=headers, body=html.encode())]
        )
    problem = _problem(reading, response)
    # A site that was only ever fetched gets no place in the vault.
    if keyring.holds_saved_secrets:
        with workspace.transaction():
            vault.note_use(workspace, keyring.used, "fetch")
            if problem is None:
                keyring.save("fetch", as_of=keyring.loaded_at)
    return Fetched(
        url=mask(response.url),
        problem=problem,
        http_status=response.status,
        media_type=response.media_type,
        data=mask(shown_of(reading.page, reading.data) if reading.page else reading.data),
        page=reading.page,
        html=html,
        transferred_bytes=line.transferred_bytes,
    )


def _problem(reading: Reading, response: Response) -> Problem | None:
    problem = refusals.by_status(response)
    is_thin = reading.page is not None and not reading.page.records and len(reading.page.text) < _THIN_PAGE_CHARACTERS
    if (problem or is_thin) and refusals.is_challenge(response):
        return refusals.CHALLENGE
    if len(reading.trail) > 1 and refusals.is_login_page(reading, ()):
        return refusals.LOGIN_PAGE
    return problem or (refusals.ELSEWHERE if response.status >= 300 else None)


def _is_web_url(url: str) -> bool:
    try:
        return bool(origin_of(url)) and url.lower().startswith("http")
    except ValueError:
        return False
