"""Who sent a request: the holder of a bearer key or an OAuth token, or a wallet that signed it."""

import hashlib
import re
import time
from typing import Annotated

from anyio import to_thread
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from fastapi import Depends, Request
from starlette.types import Message, Receive

from trodden.model.errors import TooLarge
from trodden.server.api.errors import InvalidToken, Unauthorized
from trodden.service.principals import Principal
from trodden.store.cache import Cache
from trodden.store.keys import Key, find_key, find_wallet
from trodden.store.tokens import find_grant
from trodden.store.workspace import Store, Workspace

NO_KEY = "Send a key as `Authorization: Bearer KEY`. `trodden keys create` makes one."
PROOF_SECONDS = 300
"""How far a signature's time may be from the daemon's."""
PROOF_FORMAT = "Authorization: Wallet PUBLIC_KEY.TIME.NONCE.BODY_SHA256.SIGNATURE"
SIGNED_LINES = ("trodden request", "METHOD", "HOST", "PATH?QUERY", "IDEMPOTENCY_KEY", "TIME", "NONCE", "BODY_SHA256")

_PROOF = re.compile(r"([0-9a-f]{64})\.([0-9]{1,12})\.([\w-]{16,64})\.([0-9a-f]{64})\.([0-9a-f]{128})", re.ASCII)
_MAX_SIGNED_MEGABYTES = 64
_NONCES = Cache[bool]("nonce", bool, 2 * PROOF_SECONDS + 1)


async def authenticate(store: Store, request: Request) -> tuple[Key | None, Receive]:
    """Find the caller, or None where the request has no credentials. Read the body from the `receive` returned."""
    scheme, _, shown = request.headers.get("authorization", "").partition(" ")
    match scheme.lower():
        case "":
            return None, request.receive
        case "bearer" if key := await _bearer(store, shown.strip()):
            return key, request.receive
        case "wallet" if proof := _PROOF.fullmatch(shown.strip()):
            return await to_thread.run_sync(_signer, store, request, proof), await _signed_body(request, proof[4])
    raise InvalidToken(f"That is no key of this daemon's, or it was revoked or has expired. {NO_KEY}")


async def _principal(request: Request) -> Principal:
    principal: Principal | None = request.state.principal
    if principal is None:
        raise Unauthorized(NO_KEY)
    return principal


async def callers_workspace(request: Request) -> Workspace:
    return (await _principal(request)).workspace


async def _viewer(request: Request) -> str | None:
    return request.state.principal.workspace.name if request.state.principal else None


Caller = Annotated[Principal, Depends(_principal)]
Viewer = Annotated[str | None, Depends(_viewer)]
"""On a path that is open to all: the caller's workspace, if they showed a key."""


async def _bearer(store: Store, secret: str) -> Key | None:
    def find() -> Key | None:
        return find_key(store, secret) or find_grant(store, secret)

    # SQLite's readers wait for no writer, and the look-up is quicker than the way to a thread and back.
    return find() if store.database.is_sqlite else await to_thread.run_sync(find)


def _signer(store: Store, request: Request, proof: re.Match[str]) -> Key:
    public_key, moment, nonce, body_hash, signature = proof.groups()
    target = b"?".join(filter(None, (request.scope["raw_path"], request.scope["query_string"]))).decode("latin-1")
    about = (request.method, request.headers["host"], target, request.headers.get("idempotency-key", ""))
    message = "\n".join((SIGNED_LINES[0], *about, moment, nonce, body_hash)).encode("latin-1")
    try:
        Ed25519PublicKey.from_public_bytes(bytes.fromhex(public_key)).verify(bytes.fromhex(signature), message)
    except InvalidSignature:
        raise InvalidToken("The signature does not fit the request. /v1/contract/surface says what to sign.") from None
    if (key := find_wallet(store, public_key)) is None:
        raise InvalidToken("That wallet is not enrolled. `trodden keys enrol` does that.")
    if abs(time.time() - int(moment)) > PROOF_SECONDS:
        raise InvalidToken(f"The signature's time is more than {PROOF_SECONDS} s off. Check the clock, and sign again.")
    _spend(store.workspace(key.workspace), f"{public_key} {nonce}")
    return key


def _spend(workspace: Workspace, nonce: str) -> None:
    with workspace.transaction():
        if _NONCES.get(workspace, "", nonce):
            raise InvalidToken("That signature has been used. Sign each request with a new nonce.")
        _NONCES.put(workspace, "", nonce, True)


async def _signed_body(request: Request, body_hash: str) -> Receive:
    """Read a signed request's whole body, so that nothing acts on a part before the signature is checked."""
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > _MAX_SIGNED_MEGABYTES * 2**20:
            raise TooLarge(f"A signed body may have {_MAX_SIGNED_MEGABYTES} MB. Send a larger one with a bearer key.")
    if hashlib.sha256(body).hexdigest() != body_hash:
        raise InvalidToken("The body is not the one that was signed. Sign the very bytes that are sent.")
    unread: list[Message] = [{"type": "http.request", "body": bytes(body)}]

    async def receive() -> Message:
        return unread.pop() if unread else await request.receive()

    return receive
