"""A store that cannot be trusted is refused with its cause, and is left as it is."""

import shutil

import pytest

from testbed.stores import rows_by_table
from testbed.visits import browsing, entry, har_file
from trodden.store.schema import all_tables
from trodden.store.wallet import Wallet
from trodden.store.workspace import open_store
from trodden.workers.maintenance import sweep

SCRIPT = entry("https://shop.test/app.js", "fetch('/api/orders')", media_type="text/javascript")


@pytest.fixture
def visit(trodden, tmp_path):
    """A HAR file that has been learned."""
    file = har_file(tmp_path / "visit.har", [SCRIPT, *browsing("shop.test", "orders", token="t0k3n-4f9a8b7c6d5e")])
    trodden("learn", file)
    return file


def run_sql(*statement):
    store = open_store()
    with store.transaction() as db:
        db.run(*statement)
    store.close()


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda home: (home / "wallet.key").unlink(), "is missing"),
        (lambda home: Wallet.generate().save(home / "wallet.key"), "is not the key that sealed this store"),
        (lambda home: (home / "wallet.key").write_text(""), "is not a wallet key"),
        (lambda _: run_sql("UPDATE alembic_version SET version_num = '9999'"), "newer trodden"),
    ],
    ids=["no key", "another key", "an empty key", "a newer version"],
)
def test_every_command_refuses_and_nothing_is_overwritten(visit, trodden, store, home, tmp_path, spoil, cause):
    def contents():
        return rows_by_table(store), {file.name: file.read_bytes() for file in home.glob("wallet*")}

    spoil(home)
    before = contents()
    commands = ["routes", "reindex", "jobs", "vault", "rekey", "health", "forget shop.test", "keys create"]
    commands += ["config set auto_review false", "serve --port 0", "proxy shop.test --port 0"]
    for command in [*map(str.split, commands), ["learn", visit], ["backup", tmp_path / "backup"]]:
        assert cause in trodden(*command, exits=1).output, command
    assert contents() == before
    assert not (tmp_path / "backup").exists()


def test_damage_to_any_table_is_named_and_can_be_got_rid_of(visit, trodden, store, home, tmp_path, monkeypatch):
    trodden("edit", "list_orders", "--name", "list_purchases")
    trodden("config", "set", "auto_review", "false")
    filled = rows_by_table(store)
    store.close()
    noticed = set()
    for table in (table for table in all_tables() if "sealed" in table.c and table.name in filled):
        monkeypatch.setenv("TRODDEN_HOME", str(shutil.copytree(home, tmp_path / table.name)))
        run_sql(f"UPDATE {table.name} SET sealed = ?", b"damaged" * 9)
        sweep(open_store())
        for command in (["routes"], ["vault"], ["config"], ["reindex"], ["learn", visit]):
            if (result := trodden(*command, exits=None)).exit_code:
                assert f"'{table.name}' is damaged" in result.stderr
                noticed.add(table.name)
        if table.name == "settings":
            trodden("config", "set", "auto_review", "false", exits=1)  # Defaults would open gates that were closed.
            continue
        trodden("forget", "shop.test")
        assert trodden.json("learn", visit)["sites"][0]["routes"] == 2
        trodden("reindex")
    assert noticed >= {"site", "secret", "edits", "capture_part", "script", "settings"}
    assert noticed.isdisjoint({"script_findings", "site_evidence"})  # They are made again.
