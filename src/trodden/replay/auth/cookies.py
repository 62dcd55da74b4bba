"""Which of the kept cookies go with a request, by RFC 6265's rules."""

from collections.abc import Iterable
from urllib.parse import urlsplit

from trodden.model.secrets import Secret

_SECURE_WITHOUT_TLS = frozenset({"localhost", "127.0.0.1", "::1"})


def cookies_for(url: str, secrets: Iterable[Secret], now: float) -> list[Secret]:
    """Those that a browser would send, but one of each name: a recording does not always show a cookie's scope."""
    parts = urlsplit(url)
    host, path = parts.hostname or "", parts.path or "/"
    secure = parts.scheme == "https" or host in _SECURE_WITHOUT_TLS
    sendable = [
        ((len(rules.path), secret.seen_at), secret)
        for secret in secrets
        if (rules := secret.cookie)
        and (host == rules.domain or (not rules.host_only and _is_under(host, rules.domain)))
        and (path == rules.path or path.startswith(rules.path.removesuffix("/") + "/"))
        and (secure or not rules.secure)
        and (rules.expires is None or rules.expires > now)
    ]
    return list({secret.name: secret for _, secret in sorted(sendable, key=lambda each: each[0])}.values())


def _is_under(host: str, domain: str) -> bool:
    return host.endswith(f".{domain}") and "." in domain and not host[-1].isdigit()
