"""The terms on which a caller wants a route called."""

from collections.abc import Callable
from dataclasses import dataclass, field

from trodden.replay.wire.direct import DirectSender
from trodden.replay.wire.messages import Sender

DEFAULT_TIMEOUT = 60.0
DEFAULT_MAX_PAGES = 100


@dataclass(frozen=True, slots=True, kw_only=True)
class Terms:
    approve: bool = False
    """Lets a write run."""
    dry_run: bool = False
    all_pages: bool = False
    max_pages: int = DEFAULT_MAX_PAGES
    select: tuple[str, ...] = ()
    """Paths to keep in the data: dots for keys, `[]` over a list, a closing `{a,b}` for several keys."""
    timeout: float = DEFAULT_TIMEOUT
    """Seconds for the whole call: look-ups, sign-in, redirects and pages."""
    public_only: bool = False
    """Refuses private, loopback and link-local addresses."""
    sender: Sender = field(default_factory=DirectSender)
    before_write: Callable[[], None] | None = None
    """Called once, just before the approved write is sent. If it raises, nothing is sent and the error passes on."""
