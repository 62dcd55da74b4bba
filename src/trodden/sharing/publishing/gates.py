"""The two publishing policies, or gates. They are pure functions of the settings that they are given."""

from collections.abc import Iterable, Sequence
from typing import Literal

from msgspec import Struct

from trodden.config.settings import Settings
from trodden.model.addresses import is_private_by_name
from trodden.model.publishing import Occasion, Outcome
from trodden.model.triggers import CHECKPOINTS
from trodden.model.urls import host_of

type ReviewState = Literal["unreviewed", "approved", "refused"]


class Verdict(Struct, frozen=True):
    outcome: Outcome
    reason: str
    command: str
    """What to run for another outcome."""


def checkpoint_gate(
    settings: Settings, occasion: Occasion, site: str, origins: Iterable[str], *, confirmed: bool = False
) -> Verdict | None:
    """Apply gate 1: the checkpoint switch and the domain lists. None lets the site through."""
    publish = f"trodden publish --skill {site}"
    if occasion == "publish":
        if confirmed:
            return None
    elif occasion not in CHECKPOINTS:
        return Verdict("stopped", "Only a checkpoint publishes by itself.", publish)
    elif not settings.auto_publish_checkpoints:
        return Verdict("stopped", "auto_publish_checkpoints is off.", publish)
    hosts = sorted({host_of(each) for each in (site, *origins)})
    confirm = f"{publish} --confirm-publish"
    if host := _first_listed(hosts, settings.publish_domain_blacklist):
        return Verdict("stopped", f"{host} is on publish_domain_blacklist.", confirm)
    if host := _first_listed(hosts, settings.publish_domain_promptlist):
        return Verdict("ask", f"{host} is on publish_domain_promptlist.", confirm)
    if host := next(filter(is_private_by_name, hosts), None):
        return Verdict("ask", f"{host} is not a public host.", confirm)
    return None


def contribution_gate(settings: Settings, site: str, review: ReviewState) -> Verdict:
    """Apply gate 2: the sharing switch and the review."""
    if not settings.share_pointers:
        return Verdict("private", "share_pointers is off.", "trodden config set share_pointers true")
    if review == "approved":
        return Verdict("public", "You approved this manifest.", f"trodden unpublish {site}")
    if review == "refused":
        return Verdict("held", "You refused or withdrew it.", f"trodden publish --skill {site}")
    if not settings.auto_review:
        return Verdict("held", "auto_review is off, and this manifest is unreviewed.", f"trodden review {site}")
    return Verdict("public", "Both gates passed, and auto_review is on.", f"trodden unpublish {site}")


def _first_listed(hosts: Sequence[str], rules: Iterable[str]) -> str | None:
    """Find the first host that a rule covers. A rule covers its domain's subdomains, on any port."""
    domains = tuple(_comparable(host_of(rule)) for rule in rules)
    return next((host for host in hosts if _comparable(host).endswith(domains)), None)


def _comparable(host: str) -> str:
    labels = host.strip(".").split(".")
    return "".join(f".{label}" if label.isascii() else f".xn--{label.encode('punycode').decode()}" for label in labels)
