import shutil
import subprocess
import sys

import pytest

from testbed.stores import paths, rows_by_table
from testbed.visits import browsing, recording
from trodden.learn.recordings import learn
from trodden.store import rotation, vault
from trodden.store.errors import WrongWallet
from trodden.store.preferences import change_settings
from trodden.store.schema import all_tables
from trodden.store.wallet import Wallet
from trodden.store.workspace import open_store, open_workspace

TOKEN = "t0k3n-4f9a8b7c6d5e"


@pytest.fixture
def filled(store):
    for name in ("default", "other"):
        learn(store.workspace(name), [recording(browsing("shop.test", "orders", token=TOKEN))])


@pytest.fixture
def backup(filled, trodden, tmp_path):
    trodden("backup", tmp_path / "store.backup")
    return tmp_path / "store.backup"


@pytest.fixture
def move_home(home, tmp_path, monkeypatch):
    def move():
        new = tmp_path / "new home"
        new.mkdir()
        shutil.copy(home / "wallet.key", new)
        monkeypatch.setenv("TRODDEN_HOME", str(new))
        return new

    return move


def unordered(store):
    return {table: set(rows) for table, rows in rows_by_table(store).items()}


def test_a_backup_restores_into_the_other_database(
    either_database, backup, store, trodden, move_home, postgresql, monkeypatch
):
    assert TOKEN.encode() not in backup.read_bytes()
    move_home()
    monkeypatch.setenv("TRODDEN_DATABASE_URL", postgresql.new_database() if store.database.is_sqlite else "")
    trodden("restore", backup)
    assert unordered(open_store()) == unordered(store)
    assert len(paths(open_workspace("other"))) == 2


def test_nothing_is_overwritten_by_a_backup_or_a_restore(backup, trodden):
    assert "exists" in trodden("backup", backup, exits=2).stderr
    assert "not empty" in trodden("restore", backup, exits=1).stderr


def test_a_restore_needs_the_wallet_and_a_whole_file(backup, trodden, move_home, home):
    new, whole = move_home(), backup.read_bytes()
    (new / "wallet.key").unlink()
    open_store().open()
    assert "needs the wallet key" in trodden("restore", backup, exits=1).stderr
    shutil.copy(home / "wallet.key", new)
    for damaged in (whole[:-40], whole.replace(b"shop.test", b"shop.tost")):
        backup.write_bytes(damaged)
        assert "damaged" in trodden("restore", backup, exits=2).stderr
    backup.write_bytes(whole)
    trodden("restore", backup)
    assert len(trodden.json("routes")) == 2


def test_rotation_seals_every_value_again_and_stops_old_processes(either_database, filled, trodden, store, workspace):
    signature, before = workspace.sign(b"receipt"), rows_by_table(store)
    sealed = sum(len(before.get(table.name, ())) for table in all_tables() if "sealed" in table.c)
    assert trodden.json("rekey")["sealed_values"] == sealed
    rotated = open_workspace()
    assert rotated.public_key != workspace.public_key
    assert rotated.has_signed(b"receipt", signature)
    assert [secret.value for secret in vault.of_site(open_workspace("other"), "shop.test")] == [TOKEN]
    assert trodden.json("reindex")["sites"][0]["live_routes"] == 2
    for stale_use in (lambda: change_settings(workspace, {"auto_review": False}), lambda: vault.entries(workspace)):
        with pytest.raises(WrongWallet, match="rotated"):
            stale_use()


def test_a_rotation_that_dies_after_its_commit_is_finished_at_the_next_start(filled, store, monkeypatch):
    monkeypatch.setattr(rotation, "finish_rotation", lambda *_: None)
    rotation.rotate_key(store)
    assert len(paths(open_workspace())) == 2


def test_a_rotation_that_fails_changes_nothing(filled, trodden, store, workspace):
    with workspace.transaction() as db:
        db.run("UPDATE secret SET sealed = ?", b"damaged")
    before = unordered(store)
    assert "damaged" in trodden("rekey", exits=1).stderr
    assert unordered(store) == before
    assert len(paths(open_workspace())) == 2


def test_a_key_from_the_environment_is_rotated_without_a_file(trodden, home, monkeypatch):
    old, new = Wallet.generate().text, Wallet.generate().text
    monkeypatch.setenv("TRODDEN_WALLET_KEY", old)
    trodden("config", "set", "auto_review", "false")
    assert "TRODDEN_NEW_WALLET_KEY" in trodden("rekey", exits=2).stderr
    monkeypatch.setenv("TRODDEN_NEW_WALLET_KEY", new)
    assert new not in trodden("rekey").output
    trodden("config", exits=1)
    monkeypatch.setenv("TRODDEN_WALLET_KEY", new)
    assert trodden.json("config", "get", "auto_review") is False
    assert list(home.glob("wallet*")) == []


def test_a_killed_backup_leaves_no_file(filled, tmp_path):
    (folder := tmp_path / "backups").mkdir()
    program = "import os, trodden.cli; os.fsync = lambda _: os.kill(os.getpid(), 9); trodden.cli.main()"
    assert subprocess.run([sys.executable, "-c", program, "backup", folder / "monday"]).returncode == -9
    assert list(folder.iterdir()) == []
