"""Keeping a browser's cookies and local storage for the account whose session they hold."""

import re
import time
from typing import Any
from urllib.parse import unquote

from trodden.model.secrets import value_digest
from trodden.store import browser_states, vault
from trodden.store.browser_states import SavedState
from trodden.store.workspace import Workspace

_TOKEN = re.compile(r"[\w.~+/=%|:-]{8,}")


def load_state(workspace: Workspace, site: str, account: str) -> SavedState | None:
    """Load the account's latest browser state. One with nobody's session serves only a site with one account."""
    is_alone = vault.accounts_of(workspace, site).by_id.keys() <= {account}
    wanted = (account, None) if is_alone else (account,)
    return next((saved for saved, owner in _with_owners(workspace, site) if owner in wanted), None)


def keep_state(workspace: Workspace, site: str, state: Any) -> None:
    """Seal a browser's state beside each account's latest. Whose it is may show only once its capture is indexed."""
    with workspace.transaction():
        latest = {owner: saved for saved, owner in reversed(_with_owners(workspace, site)) if owner}
        browser_states.save(workspace, site, [SavedState(state, time.time()), *latest.values()])


def drop_states(workspace: Workspace, site: str, account: str) -> None:
    kept = [saved for saved, owner in _with_owners(workspace, site) if owner not in (account, None)]
    browser_states.save(workspace, site, kept)


def _with_owners(workspace: Workspace, site: str) -> list[tuple[SavedState, str | None]]:
    """The site's states, newest first, each with the account of whose session values it holds the most."""
    accounts = vault.accounts_of(workspace, site).by_id.values()
    sessions = {account.id: {each.digest for each in account.sessions} for account in reversed(accounts)}
    owned = []
    for saved in browser_states.load(workspace, site):
        texts = [each["value"] for each in saved.state["cookies"]]
        texts += (each["value"] for origin in saved.state["origins"] for each in origin["localStorage"])
        digests = {value_digest(value) for text in texts for value in (text, *_TOKEN.findall(unquote(text)))}
        shared = {account: len(own & digests) for account, own in sessions.items() if own & digests}
        owned.append((saved, max(shared, key=shared.__getitem__, default=None)))
    return owned
