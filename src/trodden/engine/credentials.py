"""What a session signs its calls with."""

from collections.abc import Iterator
from contextlib import contextmanager

from trodden.engine.cookies import Cookie
from trodden.engine.recipe import Recipe, SecretRef


class Credentials:
    """Cookies and secrets, held in memory. A subclass may keep them, and share sign-ins between processes."""

    def __init__(self) -> None:
        self._cookies: dict[tuple[str, str, str], Cookie] = {}
        self._secrets: dict[str, str | None] = {}

    def cookies(self) -> list[Cookie]:
        """The jar, oldest first."""
        return list(self._cookies.values())

    def set_cookie(self, cookie: Cookie, url: str) -> None:
        """Keep a cookie that the answer from that URL set."""
        self._cookies.pop((cookie.name, cookie.domain, cookie.path), None)
        self._cookies[cookie.name, cookie.domain, cookie.path] = cookie

    def note_sent(self, cookies: list[Cookie]) -> None:
        """Hear which cookies go with a request."""

    def secret(self, wanted: SecretRef) -> str | None:
        return self._secrets.get(wanted.pointer)

    def set_secret(self, wanted: SecretRef, value: str | None) -> None:
        """Keep what an answer handed out or, with None, forget a token that is about to be spent."""
        self._secrets[wanted.pointer] = value

    def may_try(self, login: Recipe) -> bool:
        """Whether it has all that this way of signing in takes."""
        return all(map(self.secret, login.secrets("username", "password", "refresh_token")))

    def note_refusal(self, login: Recipe) -> None:
        """Hear that the site turned the password down."""

    @contextmanager
    def signing_in(self) -> Iterator[bool]:
        """Hold the turn to sign in. Gives False if another call has signed in meanwhile, so that this one need not."""
        yield True
