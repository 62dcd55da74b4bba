"""The ways in which HAR writers keep a body."""

import base64
import codecs
import json
import re
from urllib.parse import urlencode

from trodden.capture.messages import UnusableEntry, plain_body
from trodden.capture.readers.attachments import Attachments
from trodden.capture.readers.loose import Record, number, record, text

_FORM = "application/x-www-form-urlencoded"
_CLOSES_A_DOCUMENT = re.compile(rb"</(html|body)>", re.IGNORECASE)
_LEAST_LIMIT_BYTES = 1_000_000
"""No writer is known to cut a body at less."""
_MULTIPART = "multipart/form-data; boundary=trodden-rebuilt-this-body-from-its-parameters"


def recorded_body(content: Record, content_encoding: str, content_type: str, attachments: Attachments) -> bytes | None:
    """The body in an entry's `content` or `postData`. None if it is in a file that is not at hand."""
    written = text(content.get("text"))
    if not written and (name := text(content.get("_file"))):
        attached = attachments(name)
        return attached and plain_body(attached, content_encoding, content_type)
    if content.get("_isBinary") is True:
        return plain_body(_from_hex_chunks(written), content_encoding, content_type)
    if text(content.get("encoding")).lower() == "base64":
        return plain_body(_from_base64(written), content_encoding, content_type)
    return written.encode().removeprefix(codecs.BOM_UTF8)


def is_incomplete(response: Record, body: bytes) -> bool:
    """Whether the entry tells of a longer body than it holds."""
    content = record(response.get("content"))
    size = number(content.get("size"))
    if not body:
        is_untold = "text" not in content and content.get("size") != 0
        return size > 0 or (is_untold and number(response.get("bodySize")) > 0)
    # Sizes also differ where a tool has redacted or re-encoded the text, so its end must show the cut too.
    return size > len(body) and _ends_early(body, size)


def _ends_early(body: bytes, size: float) -> bool:
    text = body.strip()
    if text.startswith((b"{", b"[")):
        return not (_is_json(text) or _is_json(text.rpartition(b"\n")[2]))
    if text.startswith(b"<"):
        return not _CLOSES_A_DOCUMENT.search(text[-1000:]) and (not text.endswith(b">") or size > 2 * len(body))
    return size > 2 * len(body) or len(body) >= _LEAST_LIMIT_BYTES


def _is_json(text: bytes) -> bool:
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True


def body_from_params(params: list[Record], content_type: str) -> tuple[str, bytes]:
    """The content type and body of a form of which only the fields were kept."""
    if not content_type.lower().startswith("multipart/"):
        fields = [(text(param.get("name")), text(param.get("value"))) for param in params]
        return content_type or _FORM, urlencode(fields).encode()

    import httpx2  # Here, because few files need it and it is slow to import.

    parts = [(text(param.get("name")), _part(param)) for param in params]
    try:
        request = httpx2.Request("POST", "http://localhost", files=parts, headers={"content-type": _MULTIPART})
        return _MULTIPART, request.read()
    except ValueError:
        raise UnusableEntry("damaged body") from None


def _part(param: Record) -> tuple[str | None, bytes, str | None]:
    content_type = text(param.get("contentType"))
    return text(param.get("fileName")) or None, text(param.get("value")).encode(), content_type or None


def _from_base64(written: str) -> bytes:
    digits = "".join(written.split()).rstrip("=")
    try:
        return base64.b64decode(digits + "=" * (-len(digits) % 4), validate=True)
    except ValueError:
        return written.encode()  # Tools that redact or decode a body leave its label.


def _from_hex_chunks(written: str) -> bytes:
    """Decode a body of Polly.JS, which keeps the chunks as they came over the wire, in a JSON list."""
    try:
        return bytes.fromhex("".join(json.loads(written)))
    except (ValueError, TypeError, RecursionError):
        raise UnusableEntry("damaged body") from None
