"""The two handles that functions take: the store, and one workspace in it."""

import hmac
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from functools import cached_property
from typing import Any, overload

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from trodden.config.settings import Environment
from trodden.store.database import Database
from trodden.store.errors import Damaged, StoreUnavailable, WrongWallet
from trodden.store.revisions import create_sqlite_tables, revisions, stored_revision
from trodden.store.rows import Columns, Row, Table
from trodden.store.sealing import Cipher, pack, unpack
from trodden.store.sql import Connection
from trodden.store.wallet import Wallet, adopt_wallet, checked_wallet, sealing_public_key

FORMER_KEYS = Table("former_key", ("workspace", "public_key"))

DEFAULT_WORKSPACE = "default"


class Store:
    """The database and its wallet, shared by a process's threads. Nothing is opened or created until it is used."""

    def __init__(self, environment: Environment) -> None:
        self.environment = environment
        self.database = Database(environment)
        self._wallet: Wallet | None = None
        self._opening = threading.Lock()
        self._workspaces: dict[str, Workspace] = {}

    @property
    def exists(self) -> bool:
        return self._wallet is not None or self.database.file is None or self.database.file.exists()

    @property
    def wallet(self) -> Wallet:
        return self.open()

    def workspace(self, name: str = DEFAULT_WORKSPACE) -> "Workspace":
        return self._workspaces.get(name) or self._workspaces.setdefault(name, Workspace(self, name))

    def open(self) -> Wallet:
        """Create or migrate the store, if need be, and check that the wallet is its own."""
        if self._wallet:
            return self._wallet
        with self._opening:
            try:
                self._wallet = self._wallet or self._prepare()
            except OSError as error:
                raise StoreUnavailable(
                    f"{error.filename or self.environment.home} cannot be used: {error.strerror}. "
                    "Mend that, or set TRODDEN_HOME to another folder."
                ) from None
            return self._wallet

    def close(self) -> None:
        self.database.close()

    def reading(self) -> AbstractContextManager[Connection]:
        self.open()
        return self.database.reading()

    @contextmanager
    def transaction(self, lock: str = "", *, durable: bool = True) -> Iterator[Connection]:
        """Begin a transaction under that lock. Keep it short: compute before it, and never wait for the network."""
        self.open()
        is_new = not self.database.in_transaction
        with self.database.transaction(lock, durable=durable) as db:
            if is_new:
                self.check_wallet(db)
            yield db

    def check_wallet(self, db: Connection) -> None:
        """Refuse to go on with a key that was rotated away."""
        if sealing_public_key(db) != self.wallet.public_key:
            raise WrongWallet("The wallet key was rotated while this process ran. Start it again with the new key.")

    def make_room(self) -> None:
        """Create the SQLite file and its folder, for their owner alone."""
        if (file := self.database.file) and not file.exists():
            file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            file.touch(mode=0o600)

    def _prepare(self) -> Wallet:
        self.make_room()
        with self.database.reading() as db:
            revision = stored_revision(db)
            # The wallet is checked first, so that a store which cannot be opened is not migrated.
            wallet = checked_wallet(db, self.environment) if revision and sealing_public_key(db) else None
        if wallet and revision == revisions()[-1]:
            return wallet
        if revision is None and self.database.is_sqlite:
            with self.database.transaction(lock="") as db:
                create_sqlite_tables(db)
                revision = stored_revision(db)
        if revision != revisions()[-1]:
            from trodden.store import schema  # Here, because it is slow to import.

            schema.bring_up_to_date(self.database)
        with self.database.transaction(lock="") as db:
            if sealing_public_key(db) is None:
                adopt_wallet(db, self.environment)
            return checked_wallet(db, self.environment)


class Workspace:
    """Owns sites, captures, secrets, caches and jobs, and has the keys that seal and sign them."""

    def __init__(self, store: Store, name: str) -> None:
        self.store = store
        self.name = name
        self.environment = store.environment

    def reading(self) -> AbstractContextManager[Connection]:
        return self.store.reading()

    def transaction(self, *, durable: bool = True) -> AbstractContextManager[Connection]:
        """Commit all that is done inside it, or nothing. A workspace has one writer at a time.

        One that is not `durable` does not wait for the disk, so a power cut may undo it. The outermost decides.
        """
        lock = f"workspace {self.name}"
        db = self.store.database.holding(lock)
        return nullcontext(db) if db else self.store.transaction(lock, durable=durable)

    def select(self, table: Table, columns: str = "*", /, **equal: Any) -> list[Columns]:
        """The workspace's rows in which those columns have those values."""
        with self.reading() as db:
            return db.select(table, columns, workspace=self.name, **equal)

    def put(self, *rows: Row) -> None:
        with self.transaction() as db:
            for row in rows:
                db.put(*row)

    def delete(self, table: Table, /, **equal: Any) -> int:
        with self.transaction() as db:
            return db.delete(table, workspace=self.name, **equal)

    def seal(self, table: Table, value: object, /, **columns: Any) -> Row:
        columns = {"workspace": self.name, **columns}
        return Row(table, columns | {"sealed": self.cipher.encrypt(table, columns, pack(value))})

    @overload
    def unseal[Value](self, table: Table, row: Columns, kind: type[Value]) -> Value: ...
    @overload
    def unseal(self, table: Table, row: Columns, kind: Any) -> Any: ...
    def unseal(self, table: Table, row: Columns, kind: Any) -> Any:
        try:
            return unpack(self.cipher.decrypt(table, row), kind)
        except Damaged:
            with self.reading() as db:
                self.store.check_wallet(db)
            raise

    def load_all[Value](self, table: Table, kind: type[Value], /, **equal: Any) -> list[Value]:
        """The sealed values of the rows that `select` gives."""
        return [self.unseal(table, row, kind) for row in self.select(table, **equal)]

    def load[Value](self, table: Table, kind: type[Value], /, **key: Any) -> Value | None:
        return next(iter(self.load_all(table, kind, **key)), None)

    def save(self, table: Table, value: object, /, **columns: Any) -> None:
        self.put(self.seal(table, value, **columns))

    def digest(self, text: str) -> str:
        """A keyed hash, to stand for private text in a column that is not sealed. Rotating the key changes it."""
        return hmac.digest(self._digest_key, text.encode(errors="replace"), "sha256").hex()

    def sign(self, message: bytes) -> bytes:
        return self._signing_key.sign(message)

    def has_signed(self, message: bytes, signature: bytes) -> bool:
        """Whether the signature is by today's key, or by one from before a rotation."""
        for public_key in (self.public_key, *self._former_keys):
            with suppress(InvalidSignature):
                Ed25519PublicKey.from_public_bytes(bytes.fromhex(public_key)).verify(signature, message)
                return True
        return False

    @property
    def public_key(self) -> str:
        """The signing key's public half, in hex."""
        return self._signing_key.public_key().public_bytes_raw().hex()

    @cached_property
    def cipher(self) -> Cipher:
        return Cipher(self.store.wallet.derive("sealing", self.name))

    @cached_property
    def _signing_key(self) -> Ed25519PrivateKey:
        return Ed25519PrivateKey.from_private_bytes(self.store.wallet.derive("signing", self.name))

    @cached_property
    def _digest_key(self) -> bytes:
        return self.store.wallet.derive("digest", self.name)

    @cached_property
    def _former_keys(self) -> list[str]:
        return [row["public_key"] for row in self.select(FORMER_KEYS)]


def open_store() -> Store:
    return Store(Environment.read())


def open_workspace(name: str = DEFAULT_WORKSPACE) -> Workspace:
    return open_store().workspace(name)
