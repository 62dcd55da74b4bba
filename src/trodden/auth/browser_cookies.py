"""One site's cookies, from the user's own browser or from a file that it exported."""

import os
import shutil
import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

from trodden.auth import firefox
from trodden.auth.cookies import Cookie, keep_cookies
from trodden.engine.jsonpath import Json
from trodden.model.errors import BadInput, NotFound, TooLarge, TroddenError
from trodden.model.urls import domain_of, host_of
from trodden.store import vault
from trodden.store.preferences import load_settings
from trodden.store.workspace import Workspace

BROWSERS = {
    "chrome": "Chrome",
    "chromium": "Chromium",
    "edge": "Edge",
    "brave": "Brave",
    "vivaldi": "Vivaldi",
    "opera": "Opera",
    "arc": "Arc",
    "dia": "ChromiumBased",
    "firefox": "Firefox",
}
"""With browser_cookie3's class for each."""
MAX_FILE_BYTES = 20 * 2**20

_STORES = {firefox.STORE: "firefox", "Network/Cookies": "chromium", "Cookies": "chromium"}
_DIA = {  # browser_cookie3 does not know it.
    "browser": "Dia",
    "osx_cookies": ["~/Library/Application Support/Dia/User Data/Default/Cookies"],
    "os_crypt_name": "chromium",
    "osx_key_service": "Dia Safe Storage",
    "osx_key_user": "Dia",
}
_HTTP_ONLY = "#HttpOnly_"
_NOT_A_COOKIE_FILE = "{} is not a cookies.txt: that has seven fields on each line, with tabs between. Export it again."


def import_cookies(workspace: Workspace, site: str, cookies: Iterable[dict[str, Json]], account: str = "") -> int:
    """Seal those of the cookies that are the site's, and return how many. Raises NotFound if none is."""
    own = []
    for fields in cookies:
        with suppress(msgspec.ValidationError):  # One that no request could carry.
            cookie = msgspec.convert(fields, Cookie, strict=False)
            has_expired = 0 < (cookie.expires or cookie.expiration_date or 0) < time.time()
            if cookie.can_be_sent and _is_sent_to(cookie.domain, host_of(site)) and not has_expired:
                own.append(cookie)
    if not own:
        raise NotFound(f"There are no cookies of {site} there. Sign in with that browser first, or choose another.")
    return keep_cookies(workspace, own, site=site, account=account).cookies


def imported_by_setting(workspace: Workspace, site: str) -> bool:
    """Import the site's cookies if the setting says so, unless they might be those of another known account.

    Call it only for the user at their own machine: the browsers are theirs, whoever changed the setting.
    """
    named = [each for each in vault.accounts_of(workspace, site).by_id.values() if each.is_named]
    if load_settings(workspace).auto_import_cookies and len(named) <= 1:
        with suppress(TroddenError):
            return bool(import_cookies(workspace, site, from_browser(site)))
    return False


def from_file(path: Path) -> list[dict[str, Json]]:
    """Read a cookies.txt, or the JSON list that browser extensions save."""
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise TooLarge(f"{path} is over {MAX_FILE_BYTES >> 20} MB, which is too much for a file of cookies.")
        text = path.read_text(encoding="utf-8-sig").strip(" \r\n")
        if text.startswith("["):
            return msgspec.json.decode(text, type=list[dict[str, Json]])
        return list(_netscape_lines(text))
    except OSError as error:
        raise BadInput(f"{path} cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise BadInput(f"{path} is not UTF-8 text. Save it as UTF-8, or export it again.") from None
    except ValueError:
        raise BadInput(_NOT_A_COOKIE_FILE.format(path)) from None


def from_browser(site: str, browser: str | None = None, profile: Path | None = None) -> list[dict[str, Json]]:
    """Read a browser's cookies. Without a browser or a profile, those of the first that has any of the site's."""
    if profile:
        stores = (profile / folder / name for folder in ("", "Default") for name in _STORES)
        store = next((each for each in stores if each.is_file()), None)
        if store is None:
            raise BadInput(f"{profile} is not a browser profile: it has no Cookies or cookies.sqlite.")
        return _read_copy(browser or _STORES[store.name], site, store)
    for each in [browser] if browser else BROWSERS:
        with suppress(*(() if browser else (BadInput,))):
            cookies = _read_copy(each, site, None)
            if any(_is_sent_to(str(cookie["domain"]), host_of(site)) for cookie in cookies):
                return cookies
    return []


def _read_copy(browser: str, site: str, store: Path | None) -> list[dict[str, Json]]:
    try:
        return (
            _of_firefox(store or firefox.default_store())
            if browser == "firefox"
            else _of_chromium(browser, site, store)
        )
    except (OSError, sqlite3.Error, AttributeError, KeyError, TypeError):
        raise BadInput(f"The cookies of {browser} cannot be read. Give --profile, or export a cookies.txt.") from None


def _of_firefox(store: Path) -> list[dict[str, Json]]:
    with _copy_of(store) as copy:
        return firefox.stored_cookies(copy) + firefox.session_cookies(store.parent)


def _of_chromium(browser: str, site: str, store: Path | None) -> list[dict[str, Json]]:
    import browser_cookie3  # Here, because it is slow to import.

    # With no desktop there is no keyring. Only for a bus that it cannot speak to does the library go on without one.
    os.environ.setdefault("DBUS_SESSION_BUS_ADDRESS", "disabled:bus=none")
    domain = domain_of(site)
    try:
        options = {"cookie_file": store and str(store), "domain_name": domain} | (_DIA if browser == "dia" else {})
        reader = getattr(browser_cookie3, BROWSERS[browser])(**options)
        with _copy_of(Path(reader.cookie_file)) as copy:
            reader.cookie_file = str(copy)
            jar = reader.load()
    except browser_cookie3.BrowserCookieError as error:
        raise OSError from error
    names = ("name", "value", "domain", "path", "secure", "expires")
    return [
        {name: getattr(cookie, name) for name in names} | {"httpOnly": cookie.has_nonstandard_attr("HTTPOnly")}
        for cookie in jar
    ]


@contextmanager
def _copy_of(store: Path) -> Iterator[Path]:
    """A temporary copy of a cookie store and its log. A running browser holds a lock on the original."""
    with TemporaryDirectory() as folder:
        for file in store.parent.glob(f"{store.name}*"):
            shutil.copy(file, folder)
        yield Path(folder, store.name)


def _netscape_lines(text: str) -> Iterator[dict[str, Json]]:
    for line in text.splitlines():
        if line.strip() and (line.startswith(_HTTP_ONLY) or not line.startswith("#")):
            domain, subdomains, path, secure, expires, name, *value = line.removeprefix(_HTTP_ONLY).split("\t", 6)
            yield {
                "domain": "." * (subdomains.upper() == "TRUE") + domain.removeprefix("."),
                "path": path,
                "secure": secure.upper() == "TRUE",
                "httpOnly": line.startswith(_HTTP_ONLY),
                "expires": float(expires or 0),
                "name": name,
                "value": "".join(value),
            }


def _is_sent_to(domain: str, host: str) -> bool:
    """Whether a cookie goes to the site's host, or to one below it, such as that of its API."""
    bare = domain.removeprefix(".")
    return f".{bare}".endswith(f".{host}") or (domain.startswith(".") and host.endswith(domain))
