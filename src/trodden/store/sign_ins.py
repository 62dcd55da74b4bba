"""Whose turn it is to sign in to a site, so that calls in any thread, process or machine share one sign-in."""

import time

from sqlmodel import Field

from trodden.store.holders import has_died, this_process
from trodden.store.rows import WorkspaceRow
from trodden.store.workspace import Workspace


class SignInRow(WorkspaceRow, table=True):
    __tablename__ = "sign_in"

    site: str = Field(primary_key=True)
    account: str = Field(primary_key=True)
    holder: str = ""
    held_until: float = 0
    renewed_at: float = 0
    refused_at: float = 0
    """When the site last turned down the saved password."""


def take_turn(workspace: Workspace, site: str, account: str, seconds: float) -> SignInRow | None:
    """None while it is another's turn."""
    with workspace.transaction() as db:
        address = {"workspace": workspace.name, "site": site, "account": account}
        row = db.get(SignInRow, address) or SignInRow(workspace=workspace.name, site=site, account=account)
        if row.held_until > time.time() and not has_died(row.holder):
            return None
        row.holder, row.held_until = this_process(), time.time() + seconds
        db.add(row)
    return row


def end_turn(workspace: Workspace, turn: SignInRow) -> None:
    turn.holder, turn.held_until = "", 0
    with workspace.transaction() as db:
        db.merge(turn)
