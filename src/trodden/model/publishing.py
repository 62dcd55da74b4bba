"""What a publisher signs, and what was decided about publishing a site."""

from typing import Literal

import msgspec
from msgspec import Struct

from trodden.model.triggers import Trigger

type Occasion = Trigger | Literal["publish"]
type Outcome = Literal["stopped", "ask", "private", "held", "public", "failed", "withdrawn"]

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
