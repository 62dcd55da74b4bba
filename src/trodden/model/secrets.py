"""What goes into the vault, and the pointers that stand for it everywhere else."""

import hashlib
from typing import Literal
from urllib.parse import quote

from msgspec import Struct

type SecretKind = Literal["cookie", "token", "refresh_token", "csrf", "api_key", "username", "password", "other"]
"""`username` is kept beside its password, but is not masked. `other` is a secret sent as data, not to sign in."""

POINTER_SCHEME = "vault://"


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

    @property
    def pointer(self) -> str:
        scope = f"{self.cookie.domain}{self.cookie.path}" if self.cookie else self.origin
        return pointer_to(self.site, scope, self.kind, self.name)

    def __repr__(self) -> str:
        return f"<Secret {self.pointer}>"


def pointer_to(site: str, scope: str, kind: SecretKind, name: str) -> str:
    """`vault://shop.example/token/authorization-3f9a`. The scope is an origin, or a cookie's domain and path."""
    return f"{POINTER_SCHEME}{site}/{kind}/{quote(name, safe='')}-{hashlib.sha256(scope.encode()).hexdigest()[:8]}"
