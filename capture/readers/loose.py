"""Fields of a HAR entry. Writers put null, a lone object or a quoted number wherever the format forbids it."""

from collections.abc import Mapping

type Record = Mapping[str, object]

_LARGEST_NUMBER = 2**53


def record(value: object) -> Record:
    return value if isinstance(value, dict) else {}


def records(value: object) -> list[Record]:
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, dict)]


def text(value: object) -> str:
    if isinstance(value, str):
        return value if value.isascii() else value.encode(errors="replace").decode()  # Drops lone surrogates.
    if isinstance(value, bool):
        return str(value).lower()
    return str(value).removesuffix(".0") if isinstance(value, int | float) else ""


def number(value: object) -> float:
    """The field as a number, or 0 for what is unknown, which HAR writes as -1."""
    try:
        parsed = float(text(value))
    except ValueError:
        return 0
    return parsed if 0 < parsed < _LARGEST_NUMBER else 0
