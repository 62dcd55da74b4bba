"""Values as sealed bytes: encoded, compressed, and encrypted with AES-GCM for one row of one table."""

import secrets
from collections.abc import Mapping
from decimal import Decimal
from functools import cache
from typing import Any

import msgspec
import zstandard
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from trodden.model.encoding import decode_json, encode_json
from trodden.store.errors import Damaged
from trodden.store.rows import Table

_NONCE_BYTES = 12
_SHORT, _MSGPACK, _JSON = b"s", b"m", b"j"
_SHORT_BYTES = 512
"""Setting up compression takes longer than all else that is done to a secret."""
_encode_msgpack = msgspec.msgpack.Encoder(
    decimal_format=lambda number: msgspec.msgpack.Ext(1, str(number).encode())
).encode


def pack(value: object) -> bytes:
    try:
        encoded = _encode_msgpack(value)
    except OverflowError:  # A site's JSON can hold whole numbers that are too long for MessagePack.
        return _JSON + zstandard.compress(encode_json(value), level=1)
    return _SHORT + encoded if len(encoded) < _SHORT_BYTES else _MSGPACK + zstandard.compress(encoded, level=1)


def unpack(packed: bytes, kind: Any) -> Any:
    encoded = packed[1:] if packed.startswith(_SHORT) else zstandard.decompress(packed[1:])
    if packed.startswith(_JSON):
        return decode_json(encoded, kind)
    return _decoder(kind).decode(encoded)


@cache
def _decoder(kind: Any) -> msgspec.msgpack.Decoder[Any]:
    return msgspec.msgpack.Decoder(kind, ext_hook=lambda _, digits: Decimal(str(digits, "ascii")))


class Cipher:
    def __init__(self, key: bytes) -> None:
        self._aes = AESGCM(key)

    def encrypt(self, table: Table, row: Mapping[Any, Any], packed: bytes) -> bytes:
        nonce = secrets.token_bytes(_NONCE_BYTES)
        return nonce + self._aes.encrypt(nonce, packed, _address(table, row))

    def decrypt(self, table: Table, row: Mapping[Any, Any]) -> bytes:
        sealed = memoryview(row["sealed"])
        try:
            return self._aes.decrypt(sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:], _address(table, row))
        except (InvalidTag, ValueError):
            remedy = f", or `trodden forget {row['site']}` and learn it again" if row.get("site") else ""
            raise Damaged(f"A sealed value in the table '{table.name}' is damaged. Restore a backup{remedy}.") from None


def _address(table: Table, row: Mapping[Any, Any]) -> bytes:
    return msgspec.json.encode([table.name, *map(row.__getitem__, sorted(table.key))])
