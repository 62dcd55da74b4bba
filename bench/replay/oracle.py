"""The right answer to a recorded request: what the application says now to the browser's own bytes."""

from collections import Counter
from collections.abc import Iterable

import httpx2

from trodden.engine.answers import read_reply
from trodden.engine.http import Response
from trodden.engine.jsonpath import Json, JsonPath, leaves
from trodden.engine.recipe import Recipe
from trodden.model.exchange import Exchange
from trodden.replay.masking import MASK, shown_of

AGREEMENT = 0.95
"""The share of steady values that must be equal. The rest may be masked secrets, or times such as "2 minutes ago"."""

_LOGIN_HEADERS = ("cookie", "authorization")


class Oracle:
    def __init__(self, first_visit: list[Exchange]) -> None:
        self.client = httpx2.Client(trust_env=False, timeout=60)
        signed_in = (each.request_headers for each in first_visit if each.status == 200)
        self._first_login = {name: value for headers in signed_in for name, value in headers if name in _LOGIN_HEADERS}

    def request(self, exchange: Exchange) -> httpx2.Request | None:
        """None if the object is gone. Where the second visit ended by signing out, the first one's login is used."""
        headers = {name: value for name, value in exchange.request_headers if not name.startswith("if-")}
        for login in ({}, self._first_login):
            request = httpx2.Request(
                exchange.method, exchange.url, headers=headers | login, content=exchange.request_body
            )
            if self.client.send(request).status_code == 200:
                return request
        return None

    def data(self, recipe: Recipe, request: httpx2.Request, asked: Iterable[Json]) -> Json:
        """A page is read with the route's own wrapper, whose accuracy is for `bench.pages` to judge."""
        answer = self.client.send(request)
        headers = tuple(answer.headers.items())
        reply = read_reply([Response(url=str(answer.url), status=200, headers=headers, body=answer.content)])
        if recipe.wrapper:
            reply.read_with(recipe.wrapper, map(str, asked))
        return shown_of(reply)


def agrees(answer: Json, before: Json, after: Json) -> bool:
    """Compares the values that stayed the same in two right answers, one from before and one from after."""
    steady, found = _values(before) & _values(after), _values(answer)
    masked = {path for path, value in found if MASK in value}
    compared = Counter({each: count for each, count in steady.items() if each[0] not in masked})
    as_long = found.total() <= max(_values(before).total(), _values(after).total()) / AGREEMENT
    return as_long and (compared & found).total() >= AGREEMENT * compared.total()


def is_empty(data: Json) -> bool:
    """No rows, a count of none or `undefined`: the site's true answer about something that does not exist."""
    if isinstance(data, dict):
        parts = [value for value in data.values() if isinstance(value, list | dict)]
        return all(map(is_empty, parts or data.values()))
    return not data or str(data).strip("()") in {"null", "undefined"}


def _values(data: Json) -> Counter[tuple[JsonPath, str]]:
    return Counter((path, str(value)) for path, value in leaves(data))
