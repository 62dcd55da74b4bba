"""A site's cookies and local storage, sealed between one browser and the next."""

from collections.abc import Iterable
from contextlib import suppress

from playwright.sync_api import BrowserContext, Error, StorageState, StorageStateCookie

from trodden.auth.browser_state import keep_state, load_state
from trodden.model.secrets import CookieRules, Secret
from trodden.model.urls import host_of, site_of
from trodden.store import vault
from trodden.store.workspace import Workspace


def restore_state(context: BrowserContext, workspace: Workspace, site: str, account: str = "") -> bool:
    """Add the state of the named account, or of the default one. The vault adds later cookies, and other hosts'."""
    accounts = vault.accounts_of(workspace, site)
    owner = accounts.named(account or accounts.default)
    if account and owner is None:
        return False
    account = owner.id if owner else accounts.default
    saved, saved_at = load_state(workspace, site, account) or (None, 0)
    if saved:
        held = context.storage_state()
        origins = {origin["origin"]: origin for origin in (*saved["origins"], *held["origins"])}
        context.set_storage_state({"cookies": saved["cookies"] + held["cookies"], "origins": list(origins.values())})
    used = []
    for secret in vault.of_site(workspace, site, account):
        if secret.cookie and (secret.seen_at > saved_at or not _is_own(secret.cookie.domain, site)):
            with suppress(Error):  # One that Chromium finds invalid must not cost the others.
                context.add_cookies([_browser_cookie(secret, secret.cookie)])  # type: ignore[list-item]
                used.append(secret)
    vault.note_use(workspace, used, "browser")
    return bool(saved or used)


def save_state(context: BrowserContext, workspace: Workspace, sites: Iterable[str]) -> None:
    """Seal the browser's cookies and local storage, giving each site only its own."""
    state = context.storage_state()
    for site in sites:
        own: StorageState = {
            "cookies": [cookie for cookie in state["cookies"] if _is_own(cookie["domain"], site)],
            "origins": [origin for origin in state["origins"] if site_of(origin["origin"]) == site],
        }
        keep_state(workspace, site, own)


def _is_own(cookie_domain: str, site: str) -> bool:
    domain, host = cookie_domain.removeprefix("."), host_of(site)
    return f".{host}".endswith(f".{domain}") or domain.endswith(f".{host}")


def _browser_cookie(secret: Secret, rules: CookieRules) -> StorageStateCookie:
    return {
        "name": secret.name,
        "value": secret.value,
        "domain": rules.domain if rules.host_only else f".{rules.domain}",
        "path": rules.path,
        "secure": rules.secure,
        "httpOnly": rules.http_only,
        "expires": -1 if rules.expires is None else max(rules.expires, 1),
    }
