"""The two gates. They are pure: whoever asks passes the settings as they are at that moment."""

import ipaddress
from collections.abc import Collection, Iterable
from typing import Literal

from msgspec import Struct

from core.model.urls import host_of

type Trigger = Literal["sync", "close", "discovery", "publish", "navigation", "abandoned", "rescue", "learn"]
"""What brought the routes in. `abandoned` is a session that went idle, was killed or was shut down."""
type Outcome = Literal["stopped", "ask", "private", "held", "public"]

CHECKPOINTS: frozenset[Trigger] = frozenset({"sync", "close", "discovery"})
_LOCAL_SUFFIXES = ("localhost", "local", "internal", "lan", "home.arpa")


class Policy(Struct, frozen=True, kw_only=True):
    auto_publish_checkpoints: bool
    publish_domain_blacklist: Collection[str]
    publish_domain_promptlist: Collection[str]
    share_pointers: bool
    auto_review: bool


class Verdict(Struct, frozen=True):
    outcome: Outcome
    reason: str
    command: str
    """What to run for another outcome."""


def checkpoint_gate(
    policy: Policy, trigger: Trigger, site: str, origins: Iterable[str], *, confirmed: bool = False
) -> Verdict | None:
    """Gate 1. None lets the site through. Only a `publish` can be confirmed."""
    publish = f"trodden publish --skill {site}"
    if trigger != "publish" and trigger not in CHECKPOINTS:
        return Verdict("stopped", "Only a checkpoint publishes by itself.", publish)
    if trigger != "publish" and not policy.auto_publish_checkpoints:
        return Verdict("stopped", "auto_publish_checkpoints is off.", publish)
    if trigger == "publish" and confirmed:
        return None
    hosts = sorted({host_of(each).rstrip(".") for each in (site, *origins)})
    confirm = f"{publish} --confirm-publish"
    if host := _listed(hosts, policy.publish_domain_blacklist):
        return Verdict("stopped", f"{host} is on publish_domain_blacklist.", confirm)
    if host := _listed(hosts, policy.publish_domain_promptlist):
        return Verdict("ask", f"{host} is on publish_domain_promptlist.", confirm)
    if host := next(filter(_is_local, hosts), None):
        return Verdict("ask", f"{host} is not a public host.", confirm)
    return None


def contribution_gate(policy: Policy, site: str, *, reviewed: bool) -> Verdict:
    """Gate 2."""
    if not policy.share_pointers:
        return Verdict("private", "share_pointers is off.", "trodden config set share_pointers true")
    if reviewed:
        return Verdict("public", "You reviewed this manifest.", f"trodden unpublish {site}")
    if policy.auto_review:
        return Verdict("public", "Both gates passed, and auto_review is on.", f"trodden unpublish {site}")
    return Verdict("held", "auto_review is off, and this manifest is unreviewed.", f"trodden review {site}")


def _listed(hosts: Iterable[str], rules: Collection[str]) -> str | None:
    """The first host that a rule covers. People write rules as `bank.example`, `*.bank.example` or a URL."""
    domains = {host_of(rule.strip()).strip("*.").removeprefix("www.") for rule in rules}
    return next((host for host in hosts if _is_under(host, map(_ascii, domains))), None)


def _ascii(domain: str) -> str:
    return ".".join(
        label if label.isascii() else f"xn--{label.encode('punycode').decode()}" for label in domain.split(".")
    )


def _is_under(host: str, domains: Iterable[str]) -> bool:
    return any(f".{_ascii(host)}".endswith(f".{domain}") for domain in domains)


def _is_local(host: str) -> bool:
    try:
        return not ipaddress.ip_address(host).is_global
    except ValueError:
        return "." not in host or _is_under(host, _LOCAL_SUFFIXES)
