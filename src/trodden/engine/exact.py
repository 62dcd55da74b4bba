"""JSON whose numbers keep their digits: one that a float would round is a `Decimal`."""

import json
import re
from decimal import Decimal

from trodden.engine.jsonpath import Json

_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")


def parse_exactly(text: str | bytes) -> Json:
    """Parse JSON. Raises ValueError if it is none."""
    try:
        value = json.loads(text, parse_float=exact_number, parse_constant=lambda _: None, strict=False)
        if isinstance(text, str) and _SURROGATE_ESCAPE.search(text):  # Half of a pair cannot be printed or stored.
            return json.loads(to_json(value).encode(errors="replace"), parse_float=exact_number)
    except RecursionError:
        raise ValueError("nested too deeply") from None
    return value


def exact_number(text: str) -> float | Decimal:
    number = float(text)
    return number if repr(number) == text or Decimal(repr(number)) == Decimal(text) else Decimal(text)


def to_json(value: Json) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f"{to_json(str(key))}:{to_json(child)}" for key, child in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ",".join(map(to_json, value)) + "]"
    return str(value) if isinstance(value, Decimal) else json.dumps(value, ensure_ascii=False)


def as_text(value: Json) -> str:
    """Spell a value for a URL, a form or a header."""
    return value if isinstance(value, str) else to_json(value)
