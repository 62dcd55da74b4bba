"""Headers and bodies, put into the form that an Exchange promises, whoever recorded them."""

import codecs
import re
import zlib
from collections.abc import Iterable

import brotli
import zstandard

from trodden.engine.http import Headers, charset_of, header
from trodden.model.errors import BadInput
from trodden.model.exchange import MAX_BODY_BYTES
from trodden.model.urls import is_web_url

_METHOD = re.compile(r"[A-Z][A-Z_-]{0,31}")
_TEXT_TYPE = re.compile(r"^text/|[/+](json|xml|javascript)\b", re.IGNORECASE)
_TYPE_BY_DESTINATION = {
    "audio": "media",
    "empty": "fetch",
    "frame": "document",
    "iframe": "document",
    "serviceworker": "script",
    "sharedworker": "script",
    "style": "stylesheet",
    "video": "media",
    "worker": "script",
}


class UnusableEntry(BadInput):
    """One recorded request cannot be used. The message is a short phrase, by which such entries are counted."""


def request_line(method: str, url: str) -> tuple[str, str]:
    method, url = method.strip().upper(), url.strip().partition("#")[0]
    if method == "CONNECT":
        raise UnusableEntry("proxy tunnel")
    if not _METHOD.fullmatch(method):
        raise UnusableEntry("no request method")
    if not is_web_url(url):
        raise UnusableEntry("no web address")
    return method, url


def clean_headers(fields: Iterable[tuple[str, str]]) -> Headers:
    """Normalise headers. Content-Encoding goes, as bodies are unpacked, and HTTP/2's cookies are joined."""
    named = [(name.strip().lower(), value.strip()) for name, value in fields]
    kept = [
        field for field in named if field[0][:1] not in ("", ":") and field[0] not in ("cookie", "content-encoding")
    ]
    if cookies := [value for name, value in named if name == "cookie" and value]:
        kept.append(("cookie", "; ".join(cookies)))
    return tuple(kept)


def resource_type_of(request_headers: Headers, status: int) -> str:
    """What the browser's own headers say that it was asking for."""
    if status == 101 or header(request_headers, "upgrade").lower() == "websocket":
        return "websocket"
    destination = header(request_headers, "sec-fetch-dest").lower()
    if not destination and header(request_headers, "upgrade-insecure-requests"):
        return "document"  # Over plain HTTP, this is all that tells a navigation.
    return _TYPE_BY_DESTINATION.get(destination, destination)


def plain_body(raw: bytes, content_encoding: str, content_type: str) -> bytes:
    """A body as it came over the wire, unpacked and with its text in UTF-8. Unpacking stops just past the limit."""
    for encoding in reversed(content_encoding.lower().split(",")):
        raw = _unpacked(raw, encoding.strip()) or raw  # Many writers unpack a body and leave its header.
    return _in_utf8(raw, content_type) if _TEXT_TYPE.search(content_type) else raw


def _unpacked(raw: bytes, encoding: str) -> bytes:
    limit = MAX_BODY_BYTES + 1
    try:
        match encoding:
            case "deflate" if not _has_wrapper(raw):  # Some servers leave out zlib's.
                return _whole_deflate_stream(raw, limit)
            case "gzip" | "x-gzip" | "deflate":
                return zlib.decompressobj(zlib.MAX_WBITS | 32).decompress(raw, limit)
            case "br":
                return bytes(brotli.Decompressor().process(raw, output_buffer_limit=limit))
            case "zstd":
                return zstandard.ZstdDecompressor().stream_reader(raw, read_across_frames=True).read(limit)
    except (zlib.error, brotli.error, zstandard.ZstdError):
        pass
    return b""


def _has_wrapper(raw: bytes) -> bool:
    is_zlib = len(raw) > 1 and raw[0] & 0x0F == zlib.DEFLATED and int.from_bytes(raw[:2]) % 31 == 0
    return is_zlib or raw.startswith(b"\x1f\x8b")


def _whole_deflate_stream(raw: bytes, limit: int) -> bytes:
    """Inflate a raw stream. Empty unless it ends where the body does, as plain text can look like one."""
    inflater = zlib.decompressobj(-zlib.MAX_WBITS)
    plain = inflater.decompress(raw, limit)
    return plain if (inflater.eof and not inflater.unused_data) or len(plain) == limit else b""


def _in_utf8(raw: bytes, content_type: str) -> bytes:
    text = raw.decode(charset_of(content_type, raw), "replace")
    return text.encode(errors="replace").removeprefix(codecs.BOM_UTF8)
