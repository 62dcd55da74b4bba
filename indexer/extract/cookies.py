"""The cookie jar as the browser had it at the end of the capture."""

import re
from collections.abc import Iterator
from http.cookiejar import parse_ns_headers  # type: ignore[attr-defined]
from urllib.parse import urlsplit

from core.model.exchange import Exchange
from core.model.secrets import CookieRules, Secret
from core.model.urls import host_of, origin_of
from indexer.extract.observed import Observed
from indexer.names import secret_kind
from indexer.spelling import looks_random

_SESSION_NAME = re.compile(r"sess|sid\b|auth|token|jwt|login|remember", re.IGNORECASE)
_ANALYTICS_NAME = re.compile(r"__?(ga|gid|gat|gcl|fbp|utm|hj|cf|pk_|uet|clck|clsk)|ajs_|amp_|mp_", re.IGNORECASE)


def cookies_set_by(exchange: Exchange, site: str) -> Iterator[Secret]:
    url = urlsplit(exchange.url)
    host = url.hostname or ""
    for (name, value), *pairs in parse_ns_headers(
        [text for key, text in exchange.response_headers if key == "set-cookie"]
    ):
        attributes = {key.lower(): each for key, each in pairs}
        domain = (attributes.get("domain") or host).lstrip(".").lower()
        if value is None or not f".{host}".endswith(f".{domain}"):
            continue
        lifetime = attributes.get("max-age") or ""
        rules = CookieRules(
            domain=domain,
            host_only=not attributes.get("domain"),
            path=attributes.get("path") or url.path.rpartition("/")[0] or "/",
            secure="secure" in attributes,
            http_only="httponly" in attributes,
            expires=exchange.started + int(lifetime)
            if re.fullmatch(r"-?\d{1,12}", lifetime)
            else attributes.get("expires"),
        )
        answered = exchange.started + exchange.duration_ms / 1000
        origin = origin_of(exchange.url)
        yield Secret(site=site, origin=origin, kind="cookie", name=name, value=value, seen_at=answered, cookie=rules)


class Jar:
    def __init__(self, site: str) -> None:
        self._site = site
        self._by_name: dict[str, dict[str, Secret]] = {}

    def keep(self, cookie: Secret) -> None:
        scopes = self._by_name.setdefault(cookie.name, {})
        if cookie.seen_at >= scopes.setdefault(cookie.pointer, cookie).seen_at:
            scopes[cookie.pointer] = cookie

    def sent(self, observed: Observed, name: str, value: str) -> Secret:
        """The cookie that a call carried. One that was set before the recording began is taken to be the host's own."""
        call, host = observed.call, host_of(observed.call.origin)
        for known in self._by_name.get(name, {}).values():
            if known.cookie and f".{host}".endswith(f".{known.cookie.domain}"):
                return known
        rules = CookieRules(domain=host, secure=call.origin.startswith("https"))
        return Secret(
            site=self._site,
            origin=call.origin,
            kind="cookie",
            name=name,
            value=value,
            seen_at=call.started,
            cookie=rules,
        )

    def cookies(self) -> list[Secret]:
        return [cookie for scopes in self._by_name.values() for cookie in scopes.values()]


def holds_a_session(cookie: Secret) -> bool:
    if secret_kind(cookie.name) == "csrf" or _ANALYTICS_NAME.match(cookie.name):
        return False
    hidden_from_scripts = cookie.cookie is not None and cookie.cookie.http_only
    return bool(_SESSION_NAME.search(cookie.name)) or (hidden_from_scripts and looks_random(cookie.value))
