"""Registering clients (RFC 7591). Anyone may, so a client's id is its own signed registration."""

import secrets

from mcp.server.auth.provider import RegistrationError
from mcp.shared.auth import OAuthClientInformationFull
from msgspec import Struct
from pydantic import AnyUrl

from trodden.server.oauth.signed import sign, verified
from trodden.server.options import is_loopback
from trodden.store.workspace import Store

_LONGEST_ID = 2000
"""It has to fit in a URL."""
_LONGEST_NAME = 80
_BROWSERS_OWN_SCHEMES = ("about", "blob", "data", "file", "javascript", "vbscript")


class _Registration(Struct, frozen=True, array_like=True):
    name: str
    redirect_uris: list[str]
    auth_method: str | None
    scope: str | None
    nonce: bytes


def register(store: Store, client: OAuthClientInformationFull) -> None:
    """Replace the client's id and secret with ones that `find_client` knows."""
    uris = client.redirect_uris or []
    if not all(map(_may_receive_codes, uris)):
        advice = "A redirect URI is HTTPS, HTTP on loopback, or of an app's own scheme, and has no fragment."
        raise RegistrationError("invalid_redirect_uri", advice)
    name = "".join(filter(str.isprintable, client.client_name or ""))[:_LONGEST_NAME] or "A client with no name"
    method, nonce = client.token_endpoint_auth_method, secrets.token_bytes(12)
    client.client_id = sign(store, _Registration(name, list(map(str, uris)), method, client.scope, nonce))
    if len(client.client_id) > _LONGEST_ID:
        raise RegistrationError("invalid_client_metadata", "Register fewer or shorter redirect URIs and scopes.")
    client.client_secret = _secret(store, client.client_id, method)


def find_client(store: Store, client_id: str) -> OAuthClientInformationFull | None:
    if (registration := verified(store, client_id, _Registration)) is None:
        return None
    return OAuthClientInformationFull(
        client_id=client_id,
        client_secret=_secret(store, client_id, registration.auth_method),
        client_name=registration.name,
        redirect_uris=list(map(AnyUrl, registration.redirect_uris)),
        token_endpoint_auth_method=registration.auth_method,
        scope=registration.scope,
    )


def _may_receive_codes(uri: AnyUrl) -> bool:
    if uri.fragment is not None or uri.scheme in _BROWSERS_OWN_SCHEMES:
        return False
    return uri.scheme != "http" or is_loopback((uri.host or "").strip("[]"))


def _secret(store: Store, client_id: str, auth_method: str | None) -> str | None:
    return None if auth_method == "none" else store.workspace().digest(f"oauth secret {client_id}")
