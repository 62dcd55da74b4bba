"""The cookies that a capture's answers set, and the rules of those that its calls carried."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict

from msgspec.structs import replace

from trodden.content.calls import Call
from trodden.content.names import secret_kind
from trodden.content.spelling import looks_random
from trodden.engine.cookies import cookies_set, domain_matches
from trodden.model.exchange import Exchange
from trodden.model.secrets import CookieRules, Secret
from trodden.model.urls import host_of, origin_of

_SESSION_NAME = re.compile(r"sess|sid\b|auth|token|jwt|login|remember", re.IGNORECASE)
_ANALYTICS_NAME = re.compile(r"__?(ga|gid|gat|gcl|fbp|utm|hj|cf|pk_|uet|clck|clsk)|ajs_|amp_|mp_", re.IGNORECASE)


def cookies_set_by(exchange: Exchange, site: str) -> Iterator[Secret]:
    """The cookies of an answer, as the vault keeps them."""
    answered, origin = exchange.started + exchange.duration_ms / 1000, origin_of(exchange.url)
    for cookie in cookies_set(exchange.url, exchange.response_headers, exchange.started):
        attributes = asdict(cookie)
        name, value = attributes.pop("name"), attributes.pop("value")
        rules = CookieRules(**attributes)
        yield Secret(site=site, origin=origin, kind="cookie", name=name, value=value, seen_at=answered, cookie=rules)


class CookieJar:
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
        rules = next((replace(each, expires=None) for each in namesakes if domain_matches(host, each.domain)), assumed)
        return Secret(
            site=self._site,
            origin=call.origin,
            kind="cookie",
            name=name,
            value=value,
            seen_at=call.started,
            cookie=rules,
        )


def holds_a_session(cookie: Secret) -> bool:
    if secret_kind(cookie.name) == "csrf" or _ANALYTICS_NAME.match(cookie.name):
        return False
    hidden_from_scripts = cookie.cookie is not None and cookie.cookie.http_only
    return bool(_SESSION_NAME.search(cookie.name)) or (hidden_from_scripts and looks_random(cookie.value))
