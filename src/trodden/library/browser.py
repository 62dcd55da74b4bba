"""A browser that starts only when it must: pages are read directly, or through the routes that fill them."""

import os
import secrets
import weakref
from contextlib import suppress
from typing import Any, Literal, Self

from trodden.learn.sessions import client as sessions
from trodden.learn.sessions.address import SessionAddress
from trodden.learn.sessions.protocol import NoSession
from trodden.library.calling import Trodden
from trodden.model.errors import BadInput
from trodden.replay.call import CallOptions
from trodden.service.failures import CallFailed
from trodden.service.web.documents import Document, rendered
from trodden.service.web.reading import NeedsBrowser, Reader, refusal


class Browser:
    """What its pages see in a real browser is learned, and never published."""

    def __init__(self, home: str | os.PathLike[str] | None = None) -> None:
        self._web = Trodden(home)
        self._pages: list[Page] = []

    @classmethod
    def launch(cls, home: str | os.PathLike[str] | None = None) -> Self:
        """Nothing starts yet. `home` takes the place of TRODDEN_HOME."""
        return cls(home)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def new_page(self) -> "Page":
        self._pages.append(Page(Reader(self._web._workspace, CallOptions())))
        return self._pages[-1]

    def close(self) -> None:
        while self._pages:
            self._pages.pop().close()
        self._web.close()


class Page:
    """One tab. A target is a CSS selector, or a reference from `snapshot`."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._session = SessionAddress(reader.workspace.environment, name=f"page-{secrets.token_hex(4)}")
        self._url = ""
        self._read: Document | None = None
        """What answers in the browser's place. None while the browser itself does."""
        self._is_shown = self._has_acted = False
        weakref.finalize(self, _end, self._session)

    def goto(self, url: str, *, browser: bool = False) -> None:
        """Open the page, in a real browser only if it is empty until scripts run whose reads are not known.

        Once the page was acted on, the browser holds a state of its own, so it opens all later pages too.
        """
        url = sessions.page_url(url)
        self._url, self._read, self._is_shown = "", None, False
        if browser or self._has_acted:
            self._show(url)
            return
        try:
            self._read = self._reader.read(url)
        except NeedsBrowser:
            self._show(url)
            sessions.sync(self._session, may_publish=False)
            with suppress(CallFailed):  # Where routes can answer, they do so now, so that later runs get the same.
                self._read = self._reader.read(url)
        self._url = url

    @property
    def source(self) -> Literal["page", "routes", "browser"]:
        """What the data and the text come from."""
        return "browser" if self._read is None else "routes" if self._read.routes else "page"

    @property
    def url(self) -> str:
        return self._document().url

    @property
    def data(self) -> Any:
        """The page's records and fields or, from routes, each one's answer under its name."""
        return self._document().data

    @property
    def warnings(self) -> tuple[str, ...]:
        """What the routes' answers lack, such as a list's further pages."""
        return self._read.warnings if self._read else ()

    def title(self) -> str:
        return self._document().title

    def text(self) -> str:
        return self._document().text

    def markdown(self) -> str:
        return self._document().markdown

    def content(self) -> str:
        """The HTML. For a page that scripts fill, only a browser has it."""
        if self._read and not self._read.routes and self._read.html:
            return self._read.html
        return sessions.html(self._shown()).content or ""

    def snapshot(self) -> str:
        """An outline of the page in the browser, with a reference for each control."""
        return sessions.snap(self._shown()).content or ""

    def click(self, target: str) -> None:
        sessions.click(self._to_act_on(), target)

    def fill(self, target: str, value: str) -> None:
        """A `vault://` pointer fills a stored secret, which this process never sees."""
        sessions.fill(self._to_act_on(), target, value)

    def submit(self, target: str = "") -> None:
        """Submit the target's form, or that of the field which was filled last."""
        sessions.submit(self._to_act_on(), target)

    def close(self) -> None:
        """End the browser, if one was started, once what it saw is learned."""
        self._url, self._read, self._is_shown, self._has_acted = "", None, False, False
        _end(self._session)

    def _document(self) -> Document:
        if self._read:
            return self._read
        view = sessions.html(self._shown())
        return rendered(view.url, view.content or "")

    def _show(self, url: str) -> None:
        status = sessions.go(self._session, url).status or 0
        if status >= 400:
            raise refusal("not_found" if status == 404 else "rejected", f"The page answered with HTTP {status}.")
        self._url, self._is_shown = url, True

    def _shown(self) -> SessionAddress:
        if not self._url:
            raise BadInput("No page is open. Call goto first.")
        if not self._is_shown:
            self._show(self._url)
        return self._session

    def _to_act_on(self) -> SessionAddress:
        session = self._shown()
        self._read, self._has_acted = None, True
        return session


def _end(session: SessionAddress) -> None:
    with suppress(NoSession):
        sessions.close(session, may_publish=False)
