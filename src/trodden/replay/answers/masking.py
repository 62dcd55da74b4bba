"""Hiding the vault's values wherever a site, or a preview, would repeat them."""

import re
from collections.abc import Iterable
from urllib.parse import quote, quote_plus, unquote

import msgspec

from trodden.content.names import secret_kind
from trodden.content.pages import Page
from trodden.model.jsonpath import Json
from trodden.model.secrets import Secret

MASK = "********"

_SHORTEST_SECRET = 4
_SHORTEST_COOKIE = 8
_SHORTEST_COOKIE_WITHOUT_DIGITS = 16


class Mask:
    def __init__(self, secrets: Iterable[Secret], others: Iterable[str] = ()) -> None:
        values = {secret.value.strip('"') for secret in secrets if _is_telling(secret)}.union(others)
        spellings = {
            text for value in values for text in (value, unquote(value), quote(value, safe=""), quote_plus(value))
        }
        self._spellings = sorted(spellings, key=len, reverse=True)

    def __call__(self, value: Json) -> Json:
        encoded = msgspec.json.encode(value)
        present = [text for text in self._spellings if msgspec.json.encode(text)[1:-1] in encoded]
        return _masked(value, re.compile("|".join(map(re.escape, present)))) if present else value


def shown_of(page: Page, data: Json) -> Json:
    """A page's data without its tokens, which the vault knows only once a call has used them."""
    named = (*page.hidden.items(), *page.meta.items())
    tokens = [value for name, value in named if secret_kind(name) and len(value) >= _SHORTEST_COOKIE]
    return Mask((), tokens)({key: value for key, value in data.items() if key != "hidden"})


def _is_telling(secret: Secret) -> bool:
    """The jar also holds `lang=en-US` and `theme=midnight`, which an answer may say in its own right."""
    if secret.kind != "cookie":
        return secret.kind != "username" and len(secret.value) >= _SHORTEST_SECRET
    guarded = secret.cookie is not None and secret.cookie.http_only
    random_looking = guarded or any(map(str.isdigit, secret.value))
    return len(secret.value) >= (_SHORTEST_COOKIE if random_looking else _SHORTEST_COOKIE_WITHOUT_DIGITS)


def _masked(value: Json, secrets: re.Pattern[str]) -> Json:
    if isinstance(value, dict):
        return {secrets.sub(MASK, key): _masked(child, secrets) for key, child in value.items()}
    if isinstance(value, list):
        return [_masked(child, secrets) for child in value]
    if isinstance(value, str):
        return secrets.sub(MASK, value)
    return MASK if secrets.fullmatch(str(value)) else value
