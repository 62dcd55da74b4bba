"""What an agent can do in a browser, one step at a time."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from playwright.sync_api import BrowserContext, Dialog, ElementHandle, Error, Locator, Page, TimeoutError

from trodden.capture.browser.activity import NetworkActivity
from trodden.capture.browser.installed import BrowserFailed
from trodden.capture.browser.launch import browser_errors
from trodden.model.errors import BadInput, NotFound

_REFERENCE = re.compile(r"@?((?:f\d+)?e\d+)")
_APPEARS_WITHIN_MS = 3000
_SUBMIT = """e => {
  const form = e.form ?? e.closest('form');
  form?.requestSubmit(e.type === 'submit' ? e : form.querySelector('button:not([type]), [type=submit]'));
  return Boolean(form);
}"""


class Driver:
    """Clicks, types and reads in the newest tab, so that a link which opens one is followed."""

    def __init__(self, context: BrowserContext, *, accepts_dialogs: bool) -> None:
        self.context = context
        self.dialogs: list[str] = []
        self._activity = NetworkActivity(context)
        if accepts_dialogs:
            context.on("dialog", self._accept)

    @property
    def page(self) -> Page:
        return self.context.pages[-1] if self.context.pages else self.context.new_page()

    def go(self, url: str) -> int:
        """Open the URL, and return the page's HTTP status."""
        with self.acting("The page did not open"):
            response = self.page.goto(url, wait_until="domcontentloaded")
            if response and response.status == 502 and response.headers.get("server", "").startswith("mitmproxy"):
                raise BrowserFailed(_unreachable(response.text()))
        return response.status if response else 200

    def click(self, target: str) -> None:
        with self.acting("The element was not clicked"):
            self._find(target).click()

    @contextmanager
    def field(self, target: str) -> Iterator["Field"]:
        with self.acting("The field was not filled"):
            yield Field(self._find(target).element_handle())

    def submit(self, target: str) -> None:
        """Submit the target's form, or that of the field which was filled last. A field outside any form gets Enter."""
        with self.acting("The form was not submitted"):
            focused = self.page.locator(":focus")
            if not target and not focused.count() and self.page.locator("form").count() != 1:
                raise BadInput("Say which form: give the reference of one of its fields, from `trodden snap`.")
            element = self._find(target or (":focus" if focused.count() else "form"))
            if not element.evaluate(_SUBMIT):
                element.press("Enter")

    def tree(self) -> list[Any]:
        with browser_errors("The page was not read"):
            return list(self.page.aria_snapshot_json(mode="ai"))

    def text(self) -> str:
        with browser_errors("The page was not read"):
            return self.page.locator("body").inner_text()

    def html(self) -> str:
        with browser_errors("The page was not read"):
            return self.page.content()

    def title(self) -> str:
        with suppress(Error):  # The page is between two documents.
            return self.page.title()
        return ""

    def typed_passwords(self) -> Iterator[str]:
        """The values of the password fields, which the accessibility tree shows in clear."""
        for frame in self.page.frames:
            with suppress(Error):
                yield from frame.locator("input[type=password]").evaluate_all("all => all.map(e => e.value)")

    @contextmanager
    def acting(self, failure: str) -> Iterator[None]:
        self.dialogs.clear()
        with browser_errors(failure):
            yield
        with suppress(Error):  # The action may have closed its tab.
            self._activity.wait_until_idle(self.page)

    def _find(self, target: str) -> Locator:
        reference = _REFERENCE.fullmatch(target.strip())
        found = self.page.locator(f"aria-ref={reference[1]}" if reference else f"css={target}")
        try:
            if not reference:
                with suppress(TimeoutError):
                    found.first.wait_for(state="attached", timeout=_APPEARS_WITHIN_MS)
            count = found.count()
        except Error:
            count = 0
        if not count:
            raise NotFound("No element has that reference or CSS selector. Run `trodden snap` for fresh references.")
        if count > 1:
            raise BadInput(f"That selector fits {count} elements. Give one's reference, from `trodden snap`.")
        return found

    def _accept(self, dialog: Dialog) -> None:
        self.dialogs.append(dialog.message)
        dialog.accept()


class Field:
    """A form field. It holds on to one element, so that the field which was checked is the one that is filled."""

    def __init__(self, element: ElementHandle) -> None:
        self._element = element
        frame = element.owner_frame()
        self.url = frame.url if frame else ""
        self.type = str(element.get_property("type").json_value())

    def fill(self, value: str) -> None:
        if self.type.startswith("select"):
            self._element.select_option(value)
        elif self.type in ("checkbox", "radio"):
            self._element.set_checked(value.strip().lower() not in ("", "false", "off", "no", "0"))
        else:
            self._element.fill(value)


def _unreachable(proxy_page: str) -> str:
    if "certificate verify failed" in proxy_page.lower():
        return "The site's certificate was refused. For a private authority, name its PEM file in SSL_CERT_FILE."
    return "The site cannot be reached. Check the address, and that the site is up."
