"""How the operator started the daemon."""

from dataclasses import dataclass
from functools import cached_property
from ipaddress import ip_address

from trodden.model.urls import host_of, site_of
from trodden.service.principals import AccessPolicy


@dataclass(frozen=True, kw_only=True)
class Options:
    """The options of `trodden serve`. What is left as None is allowed on loopback, and refused beyond it."""

    host: str = "127.0.0.1"
    port: int = 0
    names: tuple[str, ...] = ()
    """By which others reach it, perhaps through a reverse proxy."""
    browser: bool | None = None
    allow_private: bool | None = None
    only: tuple[str, ...] = ()
    rate_limit: int = 6000
    """Requests a minute, for each key."""

    @cached_property
    def beyond_loopback(self) -> bool:
        return bool(self.names) or not is_loopback(self.host)

    @cached_property
    def policy(self) -> AccessPolicy:
        return AccessPolicy(
            browser=not self.beyond_loopback if self.browser is None else self.browser,
            public_only=self.beyond_loopback if self.allow_private is None else not self.allow_private,
            only_sites=frozenset(map(site_of, self.only)),
        )

    def answers_to(self, name: str) -> bool:
        """Whether a Host header is the daemon's. An IP address always is, since DNS rebinding needs a name."""
        is_known = name in {host_of(each) for each in (self.host, *self.names)}
        return is_known or is_loopback(name) or (self.beyond_loopback and _is_address(name))


def is_loopback(name: str) -> bool:
    return ip_address(name).is_loopback if _is_address(name) else name == "localhost"


def _is_address(name: str) -> bool:
    try:
        ip_address(name)
    except ValueError:
        return False
    return True
