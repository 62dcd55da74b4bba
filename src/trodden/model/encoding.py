"""Writing and reading our own JSON, in which a site's numbers keep their digits."""

from functools import cache
from typing import Any

import msgspec

from trodden.engine.exact import exact_number

encode_json = msgspec.json.Encoder(decimal_format="number").encode


def decode_json(text: bytes | str, kind: Any = Any) -> Any:
    return _decoder(kind).decode(text)


@cache
def _decoder(kind: Any) -> msgspec.json.Decoder[Any]:
    return msgspec.json.Decoder(kind, float_hook=exact_number)
