"""Values that a caller carries and cannot alter, so that nothing is stored for someone who has shown no key."""

import base64
import hmac

import msgspec

from trodden.store.workspace import Store


def sign(store: Store, value: msgspec.Struct) -> str:
    """The value as text that fits in a URL. It is not hidden."""
    payload = base64.urlsafe_b64encode(msgspec.msgpack.encode(value)).decode().rstrip("=")
    return f"{payload}.{_signature(store, type(value), payload)}"


def verified[Value](store: Store, text: str, kind: type[Value]) -> Value | None:
    payload, _, signature = text.partition(".")
    if not (text.isascii() and hmac.compare_digest(signature, _signature(store, kind, payload))):
        return None
    return msgspec.msgpack.decode(base64.urlsafe_b64decode(payload + "=="), type=kind)


def _signature(store: Store, kind: type, payload: str) -> str:
    return store.workspace().digest(f"oauth {kind.__name__} {payload}")[:32]
