"""Sites and origins."""

from functools import cache
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from trodden.model.errors import BadInput

if TYPE_CHECKING:
    from tldextract import TLDExtract

_DEFAULT_PORTS = {"http": 80, "https": 443}
_WEB_SCHEMES = {"http": "http", "https": "https", "ws": "http", "wss": "https"}


def origin_of(url: str) -> str:
    """`https://shop.example:8443`, without a default port or user name. Raises ValueError unless a web URL."""
    parts = urlsplit(url)
    scheme = _WEB_SCHEMES.get(parts.scheme)
    if scheme is None or not parts.hostname:
        raise ValueError("not a web address")
    host = f"[{parts.hostname}]" if ":" in parts.hostname else parts.hostname
    port = "" if parts.port in (None, _DEFAULT_PORTS[scheme]) else f":{parts.port}"
    return f"{scheme}://{host}{port}"


def is_web_url(text: str) -> bool:
    try:
        origin_of(text)
    except ValueError:
        return False
    return True


def site_of(host_or_url: str) -> str:
    """The site that a host or any URL on it names: `www.` dropped, a non-default port kept."""
    text = host_or_url.strip()
    try:
        origin = origin_of(text if "://" in text else f"https://{text}")
    except ValueError:
        raise BadInput("That is not a site. Give a host, such as shop.example, or an http(s) URL on it.") from None
    return origin.partition("://")[2].removeprefix("www.")


def host_of(site_or_url: str) -> str:
    """The bare host name or address, without a port."""
    return urlsplit(site_or_url if "://" in site_or_url else f"//{site_or_url}").hostname or ""


def domain_of(site_or_url: str) -> str:
    """The registrable domain, by the Public Suffix List: `shop.co.uk` for `cdn.shop.co.uk`. An address is its own."""
    host = host_of(site_or_url)
    parts = _public_suffixes()(host)
    if parts.suffix or parts.ipv4 or parts.ipv6:
        return parts.top_domain_under_public_suffix or host
    return ".".join(host.split(".")[-2:])  # The list's own rule for an ending that it does not have.


@cache
def _public_suffixes() -> "TLDExtract":
    from tldextract import TLDExtract  # Here, because it is slow to import.

    return TLDExtract(suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True)


def is_public_suffix(domain: str) -> bool:
    """Whether anyone can have a name under it, as with `co.uk` and `herokuapp.com`."""
    return not _public_suffixes()(domain).domain
