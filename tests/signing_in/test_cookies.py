import json
import os
import shlex
import sqlite3
import time
from contextlib import closing

import lz4.block
import pytest
from playwright.sync_api import sync_playwright

from trodden.auth.logins import remove_login
from trodden.capture.browser.installed import require_browser
from trodden.demo.shop.data import USERNAME
from trodden.demo.shop.logins import SESSION_COOKIE
from trodden.store import vault


@pytest.fixture(autouse=True)
def users_home(tmp_path, monkeypatch):
    """No browser of the developer's is ever read."""
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in ("XDG_CONFIG_HOME", "DBUS_SESSION_BUS_ADDRESS"):
        monkeypatch.setenv(name, "")  # So that it is put back.
        monkeypatch.delenv(name)


@pytest.fixture
def session(shop):
    return shop.logins.open_session(signed_in=True).id


def user_at(trodden, shop):
    return trodden.json("fetch", f"{shop.url}/api/me")["data"]["username"]


def firefox_profile(folder, session):
    folder.mkdir(parents=True)
    with closing(sqlite3.connect(folder / "cookies.sqlite")) as db, db:
        db.execute("CREATE TABLE moz_cookies (host, path, isSecure, expiry, name, value, isHttpOnly)")
        rows = [(host, int(time.time()) + 999, SESSION_COOKIE, session) for host in ("127.0.0.1", ".bank.test")]
        db.executemany("INSERT INTO moz_cookies VALUES (?, '/', 0, ?, ?, ?, 1)", rows)
    return folder


def test_from_a_profile_that_chromium_made(trodden, shop, session, workspace, tmp_path):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch_persistent_context(
            tmp_path / "profile",
            executable_path=require_browser(workspace.environment),
            args=shlex.split(os.environ["TRODDEN_BROWSER_ARGS"]),
        )
        cookie = {"name": SESSION_COOKIE, "value": session, "expires": time.time() + 999}
        browser.add_cookies([cookie | {"url": url} for url in (shop.url, "https://bank.test")])
        browser.close()
    assert trodden.json("cookies", "import", shop.url, "--profile", tmp_path / "profile")["cookies"] == 1
    assert user_at(trodden, shop) == USERNAME
    for name in ("opera", "arc", "dia"):
        options = "--browser", name, "--profile", tmp_path / "profile"
        assert trodden.json("cookies", "import", shop.url, *options)["cookies"] == 1
    assert "no cookies" in trodden("cookies", "import", shop.url, exits=2).stderr


def test_from_a_firefox_profile_only_the_sites_own(trodden, shop, session, workspace, tmp_path):
    trodden("cookies", "import", shop.site, "--profile", firefox_profile(tmp_path / "profile", session))
    assert [secret.cookie.domain for secret in vault.of_site(workspace, None)] == ["127.0.0.1"]
    assert user_at(trodden, shop) == USERNAME


def test_from_a_running_firefox_of_today(trodden, workspace, tmp_path):
    firefox = tmp_path / ".config" / "mozilla" / "firefox"
    (backups := firefox / "b.default-release" / "sessionstore-backups").mkdir(parents=True)
    (firefox / "profiles.ini").write_text("[Profile0]\nPath=old\nDefault=1\n[Install4F]\nDefault=b.default-release\n")
    in_tabs = [
        {"host": "shop.test", "path": "/", "name": "tab", "value": value, "originAttributes": {"userContextId": number}}
        for number, value in enumerate(("OWN", "CONTAINER"))
    ]
    packed = lz4.block.compress(json.dumps({"cookies": in_tabs}).encode())
    (backups / "recovery.jsonlz4").write_bytes(b"mozLz40\0" + packed)
    later, insert = (time.time() + 999) * 1000, "INSERT INTO moz_cookies VALUES ('shop.test', '/', 0, ?, ?, ?, 1, ?)"
    with closing(sqlite3.connect(backups.parent / "cookies.sqlite", isolation_level=None)) as db:
        db.execute("PRAGMA user_version = 16")
        db.execute("CREATE TABLE moz_cookies (host, path, isSecure, expiry, name, value, isHttpOnly, originAttributes)")
        db.execute(insert, (later, "sid", "OLD", ""))
        db.execute("PRAGMA journal_mode = WAL")
        db.execute("UPDATE moz_cookies SET value = 'NEW'")
        db.executemany(insert, [(later, "sid", "CONTAINER", "^userContextId=2"), (later - 2e6, "old", "EXPIRED", "")])
        trodden("cookies", "import", "shop.test", "--browser", "firefox")
    assert {each.name: each.value for each in vault.of_site(workspace, "shop.test")} == {"sid": "NEW", "tab": "OWN"}


@pytest.mark.parametrize(
    "layout",
    [
        "# Netscape HTTP Cookie File\n#HttpOnly_127.0.0.1\tFALSE\t/\tFALSE\t0\t{name}\t{value}\n",
        "\ufeff127.0.0.1\tFALSE\t/\tFALSE\t\t{name}\t{value}\r\n\r\n.bank.test\tTRUE\t/\tTRUE\t0\tempty\t\r\n",
        json.dumps([{"domain": "127.0.0.1", "name": "{name}", "value": "{value}", "sameSite": None}]),
    ],
)
def test_from_a_file(trodden, shop, session, tmp_path, layout):
    file = tmp_path / "cookies.txt"
    file.write_bytes(layout.replace("{name}", SESSION_COOKIE).replace("{value}", session).encode())
    assert trodden.json("cookies", "import", shop.site, "--file", file)["cookies"] == 1
    assert user_at(trodden, shop) == USERNAME


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"name=hunter2", "seven fields"), (b"# Nothing.\n", "no cookies"), ("a\tb".encode("utf-16"), "UTF-8")],
)
def test_a_file_that_will_not_do_is_explained(trodden, tmp_path, content, cause):
    (tmp_path / "cookies.txt").write_bytes(content)
    said = trodden("cookies", "import", "shop.test", "--file", tmp_path / "cookies.txt", exits=2).stderr
    assert cause in said and "hunter2" not in said


def test_a_setting_imports_them_when_a_site_wants_a_login(trodden, learned_shop, workspace, tmp_path):
    learned_shop.logins.wipe()
    remove_login(workspace, learned_shop.url)
    firefox = tmp_path / ".mozilla" / "firefox"
    firefox_profile(firefox / "a.default", learned_shop.logins.open_session(signed_in=True).id)
    (firefox / "profiles.ini").write_text("[Profile0]\nIsRelative=1\nPath=a.default\nDefault=1\n")
    assert trodden.json("execute", "get_cart", exits=1)["status"] == "sign_in_required"
    trodden("config", "set", "auto_import_cookies", "true")
    assert trodden.json("execute", "get_cart")["status"] == "succeeded"
