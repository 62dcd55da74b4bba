"""Saved logins: a user name and a password for one origin, with which a call signs in again by itself."""

import time
from collections import defaultdict

from msgspec import Struct

from trodden.model.errors import BadInput
from trodden.model.secrets import Secret, SecretKind, pointer_to
from trodden.model.urls import origin_of, site_of
from trodden.store import cache, sites, vault
from trodden.store.workspace import Workspace

SAVED = "saved "
"""Begins the name of what a person saved, as against what was typed during a visit."""


class Login(Struct, frozen=True, kw_only=True):
    """What may be shown of a login."""

    ref: str
    origin: str
    label: str | None
    username: str | None
    email: str | None
    saved_at: float


def save_login(
    workspace: Workspace, origin: str, *, password: str, username: str = "", email: str = "", label: str = ""
) -> tuple[Login, bool]:
    """Returns the login, and whether it took the place of another."""
    if not password:
        raise BadInput("A login needs a password.")
    origin, now = _origin(origin), time.time()
    fields = {"password": password, "username": username, "email": email, "label": label}
    secrets = [
        Secret(site=site, origin=origin, kind=_kind(name), name=SAVED + name, value=value, seen_at=now)
        for site in _sites_signing_in_at(workspace, origin)
        for name, value in fields.items()
        if value
    ]
    with workspace.transaction():
        replaced = remove_login(workspace, origin)
        vault.keep(workspace, secrets, "saved login")
    return _login(secrets), replaced


def list_logins(workspace: Workspace) -> list[Login]:
    """Those that were typed during a visit too."""
    by_origin = defaultdict(list)
    for secret in _login_secrets(workspace):
        by_origin[secret.origin].append(secret)
    logins = (secrets for _, secrets in sorted(by_origin.items()))
    return [_login(secrets) for secrets in logins if any(secret.kind == "password" for secret in secrets)]


def remove_login(workspace: Workspace, origin_or_ref: str) -> bool:
    """False if there was none. A session that is open stays so."""
    secrets = _login_secrets(workspace)
    by_ref = {_ref(secret.origin): secret.origin for secret in secrets}
    if origin_or_ref.startswith("vault://") and origin_or_ref not in by_ref:
        return False
    origin = by_ref.get(origin_or_ref) or _origin(origin_or_ref)
    doomed = [secret for secret in secrets if secret.origin == origin]
    vault.remove(workspace, doomed, "removed login")
    for site in {secret.site for secret in doomed}:
        cache.drop_answers(workspace, site)
    return bool(doomed)


def _login_secrets(workspace: Workspace) -> list[Secret]:
    return [secret for secret in vault.of_site(workspace, None) if secret.kind in {"username", "password"}]


def _sites_signing_in_at(workspace: Workspace, origin: str) -> set[str]:
    """A site's login form may post to another host, such as accounts.shop.example."""
    routes = (route for stored in sites.load_sites(workspace) if stored.trusted for route in stored.map.routes)
    with_password = (route for route in routes if any(each.kind == "password" for each in route.credentials))
    return {site_of(origin)} | {route.site for route in with_password if route.origin == origin}


def _login(secrets: list[Secret]) -> Login:
    names = {secret.name: secret.value for secret in secrets if secret.kind == "username"}
    typed = next((value for name, value in names.items() if not name.startswith(SAVED)), None)
    return Login(
        ref=_ref(secrets[0].origin),
        origin=secrets[0].origin,
        label=names.get(SAVED + "label"),
        username=names.get(SAVED + "username", typed),
        email=names.get(SAVED + "email"),
        saved_at=max(secret.seen_at for secret in secrets),
    )


def _ref(origin: str) -> str:
    return pointer_to(site_of(origin), origin, "password", SAVED + "password")


def _kind(name: str) -> SecretKind:
    return "password" if name == "password" else "username"


def _origin(text: str) -> str:
    try:
        return origin_of(text.strip() if "://" in text else f"https://{text.strip()}")
    except ValueError:
        raise BadInput("A login belongs to an origin, such as https://shop.example.") from None
