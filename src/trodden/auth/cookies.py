"""Sealing cookies that a person brings from their own browser."""

import re
import time
from collections import Counter
from collections.abc import Collection
from typing import Annotated

from msgspec import Meta, Struct

from trodden.auth.attribution import keep_visitor
from trodden.indexer.extract.visitors import identifies
from trodden.model.secrets import CookieRules, Secret, Visitor, fingerprint
from trodden.model.urls import host_of, origin_of, site_of
from trodden.store.sites import load_sites
from trodden.store.workspace import Workspace

_NAME = re.compile(r"[!#-:<>-~]+")
_VALUE = re.compile(r"[^\x00-\x1f\x7f;]*")


class Cookie(Struct, frozen=True, kw_only=True, rename="camel"):
    """A cookie as Playwright and browser extensions export it. A domain with a leading dot covers its subdomains."""

    name: Annotated[str, Meta(max_length=4096)] = ""
    value: Annotated[str, Meta(max_length=16_384)]
    domain: Annotated[str, Meta(pattern=r"^[A-Za-z0-9_.:\[\]-]+$", max_length=300)]
    path: Annotated[str, Meta(pattern=r"^/[ -~]*$", max_length=4096)] = "/"
    secure: bool = False
    http_only: bool = False
    expires: float | None = None
    expiration_date: float | None = None

    @property
    def can_be_sent(self) -> bool:
        """Whether a `Cookie` header can carry it. Browsers also keep some with no name, or with control characters."""
        return bool(_NAME.fullmatch(self.name) and _VALUE.fullmatch(self.value))


class OriginCount(Struct, frozen=True):
    origin: str
    cookies: int


class KeptCookies(Struct, frozen=True, omit_defaults=True):
    sites: int
    cookies: int
    origins: list[OriginCount]
    skipped: int = 0
    """How many were left out, because no request could carry them."""


def keep_cookies(
    workspace: Workspace, cookies: Collection[Cookie], *, site: str = "", account: str = ""
) -> KeptCookies:
    """Seal the cookies for `site`. Without one, for every known site that calls their domain, or else its own."""
    calls = {(route.site, route.origin) for each in load_sites(workspace) if each.trusted for route in each.map.routes}
    kept = [_secrets(cookie, calls, site) for cookie in cookies if cookie.can_be_sent]
    by_pointer = {secret.pointer: secret for copies in kept for secret in copies}
    sites = {secret.site for secret in by_pointer.values()}
    with workspace.transaction():
        for each in sites:
            own = [secret for secret in by_pointer.values() if secret.site == each]
            # Nothing shows which of them is the session, unless its name does.
            sessions = [fingerprint(secret) for secret in list(filter(identifies, own)) or own]
            visitor = Visitor(site=each, secrets=own, sessions=sessions, inherited=sessions)
            keep_visitor(workspace, visitor, "imported cookies", label=account)
    origins = Counter(secret.origin for secret in by_pointer.values())
    counts = [OriginCount(*each) for each in sorted(origins.items())]
    return KeptCookies(len(sites), len(kept), counts, skipped=len(cookies) - len(kept))


def _secrets(cookie: Cookie, calls: set[tuple[str, str]], only_site: str) -> list[Secret]:
    own_site = site_of(cookie.domain.lstrip("."))
    own_origin = origin_of(f"https://{cookie.domain.lstrip('.')}")
    expires = cookie.expires or cookie.expiration_date or 0
    rules = CookieRules(
        domain=host_of(own_origin),
        host_only=not cookie.domain.startswith("."),
        path=cookie.path,
        secure=cookie.secure,
        http_only=cookie.http_only,
        expires=expires if expires > 0 else None,  # Playwright gives a session's cookie -1.
    )
    origins = {site: origin for site, origin in sorted(calls) if _covers(rules, host_of(origin))}
    if only_site:
        origins = {only_site: origins.get(only_site, own_origin)}
    about = {"name": cookie.name, "value": cookie.value}
    return [
        Secret(site=site, origin=origin, kind="cookie", **about, seen_at=time.time(), cookie=rules)
        for site, origin in (origins or {own_site: own_origin}).items()
    ]


def _covers(rules: CookieRules, host: str) -> bool:
    return host == rules.domain or (not rules.host_only and host.endswith(f".{rules.domain}"))
