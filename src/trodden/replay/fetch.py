"""A plain GET of a URL, with the site's cookies and within the same bounds as a route's call."""

from dataclasses import replace

from trodden.engine import judging
from trodden.engine.answers import Reply, read_reply
from trodden.engine.errors import CallError, Problem
from trodden.engine.http import Request
from trodden.engine.page import Page
from trodden.model.errors import BadInput
from trodden.model.urls import site_of
from trodden.replay.call import CallOptions
from trodden.replay.masking import shown_of
from trodden.replay.result import Result
from trodden.replay.session import WorkspaceSession
from trodden.store import vault
from trodden.store.workspace import Workspace

_THIN_PAGE_CHARACTERS = 500
_HEADERS = (("accept", "application/json, text/html;q=0.9, */*;q=0.5"),)


def fetch(workspace: Workspace, url: str, options: CallOptions | None = None) -> tuple[Result, Page | None]:
    """Get the URL. Returns its data and, if it is a page, that page with its secrets masked."""
    site = site_of(url)
    if not url.lower().startswith(("http://", "https://")):
        raise BadInput("That is not a web address. Give a URL that starts with http:// or https://.")
    session = WorkspaceSession(workspace, site, {}, options or CallOptions(), trusted=True)
    try:
        reply = session.follow(Request(method="GET", url=url, headers=_HEADERS))
    except CallError as error:
        return Result.of(None, error.problem, url=url, site=site), None
    mask, response = session.vault.mask(), reply.response
    if reply.page and (html := mask(response.text)) != response.text:
        masked = replace(response, headers=(("content-type", "text/html; charset=utf-8"),), body=html.encode())
        reply = read_reply([*reply.responses[:-1], masked])
    session.interpret(None, reply)
    problem = obstacle_in(reply)
    if session.vault.holds_saved_secrets:  # A site that was only ever fetched gets no place in the vault.
        with workspace.transaction():
            vault.note_use(workspace, session.vault.used.values(), "fetch")
            if problem is None:
                session.vault.save("fetch")
    about = {"url": mask(response.url), "site": site, "http_status": response.status, "media_type": response.media_type}
    problem = problem and replace(problem, message=mask(problem.message))
    return Result.of(mask(shown_of(reply)), problem, **about, transferred_bytes=session.transferred_bytes), reply.page


def obstacle_in(reply: Reply) -> Problem | None:
    """What stands in the place of the content, in an answer that no route was learned for."""
    problem, response = judging.problem_by_status(reply), reply.response
    is_thin = reply.page is not None and len(reply.page.text) < _THIN_PAGE_CHARACTERS
    if len(reply.responses) > 1 and judging.is_login_page(reply):
        return judging.LOGIN_PAGE
    if (problem or is_thin) and judging.is_challenge(response):
        return judging.CHALLENGE
    return problem or (judging.ELSEWHERE if response.status >= 300 else None)
