"""One request and its answer, whichever way it was recorded."""

from msgspec import Struct

from trodden.engine.http import Headers, header
from trodden.model.urls import is_web_url

MAX_BODY_BYTES = 32 * 1024 * 1024
MAX_NESTING = 100


class Exchange(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Whoever makes one gives it an absolute web URL, an upper-case method, lower-case header names without HTTP/2's
    pseudo-headers, one header per `Set-Cookie`, bodies that are no longer compressed, and no lone surrogates.
    Text bodies are UTF-8.
    """

    started: float
    """Seconds since the epoch."""
    method: str
    url: str
    request_headers: Headers = ()
    request_body: bytes = b""
    status: int = 0
    """0 if no answer came."""
    response_headers: Headers = ()
    response_body: bytes = b""
    truncated: bool = False
    """The answer's body was longer than what was kept, or is missing. It is never to be taken for an empty one."""
    may_be_sanitized: bool = False
    """Its writer leaves out cookies and `Authorization`, unless it is asked for them."""
    resource_type: str = ""
    """What the browser took it for, where the recording says: document, xhr, fetch, script, image, websocket…"""
    page_url: str = ""
    """The page that made the request, where the recording says."""
    duration_ms: float = 0
    transferred_bytes: int = 0
    page_load_ms: float = 0
    """For the request that began a page, the time until the page's load event, where the recording says."""

    @property
    def media_type(self) -> str:
        return header(self.response_headers, "content-type").partition(";")[0].strip().lower()

    @property
    def referer(self) -> str:
        """Empty unless it is a web page. An app or an extension may stand there too."""
        url = header(self.request_headers, "referer")
        return url if is_web_url(url) else ""

    @property
    def text(self) -> str:
        """The answer's body as text."""
        return self.response_body.decode(errors="replace").removeprefix("\ufeff")

    def __repr__(self) -> str:
        return f"<Exchange {self.method} {self.status}>"  # A URL or a header can hold a secret.
