"""The caller, their usage, and their vault. No route answers with a secret."""

from typing import Annotated

from msgspec import Meta, Struct

from trodden.auth import cookies, logins
from trodden.auth.accounts import checked_label
from trodden.auth.cookies import Cookie, KeptCookies
from trodden.model.errors import BadInput
from trodden.model.urls import site_of
from trodden.server.api.authentication import Caller
from trodden.server.api.routing import Router
from trodden.store import vault
from trodden.store.keys import Right
from trodden.store.runs import Usage, usage_of
from trodden.store.vault import AuditEntry, VaultEntry

router = Router(prefix="/api/v1", tags=["accounts"])

_Text = Annotated[str, Meta(max_length=4096)]
_Origin = Annotated[str, Meta(pattern=r"^[^\x00-\x1f]+$", max_length=2000)]


class Me(Struct, frozen=True):
    workspace_id: str
    principal_id: str
    rights: tuple[Right, ...]
    public_key: str
    """With which the workspace signs receipts and manifests."""


class Account(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    origin: _Origin
    label: _Text = ""
    username: _Text = ""
    email: _Text = ""


class NewLogin(Account, frozen=True, kw_only=True):
    password: _Text = ""
    totp: _Text = ""


class Login(Struct, frozen=True, kw_only=True):
    ref: str
    origin: str
    label: str | None
    hints: dict[str, str]
    fields: list[str]
    created_at: int


class Logins(Struct, frozen=True):
    logins: list[Login]


class Saved(Struct, frozen=True):
    login: Login
    updated: bool


class Removal(Struct, frozen=True, forbid_unknown_fields=True):
    """The login to remove by its ref, or all those of an origin."""

    ref: _Origin | None = None
    origin: _Origin | None = None


class Removed(Struct, frozen=True):
    removed: int


class Cookies(Struct, frozen=True, forbid_unknown_fields=True):
    cookies: Annotated[list[Cookie], Meta(max_length=10_000)]
    account: _Text = ""
    """The name of the account that they belong to, which may be a new one."""


class Vault(Struct, frozen=True):
    entries: list[VaultEntry]
    audit: list[AuditEntry]
    """The last hundred times that a secret was kept, replaced, used or removed, newest first."""


@router.get("/me")
def get_me(principal: Caller) -> Me:
    """Show the caller's workspace and rights."""
    return Me(principal.workspace.name, principal.id, principal.rights, principal.workspace.public_key)


@router.get("/usage")
def get_usage(principal: Caller) -> Usage:
    """Show this month's verified calls, and what is left of the quota."""
    return usage_of(principal.workspace)


@router.get("/vault")
def list_vault(principal: Caller, site: str = "") -> Vault:
    """List the vault's pointers, without their values, and what was last done with them."""
    only = site_of(site) if site else None
    return Vault(vault.entries(principal.workspace, only), vault.audit(principal.workspace, only))


@router.get("/logins")
def list_logins(principal: Caller) -> Logins:
    """List the saved logins, without their passwords."""
    return Logins([_shown(login) for login in logins.list_logins(principal.workspace)])


@router.post("/logins")
@router.post("/accounts/connections", name="connect_account")
def save_login(principal: Caller, body: NewLogin) -> Saved:
    """Save a login, with which calls sign in by themselves.

    It replaces the login of the account with that username or email, and makes that account the default.
    """
    if body.totp:
        raise BadInput("trodden makes no one-time codes. Sign in with `trodden auth`, or post the session's cookies.")
    about = {"username": body.username, "email": body.email, "label": body.label}
    login, updated = logins.save_login(principal.workspace, body.origin, password=body.password, **about)
    return Saved(_shown(login), updated)


@router.post("/accounts/register", status_code=201)
def register_account(principal: Caller, body: Account) -> Saved:
    """Save a login with a generated password, which nobody is shown.

    Fill the site's sign-up form with its `ref`, in a session.
    """
    about = {"username": body.username, "email": body.email, "label": body.label}
    return Saved(_shown(logins.register(principal.workspace, body.origin, **about)), updated=False)


@router.post("/logins/remove")
def remove_login(principal: Caller, body: Removal) -> Removed:
    """Remove a saved login, or all of an origin's."""
    if not (named := body.ref or body.origin):
        raise BadInput("Give the login's `ref`, or its `origin`.")
    return Removed(logins.remove_login(principal.workspace, named))


@router.post("/cookies")
def keep_cookies(principal: Caller, body: Cookies) -> KeptCookies:
    """Seal cookies from a browser in the vault."""
    return cookies.keep_cookies(principal.workspace, body.cookies, account=checked_label(body.account))


def _shown(login: logins.Login) -> Login:
    hints = {name: value for name, value in (("username", login.username), ("email", login.email)) if value}
    return Login(
        ref=login.ref,
        origin=login.origin,
        label=login.label,
        hints=hints,
        fields=[*hints, "password"],
        created_at=round(login.saved_at * 1000),
    )
