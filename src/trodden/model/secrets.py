"""What goes into the vault, and the pointers that stand for it everywhere else."""

import hashlib
from functools import lru_cache
from typing import Literal, NamedTuple
from urllib.parse import quote

from msgspec import Struct

type SecretKind = Literal["cookie", "token", "refresh_token", "csrf", "api_key", "username", "password", "other"]
"""`username` is kept beside its password, but is not masked. `other` is a secret sent as data, not to sign in."""

POINTER_SCHEME = "vault://"
FIRST_ACCOUNT = "a1"
SAVED = "saved "
"""Begins the name of what a person saved, as against what was typed during a visit."""


class CookieRules(Struct, frozen=True, kw_only=True, omit_defaults=True):
    domain: str
    """Without a leading dot."""
    host_only: bool = True
    path: str = "/"
    secure: bool = False
    http_only: bool = False
    expires: float | None = None


class Secret(Struct, frozen=True, kw_only=True, omit_defaults=True):
    site: str
    origin: str
    """The only origin that may receive it. A cookie goes by its own rules instead."""
    kind: SecretKind
    name: str
    """The cookie, header or field that carries it."""
    value: str
    seen_at: float
    """Of two secrets with one pointer, the vault keeps the later."""
    cookie: CookieRules | None = None
    account: str = ""
    """The id of the site's account that it belongs to. The vault files one without under the default account."""

    @property
    def pointer(self) -> str:
        """What a route holds in its place. It is the same for every account."""
        scope = f"{self.cookie.domain}{self.cookie.path}" if self.cookie else self.origin
        return pointer_to(self.site, scope, self.kind, self.name)

    @property
    def ref(self) -> str:
        """Names it among the secrets of all accounts."""
        return ref_to(self.pointer, self.account)

    def __repr__(self) -> str:
        return f"<Secret {self.pointer}>"


class Fingerprint(NamedTuple):
    """By which a session value is known again."""

    pointer: str
    digest: str


class Visitor(Struct, frozen=True, kw_only=True):
    """One person's secrets for a site, with what shows whose they are."""

    site: str
    secrets: list[Secret]
    username: str = ""
    """What they signed in with, case folded."""
    aliases: list[str] = []
    sessions: list[Fingerprint] = []
    inherited: list[Fingerprint] = []
    """The sessions that they came with."""
    profile: dict[str, str] = {}
    """The names that the site's answers gave them, by where they stood."""
    spent: list[str] = []
    """The digests of refresh tokens that were used up."""
    signed_out: bool = False
    in_doubt: bool = False
    """Their session may have passed from one account to another."""

    def __repr__(self) -> str:
        return f"<Visitor of {self.site}>"


def fingerprint(secret: Secret) -> Fingerprint:
    return Fingerprint(secret.pointer, value_digest(secret.value))


def value_digest(value: str) -> str:
    return hashlib.sha256(value.encode(errors="replace")).hexdigest()[:20]


def ref_to(pointer: str, account: str) -> str:
    return pointer if account in ("", FIRST_ACCOUNT) else f"{pointer}@{account}"


@lru_cache(maxsize=1024)
def pointer_to(site: str, scope: str, kind: SecretKind, name: str) -> str:
    """`vault://shop.example/token/authorization-3f9a`. The scope is an origin, or a cookie's domain and path."""
    return f"{POINTER_SCHEME}{site}/{kind}/{quote(name, safe='')}-{hashlib.sha256(scope.encode()).hexdigest()[:8]}"
