"""What caused a capture to be indexed, which decides whether its sites may be published."""

from typing import Literal

type Trigger = Literal[
    "navigation", "idle", "killed", "shutdown", "sync", "close", "discovery", "rescue", "learn", "reindex"
]

CHECKPOINTS: frozenset[Trigger] = frozenset({"sync", "close", "discovery"})
"""Only these are taken to the publish gates."""
