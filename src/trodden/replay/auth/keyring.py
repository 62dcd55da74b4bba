"""One call's view of a site's secrets: its cookie jar and its tokens."""

import base64
import time

from msgspec.structs import replace

from trodden.indexer.extract.cookies import cookies_set_by
from trodden.model.route import Credential, Route
from trodden.model.secrets import SAVED, CookieRules, Secret
from trodden.model.urls import host_of
from trodden.replay.answers.masking import Mask
from trodden.replay.asking.fields import key_of
from trodden.replay.auth.cookies import cookies_for
from trodden.replay.wire.messages import Response
from trodden.store import vault
from trodden.store.workspace import Workspace

_EXPIRY_SLACK_SECONDS = 60
_A_MOMENT = 1e-3


class Keyring:
    """Without `opened` it starts empty and saves nothing, but still carries what the site hands out during the call."""

    def __init__(self, workspace: Workspace, site: str, *, opened: bool) -> None:
        self.opened = opened
        self._workspace = workspace
        self._site = site
        self.account = vault.accounts_of(workspace, site).default if opened else ""
        self._used: dict[str, Secret] = {}
        self._ever_held: list[Secret] = []
        self.load()

    def load(self) -> None:
        """Start again from the vault, dropping what was not saved."""
        self.loaded_at = time.time()
        secrets = vault.of_site(self._workspace, self._site, self.account) if self.opened else []
        self._saved = {secret.pointer: secret for secret in secrets}
        self._held = dict(self._saved)
        self._ever_held += secrets

    @property
    def used(self) -> list[Secret]:
        return list(self._used.values())

    @property
    def holds_saved_secrets(self) -> bool:
        return bool(self._saved)

    def mask(self) -> Mask:
        return Mask(self._ever_held)

    def cookie_header(self, url: str) -> str:
        cookies = cookies_for(url, self._held.values(), time.time())
        return "; ".join(f"{cookie.name}={self.use(cookie)}" for cookie in cookies)

    def cookie_named(self, name: str) -> Secret | None:
        now = time.time()
        named = (secret for secret in self._held.values() if secret.cookie and secret.name == name and secret.value)
        return _latest([secret for secret in named if secret.cookie and (secret.cookie.expires or now) >= now])

    def secret_for(self, route: Route, credential: Credential) -> Secret | None:
        """Of what was recorded and what a person saved, the later. Never one that belongs to another origin."""
        candidates = (self._held.get(credential.pointer), self._from_saved_login(route.origin, credential))
        return _latest([secret for secret in candidates if secret and secret.origin == route.origin])

    def use(self, secret: Secret) -> str:
        self._used[secret.pointer] = secret
        return secret.value

    def take_cookies(self, response: Response) -> None:
        for cookie in cookies_set_by(response.as_exchange(at=time.time()), self._site):
            self._hold(cookie.pointer, cookie)

    def take(self, route: Route, credential: Credential, value: str) -> None:
        """Keep a value that an answer handed out for one of the route's credentials."""
        value, slot = value.removeprefix(credential.prefix), credential.slot
        if known := self._held.get(credential.pointer):
            secret = replace(known, value=value, cookie=known.cookie and replace(known.cookie, expires=None))
        else:
            rules = CookieRules(domain=host_of(route.origin)) if slot.place == "cookie" else None
            kind, origin = credential.kind, route.origin
            secret = Secret(
                site=self._site, origin=origin, kind=kind, name=key_of(slot), value=value, seen_at=0, cookie=rules
            )
        self._hold(secret.pointer if secret.cookie else credential.pointer, secret)

    def save(self, purpose: str, *, as_of: float) -> None:
        """The vault keeps the later of two values. So a call that began before a sign-in cannot undo it."""
        changed = [
            replace(secret, account=self.account, seen_at=max(as_of, known.seen_at + _A_MOMENT if known else 0))
            for pointer, secret in self._held.items()
            if (known := self._saved.get(pointer)) is not secret
        ]
        if changed and self.opened:
            vault.keep(self._workspace, changed, purpose)
        self._saved = dict(self._held)

    def _hold(self, pointer: str, secret: Secret) -> None:
        known = self._held.get(pointer)
        if known is None or known.value != secret.value or _expiry_moved(known, secret):
            self._held[pointer] = secret
            self._ever_held.append(secret)

    def _from_saved_login(self, origin: str, credential: Credential) -> Secret | None:
        saved = {secret.name: secret for secret in self._held.values() if secret.origin == origin}
        password, username, email = (saved.get(SAVED + name) for name in ("password", "username", "email"))
        if credential.kind == "password":
            return password
        if credential.kind == "username":
            return (email or username) if "mail" in key_of(credential.slot).lower() else (username or email)
        if credential.prefix == "Basic " and password and (user := username or email):
            basic = replace(password, value=base64.b64encode(f"{user.value}:{password.value}".encode()).decode())
            self._ever_held.append(basic)
            return basic
        return None


def _latest(secrets: list[Secret]) -> Secret | None:
    return max(secrets, key=lambda secret: secret.seen_at, default=None)


def _expiry_moved(old: Secret, new: Secret) -> bool:
    """A site that pushes the expiry on with every answer should not cost a write for each."""
    before, after = (secret.cookie.expires or 0 if secret.cookie else 0 for secret in (old, new))
    return abs(after - before) > _EXPIRY_SLACK_SECONDS
