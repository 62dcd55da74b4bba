"""One account's secrets from the vault, for one call. Concurrent calls take turns to sign in, and share the result."""

import base64
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import cast

import msgspec
from msgspec.structs import replace

from trodden.auth.accounts import account_for
from trodden.engine.cookies import Cookie
from trodden.engine.credentials import Credentials
from trodden.engine.errors import CallError
from trodden.engine.recipe import Recipe, SecretRef
from trodden.model.secrets import SAVED, CookieRules, Secret, SecretKind
from trodden.model.urls import host_of, is_public_suffix, origin_of
from trodden.replay.masking import Mask
from trodden.store import sign_ins, vault
from trodden.store.workspace import Workspace

REST_SECONDS = 300
"""How long a password that was turned down is left alone, so that repeated calls do not lock the account."""

_POLL_SECONDS = 0.05
_EXPIRY_SLACK_SECONDS = 60
_A_MOMENT = 1e-3


class VaultCredentials(Credentials):
    """Unless it is `opened` it starts empty and saves nothing, but carries what the site hands out during the call."""

    def __init__(self, workspace: Workspace, site: str, account: str, *, opened: bool, deadline: float) -> None:
        self.opened = opened
        self.password_refused = False
        self.used: dict[str, Secret] = {}
        self._workspace, self._site, self.deadline = workspace, site, deadline
        self._account = account_for(workspace, site, account) if opened else ""
        self._ever_held: list[Secret] = []
        self._refused_at = self._loaded_at = 0.0
        self._saved: dict[str, Secret] = {}
        self._held: dict[str, Secret] = {}
        self._in_flight: list[Secret] = []
        self._load()

    @property
    def holds_saved_secrets(self) -> bool:
        return bool(self._saved)

    @property
    def account(self) -> tuple[str, str]:
        """Its id, and its name where the site has others."""
        accounts = vault.accounts_of(self._workspace, self._site).by_id
        has_others = self._account in accounts and len(accounts) > 1
        return self._account, accounts[self._account].name if has_others else ""

    @property
    def owner(self) -> tuple[Workspace, str, str]:
        """The workspace, the site and the account's id."""
        return self._workspace, self._site, self._account

    def mask(self) -> Mask:
        return Mask(self._ever_held)

    def cookies(self) -> list[Cookie]:
        held = sorted(self._held.values(), key=lambda each: each.seen_at)
        return [Cookie(each.name, each.value, **msgspec.structs.asdict(each.cookie)) for each in held if each.cookie]

    def set_cookie(self, cookie: Cookie, url: str) -> None:
        if cookie.domain == host_of(url) or not is_public_suffix(cookie.domain):
            rules = msgspec.convert(cookie, CookieRules, from_attributes=True)
            self._hold(self._new("cookie", cookie.name, cookie.value, origin_of(url), rules))

    def note_sent(self, cookies: list[Cookie]) -> None:
        sent = {(each.name, each.value) for each in cookies}
        self.used |= {key: each for key, each in self._held.items() if each.cookie and (each.name, each.value) in sent}

    def secret(self, wanted: SecretRef) -> str | None:
        if secret := self._find(wanted):
            self.used[secret.pointer] = secret
        return secret.value if secret else None

    def set_secret(self, wanted: SecretRef, value: str | None) -> None:
        known = self._held.get(wanted.pointer)
        if known and value is None and self.opened:  # At once, in case this process dies while the token is on its way.
            vault.remove(self._workspace, [known], "sign-in")
            self._in_flight.append(known)
        new = self._new(cast(SecretKind, wanted.kind), wanted.name, value or "", wanted.origin)
        self._hold(replace(known, value=new.value) if known else new, wanted.pointer)

    def may_try(self, login: Recipe) -> bool:
        typed = [self._find(each) for each in login.secrets("username", "password", "refresh_token")]
        is_resting = self._refused_at > time.time() - REST_SECONDS
        if is_resting and any(each and each.kind == "password" and each.seen_at < self._refused_at for each in typed):
            self.password_refused = True
            return False
        return self.opened and all(typed)

    def note_refusal(self, login: Recipe) -> None:
        self.password_refused, self._refused_at = True, time.time()

    @contextmanager
    def signing_in(self) -> Iterator[bool]:
        seconds = self.deadline - time.monotonic()
        while (lock := sign_ins.acquire(self._workspace, self._site, self._account, seconds)) is None:
            if (seconds := self.deadline - time.monotonic()) <= 0:
                raise CallError("timeout", "The call ran out of time while another was signing in.")
            time.sleep(_POLL_SECONDS)
        self._refused_at, is_needed = lock.refused_at, lock.renewed_at <= self._loaded_at
        try:
            if not is_needed:
                self._load()
            before = dict(self._held)
            yield is_needed
            if self._held != before and not self.password_refused:
                self.save("sign-in", as_of=time.time())
                lock.renewed_at = self._loaded_at = time.time()
        finally:
            self._settle_tokens_in_flight()
            lock.refused_at = self._refused_at
            sign_ins.release(self._workspace, lock)

    def save(self, purpose: str, *, as_of: float | None = None) -> None:
        """Keep what has changed. The vault keeps the later of two values, so a slow call cannot undo a sign-in."""
        self._settle_tokens_in_flight()
        changed = [
            replace(secret, seen_at=max(as_of or self._loaded_at, known.seen_at + _A_MOMENT if known else 0))
            for pointer, secret in self._held.items()
            if (known := self._saved.get(pointer)) is not secret
        ]
        if changed and self.opened:
            vault.keep(self._workspace, changed, purpose)
        self._saved = dict(self._held)

    def _settle_tokens_in_flight(self) -> None:
        """Put each refresh token back, and then its successor or a blank, so that the vault knows the spent ones."""
        while self._in_flight:
            old = self._in_flight.pop()
            new = self._saved[old.pointer] = self._held[old.pointer]
            with self._workspace.transaction():
                vault.keep(self._workspace, [old], "sign-in")
                vault.keep(self._workspace, [replace(new, seen_at=max(time.time(), old.seen_at))], "sign-in")

    def _load(self) -> None:
        self._loaded_at = time.time()
        secrets = vault.of_site(self._workspace, self._site, self._account) if self.opened else []
        self._saved = {secret.pointer: secret for secret in secrets}
        self._held = dict(self._saved)
        self._ever_held += secrets

    def _new(self, kind: SecretKind, name: str, value: str, origin: str, cookie: CookieRules | None = None) -> Secret:
        about = {"site": self._site, "account": self._account, "origin": origin, "name": name, "value": value}
        return Secret(**about, kind=kind, seen_at=time.time(), cookie=cookie)

    def _hold(self, secret: Secret, pointer: str = "") -> None:
        known = self._held.get(pointer := pointer or secret.pointer)
        # A site that pushes the expiry on with every answer should not cost a write for each.
        before, after = (each.cookie.expires or 0 if each and each.cookie else 0 for each in (known, secret))
        if known is None or known.value != secret.value or abs(after - before) > _EXPIRY_SLACK_SECONDS:
            self._held[pointer] = secret
            self._ever_held.append(secret)

    def _find(self, wanted: SecretRef) -> Secret | None:
        """Of what was recorded and what a person saved, the later. Never one that belongs to another origin."""
        candidates = (self._held.get(wanted.pointer), self._from_saved_login(wanted))
        usable = (each for each in candidates if each and each.value and each.origin == wanted.origin)
        return max(usable, key=lambda each: each.seen_at, default=None)

    def _from_saved_login(self, wanted: SecretRef) -> Secret | None:
        saved = {secret.name: secret for secret in self._held.values() if secret.origin == wanted.origin}
        password, username, email = (saved.get(SAVED + name) for name in ("password", "username", "email"))
        if wanted.kind == "password":
            return password
        if wanted.kind == "username":
            return (email or username) if "mail" in wanted.name.lower() else (username or email)
        if wanted.prefix == "Basic " and password and (user := username or email):
            basic = replace(password, value=base64.b64encode(f"{user.value}:{password.value}".encode()).decode())
            self._ever_held.append(basic)
            return basic
        return None
