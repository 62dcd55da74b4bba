"""OAuth's codes and tokens. Each stands for a grant, which is a row among the keys, and ends when that is revoked."""

import secrets
from contextlib import suppress
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from trodden.model.errors import NotFound
from trodden.store.cache import DAY, HOUR, Cache
from trodden.store.keys import Key, find_key_by_id, revoke_key
from trodden.store.workspace import Store

type Kind = Literal["code", "access", "refresh"]

LIFETIME_SECONDS: dict[Kind, int] = {"code": 300, "access": HOUR, "refresh": 30 * DAY}


class Token(Struct, frozen=True):
    grant_id: str
    client_id: str
    request: str
    """The authorization request that was granted, as JSON."""
    is_spent: bool = False


def issue_token(store: Store, kind: Kind, token: Token) -> str:
    """Make a secret for the token, which is returned this once."""
    secret = f"trodden_{kind}_{secrets.token_urlsafe(32)}"
    _tokens(kind).put(store.workspace(), "", secret, token)
    return secret


def find_token(store: Store, kind: Kind, secret: str) -> Token | None:
    """The token, even if it is spent, unless it has expired or its grant was revoked."""
    hit = _tokens(kind).get(store.workspace(), "", secret)
    return hit.value if hit and find_key_by_id(store, hit.value.grant_id) else None


def find_grant(store: Store, access_token: str) -> Key | None:
    hit = _tokens("access").get(store.workspace(), "", access_token)
    return find_key_by_id(store, hit.value.grant_id) if hit else None


def spend_token(store: Store, kind: Kind, secret: str) -> Token | None:
    """Use a code or a refresh token. A second use means that it was copied, and revokes its grant (RFC 9700, 4.14)."""
    with store.workspace().transaction():
        token = find_token(store, kind, secret)
        if token and not token.is_spent:
            _tokens(kind).put(store.workspace(), "", secret, replace(token, is_spent=True))
            return token
    if token:
        revoke_grant(store, token.grant_id)
    return None


def revoke_grant(store: Store, grant_id: str) -> None:
    with suppress(NotFound):
        revoke_key(store, grant_id)


def _tokens(kind: Kind) -> Cache[Token]:
    """They are all sealed in the default workspace, since a token does not say whose it is."""
    return Cache(f"oauth {kind}", Token, LIFETIME_SECONDS[kind])
