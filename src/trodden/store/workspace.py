"""The two handles that functions take: the store, and one workspace in it."""

import hmac
import threading
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any, overload

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from sqlmodel import Field, Session, select

from trodden.config.settings import Environment
from trodden.store import direct, schema
from trodden.store.database import Database, database_url
from trodden.store.direct import table_of
from trodden.store.errors import Damaged, StoreUnavailable, WrongWallet
from trodden.store.rows import Columns, SealedRow, WorkspaceRow
from trodden.store.sealing import Cipher, pack, unpack
from trodden.store.wallet import Wallet, adopt_wallet, checked_wallet, sealing_public_key

DEFAULT_WORKSPACE = "default"


class FormerKeyRow(WorkspaceRow, table=True):
    """A workspace's public key from before a key rotation, by which its old signatures still verify."""

    __tablename__ = "former_key"

    public_key: str = Field(primary_key=True)


class Store:
    """One per process, shared by its threads. Nothing is opened or created until it is first read or written."""

    def __init__(self, environment: Environment) -> None:
        self.environment = environment
        self.database = Database(database_url(environment))
        self._wallet: Wallet | None = None
        self._opening = threading.Lock()
        self._workspaces: dict[str, Workspace] = {}

    @property
    def exists(self) -> bool:
        return not self.database.is_sqlite or self._sqlite_file.exists()

    @property
    def wallet(self) -> Wallet:
        return self.open()

    def workspace(self, name: str = DEFAULT_WORKSPACE) -> "Workspace":
        return self._workspaces.setdefault(name, Workspace(self, name))

    def open(self) -> Wallet:
        """Create or migrate the store, if need be, and check that the wallet is its own."""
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
        self.database.engine.dispose()

    def reading(self) -> AbstractContextManager[Session]:
        self.open()
        return self.database.reading()

    @contextmanager
    def transaction(self, lock: str = "") -> Iterator[Session]:
        """Keep it short: compute before it, and never wait for the network in it."""
        self.open()
        with self.database.transaction(lock) as db:
            self.check_wallet(db)
            yield db

    def check_wallet(self, db: Session) -> None:
        """Once for each session, so that nothing is sealed with a key that was rotated away."""
        if "wallet" not in db.info and sealing_public_key(db) != self.wallet.public_key:
            raise WrongWallet("The wallet key was rotated while this process ran. Start it again with the new key.")
        db.info["wallet"] = True

    def make_room(self) -> None:
        """Create the SQLite file and its folder, for their owner alone."""
        if not self.exists:
            self._sqlite_file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._sqlite_file.touch(mode=0o600)

    @property
    def _sqlite_file(self) -> Path:
        return Path(self.database.engine.url.database or "")

    def _prepare(self) -> Wallet:
        self.make_room()
        with self.database.reading() as db:
            if schema.stored_revision(db.connection()) == schema.revisions()[-1] and sealing_public_key(db):
                return checked_wallet(db, self.environment)
        with self.database.transaction(lock="") as db:
            schema.bring_up_to_date(db.connection())
            if sealing_public_key(db) is None:
                adopt_wallet(db, self.environment)
            return checked_wallet(db, self.environment)


class Workspace:
    """Owns sites, captures, secrets, caches and jobs, and has the keys that seal and sign them."""

    def __init__(self, store: Store, name: str) -> None:
        self.store = store
        self.name = name
        self.environment = store.environment

    def reading(self) -> AbstractContextManager[Session]:
        return self.store.reading()

    def transaction(self) -> AbstractContextManager[Session]:
        """A workspace has one writer at a time, so `db.merge` and reading before writing are safe."""
        return self.store.transaction(lock=f"workspace {self.name}")

    def seal[Row: SealedRow](self, row: Row, value: object) -> Row:
        row.sealed = self.cipher.encrypt(table_of(type(row)), vars(row), pack(value))
        return row

    def seal_columns(self, table: type[SealedRow], columns: Columns, value: object) -> Columns:
        return columns | {"sealed": self.cipher.encrypt(table_of(table), columns, pack(value))}

    @overload
    def unseal[Value](self, row: SealedRow, kind: type[Value]) -> Value: ...
    @overload
    def unseal(self, row: SealedRow, kind: Any) -> Any: ...
    def unseal(self, row: SealedRow, kind: Any) -> Any:
        return self._unseal(type(row), vars(row), kind)

    def unseal_all[Value](self, table: type[SealedRow], kind: type[Value], **equal: str) -> list[Value]:
        """The values of the workspace's rows that have those columns."""
        with self.reading() as db:
            found = direct.rows(db, table, workspace=self.name, **equal)
        return [self._unseal(table, row, kind) for row in found]

    def _unseal(self, table: type[SealedRow], row: Mapping[Any, Any], kind: Any) -> Any:
        try:
            return unpack(self.cipher.decrypt(table_of(table), row), kind)
        except Damaged:
            with self.reading() as db:
                self.store.check_wallet(db)
            raise

    def digest(self, text: str) -> str:
        """Stands for private text in a column that is not sealed. It changes when the key is rotated."""
        return hmac.new(self._digest_key, text.encode(errors="replace"), "sha256").hexdigest()

    def sign(self, message: bytes) -> bytes:
        return self._signing_key.sign(message)

    def has_signed(self, message: bytes, signature: bytes) -> bool:
        """With today's key, or with one from before a rotation."""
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
        with self.reading() as db:
            return list(db.exec(select(FormerKeyRow.public_key).where(FormerKeyRow.workspace == self.name)))


def open_store() -> Store:
    return Store(Environment.read())


def open_workspace(name: str = DEFAULT_WORKSPACE) -> Workspace:
    return open_store().workspace(name)
