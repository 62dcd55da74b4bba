"""HTTP messages, and the rules that browsers keep to: redirects, character encodings and `Link` headers."""

import codecs
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeAlias
from urllib.parse import urldefrag, urljoin, urlsplit

Headers: TypeAlias = tuple[tuple[str, str], ...]
"""Names are in lower case, with one header for each `Set-Cookie`."""

MAX_REDIRECTS = 10
REDIRECTS = frozenset({301, 302, 303, 307, 308})

_PORTS = {"http": 80, "https": 443}
_HEADERS_FOR_ANY_ORIGIN = frozenset({"accept", "user-agent"})
STATED_CHARSET = re.compile(r"""charset\s*=\s*["']?([\w:.-]+)""", re.IGNORECASE)
_CHARSET_IN_MARKUP = re.compile(rb"""<(?:meta[^>]+charset|\?xml[^>]+encoding)\s*=\s*["']?([\w:.-]+)""", re.IGNORECASE)
_SUPERSETS = {"iso8859-1": "cp1252", "ascii": "cp1252", "gb2312": "gbk", "shift_jis": "cp932", "euc_kr": "cp949"}
"""The Encoding Standard reads each of these labels as a larger encoding."""
_LINK = re.compile(r"""<([^>]*)>((?:\s*;\s*[\w*-]+\s*(?:=\s*(?:"(?:\\.|[^"\\])*"|[^;,]*))?)*)""")
_LINK_PARAM = re.compile(r""";\s*([\w*-]+)\s*=\s*("(?:\\.|[^"\\])*"|[^;,]*)""")


def header(headers: Headers, name: str) -> str:
    """The first header of that lower-case name, or the empty string."""
    return next((value for key, value in headers if key == name), "")


@dataclass(frozen=True, kw_only=True, repr=False)  # A URL or a header can hold a secret.
class Request:
    method: str
    url: str
    headers: Headers = ()
    body: bytes = b""
    repeatable: bool = True
    """False for a write, which a transport must never send twice."""
    public_only: bool = False


@dataclass(frozen=True, kw_only=True, repr=False)
class Response:
    url: str
    status: int
    headers: Headers = ()
    body: bytes = b""
    """No longer compressed."""
    transferred_bytes: int = 0

    @cached_property
    def media_type(self) -> str:
        return header(self.headers, "content-type").partition(";")[0].strip().lower()

    @cached_property
    def charset(self) -> str:
        return charset_of(header(self.headers, "content-type"), self.body)

    @cached_property
    def text(self) -> str:
        return self.body.decode(self.charset, errors="replace").removeprefix("\ufeff")

    @property
    def location(self) -> str:
        """The absolute URL that it redirects to, if it does."""
        with suppress(ValueError):
            if self.status in REDIRECTS and (reference := header(self.headers, "location")):
                return urldefrag(urljoin(self.url, reference)).url
        return ""

    def link(self, relation: str) -> str | None:
        """The target of the `Link` header's entry with that relation (RFC 8288)."""
        for target, params in _LINK.findall(", ".join(value for name, value in self.headers if name == "link")):
            relations = next((value for name, value in _LINK_PARAM.findall(params) if name.lower() == "rel"), "")
            if relation in relations.strip('"').lower().split():
                return str(target)
        return None


def charset_of(content_type: str, body: bytes) -> str:
    """The codec of a body: by its byte order mark, its header or its markup, in that order, and else UTF-8."""
    if body.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-8" if body.startswith(codecs.BOM_UTF8) else "utf-16"
    in_header = STATED_CHARSET.search(content_type)
    in_markup = None if in_header or "json" in content_type else _CHARSET_IN_MARKUP.search(body[:4096])
    label = in_header[1] if in_header else in_markup[1].decode() if in_markup else "utf-8"
    try:
        b"?".decode(label, errors="replace")  # Refuses codecs that are not for text.
    except (LookupError, UnicodeError):
        return "utf-8"
    name = codecs.lookup(label).name
    return _SUPERSETS.get(name, name)


def same_origin(url: str, other: str) -> bool:
    try:
        one, two = ((p.scheme, p.hostname, p.port or _PORTS.get(p.scheme)) for p in map(urlsplit, (url, other)))
    except ValueError:
        return False
    return one == two


def redirected(request: Request, response: Response) -> Request | None:
    """The request that follows a redirect, by Fetch's rules. No secret or body goes on to another origin."""
    url = response.location
    if not url.startswith(("http://", "https://")) or not same_origin(url, url):
        return None
    stays = same_origin(url, request.url)
    headers = tuple(pair for pair in request.headers if stays or pair[0] in _HEADERS_FOR_ANY_ORIGIN)
    becomes_get = response.status == 303 or (response.status < 303 and request.method in ("POST", "GET"))
    if becomes_get and request.method != "HEAD":
        return Request(method="GET", url=url, headers=tuple(pair for pair in headers if pair[0] != "content-type"))
    if request.repeatable:
        return replace(request, url=url, headers=headers) if stays or not request.body else None
    # Only 307 and 308 promise that the write was not acted on. After any other, sending it on might repeat it.
    return replace(request, url=url) if stays and response.status > 303 else None
