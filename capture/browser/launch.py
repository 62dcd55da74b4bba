"""Starting the browser, and putting its failures into words."""

import os
import re
import shlex
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from playwright.sync_api import BrowserContext, Error, TimeoutError, sync_playwright

from trodden.capture.browser.installed import BrowserFailed, require_browser
from trodden.config.settings import Environment

ACTION_TIMEOUT_SECONDS = 10
NAVIGATION_TIMEOUT_SECONDS = 45

_QUIET = ("--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-first-run")
_NEXT_STEP_BY_CAUSE = {
    "X server": "There is no display for a window. Use `trodden go`, which needs none, or `trodden proxy`.",
    "sandbox": "The browser's sandbox cannot run here. In a container, set TRODDEN_BROWSER_ARGS=--no-sandbox.",
}


@contextmanager
def open_browser(
    environment: Environment, *, window: bool = False, arguments: Sequence[str] = ()
) -> Iterator[BrowserContext]:
    """Start the browser, and yield a context with no pages, for this thread only. It ends with this process."""
    executable = require_browser(environment)
    with sync_playwright() as playwright:
        try:
            browser = playwright.chromium.launch(
                executable_path=executable,
                headless=not window,
                args=[*_QUIET, *arguments, *shlex.split(environment.browser_args)],
                chromium_sandbox=os.geteuid() != 0,  # Chromium refuses to sandbox root.
                handle_sigint=False,  # Ctrl-C reaches the whole process group, and the state is yet to be saved.
                handle_sigterm=False,
                handle_sighup=False,
            )
        except Error as error:
            known = (
                step for cause, step in _NEXT_STEP_BY_CAUSE.items() if cause in error.message.split("\n<launched>")[-1]
            )
            raise BrowserFailed(f"The browser did not start. {next(known, f'Try running {executable}.')}") from None
        try:
            # A service worker would answer requests out of the recorder's sight.
            context = browser.new_context(no_viewport=window, service_workers="block", accept_downloads=False)
            context.set_default_timeout(ACTION_TIMEOUT_SECONDS * 1000)
            context.set_default_navigation_timeout(NAVIGATION_TIMEOUT_SECONDS * 1000)
            if window:
                context.on("dialog", lambda _: None)  # Without a listener, Playwright dismisses them unseen.
            yield context
        finally:
            with suppress(Exception):  # Playwright raises a bare Exception if its driver has died.
                browser.close()


@contextmanager
def browser_errors(failure: str) -> Iterator[None]:
    """Turn Playwright's errors into `BrowserFailed` with only their cause: they quote URLs and typed values."""
    try:
        yield
    except TimeoutError:
        raise BrowserFailed(f"{failure}: it was not ready in time. Look at the page, and try again.") from None
    except Error as error:
        cause = re.search(r"net::ERR_[A-Z_]+", error.message)
        step = f"{cause[0]}. Check the address" if cause else "the browser refused. Look at the page, and try again"
        raise BrowserFailed(f"{failure}: {step}.") from None
