"""Saved logins: an account's user name and password for one origin, with which a call signs in again by itself."""

import secrets as random
import string
import time
from collections import defaultdict

from msgspec import Struct

from trodden.auth.attribution import keep_visitor
from trodden.model.errors import BadInput, Conflict
from trodden.model.secrets import POINTER_SCHEME, SAVED, Secret, SecretKind, Visitor, pointer_to, ref_to
from trodden.model.urls import origin_of, site_of
from trodden.store import cache, sites, vault
from trodden.store.workspace import Workspace

_PASSWORD_ALPHABETS = (string.ascii_lowercase, string.ascii_uppercase, string.digits, "-_.!")
_OF_EACH_ALPHABET = 6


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
    """Save a login for the account with that user name or email, or a new one, and make that the default."""
    if not password:
        raise BadInput("A login needs a password.")
    origin, now, replaced = _origin(origin), time.time(), False
    fields = {"password": password, "username": username, "email": email, "label": label}
    names = [name.casefold() for name in (username, email) if name]
    with workspace.transaction():
        for site in _sites_signing_in_at(workspace, origin):
            accounts = vault.accounts_of(workspace, site)
            name = next((name for name in names if accounts.named(name)), next(iter(names), ""))
            visitor = Visitor(site=site, username=name, aliases=names, secrets=[])
            whose = accounts.default if not names and accounts.default in accounts.by_id else ""
            account, _ = keep_visitor(workspace, visitor, "saved login", label=whose)
            held = [each for each in vault.of_site(workspace, site, account) if each.origin == origin]
            old = [each for each in held if each.kind == "password" or (names and each.kind == "username")]
            replaced |= any(each.kind == "password" for each in old)
            vault.remove(workspace, old, "saved login")
            about = {"site": site, "origin": origin, "account": account}
            new = [
                Secret(**about, kind=_kind(field), name=SAVED + field, value=value, seen_at=now, cookie=None)
                for field, value in fields.items()
                if value
            ]
            vault.keep(workspace, new, "saved login")
    return _login(new), replaced


def register(workspace: Workspace, origin: str, *, username: str = "", email: str = "", label: str = "") -> Login:
    """Save a login with a generated password, which nobody is shown. A session fills it in by the login's `ref`."""
    if not (username or email):
        raise BadInput("Give the new account a username or an email.")
    password = [random.choice(alphabet) for alphabet in _PASSWORD_ALPHABETS * _OF_EACH_ALPHABET]
    random.SystemRandom().shuffle(password)
    with workspace.transaction():
        login, replaced = save_login(
            workspace, origin, password="".join(password), username=username, email=email, label=label
        )
        if replaced:
            raise Conflict("That account has a login, whose password would be lost. Remove it first, if you mean to.")
    return login


def list_logins(workspace: Workspace) -> list[Login]:
    """All logins, those that were typed during a visit too."""
    return [_login(secrets) for secrets in _by_login(workspace) if any(each.kind == "password" for each in secrets)]


def remove_login(workspace: Workspace, origin_or_ref: str) -> int:
    """Remove one login, or all of an origin's. Returns how many. A session that is open stays so."""
    with workspace.transaction():
        if origin_or_ref.startswith(POINTER_SCHEME):
            doomed = [secrets for secrets in [secrets_of_login(workspace, origin_or_ref)] if secrets]
        else:
            origin = _origin(origin_or_ref)
            doomed = [secrets for secrets in _by_login(workspace) if secrets[0].origin == origin]
        for secrets in doomed:
            vault.remove(workspace, secrets, "removed login")
            for site in {secret.site for secret in secrets}:
                cache.drop_answers(workspace, site)
    return len(doomed)


def secrets_of_login(workspace: Workspace, ref: str) -> list[Secret]:
    return next((secrets for secrets in _by_login(workspace) if _ref(secrets) == ref), [])


def _by_login(workspace: Workspace) -> list[list[Secret]]:
    """The secrets of each login. One that serves several sites is kept for each, and is still one login."""
    by_account = defaultdict(list)
    for site in vault.sites_with_secrets(workspace):
        for secret in vault.of_all_accounts(workspace, site):
            if secret.kind in ("username", "password"):
                by_account[secret.origin, site, secret.account].append(secret)
    by_login: dict[object, list[Secret]] = defaultdict(list)
    for (origin, _, account), secrets in sorted(by_account.items()):
        login = _login(secrets)
        by_login[origin, login.username or login.email or account] += secrets
    return list(by_login.values())


def _sites_signing_in_at(workspace: Workspace, origin: str) -> list[str]:
    """The sites whose sign-in goes to the origin, such as accounts.shop.example. The origin's own comes last."""
    routes = (route for stored in sites.load_sites(workspace) if stored.trusted for route in stored.map.routes)
    with_password = (route for route in routes if any(each.kind == "password" for each in route.credentials))
    others = {route.site for route in with_password if route.origin == origin} - {site_of(origin)}
    return [*sorted(others), site_of(origin)]


def _login(secrets: list[Secret]) -> Login:
    names = {secret.name: secret.value for secret in secrets if secret.kind == "username"}
    typed = next((value for name, value in names.items() if not name.startswith(SAVED)), None)
    return Login(
        ref=_ref(secrets),
        origin=secrets[0].origin,
        label=names.get(SAVED + "label"),
        username=names.get(SAVED + "username", typed),
        email=names.get(SAVED + "email"),
        saved_at=max(secret.seen_at for secret in secrets),
    )


def _ref(secrets: list[Secret]) -> str:
    origin = secrets[0].origin
    own = next((each for each in secrets if each.site == site_of(origin)), secrets[0])
    return ref_to(pointer_to(own.site, origin, "password", SAVED + "password"), own.account)


def _kind(name: str) -> SecretKind:
    return "password" if name == "password" else "username"


def _origin(text: str) -> str:
    try:
        return origin_of(text.strip() if "://" in text else f"https://{text.strip()}")
    except ValueError:
        raise BadInput("A login belongs to an origin, such as https://shop.example.") from None
