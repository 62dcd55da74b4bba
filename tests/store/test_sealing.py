import pytest

from trodden.model.secrets import Secret
from trodden.store import vault
from trodden.store.cache import Cache, drop_site
from trodden.store.errors import Damaged, WrongWallet
from trodden.store.wallet import Wallet
from trodden.store.workspace import open_workspace


def token(value, seen_at=1.0, name="authorization"):
    about = {"site": "shop.test", "origin": "https://shop.test", "account": "a1"}
    return Secret(**about, kind="token", name=name, value=value, seen_at=seen_at)


def test_the_vault_keeps_the_later_secret_and_audits_it(either_database, workspace):
    assert vault.keep(workspace, [token("second", 2), token("first", 1)], "learn") == [token("second", 2)]
    assert vault.keep(workspace, [token("first", 1)], "learn") == []
    vault.keep(workspace, [token("third", 3)], "sign in")
    vault.note_use(workspace, [token("third")], "r_1")
    assert vault.find(workspace, token("").pointer).value == "third"
    vault.remove(workspace, [token("third")], "vault")
    assert vault.of_site(workspace, "shop.test") == []
    assert [entry.action for entry in vault.audit(workspace)] == ["removed", "used", "replaced", "kept"]


def test_another_workspace_sees_nothing_and_has_other_keys(store, workspace):
    vault.keep(workspace, [token("canary")], "learn")
    other = store.workspace("other")
    assert vault.find(other, token("").pointer) is None
    assert workspace.has_signed(b"receipt", workspace.sign(b"receipt"))
    assert not other.has_signed(b"receipt", workspace.sign(b"receipt"))


def test_the_home_is_its_owners_alone_and_holds_no_secret_in_clear(workspace, home):
    vault.keep(workspace, [token("canary-7f3a")], "learn")
    assert {file.stat().st_mode & 0o077 for file in (home, *home.iterdir())} == {0}
    assert b"canary-7f3a" not in b"".join(file.read_bytes() for file in home.iterdir())


@pytest.mark.parametrize("damage", ["flipped", "emptied", "moved"])
def test_a_damaged_value_is_named(workspace, damage):
    vault.keep(workspace, [token("one", name="a"), token("two", name="b")], "learn")
    with workspace.transaction() as db:
        first, second = db.select(vault.SECRETS)
        flipped = first["sealed"][:-1] + bytes([first["sealed"][-1] ^ 1])
        sealed = {"flipped": flipped, "emptied": b"", "moved": second["sealed"]}[damage]
        db.update(vault.SECRETS, {"sealed": sealed}, pointer=first["pointer"])
    with pytest.raises(Damaged, match=r"forget shop\.test"):
        vault.find(workspace, first["pointer"])


@pytest.mark.parametrize(
    ("key", "cause"), [(None, "is missing"), (Wallet(b"x" * 32).text, "not the key"), ("short", "not a wallet key")]
)
def test_a_wrong_or_missing_wallet_is_refused_and_nothing_is_overwritten(workspace, home, key, cause):
    vault.keep(workspace, [token("kept")], "learn")
    file = home / "wallet.key"
    right = file.read_text()
    file.write_text(key) if key else file.unlink()
    with pytest.raises(WrongWallet, match=cause):
        vault.keep(open_workspace(), [token("later", 2)], "learn")
    assert (file.read_text() if file.exists() else None) == key
    file.write_text(right)
    assert vault.of_site(open_workspace(), "shop.test") == [token("kept")]


def test_a_wallet_from_the_environment_is_never_written(monkeypatch, home):
    monkeypatch.setenv("TRODDEN_WALLET_KEY", Wallet.generate().text)
    vault.keep(open_workspace(), [token("kept")], "learn")
    assert not (home / "wallet.key").exists()


def test_cached_values_expire_and_are_dropped_by_site(either_database, workspace):
    results, stale = Cache("result", dict, 60), Cache("stale", dict, -1)
    for cache, site in ((results, "a.test"), (results, "b.test"), (stale, "b.test")):
        cache.put(workspace, site, "open orders", {"total": 10**30})
    drop_site(workspace, "a.test")
    assert results.get(workspace, "a.test", "open orders") is None
    assert stale.get(workspace, "b.test", "open orders") is None
    assert results.get(workspace, "b.test", "open orders").value == {"total": 10**30}
    results.drop(workspace, "b.test")
    assert results.get(workspace, "b.test", "open orders") is None
