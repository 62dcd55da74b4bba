"""Numbers, times and captured text, as people are shown them."""

import re
from datetime import UTC, datetime

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Make captured text safe for a terminal: it cannot move the cursor, set the window's title or reverse the line."""
    return _CONTROL_CHARACTERS.sub("\ufffd", text)


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or f'{noun}s'}"


def local_time(seconds: float | None) -> str:
    """Format a time in the local zone. A recording or a cookie can name any time at all."""
    try:
        return "" if seconds is None else f"{datetime.fromtimestamp(seconds, UTC).astimezone():%Y-%m-%d %H:%M}"
    except (OverflowError, ValueError, OSError):
        return "never"
