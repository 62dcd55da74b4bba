"""A page's links, buttons and search boxes, and using them."""

from importlib.resources import files
from typing import Literal

import msgspec
from playwright.sync_api import Page

_FIND = files(__package__).joinpath("controls.js").read_text()
# Events, not the mouse, so that a banner which covers the page does not stop it.
# Its scripts may then set no cookie: a preference that is kept in one would reach the site, and the saved login.
_PRESS = """({ elements }, number) => {
  const { get } = Object.getOwnPropertyDescriptor(Document.prototype, "cookie");
  Object.defineProperty(document, "cookie", { get, set() {}, configurable: true });
  for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"]) {
    elements[number].dispatchEvent(new PointerEvent(type, { bubbles: true, cancelable: true, composed: true }));
  }
}"""
_SCROLL = """() => {
  for (const e of document.querySelectorAll("*")) if (e.scrollHeight > e.clientHeight) e.scrollTop = e.scrollHeight;
}"""


class Control(msgspec.Struct, frozen=True):
    number: int
    kind: Literal["link", "button", "search"]
    label: str = ""
    url: str = ""
    in_menu: bool = False
    is_tab: bool = False
    """Its menu marks the page that is shown."""
    discloses: bool = False
    """Its markup says that it shows a part of the page."""
    acts: bool = False
    """Its markup says that it does something: it names a method, or asks for confirmation."""
    is_next: bool = False
    listing: str = ""
    """The same for the controls that stand at one place in each row of a list."""
    row: int = 0
    """Counted from 1, if it is in one."""
    is_title: bool = False
    has_details: bool = False
    """Its row says more than its label."""


class Controls:
    """The controls that the page has now. Of its forms, only a search box is among them."""

    def __init__(self, page: Page) -> None:
        self.url = page.url
        self._page = page
        self._found = page.evaluate_handle(_FIND)
        self.all = msgspec.convert(self._found.evaluate("found => found.described"), list[Control])

    def press(self, button: Control) -> None:
        self._found.evaluate(_PRESS, button.number)

    def search(self, box: Control, words: str) -> None:
        self._found.evaluate("({ elements }, n) => { elements[n].focus(); elements[n].select() }", box.number)
        self._page.keyboard.type(words)
        self._page.keyboard.press("Enter")


def scroll_to_the_end(page: Page) -> None:
    page.evaluate(_SCROLL)
