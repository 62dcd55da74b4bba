"""The cookies that a capture's answers set, and the rules of those that its calls carried."""

import re
from collections import defaultdict
from collections.abc import Iterator
from http.cookiejar import parse_ns_headers  # type: ignore[attr-defined]
from urllib.parse import urlsplit

from msgspec.structs import replace

from trodden.content.calls import Call
from trodden.content.names import secret_kind
from trodden.content.spelling import looks_random
from trodden.model.exchange import Exchange
from trodden.model.secrets import CookieRules, Secret
from trodden.model.urls import host_of, origin_of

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
        if value is None or not _within(host, domain):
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
        self.set_by: dict[tuple[float, int], list[Secret]] = defaultdict(list)
        """By the exchange's start and number."""
        self._set: dict[str, dict[str, Secret]] = defaultdict(dict)

    def note_set(self, cookie: Secret, order: tuple[float, int]) -> None:
        self._set[cookie.name][cookie.value] = cookie
        self.set_by[order].append(cookie)

    def note_sent(self, call: Call, name: str, value: str) -> Secret:
        """The cookie that a call carried. If no answer set it, a script did, or an answer before the recording."""
        host = host_of(call.origin)
        if known := self._set[name].get(value):
            return known
        namesakes = (each.cookie for each in self._set[name].values() if each.cookie)
        assumed = CookieRules(domain=host, secure=call.origin.startswith("https"))
        rules = next((replace(each, expires=None) for each in namesakes if _within(host, each.domain)), assumed)
        return Secret(
            site=self._site,
            origin=call.origin,
            kind="cookie",
            name=name,
            value=value,
            seen_at=call.started,
            cookie=rules,
        )


def _within(host: str, domain: str) -> bool:
    return f".{host}".endswith(f".{domain}")


def holds_a_session(cookie: Secret) -> bool:
    if secret_kind(cookie.name) == "csrf" or _ANALYTICS_NAME.match(cookie.name):
        return False
    hidden_from_scripts = cookie.cookie is not None and cookie.cookie.http_only
    return bool(_SESSION_NAME.search(cookie.name)) or (hidden_from_scripts and looks_random(cookie.value))
