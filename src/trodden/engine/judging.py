"""Deciding whether an answer is like the route's recorded successes. A 200 alone does not make it so."""

import re
import time
from collections.abc import Collection
from email.utils import parsedate_to_datetime
from urllib.parse import parse_qsl, unquote_plus, urlsplit

from trodden.engine.answers import Reply, is_xml
from trodden.engine.binding import Draft
from trodden.engine.body_errors import body_error, soap_fault, words_of
from trodden.engine.confirmations import SILENCE, confirmations, digest_of
from trodden.engine.errors import Code, Problem
from trodden.engine.exact import as_text
from trodden.engine.http import REDIRECTS, Response, header
from trodden.engine.jsonpath import Json, leaves
from trodden.engine.notices import notices_of_data
from trodden.engine.page import Page
from trodden.engine.recipe import Recipe
from trodden.engine.scraping import Scraped
from trodden.engine.shapes import Fit, is_hollow
from trodden.engine.strangers import LOGIN_PATH, bare_url, shows_way_in, shows_way_out
from trodden.engine.templates import match

CHALLENGE = Problem(
    "challenge",
    "The site answered with a bot challenge, which trodden does not get round. Open it with `trodden auth URL`.",
)
ELSEWHERE = Problem("redirected", "The site redirected to something other than what was asked for. Check the inputs.")
LOGIN_PAGE = Problem("login_required", "The site answered with its login page.")
NO_SUCH_THING = Problem("not_found", "The site answered that it has no such thing. Check the inputs.")
UNLIKE = Problem(
    "schema_mismatch", "The answer is not like those that were learned. If the site has changed, record it again."
)
NOTICE = ("$notice",)
"""The path of the mark that holds the kind of notice with which a write was confirmed."""
LONGEST_WAIT_SECONDS = 24 * 3600

_FORM_AGAIN = Problem("rejected", "The site did not accept the form, and showed it again.")
_STILL_ON_THE_FORM = Problem(UNLIKE.code, "The site showed the form again, and did not lead on as it has before.")
_UNCONFIRMED = Problem(UNLIKE.code, "The site did not confirm it as it has before.")
_TROUBLE = re.compile(
    r"session|sesi[oó]n|sessão|sitzung|sesj|сесси|セッション|会话|세션|log.?in|sign.?in|anmeld|angemeldet|inlog|zalog|войд"
    r"|identif|connect|conect|connexion|verbind|ログイン|登录|로그인|expir|caduc|abgelaufen|scadut|error|erreur|errore|erro\b"
    r"|fehler|błąd|ошибк|エラー|错误|오류|maintenance|manten|manuten|wartung|メンテナンス|维护|unavailable|indispon|denied",
    re.IGNORECASE,
)
"""Of a lost login or a fault. These words can only keep a page without rows from passing for an empty list."""
_LONGEST_QUOTE = 300
_BY_STATUS: dict[int, tuple[Code, str]] = {
    401: ("login_required", "The site wants a login."),
    402: ("payment_required", "The site wants payment for this."),
    403: ("forbidden", "The site does not allow this."),
    404: ("not_found", "The site has no such thing. Check the inputs."),
    410: ("not_found", "The site no longer has that."),
    419: ("forbidden", "The site says that the session or its CSRF value has expired."),
    429: ("rate_limited", "The site asks for fewer calls."),
    440: ("login_required", "The site says that the login has expired."),
}
_CHALLENGE_HEADERS = ("cf-mitigated", "x-amzn-waf-action", "x-vercel-mitigated")
_CHALLENGE_MARKUP = re.compile(
    rb"cf[-_]chl|challenge-platform/h/|cf-turnstile|captcha-delivery\.com|px-captcha|_Incapsula_Resource"
    rb"|g-recaptcha|h-captcha|anubis_challenge|<title>\s*just a moment|checking your browser"
    rb"|(?:verify|prove|confirm)(?:ing)? (?:that )?you(?: are|'re) (?:a )?(?:human|not a (?:ro)?bot)",
    re.IGNORECASE,
)
_SIGNED_OUT = re.compile(
    r"unauthenticated|unauthori[sz]ed|not.?(?:authenticated|logged.?in|signed.?in)|(?:login|authentication).?required"
    r"|(?:token|session|jwt).{0,24}expired|invalid.?(?:token|auth|session)|must be (?:logged|signed) in|\b401\b",
    re.IGNORECASE,
)
_NOT_FOUND_TITLE = re.compile(r"^\W*(?:error\W*)?404\b|\b(?:page )?not found\W*$|^page not found", re.IGNORECASE)


def judge(draft: Draft, reply: Reply, login_urls: Collection[str]) -> None:
    """Set the reply's problem, or else its drift and whether it was verified."""
    recipe, form_page = draft.recipe, draft.form_page
    first = next((each for each in reply.responses if each.status not in (307, 308)), reply.response)
    if recipe.role != "read" and first.status in REDIRECTS:
        reply.problem = _after_redirect(recipe, reply, first.location, login_urls, form_page)
        _heed_confirmations(draft, reply)
        return
    response = reply.response
    if (problem := problem_by_status(reply)) and not soap_fault(reply.data):
        reply.problem, reply.refused = problem, response.status < 500
    elif error := body_error(recipe, reply.data if reply.page is None else None):
        code = "login_required" if _SIGNED_OUT.search(error.said) else error.code
        reply.problem = quoting(Problem(code, "The site answered with an error."), error.said)
        reply.refused = error.is_refusal
    elif response.status >= 300 or _has_strayed(recipe, reply):
        reply.problem = ELSEWHERE
    elif reply.page is None:
        reply.problem = _unlike_data(recipe, reply)
    elif recipe.role == "read":
        reply.problem = _unlike_page(recipe, reply, reply.page)
    else:
        reply.problem = _page_after_write(recipe, reply, reply.page, form_page)
    if recipe.role != "sign_in" and response.status < 300 and (reply.page is None or recipe.role == "write"):
        _heed_notices(recipe, reply, form_page)
    _heed_confirmations(draft, reply)
    if reply.problem or (reply.page and not reply.verified):
        _name_the_obstacle(recipe, reply, login_urls)


def problem_by_status(reply: Reply) -> Problem | None:
    response = reply.response
    if response.status < 400:
        return None
    other: tuple[Code, str] = ("rejected", "The site rejected the request. Check the inputs.")
    code, message = _BY_STATUS.get(
        response.status, ("upstream_error", "The site has a fault.") if response.status >= 500 else other
    )
    wait = _retry_after(response) if response.status in (429, 503) else None
    said = " ".join(reply.page.errors) if reply.page else words_of(reply.data)
    return quoting(Problem(code, f"HTTP {response.status}. {message}", wait), said if code == "rejected" else "")


def quoting(problem: Problem, said: str) -> Problem:
    """The problem, with the site's own words. A long text is cut between words, so that no half of a secret shows."""
    if len(said) > _LONGEST_QUOTE:
        said = said[:_LONGEST_QUOTE].rpartition(" ")[0] + " …"
    return (
        Problem(problem.code, f'{problem.message} It says: "{said.strip()}"', problem.retry_after) if said else problem
    )


def is_challenge(response: Response) -> bool:
    """Whether it is a bot challenge. Ask only of an answer that is not the data: a comment form has a captcha too."""
    return any(header(response.headers, name) for name in _CHALLENGE_HEADERS) or bool(
        _CHALLENGE_MARKUP.search(response.body[:200_000])
    )


def is_login_page(reply: Reply, login_urls: Collection[str] = ()) -> bool:
    """Whether it is, or leads to, a login. Ask only of what is not the data: any page may have a login box."""
    led_to = reply.response.location or (reply.response.url if len(reply.responses) > 1 else "")
    is_login_url = bare_url(led_to) in login_urls or LOGIN_PATH.search(urlsplit(led_to).path)
    if reply.page is None:
        return bool(is_login_url)
    # On a site with one script for everything, every page has the login's address.
    return reply.page.asks_for_password or (bool(is_login_url) and not shows_way_out(reply.page))


def _name_the_obstacle(recipe: Recipe, reply: Reply, login_urls: Collection[str]) -> None:
    """Where the answer is not plainly the data, say whether a challenge or a login stands in its place."""
    status, page = reply.response.status, reply.page
    is_login = is_login_page(reply, login_urls)
    is_its_form = page and page.errors and _shows_form(reply, page)
    offers_login = page and recipe.secrets() and not is_its_form and shows_way_in(page, login_urls)
    is_meant = reply.problem is None and recipe.role == "read" and bare_url(recipe.origin + recipe.path) in login_urls
    if is_challenge(reply.response) and not is_login and (reply.problem or not recipe.success.statuses):
        reply.problem = CHALLENGE
    elif (is_login or offers_login) and status < 500 and status != 429 and not is_meant:
        reply.problem = LOGIN_PAGE


def _heed_notices(recipe: Recipe, reply: Reply, form_page: Page | None) -> None:
    """Where the answer tells the person how it went, that decides."""
    notices = reply.page.notices if reply.page else notices_of_data(reply.data)
    notices = [each for each in notices if form_page is None or each not in form_page.notices]
    usual = dict(recipe.success.marks).get(NOTICE) if recipe.role == "write" else None
    errors = [each for each in notices if each.is_error and each.kind != usual]
    is_usual = any(each.kind == usual for each in notices)
    if errors and (recipe.role == "write" or any(each.kind == "error" for each in errors)):
        said = " ".join(each.text for each in errors)
        code: Code = "login_required" if _SIGNED_OUT.search(said) else "rejected"
        reply.problem, reply.refused = quoting(Problem(code, "The site answered with an error."), said), not is_usual
    elif is_usual and not reply.refused and not _new_errors(reply.page, form_page):
        reply.problem, reply.verified = None, True
    elif usual and not is_usual and not reply.problem:
        reply.problem = quoting(UNLIKE, " ".join(each.text for each in notices))


def _heed_confirmations(draft: Draft, reply: Reply) -> None:
    """Unless its markup calls it a success, the page after a write must say what it said in the recordings."""
    usual, page, before = draft.recipe.success.wordings, reply.page, draft.form_page
    if draft.recipe.role != "write" or reply.problem or not usual or page is None:
        return
    if any(not each.is_error and (before is None or each not in before.notices) for each in page.notices):
        return
    sent = [as_text(leaf) for _, leaf in leaves(draft.values())]
    said = confirmations(page, is_the_answer=len(reply.responses) == 1)
    standing = confirmations(before, is_the_answer=False) if before else []
    unusual = [each for each in said if digest_of(each, sent) not in usual]
    if any(each not in standing for each in unusual) or (unusual == said and SILENCE not in usual):
        reply.problem, reply.verified = quoting(_UNCONFIRMED, " ".join(unusual)), False


def _has_strayed(recipe: Recipe, reply: Reply) -> bool:
    if len(reply.responses) == 1 or not reply.page or match(recipe.path, urlsplit(reply.response.url).path) is not None:
        return False
    return not any(_leads_alike(each, reply.responses[0].location) for each in recipe.success.redirects)


def _unlike_data(recipe: Recipe, reply: Reply) -> Problem | None:
    response, success = reply.response, recipe.success
    if not response.body and (response.status in (201, 202, 204, 205) or recipe.method == "HEAD"):
        reply.verified = response.status in success.statuses
        return None
    if success.shape is None:
        is_garbled = "json" in response.media_type and isinstance(reply.data, str) and response.body[:1] != b'"'
        was_a_page = "html" in success.media_type and success.media_type != response.media_type
        return UNLIKE if is_garbled or (was_a_page and recipe.role == "read" and not response.body) else None
    if not response.body or (reply.scraped and reply.scraped.has_lost_its_rows):
        return UNLIKE
    if is_hollow(reply.data, success.shape):
        return NO_SUCH_THING if recipe.role == "read" else UNLIKE
    fit = Fit(is_xml=is_xml(response.media_type)).compare(reply.data, success.shape)
    reply.drift, reply.verified = fit.drift, fit.fits
    if recipe.encoding == "graphql" and isinstance(reply.data, dict) and (errors := reply.data.get("errors")):
        reply.warnings.append(quoting(Problem("graphql_error", "The result is partial."), words_of(errors)).message)
    usual = dict(success.marks).get(())
    is_a_count = type(usual) is type(reply.data) is int and reply.data > 0
    if usual is not None and reply.data != usual and not is_a_count:
        return quoting(UNLIKE, str(reply.data))
    return None if fit.fits else quoting(UNLIKE, words_of(reply.data) if len(response.body) < 1000 else "")


def _unlike_page(recipe: Recipe, reply: Reply, page: Page) -> Problem | None:
    success = recipe.success
    if success.media_type and "html" not in success.media_type:
        return Problem(UNLIKE.code, "The site answered with a page, where it used to answer with data.")
    if reply.scraped and (problem := _in_place_of_rows(recipe, reply.scraped, page)):
        return problem
    if reply.scraped:
        reply.verified, reply.drift = reply.scraped.likeness == "same", reply.scraped.drift
    if reply.verified:
        return None
    if _NOT_FOUND_TITLE.search(page.title) or _NOT_FOUND_TITLE.search(page.heading):
        return NO_SUCH_THING
    if reply.scraped:
        is_unlike = reply.scraped.likeness == "unlike"
    elif success.statuses:  # Its wrapper was not shared, or it was stored before there were any.
        expected = _column_names(success.shape)
        is_usual = dict(success.marks).get(("heading",)) == without_numbers(page.heading)
        is_unlike = reply.data is not None and bool(expected) and not (is_usual or expected & _column_names(reply.data))
    else:  # An app that routes in the browser answers any path at all with its shell.
        is_unlike = not page.text or page.tree.css_first("script[src]") is not None
    return quoting(UNLIKE, " ".join(page.errors) or page.text) if is_unlike else None


def _in_place_of_rows(recipe: Recipe, scraped: Scraped, page: Page) -> Problem | None:
    """What a list's page shows where its rows should be: another table, an error, or the way to the login."""
    if (listing := scraped.layout.rows) is None:
        return None
    if rows := scraped.data["records"][listing.name]:
        is_known = any(row.get(column.name) for row in rows for column in listing.columns)
        return None if is_known or not listing.columns else quoting(UNLIKE, page.text)
    to_login = (link.text for link in page.links if LOGIN_PATH.search(urlsplit(link.url).path))
    if recipe.secrets() and any(text and text in scraped.data["text"] for text in to_login):
        return LOGIN_PAGE
    about = f"{recipe.path} {unquote_plus(urlsplit(page.url).query)} {' '.join(scraped.layout.titles)}".lower()
    troubles = (word.lower() for word in _TROUBLE.findall(scraped.data["text"]))
    if scraped.likeness != "same" and any(word not in about for word in troubles):
        return quoting(UNLIKE, scraped.data["text"])
    errors = [text for text in page.errors if text in scraped.data["text"]]
    is_a_warning = page.tree.css_first("[role=alert][class*=warn]") is not None  # As "Nothing was found" often is.
    return quoting(UNLIKE, " ".join(errors)) if errors and not is_a_warning else None


def _column_names(data: Json) -> set[str]:
    """The names of a page's columns and fields, or of those in its shape. An error page has a heading too."""
    parts = {name.removesuffix("?"): each for name, each in data.items()} if isinstance(data, dict) else {}
    rows = [row for rows in (parts.get("records") or {}).values() for row in (rows or ())[:1]]
    return {name.removesuffix("?") for each in (*rows, parts.get("fields")) for name in each or ()} - {"heading"}


def _after_redirect(
    recipe: Recipe, reply: Reply, location: str, login_urls: Collection[str], form_page: Page | None
) -> Problem | None:
    """Judge a write by where it led. A redirect alone never shows that it was refused."""
    success = recipe.success
    reply.verified = any(_leads_alike(each, location, form_page.url if form_page else "") for each in success.redirects)
    if (not reply.verified or recipe.role == "sign_in") and is_login_page(reply, login_urls):
        return LOGIN_PAGE
    if recipe.role == "sign_in":
        return None
    errors = _new_errors(reply.page, form_page) if form_page or not reply.verified else ""
    if errors and success.redirects and not reply.verified and reply.page and _shows_form(reply, reply.page):
        reply.refused = True
        return quoting(_FORM_AGAIN, errors)
    # Of a site that was stored or shared without its redirects, only their status is known.
    is_usual = not success.redirects and (
        REDIRECTS.intersection(success.statuses) or (recipe.forms and not success.statuses)
    )
    if not errors and (reply.verified or (is_usual and reply.response.status < 300)):
        return None
    led_astray = Problem("redirected", "The site led somewhere other than where it did when the write worked.")
    return quoting(led_astray, errors or (reply.page.text if reply.page else ""))


def _page_after_write(recipe: Recipe, reply: Reply, page: Page, form_page: Page | None) -> Problem | None:
    success, errors = recipe.success, _new_errors(page, form_page)
    shows_form = _shows_form(reply, page)
    was_a_page = "html" in success.media_type and min(success.statuses, default=300) < 300
    if shows_form and (errors or (success.statuses and not was_a_page)):
        reply.refused = True
        return quoting(_FORM_AGAIN, errors or _news(page, form_page))
    # Where the form has also led away, the times that it came back may have been previews or refusals.
    if shows_form and REDIRECTS.intersection(success.statuses) and recipe.role == "write":
        return quoting(_STILL_ON_THE_FORM, _news(page, form_page))
    usual = {dict(success.marks).get(("heading",)), form_page and without_numbers(form_page.heading)}
    is_alike = not success.marks or without_numbers(page.heading) in usual or (shows_form and form_page is not None)
    if errors or (not (was_a_page and is_alike) and recipe.role == "write"):
        return quoting(UNLIKE, errors or page.text)
    reply.verified = recipe.role == "write"
    return None


def _shows_form(reply: Reply, page: Page) -> bool:
    posted_to = urlsplit(reply.responses[0].url).path
    return any(form.method == "POST" and urlsplit(form.action).path == posted_to for form in page.forms)


def _new_errors(page: Page | None, before: Page | None) -> str:
    return " ".join(text for text in page.errors if before is None or text not in before.errors) if page else ""


def _news(page: Page, before: Page | None) -> str:
    """What a form's page says that it did not before. That holds its complaint, however it is marked up."""
    said = set(before.phrases if before else page.phrases)
    return " ".join(each for each in page.phrases if each not in said)


def _leads_alike(usual: str, location: str, came_from: str = "") -> bool:
    """Whether a URL has a recorded redirect's path and words, and no other field but those of the page before it."""
    template, _, query = usual.partition("?")
    url, fields = urlsplit(location), dict(parse_qsl(query, keep_blank_values=True))
    new = set(parse_qsl(url.query)) - set(parse_qsl(urlsplit(came_from).query))
    return match(template, url.path) is not None and all(fields.get(name) in ("", value) for name, value in new)


def without_numbers(text: str) -> str:
    return re.sub(r"\d+", "", text)


def _retry_after(response: Response) -> float | None:
    text = header(response.headers, "retry-after").strip()
    try:
        seconds = float(text) if text.isdecimal() else parsedate_to_datetime(text).timestamp() - time.time()
    except ValueError:
        return None
    return min(max(seconds, 0), LONGEST_WAIT_SECONDS)
