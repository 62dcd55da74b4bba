"""The ways in which a site says no, whatever route was called."""

import re
import time
from collections.abc import Collection
from email.utils import parsedate_to_datetime
from urllib.parse import urlsplit

from trodden.model.exchange import header
from trodden.model.urls import origin_of
from trodden.model.words import split_words
from trodden.replay.answers.reading import Reading
from trodden.replay.outcome import Code, Problem
from trodden.replay.wire.messages import Response

LONGEST_WAIT_SECONDS = 24 * 3600

CHALLENGE = Problem(
    "challenge",
    "The site answered with a bot challenge, which trodden does not get round. Open it with `trodden auth URL`.",
)
ELSEWHERE = Problem("redirected", "The site redirected to something other than what was asked for. Check the inputs.")
LOGIN_PAGE = Problem("login_required", "The site answered with its login page.")

_CHALLENGE_HEADERS = ("cf-mitigated", "x-amzn-waf-action", "x-vercel-mitigated")
_CHALLENGE_MARKUP = re.compile(
    rb"cf[-_]chl|challenge-platform/h/|cf-turnstile|captcha-delivery\.com|px-captcha|_Incapsula_Resource"
    rb"|g-recaptcha|h-captcha|anubis_challenge|<title>\s*just a moment|checking your browser"
    rb"|(?:verify|prove|confirm)(?:ing)? (?:that )?you(?: are|'re) (?:a )?(?:human|not a (?:ro)?bot)",
    re.IGNORECASE,
)
_LOGIN_PATH = re.compile(r"\b(?:log ?in|log ?on|sign ?in|sso|authorize)\b")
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


def by_status(response: Response) -> Problem | None:
    if response.status < 400:
        return None
    if response.status >= 500:
        code, message = _BY_STATUS.get(response.status, ("upstream_error", "The site has a fault. Try again later."))
    else:
        code, message = _BY_STATUS.get(
            response.status, ("rejected", "The site rejected the request. Check the inputs.")
        )
    wait = _retry_after(response) if response.status in {429, 503} else None
    return Problem(code, f"HTTP {response.status}. {message}", wait)


def _retry_after(response: Response) -> float | None:
    text = header(response.headers, "retry-after").strip()
    try:
        seconds = float(text) if text.isdecimal() else parsedate_to_datetime(text).timestamp() - time.time()
    except ValueError:
        return None
    return min(max(seconds, 0), LONGEST_WAIT_SECONDS)


def is_challenge(response: Response) -> bool:
    """Ask only of an answer that is not the route's data: a page with a comment form has a captcha too."""
    return any(header(response.headers, name) for name in _CHALLENGE_HEADERS) or bool(
        _CHALLENGE_MARKUP.search(response.body[:200_000])
    )


def is_login_page(reading: Reading, login_urls: Collection[str]) -> bool:
    """Ask only of an answer that is not the route's data: any page may have a login box in its corner."""
    response = reading.response
    if 300 <= response.status < 400:
        return _is_login_url(header(response.headers, "location"), login_urls)
    if len(reading.trail) > 1 and _is_login_url(response.url, login_urls):
        return True
    forms = reading.page.forms if reading.page else ()
    # A form that changes a password has two or three such fields.
    return any(sum(field.type == "password" for field in form.fields) == 1 for form in forms)


def links_to_login(reading: Reading, login_urls: Collection[str]) -> bool:
    """A site offers its login only to those who are signed out."""
    return reading.page is not None and any(bare_url(link.url) in login_urls for link in reading.page.links)


def bare_url(url: str) -> str:
    try:
        return origin_of(url) + urlsplit(url).path.rstrip("/")
    except ValueError:
        return url.partition("?")[0]


def _is_login_url(url: str, login_urls: Collection[str]) -> bool:
    bare = bare_url(url)
    return bare in login_urls or bool(_LOGIN_PATH.search(" ".join(split_words("/".join(bare.split("/")[-2:])))))
