"""A lock on signing in to a site, so that calls in any thread, process or machine share one sign-in."""

import time

from msgspec import Struct
from msgspec.structs import asdict

from trodden.store.holders import has_died, this_process
from trodden.store.rows import Row, Table
from trodden.store.workspace import Workspace

SIGN_INS = Table("sign_in", ("workspace", "site", "account"))


class SignInLock(Struct, kw_only=True):
    workspace: str
    site: str
    account: str
    holder: str = ""
    held_until: float = 0
    renewed_at: float = 0
    refused_at: float = 0
    """When the site last turned down the saved password."""


def acquire(workspace: Workspace, site: str, account: str, seconds: float) -> SignInLock | None:
    """Take the account's lock, for that long at most. None while another call holds it."""
    with workspace.transaction() as db:
        stored = workspace.select(SIGN_INS, site=site, account=account)
        lock = SignInLock(**stored[0]) if stored else SignInLock(workspace=workspace.name, site=site, account=account)
        if lock.held_until > time.time() and not has_died(lock.holder):
            return None
        lock.holder, lock.held_until = this_process(), time.time() + seconds
        db.put(SIGN_INS, asdict(lock))
    return lock


def release(workspace: Workspace, lock: SignInLock) -> None:
    lock.holder, lock.held_until = "", 0
    workspace.put(Row(SIGN_INS, asdict(lock)))
