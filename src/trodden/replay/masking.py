"""Hiding the vault's secrets wherever a site, or a preview, would repeat them."""

import re
from collections.abc import Iterable
from urllib.parse import quote, quote_plus, unquote

from trodden.content.names import secret_kind
from trodden.content.spelling import looks_random, string_format
from trodden.engine.answers import Reply
from trodden.engine.jsonpath import Json
from trodden.model.encoding import encode_json
from trodden.model.secrets import Secret

MASK = "********"

_SHORTEST_SECRET = 4
_SHORTEST_TOKEN = 8
_UNMISTAKABLE_LENGTH = 16
_UNRESERVED = re.compile(r"[\w.~-]*", re.ASCII)
_SESSION_NAME = re.compile(r"sess|sid\b|auth|token|jwt|login|remember|[cx]srf", re.IGNORECASE)


class Mask:
    def __init__(self, secrets: Iterable[Secret], others: Iterable[str] = ()) -> None:
        values = {secret.value.strip('"') for secret in secrets if _is_secret(secret)}.union(others)
        spellings = {text for each in values for text in _spellings(each)}
        self._spellings = sorted(spellings, key=len, reverse=True)

    def __call__(self, value: Json) -> Json:
        if not (self._spellings and value):
            return value
        encoded = encode_json(value)
        present = [text for text in self._spellings if encode_json(text)[1:-1] in encoded]
        # A short secret is masked only as a whole word, so that the password `open` leaves `opened` alone.
        patterns = (re.escape(t) if len(t) >= _SHORTEST_TOKEN else rf"(?<!\w){re.escape(t)}(?!\w)" for t in present)
        return _masked(value, re.compile("|".join(patterns))) if present else value


def shown_of(reply: Reply, *, failed: bool = False) -> Json:
    """A reply's data as a caller gets it: a page without its tokens, and of an error page only what it says."""
    page, data = reply.page, reply.data
    if page is None:
        return data
    if failed or not isinstance(data, dict):
        data = {"title": page.title, "text": page.text}
    return token_mask(reply)({key: value for key, value in data.items() if key != "hidden"})


def token_mask(reply: Reply) -> Mask:
    """Hides the tokens that a page carries."""
    page, data = reply.page, reply.data if isinstance(reply.data, dict) else {}
    named = (*data.get("hidden", page.hidden).items(), *page.meta.items()) if page else ()
    return Mask((), (value for name, value in named if secret_kind(name) and len(value) >= _SHORTEST_TOKEN))


def _spellings(value: str) -> tuple[str, ...]:
    return (
        (value,) if _UNRESERVED.fullmatch(value) else (value, unquote(value), quote(value, safe=""), quote_plus(value))
    )


def _is_secret(secret: Secret) -> bool:
    """Whether its value must be hidden. The jar also holds `lang=en-US` and `last_order=20240117`, which are data."""
    value = secret.value
    if secret.cookie is None:
        return secret.kind != "username" and len(value) >= _SHORTEST_SECRET
    if _SESSION_NAME.search(secret.name):
        return len(value) >= _SHORTEST_TOKEN
    if secret.cookie.http_only:
        return len(value) >= _UNMISTAKABLE_LENGTH or (looks_random(value) and not value.isdecimal())
    return (
        len(value) >= _UNMISTAKABLE_LENGTH and looks_random(value) and not (value.isdecimal() or string_format(value))
    )


def _masked(value: Json, secrets: re.Pattern[str]) -> Json:
    if isinstance(value, dict):
        return {secrets.sub(MASK, key): _masked(child, secrets) for key, child in value.items()}
    if isinstance(value, list):
        return [_masked(child, secrets) for child in value]
    if isinstance(value, str):
        return secrets.sub(MASK, value)
    return MASK if len(str(value)) >= _SHORTEST_TOKEN and secrets.fullmatch(str(value)) else value
