"""How this machine reaches sites: through which proxy, and with which client certificate."""

import os
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from trodden.model.addresses import is_private_by_name
from trodden.model.errors import BadInput

_PROXY_PORTS = {"http": 80, "https": 443, "socks5": 1080, "socks5h": 1080}


class Proxy(NamedTuple):
    scheme: str
    host: str
    port: int
    login: tuple[str, str] | None

    def __repr__(self) -> str:
        return f"<Proxy {self.host}>"


@lru_cache(maxsize=1024)
def proxy_for(scheme: str, host: str) -> Proxy | None:
    """The proxy that `https_proxy`, `http_proxy` or `all_proxy` names. Private hosts and `no_proxy` go direct."""
    if is_private_by_name(host):
        return None
    from urllib.request import getproxies, proxy_bypass  # Here, because it is slow to import.

    proxies = getproxies()
    variable = scheme if scheme in proxies else "all"
    return _parsed(proxies[variable], variable) if variable in proxies and not proxy_bypass(host) else None


def client_certificates() -> Path | None:
    """The folder that has `HOST.pem`, with a key and its certificate, for each host that asks for one."""
    if not (named := os.environ.get("TRODDEN_CLIENT_CERTS", "").strip()):
        return None
    if not (folder := Path(named).expanduser()).is_dir():
        raise BadInput("TRODDEN_CLIENT_CERTS must name a folder, with a file HOST.pem for each host.")
    return folder


def _parsed(text: str, variable: str) -> Proxy:
    try:
        url = urlsplit(text if "://" in text else f"http://{text}")
        if url.scheme in _PROXY_PORTS and url.hostname:
            login = (unquote(url.username), unquote(url.password or "")) if url.username else None
            return Proxy(url.scheme, url.hostname, url.port or _PROXY_PORTS[url.scheme], login)
    except ValueError:
        pass
    raise BadInput(f"{variable.upper()}_PROXY must look like http://host:port. It may also be https or socks5.")
