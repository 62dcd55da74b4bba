"""Finding the browser, without importing Playwright."""

import shutil

from trodden.config.settings import Environment
from trodden.model.errors import TroddenError

_CANDIDATES = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
)


class BrowserFailed(TroddenError):
    code = "browser_failed"
    http_status = 502


def find_browser(environment: Environment) -> str | None:
    return next(filter(None, map(shutil.which, [environment.browser] if environment.browser else _CANDIDATES)), None)


def require_browser(environment: Environment) -> str:
    if executable := find_browser(environment):
        return executable
    if environment.browser:
        raise BrowserFailed("TRODDEN_BROWSER names no program. Set it to the path of Chromium or Chrome, or unset it.")
    raise BrowserFailed("Neither Chromium nor Chrome was found. Install one, or set TRODDEN_BROWSER to its path.")
