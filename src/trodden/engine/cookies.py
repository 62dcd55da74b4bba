"""Cookies by RFC 6265: which an answer sets, and which go with a request."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from urllib.parse import urlsplit

from trodden.engine.http import Headers


@dataclass(frozen=True, repr=False)
class Cookie:
    name: str
    value: str
    domain: str
    """Without a leading dot."""
    host_only: bool = True
    path: str = "/"
    secure: bool = False
    http_only: bool = False
    expires: float | None = None


def cookies_set(url: str, headers: Headers, now: float) -> Iterator[Cookie]:
    """Read an answer's `Set-Cookie` headers. Whoever keeps them refuses a domain that is a public suffix."""
    parts = urlsplit(url)
    host = parts.hostname or ""
    for text in (value for name, value in headers if name == "set-cookie"):
        (name, equals, value), *pairs = (pair.partition("=") for pair in text.split(";"))
        attributes = {key.strip().lower(): each.strip() for key, _, each in pairs}
        domain, path = attributes.get("domain", "").removeprefix(".").lower(), attributes.get("path", "")
        if equals and name.strip() and domain_matches(host, domain or host):
            yield Cookie(
                name.strip(),
                value.strip(),
                domain or host,
                host_only=not domain,
                path=path if path.startswith("/") else parts.path.rpartition("/")[0] or "/",
                secure="secure" in attributes,
                http_only="httponly" in attributes,
                expires=_expiry(attributes, now),
            )


def cookies_sent(text: str) -> list[tuple[str, str]]:
    """Read the names and values of a `Cookie` header."""
    pairs = (pair.partition("=") for pair in text.split(";"))
    return [(name.strip(), value.strip()) for name, equals, value in pairs if equals]


def cookies_for(url: str, cookies: Iterable[Cookie], now: float) -> list[Cookie]:
    """Those that a browser would send, but of one name only the last: a recording may not show a cookie's scope."""
    parts = urlsplit(url)
    host, path = parts.hostname or "", parts.path or "/"
    is_secure = parts.scheme == "https" or host in ("127.0.0.1", "::1") or f".{host}".endswith(".localhost")
    sendable = (
        cookie
        for cookie in cookies
        if (host == cookie.domain or (not cookie.host_only and domain_matches(host, cookie.domain)))
        and (path == cookie.path or path.startswith(cookie.path.removesuffix("/") + "/"))
        and (is_secure or not cookie.secure)
        and (cookie.expires is None or cookie.expires > now)
    )
    return list({cookie.name: cookie for cookie in sorted(sendable, key=lambda each: len(each.path))}.values())


def domain_matches(host: str, domain: str) -> bool:
    """Whether the host is that domain, or a name under it."""
    return host == domain or (host.endswith(f".{domain}") and "." in domain and not host[-1].isdigit())


def _expiry(attributes: dict[str, str], now: float) -> float | None:
    if re.fullmatch(r"-?\d{1,12}", lifetime := attributes.get("max-age", "")):
        return now + int(lifetime)
    date = parsedate_tz(attributes.get("expires", ""))
    try:
        return date and max(mktime_tz((*date[:9], date[9] or 0)), 1)
    except (OverflowError, ValueError):
        return None
