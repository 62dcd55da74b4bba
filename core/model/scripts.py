"""What was found in a site's scripts."""

from msgspec import Struct


class ScriptFindings(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Of one script, or of many joined. It depends on their content alone, so it can be cached by hash."""

    words: frozenset[int] = frozenset()
    """The `word_hash` of each word in the script's strings and property names."""
    calls: frozenset[tuple[str, str]] = frozenset()
    chunks: frozenset[str] = frozenset()
