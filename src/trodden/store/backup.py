"""Backups: a zip of every table's rows, as of one moment. Sealed values stay sealed, and the wallet is not in it.

The format is the same for SQLite and PostgreSQL, so a store can also be moved from one to the other.
"""

import os
import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

import msgspec
from sqlalchemy import Connection, MetaData, Table, select

from trodden.model.errors import BadInput, Conflict, NotFound
from trodden.store import schema
from trodden.store.errors import WrongWallet
from trodden.store.revisions import revisions
from trodden.store.wallet import WALLET, WALLET_FILE, configured_wallet
from trodden.store.workspace import Store

_ABOUT = "trodden-backup.json"
_ROWS_AT_ONCE = 32

type Rows = list[dict[str, Any]]


class About(msgspec.Struct, frozen=True):
    revision: str
    wallet: str
    """The public key of the wallet that sealed it."""
    rows: int


def back_up(store: Store, file: Path) -> About:
    """Write the whole store to a new file, which appears only when it is whole. Writers need not stop."""
    if not store.exists:
        raise NotFound(f"There is no store in {store.environment.home} to back up. Check TRODDEN_HOME.")
    if file.exists():
        raise BadInput(f"{file} exists. Give a new name, or remove it first.")
    try:
        with _appearing_whole(file) as stream, zipfile.ZipFile(stream, "w") as archive:
            about = _write(store, archive)
    except OSError as error:
        raise BadInput(f"{file} cannot be written: {error.strerror}. Choose another place.") from None
    return about


def restore(store: Store, file: Path) -> About:
    """Fill an empty store from a backup, all or nothing. One from an older version is migrated."""
    try:
        with zipfile.ZipFile(file) as archive:
            about = msgspec.json.decode(archive.read(_ABOUT), type=About)
            _check_restorable(store, about)
            store.make_room()
            with schema.transaction(store.database) as connection:
                _load(connection, archive, about)
    except OSError as error:
        raise BadInput(f"{file} cannot be restored: {error.strerror}.") from None
    except (zipfile.BadZipFile, KeyError, msgspec.DecodeError):
        raise BadInput(f"{file} is damaged, or was not made by `trodden backup`. Nothing was changed.") from None
    return about


@contextmanager
def _appearing_whole(file: Path) -> Iterator[IO[bytes]]:
    """A file that has no name until it is whole, so that a process which is killed leaves nothing behind."""
    with _nameless_file(file.parent) as stream:
        yield stream
        stream.flush()
        os.fsync(stream.fileno())
        with suppress(OSError):  # With a descriptor Python calls linkat, which alone follows the link.
            os.link(f"/proc/self/fd/{stream.fileno()}", file, src_dir_fd=stream.fileno(), follow_symlinks=True)
            return
        # Only Linux can give such a file a name. Elsewhere it is copied, and a kill during that leaves the copy.
        stream.seek(0)
        with tempfile.TemporaryDirectory(dir=file.parent, prefix=".backup-") as folder:
            draft = Path(folder, "draft")
            draft.touch(mode=0o600)
            with draft.open("wb") as copy:
                shutil.copyfileobj(stream, copy)
                copy.flush()
                os.fsync(copy.fileno())
            draft.replace(file)


def _nameless_file(folder: Path) -> IO[bytes]:
    try:
        return os.fdopen(os.open(folder, os.O_TMPFILE | os.O_RDWR, 0o600), "w+b")
    except (AttributeError, OSError):
        return tempfile.TemporaryFile(dir=folder)


def _write(store: Store, archive: zipfile.ZipFile) -> About:
    wallet, count = store.wallet, 0
    with schema.transaction(store.database, writes=False) as connection:
        for table in _tables(connection):
            for rows in _batches(connection, table):
                archive.writestr(f"{table.name}/{count}", msgspec.msgpack.encode(rows))
                count += len(rows)
    about = About(revisions()[-1], wallet.public_key, count)
    archive.writestr(_ABOUT, msgspec.json.encode(about))
    return about


def _batches(connection: Connection, table: Table) -> Iterator[Rows]:
    for batch in connection.execute(select(table).execution_options(yield_per=_ROWS_AT_ONCE)).mappings().partitions():
        yield [{str(name): value for name, value in row.items()} for row in batch]


def _check_restorable(store: Store, about: About) -> None:
    if about.revision not in revisions():
        raise BadInput("This backup was made by a newer trodden. Upgrade trodden, and try again.")
    wallet = configured_wallet(store.environment)
    if wallet is None or wallet.public_key != about.wallet:
        raise WrongWallet(
            f"This backup needs the wallet key that sealed it. Copy that to {store.environment.home / WALLET_FILE}, "
            "or set TRODDEN_WALLET_KEY to it. Nothing was changed."
        )


def _load(connection: Connection, archive: zipfile.ZipFile, about: About) -> None:
    present = _tables(connection)
    if any(connection.execute(select(t).limit(1)).first() for t in present if t.name != WALLET.name):
        raise Conflict("This store is not empty. Restore into a new TRODDEN_HOME, or a new database.")
    for table in reversed(present):
        table.drop(connection)
    schema.VERSION_TABLE.drop(connection, checkfirst=True)
    schema.migrate(connection, about.revision)
    for table in _tables(connection):
        for name in archive.namelist():
            if name.startswith(f"{table.name}/"):
                connection.execute(table.insert(), msgspec.msgpack.decode(archive.read(name), type=Rows))
    schema.migrate(connection)


def _tables(connection: Connection) -> list[Table]:
    """Our tables as the database has them, which may be as an older version made them."""
    ours, found = {table.name for table in schema.all_tables()}, MetaData()
    found.reflect(connection, only=lambda name, _: name in ours)
    return found.sorted_tables
