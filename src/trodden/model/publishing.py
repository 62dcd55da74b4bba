"""What a publisher signs, and what was decided about publishing a site."""

from typing import Literal

import msgspec
from msgspec import Struct

from trodden.model.triggers import Trigger

type Occasion = Trigger | Literal["publish"]
type Outcome = Literal["stopped", "ask", "private", "held", "public", "failed", "withdrawn"]
type Category = Literal[
    "broken", "wrong_data", "needs_auth", "rate_limited", "stale_schema", "missing_endpoint", "other"
]
type ReportState = Literal["open", "acknowledged", "resolved"]

_HEADLINES = {
    "stopped": "was not published",
    "ask": "waits for your word",
    "private": "stays private",
    "held": "is held for review",
    "failed": "could not be published",
    "public": "is published in",
    "withdrawn": "was withdrawn from",
}


class Statement(Struct, frozen=True, kw_only=True, rename="camel", forbid_unknown_fields=True):
    site: str
    digest: str | None
    """The manifest's. None withdraws all that the publisher published of the site."""
    publisher: str
    """An Ed25519 public key, in hex."""
    signed_at: float
    """Of a publisher's statements on one site only a later one counts, so an old one cannot be played again."""
    reviewed_at: float | None = None

    def message(self) -> bytes:
        return b"trodden registry statement\n" + msgspec.json.encode(self, order="sorted")


class Signed(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    statement: Statement
    signature: str
    manifest: str = ""
    """The manifest's canonical JSON, as text, so that its digest survives any JSON library."""


class RouteReport(Struct, frozen=True, kw_only=True, rename="camel", forbid_unknown_fields=True):
    """What is wrong with a published route. It has no field for free text, so it can hold nobody's data."""

    site: str
    digest: str
    """Of the manifest that has the route."""
    route: str
    """Its id. Empty for a report on the site."""
    category: Category
    state: ReportState
    signer: str
    """An Ed25519 public key, in hex."""
    signed_at: float

    def message(self) -> bytes:
        return b"trodden route report\n" + msgspec.json.encode(self, order="sorted")


class SignedReport(Struct, frozen=True, forbid_unknown_fields=True):
    report: RouteReport
    signature: str


class Decision(Struct, frozen=True, kw_only=True):
    site: str
    occasion: Occasion
    outcome: Outcome
    reason: str
    command: str
    """What to run for another outcome."""
    at: float
    registry: str = ""
    """Where it went, if it went anywhere."""
    digest: str | None = None
    version: int | None = None
    reviewed_at: float | None = None

    def __str__(self) -> str:
        version = f"as version {self.version}" if self.version else ""
        headline = " ".join(filter(None, (self.site, _HEADLINES[self.outcome], self.registry, version)))
        return f"{headline}. {self.reason} To change that: {self.command}"
