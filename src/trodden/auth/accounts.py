"""Listing a site's accounts, and choosing among them."""

from msgspec import Struct
from msgspec.structs import replace

from trodden.auth.browser_state import drop_states
from trodden.auth.logins import secrets_of_login
from trodden.model.errors import BadInput, NotFound
from trodden.model.secrets import POINTER_SCHEME
from trodden.store import cache, vault
from trodden.store.accounts import save_accounts
from trodden.store.workspace import Workspace

_LONGEST_LABEL = 200


class AccountView(Struct, frozen=True, kw_only=True):
    """What may be shown of an account."""

    site: str
    id: str
    name: str
    default: bool
    has_password: bool
    seen_at: float | None
    """When the latest of its secrets was seen."""


def account_for(workspace: Workspace, site: str, name_or_login_ref: str = "") -> str:
    """The id of the site's account with that id, name or login `ref`. Without one, that of the default account."""
    accounts = vault.accounts_of(workspace, site)
    if not name_or_login_ref:
        return accounts.default
    if name_or_login_ref.startswith(POINTER_SCHEME):
        own = (each.account for each in secrets_of_login(workspace, name_or_login_ref) if each.site == site)
        account = next(own, None)
    else:
        account = found.id if (found := accounts.named(name_or_login_ref)) else None
    if account is None:
        raise NotFound(f"{site} has no such account. `trodden accounts list {site}` shows those that it has.")
    return account


def named_default(workspace: Workspace, site: str) -> str:
    """The name of the site's default account, to keep to it later. Empty for a session of nobody known."""
    accounts = vault.accounts_of(workspace, site)
    account = accounts.by_id.get(accounts.default)
    return account.name if account and account.is_named else ""


def list_accounts(workspace: Workspace, site: str | None = None) -> list[AccountView]:
    views = []
    for each in [site] if site and workspace.store.exists else vault.sites_with_secrets(workspace):
        accounts, secrets = vault.accounts_of(workspace, each), vault.of_all_accounts(workspace, each)
        for account in sorted(accounts.by_id.values(), key=lambda account: account.name):
            own = [secret for secret in secrets if secret.account == account.id]
            view = AccountView(
                site=each,
                id=account.id,
                name=account.name,
                default=account.id == accounts.default,
                has_password=any(secret.kind == "password" for secret in own),
                seen_at=max((secret.seen_at for secret in own), default=None),
            )
            views.append(view)
    return views


def use_account(workspace: Workspace, site: str, name: str) -> str:
    """Make an account the site's default, and return its id."""
    with workspace.transaction():
        account = account_for(workspace, site, checked_label(name, may_be_empty=False))
        save_accounts(workspace, site, replace(vault.accounts_of(workspace, site), default=account))
        cache.drop_answers(workspace, site)
    return account


def remove_account(workspace: Workspace, site: str, name: str) -> str:
    """Remove an account with its secrets, and return its id. If it was the default, calls are signed out."""
    with workspace.transaction():
        account = account_for(workspace, site, checked_label(name, may_be_empty=False))
        drop_states(workspace, site, account)
        vault.remove(workspace, vault.of_site(workspace, site, account), "removed account")
        accounts = vault.accounts_of(workspace, site).without(account)
        if accounts.default == account:
            accounts = replace(accounts, default=accounts.new().id)
        save_accounts(workspace, site, accounts)
        cache.drop_answers(workspace, site)
    return account


def checked_label(name: str, *, may_be_empty: bool = True) -> str:
    name = name.strip()
    if not name.isprintable() or len(name) > _LONGEST_LABEL or not (name or may_be_empty):
        raise BadInput(f"An account's name is one line of up to {_LONGEST_LABEL} characters.")
    return name
