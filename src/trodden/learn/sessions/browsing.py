"""A session's browser: it carries out page commands, with the site's state and the vault's secrets."""

from contextlib import suppress
from typing import Any

import msgspec
from playwright.sync_api import BrowserContext, Error

from trodden.capture.browser.driver import Driver, Field
from trodden.capture.browser.outline import outline
from trodden.capture.browser.state import restore_state, save_state
from trodden.capture.recorder import Recorder
from trodden.learn.sessions.protocol import Click, Fill, Go, PageCommand, PageView, Read, Submit
from trodden.model.errors import NotAllowed, NotFound
from trodden.model.secrets import POINTER_SCHEME, Secret
from trodden.model.urls import is_web_url, origin_of, site_of
from trodden.replay.masking import Mask
from trodden.store import vault
from trodden.store.workspace import Workspace


class SessionBrowser:
    def __init__(self, context: BrowserContext, workspace: Workspace, recorder: Recorder, *, window: bool) -> None:
        self._context = context
        self._driver = Driver(context, accepts_dialogs=not window)
        self._workspace = workspace
        self._recorder = recorder
        self._window = window
        self._passwords: set[str] = set()
        for site in recorder.sites:
            restore_state(context, workspace, site, recorder.account)

    def perform(self, command: PageCommand) -> PageView:
        match command:
            case Go(url):
                self._join(site_of(url))
                return self._view(status=self._driver.go(url))
            case Click(target):
                self._driver.click(target)
            case Fill(target, value):
                self._fill(target, value)
            case Submit(target):
                self._driver.submit(target)
            case Read(form):
                return self._view(content=self._read(form))
        return self._view()

    def has_died(self) -> bool:
        """Whether the browser is gone. Asking also lets Playwright take in the events that are waiting."""
        try:
            self._context.cookies("http://localhost")
        except Exception:  # Playwright raises a bare Exception if its driver has died.
            return True
        return False

    def was_closed(self) -> bool:
        return self._window and not self._context.pages

    def save(self) -> None:
        if self.has_died():
            return
        with suppress(Error):  # A page that has crashed leaves the state as it was last saved.
            save_state(self._context, self._workspace, self._recorder.sites)

    def _join(self, site: str) -> None:
        if site not in self._recorder.sites:
            restore_state(self._context, self._workspace, site)
            self._recorder.sites |= {site}

    def _fill(self, target: str, value: str) -> None:
        with self._driver.field(target) as field:
            if value.startswith(POINTER_SCHEME):
                secret = self._secret_for(field, value)
                vault.note_use(self._workspace, [secret], "fill")
                value = secret.value
            if field.type == "password":
                self._passwords.add(value)
            field.fill(value)

    def _secret_for(self, field: Field, pointer: str) -> Secret:
        secret = vault.find(self._workspace, pointer)
        if secret is None:
            raise NotFound("The vault holds nothing under that pointer. `trodden vault` lists them.")
        if not _may_receive(field.url, secret):
            raise NotAllowed(f"That secret belongs to {secret.site}, and this field is on another origin.")
        if secret.kind != "username" and field.type != "password":
            raise NotAllowed("A secret goes only into a password field, where the page does not show it.")
        return secret

    def _read(self, form: str) -> str:
        if form == "outline":
            return outline(self._mask()(self._driver.tree()))  # Masked first, as the outline shortens and escapes.
        if form == "text":
            return self._driver.text()
        if form == "html":
            return self._driver.html()

        from trodden.capture.markdown import markdown_of  # Here, because it is slow to import.

        return markdown_of(self._mask()(self._driver.html()), self._driver.page.url) or self._driver.text()

    def _view(self, **details: Any) -> PageView:
        url = self._driver.page.url
        view = {"url": url, "title": self._driver.title(), "dialogs": self._driver.dialogs, **details}
        return msgspec.convert({**self._mask()(view), "recorded": self._recorder.covers(url)}, PageView)

    def _mask(self) -> Mask:
        typed = [
            Secret(site="", origin="", kind="password", name="", value=value, seen_at=0)
            for value in {*self._passwords, *self._driver.typed_passwords()}
        ]
        return Mask(
            [
                *typed,
                *(secret for site in self._recorder.sites for secret in vault.of_all_accounts(self._workspace, site)),
            ]
        )


def _may_receive(url: str, secret: Secret) -> bool:
    """Whether a page may be given the secret: on its own origin, or on the site's HTTPS pages."""
    if not is_web_url(url):
        return False
    return origin_of(url) == secret.origin or (url.startswith("https://") and site_of(url) == secret.site)
