"""Replacing the wallet's key, and sealing everything again under the new one."""

from collections.abc import Mapping

from msgspec import Struct
from sqlalchemy import Connection, Table, select, text, update

from trodden.model.errors import BadInput, NotFound
from trodden.store.schema import all_tables
from trodden.store.sealing import Cipher
from trodden.store.wallet import NEXT_WALLET_FILE, Wallet, WalletRow, finish_rotation
from trodden.store.workspace import FormerKeyRow, Store


class Rotation(Struct, frozen=True):
    sealed_values: int
    old_key_file: str | None
    """Backups from before need it. None where the key comes from the environment."""


def rotate_key(store: Store) -> Rotation:
    """One transaction. A process that still has the old key is refused from then on, and damages nothing."""
    if not store.exists:
        raise NotFound(f"There is no store in {store.environment.home}. Check TRODDEN_HOME.")
    environment, old = store.environment, store.wallet
    new = _new_wallet(store)
    old_key_file = None if environment.wallet_key else environment.home / f"wallet-{old.public_key[:8]}.old"
    with store.transaction() as db:
        connection = db.connection()
        if not store.database.is_sqlite:
            connection.execute(text("LOCK TABLE wallet"))  # Every writer reads it first, so this holds them all.
        if old_key_file:
            old.save(old_key_file)
            new.save(environment.home / NEXT_WALLET_FILE)
        names = _workspace_names(connection)
        ciphers = {name: (store.workspace(name).cipher, Cipher(new.derive("sealing", name))) for name in names}
        count = sum(_seal_again(connection, table, ciphers) for table in all_tables() if "sealed" in table.c)
        for name in names:
            db.merge(FormerKeyRow(workspace=name, public_key=store.workspace(name).public_key))
        connection.execute(update(WalletRow).values(public_key=new.public_key))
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


def _workspace_names(connection: Connection) -> set[str]:
    columns = [table.c.workspace for table in all_tables() if "workspace" in table.c]
    return {name for column in columns for name in connection.scalars(select(column).distinct())}


def _seal_again(connection: Connection, table: Table, ciphers: Mapping[str, tuple[Cipher, Cipher]]) -> int:
    keys = connection.execute(select(*table.primary_key)).mappings().all()
    for key in keys:
        row = connection.execute(select(table).filter_by(**key)).mappings().one()
        old, new = ciphers[row["workspace"]]
        sealed = new.encrypt(table, row, old.decrypt(table, row))
        connection.execute(update(table).filter_by(**key).values(sealed=sealed))
    return len(keys)
