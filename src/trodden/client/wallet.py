"""Signing requests, in place of showing a key."""

import hashlib
import secrets
import time
from collections.abc import Generator

import httpx2
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey


class Wallet(httpx2.Auth):
    """Enrol its `public_key` with `trodden keys enrol`. Each signature works once."""

    requires_request_body = True

    def __init__(self, private_key: Ed25519PrivateKey) -> None:
        self._private_key = private_key
        self.public_key = private_key.public_key().public_bytes_raw().hex()

    def auth_flow(self, request: httpx2.Request) -> Generator[httpx2.Request, httpx2.Response]:
        headers = request.headers
        about = (request.method, headers["host"], request.url.raw_path.decode(), headers.get("idempotency-key", ""))
        proof = (str(int(time.time())), secrets.token_urlsafe(16), hashlib.sha256(request.content).hexdigest())
        signature = self._private_key.sign("\n".join(("trodden request", *about, *proof)).encode())
        headers["authorization"] = f"Wallet {'.'.join((self.public_key, *proof, signature.hex()))}"
        yield request
