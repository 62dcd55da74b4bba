"""The one Ed25519 key from which every workspace's signing and sealing keys derive."""

import base64
import os
import secrets
import tempfile
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Self

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from trodden.config.settings import Environment
from trodden.store.errors import WrongWallet
from trodden.store.rows import Table
from trodden.store.sql import Connection

WALLET = Table("wallet", ("public_key",))
WALLET_FILE = "wallet.key"
NEXT_WALLET_FILE = "wallet.next"
_KEY_BYTES = 32


@dataclass(frozen=True)
class Wallet:
    seed: bytes = field(repr=False)

    @classmethod
    def generate(cls) -> Self:
        return cls(secrets.token_bytes(_KEY_BYTES))

    @classmethod
    def parse(cls, text: str, source: str) -> Self:
        try:
            seed = base64.b64decode(text.strip(), altchars="-_", validate=True)
        except ValueError:
            seed = b""
        if len(seed) != _KEY_BYTES:
            raise WrongWallet(f"{source} is not a wallet key: 32 bytes in base64, as `openssl rand -base64 32` prints.")
        return cls(seed)

    @property
    def text(self) -> str:
        return base64.b64encode(self.seed).decode()

    @cached_property
    def public_key(self) -> str:
        return Ed25519PrivateKey.from_private_bytes(self.seed).public_key().public_bytes_raw().hex()

    def derive(self, purpose: str, workspace: str) -> bytes:
        return HKDF(SHA256(), _KEY_BYTES, salt=None, info=f"trodden {purpose} {workspace}".encode()).derive(self.seed)

    def save(self, file: Path) -> None:
        """Write the key to a file that is its owner's alone, and is either whole or absent."""
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile("w", dir=file.parent, delete=False) as draft:
            draft.write(f"{self.text}\n")
            draft.flush()
            os.fsync(draft.fileno())
        Path(draft.name).replace(file)


def configured_wallet(environment: Environment) -> Wallet | None:
    if environment.wallet_key:
        return Wallet.parse(environment.wallet_key, key_source(environment))
    return _read(environment.home / WALLET_FILE)


def key_source(environment: Environment) -> str:
    return "TRODDEN_WALLET_KEY" if environment.wallet_key else str(environment.home / WALLET_FILE)


def sealing_public_key(db: Connection) -> str | None:
    return next(iter(db.values("SELECT public_key FROM wallet")), None)


def adopt_wallet(db: Connection, environment: Environment) -> None:
    """Give a new store the configured wallet, which is made if there is none."""
    wallet = configured_wallet(environment)
    if wallet is None:
        wallet = Wallet.generate()
        wallet.save(environment.home / WALLET_FILE)
    db.insert(WALLET, {"public_key": wallet.public_key})


def checked_wallet(db: Connection, environment: Environment) -> Wallet:
    public_key = sealing_public_key(db)
    finish_rotation(environment, public_key)
    wallet = configured_wallet(environment)
    if wallet and wallet.public_key == public_key:
        return wallet
    fault = "is not the key that sealed this store" if wallet else "is missing, and this store is sealed with it"
    raise WrongWallet(
        f"The wallet key {key_source(environment)} {fault}. Put the right key there or in TRODDEN_WALLET_KEY, "
        "or start afresh in another TRODDEN_HOME. Nothing was changed."
    )


def finish_rotation(environment: Environment, public_key: str | None) -> None:
    """Move a rotation's new key into place. It was saved before the commit, so a crash between loses nothing."""
    file = environment.home / NEXT_WALLET_FILE
    with suppress(FileNotFoundError):  # Another process has just done it.
        if (wallet := _read(file)) and wallet.public_key == public_key:
            file.replace(environment.home / WALLET_FILE)


def _read(file: Path) -> Wallet | None:
    return Wallet.parse(file.read_text(encoding="utf-8-sig", errors="replace"), str(file)) if file.exists() else None
