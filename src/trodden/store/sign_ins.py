"""Whose turn it is to sign in to a site, so that calls in any thread, process or machine share one sign-in."""

import time

from msgspec import Struct
from msgspec.structs import asdict

from trodden.store.holders import has_died, this_process
from trodden.store.rows import Row, Table
from trodden.store.workspace import Workspace

SIGN_INS = Table("sign_in", ("workspace", "site", "account"))


class Turn(Struct, kw_only=True):
    workspace: str
    site: str
    account: str
    holder: str = ""
    held_until: float = 0
    renewed_at: float = 0
    refused_at: float = 0
    """When the site last turned down the saved password."""


def take_turn(workspace: Workspace, site: str, account: str, seconds: float) -> Turn | None:
    """Take the turn to sign in as the account, for that long at most. None while it is another's."""
    with workspace.transaction() as db:
        stored = workspace.select(SIGN_INS, site=site, account=account)
        turn = Turn(**stored[0]) if stored else Turn(workspace=workspace.name, site=site, account=account)
        if turn.held_until > time.time() and not has_died(turn.holder):
            return None
        turn.holder, turn.held_until = this_process(), time.time() + seconds
        db.put(SIGN_INS, asdict(turn))
    return turn


def end_turn(workspace: Workspace, turn: Turn) -> None:
    turn.holder, turn.held_until = "", 0
    workspace.put(Row(SIGN_INS, asdict(turn)))
