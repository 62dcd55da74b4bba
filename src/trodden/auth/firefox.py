"""Reading Firefox's cookies, of which browser_cookie3 misses the newest, and misreads the container and expiry."""

import configparser
import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

from trodden.engine.jsonpath import Json

STORE = "cookies.sqlite"

_SCHEMA_WITH_MILLISECONDS = 16
_SESSION_FILE = "sessionstore-backups/recovery.jsonlz4"
_SESSION_MAGIC = b"mozLz40\0"


def default_store() -> Path:
    """The cookie store of the default profile. Of several installations, the one that was used last."""
    home = Path.home()
    folders = (
        Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config") / "mozilla/firefox",
        home / ".mozilla/firefox",
        home / "snap/firefox/common/.mozilla/firefox",
        home / ".var/app/org.mozilla.firefox/.mozilla/firefox",
        home / "Library/Application Support/Firefox",
        Path(os.environ.get("APPDATA") or home / "AppData/Roaming") / "Mozilla/Firefox",
    )
    stores = [store for folder in folders for store in _default_stores(folder) if store.is_file()]
    if not stores:
        raise FileNotFoundError(STORE)
    return max(stores, key=lambda store: max(file.stat().st_mtime for file in store.parent.glob(f"{STORE}*")))


def stored_cookies(copy: Path) -> list[dict[str, Json]]:
    """Read the cookies outside containers and partitions, from a copy of the store and its write-ahead log."""
    with closing(sqlite3.connect(copy)) as db:
        db.row_factory = sqlite3.Row
        per_second = 1000 if db.execute("PRAGMA user_version").fetchone()[0] >= _SCHEMA_WITH_MILLISECONDS else 1
        rows = [dict(row) for row in db.execute("SELECT * FROM moz_cookies")]
    return [
        _cookie(row) | {"secure": bool(row["isSecure"]), "httpOnly": bool(row["isHttpOnly"]), "expires": expires}
        for row in rows
        if not row.get("originAttributes")
        for expires in [max(row["expiry"] / per_second, 1)]
    ]


def session_cookies(profile: Path) -> list[dict[str, Json]]:
    """Read the cookies that end with the browser, from the file with which it would restore its tabs."""
    import lz4.block  # Here, because only this needs it.

    with suppress(OSError, ValueError, lz4.block.LZ4BlockError):
        packed = (profile / _SESSION_FILE).read_bytes().removeprefix(_SESSION_MAGIC)
        return [
            _cookie(each) | {"secure": each.get("secure", False), "httpOnly": each.get("httponly", False)}
            for each in json.loads(lz4.block.decompress(packed)).get("cookies", [])
            if not any(each.get("originAttributes", {}).values())
        ]
    return []


def _cookie(fields: dict[str, Json]) -> dict[str, Json]:
    return {"domain": fields.get("host"), **{name: fields.get(name) for name in ("name", "value", "path")}}


def _default_stores(folder: Path) -> Iterator[Path]:
    """List the default profiles' stores: an installation's own before the one that is marked as the default."""
    profiles = configparser.ConfigParser(interpolation=None)
    with suppress(configparser.Error, UnicodeDecodeError):
        profiles.read(folder / "profiles.ini", encoding="utf-8-sig")
    installed = [each.get("Default", "") for name, each in profiles.items() if name.startswith("Install")]
    marked = [each.get("Path", "") for each in profiles.values() if each.get("Default") == "1"]
    return (folder / path / STORE for path in installed or marked)
