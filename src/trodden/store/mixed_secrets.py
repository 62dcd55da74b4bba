"""Sorting out the secrets of a store from before accounts, where a site's sessions and password may be two people's."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import get_args
from urllib.parse import quote_plus

from msgspec.structs import replace

from trodden.indexer.extract.visitors import identifies
from trodden.model.errors import NotFound
from trodden.model.exchange import Exchange
from trodden.model.secrets import FIRST_ACCOUNT, SAVED, Secret, fingerprint
from trodden.model.triggers import Trigger
from trodden.store import captures, evidence, history, vault
from trodden.store.accounts import Account, Accounts
from trodden.store.errors import Damaged
from trodden.store.vault import AuditEntry
from trodden.store.workspace import Workspace

_TRIGGERS = get_args(Trigger.__value__)
_SIGNED_IN, _IMPORTED = "sign-in", "imported cookies"
_ALL = 1_000_000


def sort_out(workspace: Workspace, site: str, secrets: Sequence[Secret]) -> tuple[Accounts, list[Secret]]:
    """Sort a site's secrets into accounts, and return both. A refresh token that may be spent is left out.

    A session stays with the password only if it came from the same recording, or from signing in with it.
    """
    events = vault.audit(workspace, site, _ALL)
    secrets = [each for each in secrets if each.kind != "refresh_token" or _is_unspent(workspace, each, events)]
    logins = [each for each in secrets if each.kind in ("username", "password")]
    passwords = [each for each in logins if each.kind == "password"]
    foreign: list[Secret] = []
    if passwords:
        sources = _Sources(workspace, site, events)
        own = {_SIGNED_IN, *(sources.capture_at(each.seen_at) for each in _typed_by_the_signer(logins))}
        foreign = [each for each in secrets if each not in logins and sources.of(each) not in own]
    if not any(map(identifies, foreign)):
        return Accounts().with_account(_account(FIRST_ACCOUNT, secrets)), list(secrets)
    first = [each for each in secrets if each not in foreign or each.kind == "api_key"]
    accounts = Accounts().with_account(_account(FIRST_ACCOUNT, first))
    second = _account(accounts.new().id, foreign)
    is_later = max(each.seen_at for each in foreign) > max(each.seen_at for each in passwords)
    accounts = replace(accounts.with_account(second), default=second.id if is_later else FIRST_ACCOUNT)
    return accounts, [*first, *(replace(each, account=second.id) for each in foreign)]


class _Sources:
    """Tells where each secret came from: a capture's id, an import or a sign-in."""

    def __init__(self, workspace: Workspace, site: str, events: Sequence[AuditEntry]) -> None:
        self._events = events
        self._indexed = sorted((each.at, each.capture_id) for each in history.additions(workspace, site, _ALL))
        self._started = sorted(
            (min((call.started for shape in found.shapes.values() for call in shape.samples), default=0), capture)
            for capture in evidence.captures_with_evidence(workspace, site)
            for found in evidence.evidence_of_each(workspace, site, [capture])
        )

    def of(self, secret: Secret) -> str:
        """The secret's source. One that a call was given for an earlier value comes from where that did."""
        changes = (each for each in self._events if each.pointer == secret.pointer and each.action != "used")
        last = next((each for each in changes if each.purpose in (*_TRIGGERS, _SIGNED_IN, _IMPORTED)), None)
        if last is None:
            return self.capture_at(secret.seen_at)
        if last.purpose in _TRIGGERS:
            return next((capture for at, capture in self._indexed if at >= last.at), "")
        return last.purpose

    def capture_at(self, moment: float) -> str:
        earlier = [capture for started, capture in self._started if started <= moment]
        return earlier[-1] if earlier else next((capture for _, capture in self._started), "")


def _typed_by_the_signer(logins: Sequence[Secret]) -> list[Secret]:
    """The recorded passwords, unless a login for another user was saved beside them."""
    typed = [each for each in logins if not each.name.startswith(SAVED)]
    saved_names = _usernames([each for each in logins if each not in typed])
    is_one_user = not saved_names or not set(saved_names).isdisjoint(_usernames(typed))
    return [each for each in typed if each.kind == "password" and is_one_user]


def _usernames(secrets: Sequence[Secret]) -> tuple[str, ...]:
    names = (each.value.casefold() for each in secrets if each.kind == "username" and each.name != f"{SAVED}label")
    return tuple(dict.fromkeys(names))


def _account(account_id: str, secrets: Sequence[Secret]) -> Account:
    sessions = tuple(fingerprint(each) for each in secrets if identifies(each))
    return Account(id=account_id, usernames=_usernames(secrets), sessions=sessions)


def _is_unspent(workspace: Workspace, token: Secret, events: Sequence[AuditEntry]) -> bool:
    """Whether a call has used or renewed it since it was learned, or the kept traffic shows it to be the newest."""
    last = next((each for each in events if each.pointer == token.pointer), None)
    if last and last.purpose not in _TRIGGERS:
        return True
    value, is_seen = token.value.encode(), False
    for exchange in kept_traffic(workspace, token.site):
        sent = exchange.url.encode() + exchange.request_body + repr(exchange.request_headers).encode()
        if value in exchange.response_body:
            is_seen = True
        elif value in sent or quote_plus(token.value).encode() in sent:
            if not exchange.response_body or b"refresh" in exchange.response_body.lower():
                return False
            is_seen = True
    return is_seen


def kept_traffic(workspace: Workspace, site: str) -> Iterator[Exchange]:
    for capture_id in history.captures_of(workspace, site):
        with suppress(NotFound, Damaged):
            yield from captures.StoredExchanges(
                workspace, capture_id, captures.load_capture(workspace, capture_id).parts
            )
