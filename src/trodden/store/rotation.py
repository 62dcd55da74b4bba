"""Replacing the wallet's key, and sealing everything again under the new one."""

from collections.abc import Mapping

from msgspec import Struct

from trodden.model.errors import BadInput, NotFound
from trodden.store.rows import Table
from trodden.store.schema import all_tables, plain
from trodden.store.sealing import Cipher
from trodden.store.sql import Connection
from trodden.store.wallet import NEXT_WALLET_FILE, WALLET, Wallet, finish_rotation
from trodden.store.workspace import FORMER_KEYS, Store


class Rotation(Struct, frozen=True):
    sealed_values: int
    old_key_file: str | None
    """Backups from before need it. None where the key comes from the environment."""


def rotate_key(store: Store) -> Rotation:
    """Seal everything again under a new key, in one transaction. A process with the old key is then refused."""
    if not store.exists:
        raise NotFound(f"There is no store in {store.environment.home}. Check TRODDEN_HOME.")
    environment, old = store.environment, store.wallet
    new = _new_wallet(store)
    old_key_file = None if environment.wallet_key else environment.home / f"wallet-{old.public_key[:8]}.old"
    with store.transaction() as db:
        if not store.database.is_sqlite:
            db.run("LOCK TABLE wallet")  # Every writer reads it first, so this holds them all.
        if old_key_file:
            old.save(old_key_file)
            new.save(environment.home / NEXT_WALLET_FILE)
        names = _workspace_names(db)
        ciphers = {name: (store.workspace(name).cipher, Cipher(new.derive("sealing", name))) for name in names}
        count = sum(_seal_again(db, plain(table), ciphers) for table in all_tables() if "sealed" in table.c)
        for name in names:
            db.put(FORMER_KEYS, {"workspace": name, "public_key": store.workspace(name).public_key})
        db.update(WALLET, {"public_key": new.public_key})
    if old_key_file:
        finish_rotation(environment, new.public_key)
    return Rotation(count, str(old_key_file) if old_key_file else None)


def _new_wallet(store: Store) -> Wallet:
    given = store.environment.new_wallet_key
    if not given and store.environment.wallet_key:
        raise BadInput("Set TRODDEN_NEW_WALLET_KEY to the new key, as `openssl rand -base64 32` prints one.")
    new = Wallet.parse(given, "TRODDEN_NEW_WALLET_KEY") if given else Wallet.generate()
    if new == store.wallet:
        raise BadInput("TRODDEN_NEW_WALLET_KEY is the key that is in use. Give a new one.")
    return new


def _workspace_names(db: Connection) -> set[str]:
    tables = (table.name for table in all_tables() if "workspace" in table.c)
    return {name for table in tables for name in db.values(f"SELECT DISTINCT workspace FROM {table}")}


def _seal_again(db: Connection, table: Table, ciphers: Mapping[str, tuple[Cipher, Cipher]]) -> int:
    keys = db.select(table, ", ".join(table.key))
    for key in keys:
        [row] = db.select(table, **key)
        old, new = ciphers[row["workspace"]]
        db.update(table, {"sealed": new.encrypt(table, row, old.decrypt(table, row))}, **key)
    return len(keys)
