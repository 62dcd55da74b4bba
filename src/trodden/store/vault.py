"""Secrets, sealed under their pointers, with an audit of what was done with each."""

import time
from collections.abc import Collection, Iterable
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from trodden.model.errors import NotFound
from trodden.model.secrets import FIRST_ACCOUNT, POINTER_SCHEME, Secret, value_digest
from trodden.store.accounts import Account, Accounts, load_accounts, save_accounts
from trodden.store.rows import Columns, Table, new_id
from trodden.store.sql import given
from trodden.store.workspace import Workspace

SECRETS = Table("secret", ("workspace", "site", "pointer"))
AUDIT = Table("vault_audit", ("workspace", "id"))

type Action = Literal["kept", "replaced", "used", "removed"]


class VaultEntry(Struct, frozen=True):
    """What may be shown of a secret."""

    pointer: str
    site: str
    origin: str
    kind: str
    name: str
    seen_at: float
    expires: float | None
    account: str
    ref: str
    """The pointer, with the account where that is not the site's first."""


class AuditEntry(Struct, frozen=True):
    at: float
    pointer: str
    action: str
    purpose: str


def keep(workspace: Workspace, secrets: Iterable[Secret], purpose: str) -> list[Secret]:
    """Seal each secret under its account, unless that has a later one. Returns those that are new or have a new value.

    A refresh token that is replaced, or given without a value, counts as spent, and is never kept again.
    """
    in_order = sorted(secrets, key=lambda secret: secret.seen_at)
    with workspace.transaction():
        return [
            changed
            for site in {secret.site for secret in in_order}
            for changed in _keep(workspace, site, [each for each in in_order if each.site == site], purpose)
        ]


def _keep(workspace: Workspace, site: str, secrets: list[Secret], purpose: str) -> list[Secret]:
    accounts = before = accounts_of(workspace, site)
    held, changed = {old.ref: old for old in _stored(workspace, site)}, []
    filed = (replace(each, account=each.account or accounts.default) for each in secrets)
    for ref, secret in {each.ref: each for each in filed}.items():
        old = held.get(ref)
        if (old and (old == secret or old.seen_at > secret.seen_at)) or accounts.refuses(secret):
            continue
        if secret.account not in accounts.by_id:
            accounts = accounts.with_account(Account(id=secret.account))
        if old and old.kind == "refresh_token" and old.value != secret.value:
            accounts = accounts.with_spent([value_digest(old.value)])
        if not (secret.value or secret.cookie):
            remove(workspace, [old] if old else [], purpose)
            continue
        _put(workspace, secret)
        if not old or old.value != secret.value:
            _audit(workspace, [secret], "replaced" if old else "kept", purpose)
            changed.append(secret)
    if accounts is not before:
        save_accounts(workspace, site, accounts)
    return changed


def accounts_of(workspace: Workspace, site: str) -> Accounts:
    """The site's accounts. Secrets that were kept before there were accounts are first sorted into them."""
    if not workspace.store.exists:
        return Accounts()
    if (accounts := load_accounts(workspace, site)) or not _stored(workspace, site):
        return accounts or Accounts()
    from trodden.store.mixed_secrets import sort_out  # Here, because it runs once for a site, and needs the indexer.

    with workspace.transaction():
        if (accounts := load_accounts(workspace, site)) is None:
            accounts, secrets = sort_out(workspace, site, _stored(workspace, site))
            workspace.delete(SECRETS, site=site)
            for secret in secrets:
                _put(workspace, secret)
            save_accounts(workspace, site, accounts)
    return accounts


def of_site(workspace: Workspace, site: str | None, account: str | None = None) -> list[Secret]:
    """The secrets of one account of the site, by default the default one. Whoever sends one calls `note_use`.

    Without a site: those of every site and account.
    """
    if site is None:
        return [secret for each in sites_with_secrets(workspace) for secret in of_all_accounts(workspace, each)]
    account = account or accounts_of(workspace, site).default
    return [secret for secret in _stored(workspace, site) if secret.account == account]


def of_all_accounts(workspace: Workspace, site: str) -> list[Secret]:
    return _stored(workspace, site) if accounts_of(workspace, site).by_id else []


def sites_with_secrets(workspace: Workspace) -> list[str]:
    if not workspace.store.exists:
        return []
    return sorted({row["site"] for row in workspace.select(SECRETS, "site")})


def find(workspace: Workspace, ref: str) -> Secret | None:
    """The secret with that `ref`, or with a pointer that one account alone has."""
    secrets = of_all_accounts(workspace, ref.removeprefix(POINTER_SCHEME).partition("/")[0])
    found = [each for each in secrets if each.ref == ref] or [each for each in secrets if each.pointer == ref]
    return found[0] if len(found) == 1 else None


def note_use(workspace: Workspace, secrets: Collection[Secret], purpose: str) -> None:
    """Add their use to the audit. `purpose` is kept in clear: a command's name or a route's id, never a value."""
    if secrets:
        _audit(workspace, secrets, "used", purpose)


def remove(workspace: Workspace, secrets: Collection[Secret], purpose: str) -> None:
    with workspace.transaction():
        for secret in secrets:
            workspace.delete(SECRETS, site=secret.site, pointer=secret.ref)
        _audit(workspace, secrets, "removed", purpose)


def remove_pointer(workspace: Workspace, pointer: str, purpose: str) -> None:
    secret = find(workspace, pointer)
    if secret is None:
        raise NotFound("The vault has nothing under that pointer. `trodden vault` lists them.")
    remove(workspace, [secret], purpose)


def entries(workspace: Workspace, site: str | None = None) -> list[VaultEntry]:
    if not workspace.store.exists:
        return []
    secrets = of_all_accounts(workspace, site) if site else of_site(workspace, None)
    return [
        VaultEntry(s.pointer, s.site, s.origin, s.kind, s.name, s.seen_at, expires, s.account, s.ref)
        for s in secrets
        for expires in [s.cookie.expires if s.cookie else None]
    ]


def audit(workspace: Workspace, site: str | None = None, limit: int = 100) -> list[AuditEntry]:
    """What was done with the site's secrets, or with all, newest first."""
    with workspace.reading() as db:
        rows = db.newest(AUDIT, "at", limit, workspace=workspace.name, **given(site=site))
    return [AuditEntry(row["at"], row["pointer"], row["action"], row["purpose"]) for row in rows]


def _stored(workspace: Workspace, site: str) -> list[Secret]:
    secrets = workspace.load_all(SECRETS, Secret, site=site)
    return [each if each.account else replace(each, account=FIRST_ACCOUNT) for each in secrets]


def _put(workspace: Workspace, secret: Secret) -> None:
    workspace.save(SECRETS, secret, site=secret.site, pointer=secret.ref)


def _audit(workspace: Workspace, secrets: Iterable[Secret], action: Action, purpose: str) -> None:
    event: Columns = {"workspace": workspace.name, "action": action, "purpose": purpose, "at": time.time()}
    with workspace.transaction() as db:
        for secret in secrets:
            db.insert(AUDIT, event | {"id": new_id("a"), "site": secret.site, "pointer": secret.ref})
