"""Telling API calls from pages, static files and noise."""

import ipaddress
import re
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple
from urllib.parse import SplitResult, urlsplit

from msgspec.structs import replace

from trodden.content.spelling import names_a_program
from trodden.engine.answers import HIJACKING_GUARD
from trodden.engine.http import header
from trodden.model.exchange import Exchange
from trodden.model.urls import domain_of, host_of
from trodden.model.words import split_words, word_set

type Role = Literal["api", "page", "socket", "script", "left_out"]


class Verdict(NamedTuple):
    role: Role
    reason: str = ""


STATIC = Verdict("left_out", "static files")
TELEMETRY = Verdict("left_out", "telemetry and advertising")

_FETCHED = frozenset({"xhr", "fetch"})
_STATIC_RESOURCES = frozenset({"image", "font", "stylesheet", "style", "media", "manifest", "texttrack"})
_STATIC_MEDIA = re.compile(r"(image|font|audio|video)/|text/css|.*(font|wasm|ocsp|manifest\+json|x-shockwave)")
_STATIC_FILE = re.compile(r"\.(css|map|png|jpe?g|gif|webp|avif|svg|ico|woff2?|[ot]tf|eot|mp[34]|webm|wasm|swf|cr[lt])$")
_TEMPLATES = (".ejs", ".handlebars", ".hbs", ".mustache", ".tmpl", ".tpl")
_STATIC_FOLDERS = frozenset({"static", "assets", "dist", "build", "_nuxt", "vendor", "node_modules", ".well-known"})
_TRANSLATION_FOLDERS = frozenset({"locale", "locales", "i18n", "l10n", "lang", "langs", "translations"})
_TELEMETRY_WORDS = word_set("""
    analytics beacon collect csp envelope heartbeat pixel rum telemetry track tracking vitals
""")
_TRACKER_HOST = re.compile(
    r"(^|\.)(google-analytics|googletagmanager|googlesyndication|googleadservices|doubleclick|scorecardresearch"
    r"|segment|mixpanel|amplitude|hotjar|clarity|fullstory|nr-data|browser-intake-\w+|bugsnag|criteo|adnxs|taboola"
    r"|outbrain|quantserve|chartbeat|omtrdc|demdex|cloudflareinsights|ingest\.(\w+\.)?sentry)\.[a-z.]+$"
)
_JSONP = re.compile(rb"\s*(?:/\*\*/\s*)?(?:typeof [\w$.]+ === 'function' && )?([\w$.]+)\s*\(")
_JSON_START = re.compile(rb"(?:\xef\xbb\xbf)?" + HIJACKING_GUARD.pattern.encode() + rb"\s*[\[{]")
_HOST_NAME = re.compile(r"[a-z0-9][\w.-]*[a-z](:\d{1,4}|:[1-5]\d{4}|:6[0-4]\d{3})?", re.IGNORECASE)
_SHORT_ANSWER_BYTES = 64


def triage(exchange: Exchange) -> Verdict:
    url = urlsplit(exchange.url)
    if exchange.method == "CONNECT":
        return Verdict("left_out", "proxy tunnels")
    if exchange.method == "OPTIONS" and _is_preflight(exchange):
        return Verdict("left_out", "preflights")
    if not exchange.status:
        return Verdict("left_out", "requests that got no answer")
    if _is_telemetry(exchange, url):
        return TELEMETRY
    if exchange.status == 101 or exchange.media_type == "text/event-stream" or exchange.resource_type == "websocket":
        return Verdict("socket")
    if exchange.method not in ("GET", "HEAD") or jsonp_callback(exchange):
        return STATIC if "ocsp" in exchange.media_type else Verdict("api")
    if _is_script(exchange, url):
        return Verdict("script")
    if _is_static(exchange, url):
        return STATIC
    if _is_navigation(exchange):
        return Verdict("page")
    return Verdict("api") if _holds_data(exchange) else STATIC


def normalised(exchanges: Iterable[Exchange]) -> Iterator[Exchange]:
    """The exchanges as a caller would see them: a 304 that has its cached body is a 200, and a host has its name."""
    renamed: dict[str, str] = {}
    for exchange in exchanges:
        if (url := _with_host_name(exchange)) != exchange.url:
            renamed[exchange.url] = url
        status = 200 if exchange.status == 304 and exchange.response_body else exchange.status
        yield replace(exchange, url=url, status=status, page_url=renamed.get(exchange.page_url, exchange.page_url))


def _with_host_name(exchange: Exchange) -> str:
    """A transparent proxy writes the server's address into the URL, and only the `Host` header has its name."""
    name, url = header(exchange.request_headers, "host"), urlsplit(exchange.url)
    if name == url.netloc or not _HOST_NAME.fullmatch(name):
        return exchange.url
    try:
        ipaddress.ip_address(url.hostname or "")
    except ValueError:
        return exchange.url
    return url._replace(netloc=name).geturl()


def slimmed(exchange: Exchange) -> Exchange:
    """The exchange without a body that no indexer will read."""
    is_binary = _STATIC_MEDIA.match(exchange.media_type) is not None
    return replace(exchange, response_body=b"") if is_binary else exchange


def jsonp_callback(exchange: Exchange) -> str | None:
    """The function that the answer calls, if the request's query named it."""
    call = _JSONP.match(exchange.response_body[:200])
    name = call.group(1).decode() if call else None
    return name if name and re.search(rf"={re.escape(name)}(&|$)", exchange.url) else None


def is_html(exchange: Exchange) -> bool:
    return "html" in exchange.media_type and not _JSON_START.match(exchange.response_body)


def _is_preflight(exchange: Exchange) -> bool:
    """A script may send `OPTIONS` itself, to ask what it can do with an object."""
    is_the_browsers = header(exchange.request_headers, "access-control-request-method")
    return bool(is_the_browsers) or not _JSON_START.match(exchange.response_body)


def _is_json(exchange: Exchange) -> bool:
    return "json" in exchange.media_type or _JSON_START.match(exchange.response_body) is not None


def _is_telemetry(exchange: Exchange, url: SplitResult) -> bool:
    if exchange.resource_type in ("ping", "beacon", "cspviolationreport") or _TRACKER_HOST.search(url.hostname or ""):
        return True
    if exchange.truncated or len(exchange.response_body) > _SHORT_ANSWER_BYTES or exchange.resource_type == "document":
        return False
    if _is_third_party(exchange) and exchange.method in ("GET", "POST") and not _signed_in(exchange):
        return not _is_json(exchange) and not _STATIC_FILE.search(url.path) and not url.path.endswith(".js")
    last_words = split_words(url.path.rstrip("/").rpartition("/")[2])
    return exchange.method == "POST" and not _TELEMETRY_WORDS.isdisjoint(last_words)


def _is_third_party(exchange: Exchange) -> bool:
    page = exchange.page_url or exchange.referer
    is_elsewhere = page.startswith("http") and host_of(page) != host_of(exchange.url)
    return is_elsewhere and domain_of(page) != domain_of(exchange.url)


def _signed_in(exchange: Exchange) -> bool:
    return bool(header(exchange.request_headers, "authorization"))


def _is_script(exchange: Exchange, url: SplitResult) -> bool:
    if exchange.resource_type == "script":
        return True
    is_named_so = url.path.endswith((".js", ".mjs"))
    if "javascript" in exchange.media_type or "ecmascript" in exchange.media_type:
        is_asked_of_a_program = _is_fetched(exchange) and names_a_program(url.path) and url.query
        return is_named_so or not (_is_json(exchange) or is_asked_of_a_program)
    return is_named_so and "json" not in exchange.media_type and not _is_fetched(exchange)


def _is_static(exchange: Exchange, url: SplitResult) -> bool:
    if exchange.resource_type in _STATIC_RESOURCES or _STATIC_MEDIA.match(exchange.media_type):
        return True
    *folders, file = url.path.lower().split("/")
    is_about_the_file = exchange.status < 400 and (_is_json(exchange) or is_html(exchange))
    if _STATIC_FILE.search(file) and not is_about_the_file:
        return True
    if "api" in folders or _is_navigation(exchange):
        return False
    if not _TRANSLATION_FOLDERS.isdisjoint(folders) or re.search(r"(^|&)lng=", url.query):
        return True
    if not file.endswith((".json", ".map", ".html", ".txt", ".md", ".js", *_TEMPLATES)):
        return False
    # File servers say these of a file on disk; an application seldom does.
    from_disk = all(header(exchange.response_headers, name) for name in ("last-modified", "etag"))
    return from_disk or file == "manifest.json" or not _STATIC_FOLDERS.isdisjoint(folders)


def _is_fetched(exchange: Exchange) -> bool:
    return exchange.resource_type in _FETCHED or bool(header(exchange.request_headers, "x-requested-with"))


def _is_navigation(exchange: Exchange) -> bool:
    if _is_fetched(exchange) or _is_json(exchange):
        return False
    if 300 <= exchange.status < 400:
        return "/api/" not in urlsplit(exchange.url).path
    return is_html(exchange) or exchange.resource_type == "document"


def _holds_data(exchange: Exchange) -> bool:
    if _is_fetched(exchange) or _is_json(exchange) or _signed_in(exchange):
        return True
    return exchange.media_type.endswith(("xml", "csv", "protobuf")) or "/api/" in exchange.url
