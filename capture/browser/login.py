"""Finding a site's sign-in page, and telling when a person has got past it."""

import re
import time
from collections.abc import Callable
from urllib.parse import urljoin, urlsplit

from playwright.sync_api import BrowserContext, Error

from trodden.model.urls import host_of

SETTLED_SECONDS = 2

_PAGES = {
    "amazon.com": "/gp/sign-in.html",
    "facebook.com": "/login/",
    "github.com": "/login",
    "gitlab.com": "/users/sign_in",
    "google.com": "https://accounts.google.com/ServiceLogin",
    "instagram.com": "/accounts/login/",
    "linkedin.com": "/login",
    "live.com": "https://login.live.com/",
    "reddit.com": "/login/",
    "twitter.com": "/i/flow/login",
    "x.com": "/i/flow/login",
    "youtube.com": "https://accounts.google.com/ServiceLogin?service=youtube",
}
_A_STEP_OF_SIGNING_IN = re.compile(r"log.?[io]n|sign.?in|oauth|authorize|\bsso\b|2fa|mfa|otp|two.factor|challenge")
_SECRET_FIELDS = "input[type=password]:visible, input[autocomplete=one-time-code]:visible"


def sign_in_page(url: str) -> str:
    """The page at which to sign in: the URL itself, if it names a page."""
    if urlsplit(url).path.strip("/"):
        return url
    host = f".{host_of(url)}"
    return urljoin(url, next((page for domain, page in _PAGES.items() if host.endswith(f".{domain}")), "/login"))


class LoginWatch:
    def __init__(self, context: BrowserContext, url: str) -> None:
        self._context, self._url = context, url
        self._was_asked = False
        self._asked_at = time.monotonic()

    def open_page(self, go: Callable[[str], int | None]) -> None:
        if go(sign_in_page(self._url)) in (404, 405):
            go(self._url)
        self.is_over()

    def is_over(self) -> bool:
        """Whether the window is closed, or the site has asked for a login and has stopped asking. Poll it."""
        if not self._context.pages:
            return True
        page = self._context.pages[-1]
        try:
            is_asking = page.locator(_SECRET_FIELDS).count() > 0 or not self._is_home(page.url)
        except Error:  # It is between two pages.
            return False
        self._was_asked |= is_asking
        if is_asking or _A_STEP_OF_SIGNING_IN.search(urlsplit(page.url).path.lower()):
            self._asked_at = time.monotonic()
        return self._was_asked and time.monotonic() - self._asked_at > SETTLED_SECONDS

    def _is_home(self, url: str) -> bool:
        return host_of(url).removeprefix("www.") == host_of(self._url).removeprefix("www.")
